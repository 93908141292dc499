#include "report/kernels.h"

#include <string.h>

#include "report/escape.h"

enum {
    FIGURES = 6
};

static const char *const headings[FIGURES] = {"REGISTERS", "SPILLED", "STACK",
                                              "SHARED",    "CODE",    "OCCUPANCY"};

static const char *figure(arena *a, const kernel *k, size_t column)
{
    const long figures[FIGURES] = {k->registers,    k->spill_bytes, k->stack_bytes,
                                   k->shared_bytes, k->code_bytes,  kernel_occupancy(k)};
    return figures[column] == SPILL_UNKNOWN
               ? "?"
               : text_format(a, "%ld%s", figures[column], column + 1 == FIGURES ? "%" : "");
}

static const char *figures_of(arena *a, kernel_pair both, size_t column)
{
    const char *old = both.old ? figure(a, both.old, column) : NULL;
    const char *new = both.new ? figure(a, both.new, column) : NULL;
    return old && new && !text_equal(old, new) ? text_format(a, "%s>%s", old, new)
           : new                               ? new
                                               : old;
}

/* `remarks` has one for each row. */
static void print_table(FILE *to, const kernel_pairs *rows, const text_list *remarks)
{
    SCOPED_ARENA(a);
    int widths[FIGURES];
    for (size_t i = 0; i < FIGURES; i++) {
        widths[i] = (int)strlen(headings[i]);
        EACH(row, rows) {
            int width = (int)strlen(figures_of(a, *row, i));
            widths[i] = width > widths[i] ? width : widths[i];
        }
        fprintf(to, "%*s  ", widths[i], headings[i]);
    }
    fprintf(to, "%-8s KERNEL\n", "TARGET");
    for (size_t j = 0; j < rows->count; j++) {
        const kernel *k = rows->items[j].new ? rows->items[j].new : rows->items[j].old;
        for (size_t i = 0; i < FIGURES; i++) {
            fprintf(to, "%*s  ", widths[i], figures_of(a, rows->items[j], i));
        }
        fprintf(to, "%-8s %s%s\n", escape_line(a, k->target), escape_line(a, k->name),
                remarks->items[j]);
    }
}

static json_t *cell_json(const cell_kernels *one)
{
    json_t *list = json_array();
    EACH(k, &one->kernels) {
        json_array_append_new(list, kernel_to_json(k));
    }
    return json_pack("{ss sI so}", "cell", one->cell->id, "run", (json_int_t)one->cell->run,
                     "kernels", list);
}

void report_kernels(FILE *to, const cell_kernels *one, bool json)
{
    SCOPED_ARENA(a);
    if (json) {
        document_print(to, document_own(a, cell_json(one)));
        return;
    }
    kernel_pairs rows = {0};
    text_list remarks = {0};
    EACH(k, &one->kernels) {
        LIST_ADD(a, &rows, (kernel_pair){NULL, k});
        text_list_add(a, &remarks, "");
    }
    print_table(to, &rows, &remarks);
    fprintf(to, "%s in %s, run %ld%s\n", text_amount(a, rows.count, "kernel"), one->cell->id,
            one->cell->run,
            rows.count == 0 ? "; PTX has no figures until a driver compiles it" : "");
}

static json_t *compared_json(arena *a, const cell_kernels *one, const cell_kernels *other,
                             const kernel_pairs *all)
{
    json_t *list = json_array();
    EACH(both, all) {
        json_array_append_new(list,
                              json_pack("{so so so sb so}", "name",
                                        document_string((both->new ? both->new : both->old)->name),
                                        "old", kernel_to_json(both->old), "new",
                                        kernel_to_json(both->new), "differs", kernels_differ(*both),
                                        "heavier", document_string(kernels_how_heavier(a, *both))));
    }
    return document_own(a, json_pack("{s{ss sI} s{ss sI} so}", "old", "cell", one->cell->id, "run",
                                     (json_int_t)one->cell->run, "new", "cell", other->cell->id,
                                     "run", (json_int_t)other->cell->run, "kernels", list));
}

void report_kernels_compared(FILE *to, const cell_kernels *one, const cell_kernels *other,
                             bool json)
{
    SCOPED_ARENA(a);
    const kernel_pairs all = kernels_pair(a, &one->kernels, &other->kernels);
    if (json) {
        document_print(to, compared_json(a, one, other, &all));
        return;
    }
    text_list remarks = {0};
    size_t differing = 0;
    size_t heavier = 0;
    EACH(both, &all) {
        const char *how = kernels_how_heavier(a, *both);
        differing += kernels_differ(*both);
        heavier += how != NULL;
        text_list_add(a, &remarks,
                      !both->old   ? "  [only in the second]"
                      : !both->new ? "  [only in the first]"
                      : how        ? text_format(a, "  [%s]", how)
                                   : "");
    }
    print_table(to, &all, &remarks);
    fprintf(to, "From %s (run %ld) to %s (run %ld): %zu of %s differ, and %zu became heavier\n",
            one->cell->id, one->cell->run, other->cell->id, other->cell->run, differing,
            text_amount(a, all.count, "kernel"), heavier);
}
