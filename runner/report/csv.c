/* A run as CSV: a row for each cell, each with the run's own record, so that files can be joined.
 */
#include "report/escape.h"
#include "report/report.h"
#include "report/sheet.h"

static const char *fields_of(arena *a, pairs s, bool names)
{
    text_list fields = {0};
    for (size_t i = 0; i < s.count; i++) {
        text_list_add(a, &fields, escape_csv(a, names ? s.items[i].name : s.items[i].value));
    }
    return text_list_join(a, &fields, ",");
}

void report_csv(FILE *to, const run_record *run)
{
    SCOPED_ARENA(a);
    pairs common = sheet_of_run(a, run);
    fprintf(to, "%s,%s\n", fields_of(a, sheet_of_cell(a, run, &(run_cell){0}), true),
            fields_of(a, common, true));
    const char *ending = fields_of(a, common, false);
    EACH(c, &run->cells) {
        SCOPED_ARENA(scratch);
        pairs own = sheet_of_cell(scratch, run, c);
        fprintf(to, "%s,%s\n", fields_of(scratch, own, false), ending);
    }
}
