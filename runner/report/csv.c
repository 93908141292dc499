/* A run as CSV: a row for each cell, each with the run's own record, so that files can be joined.
 */
#include "report/escape.h"
#include "report/report.h"
#include "report/sheet.h"

static const char *fields_of(arena *a, sheet s, bool names)
{
    text_list fields = {0};
    for (size_t i = 0; i < s.count; i++) {
        text_list_add(a, &fields, escape_csv(a, names ? s.items[i].name : s.items[i].value));
    }
    return text_list_join(a, &fields, ",");
}

void report_csv(FILE *to, const json_t *run, terminal screen)
{
    (void)screen;
    SCOPED_ARENA(a);
    sheet common = sheet_of_run(a, run);
    fprintf(to, "%s,%s\n", fields_of(a, sheet_of_cell(a, run, NULL), true),
            fields_of(a, common, true));
    const char *ending = fields_of(a, common, false);
    const json_t *cells = json_object_get(run, "cells");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        SCOPED_ARENA(scratch);
        sheet own = sheet_of_cell(scratch, run, json_array_get(cells, i));
        fprintf(to, "%s,%s\n", fields_of(scratch, own, false), ending);
    }
}
