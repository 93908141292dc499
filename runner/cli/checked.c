#include "cli/checked.h"

#include "report/report.h"

enum {
    MOST_REASONS = 5
};

static const char *last_note(const result *r)
{
    return r->notes.count > 0 ? r->notes.items[r->notes.count - 1] : "";
}

void checked_say(const cell_refs *cells)
{
    SCOPED_ARENA(a);
    text_list reasons = {0};
    size_t left = 0;
    EACH(c, cells) {
        const result *r = &(*c)->result;
        const char *why = cause_name(r->cause);
        if (r->stage == STAGE_GPU) {
            fprintf(stderr, "[gpu] %s %s%s%s  %s\n",
                    report_paint(a, terminal_of(stderr), r->verdict,
                                 text_format(a, "%-11s", verdict_name(r->verdict))),
                    (*c)->id, why ? "  " : "", why ? why : "", last_note(r));
            continue;
        }
        left++;
        if (reasons.count < MOST_REASONS) {
            text_list_add_once(a, &reasons, last_note(r));
        }
    }
    if (left > 0) {
        fprintf(stderr, "%zu %s " UNCHECKED_NOTE ":\n  %s\n", left,
                left == 1 ? "cell is" : "cells are", text_list_join(a, &reasons, "\n  "));
    }
}
