#include "cli/checked.h"

#include "build/keep.h"
#include "bundle/record.h"
#include "cli/show.h"

enum {
    MOST_REASONS = 5
};

static const char *last_note(const json_t *row)
{
    const json_t *notes = json_object_get(row, "notes");
    const char *note = json_string_value(json_array_get(notes, json_array_size(notes) - 1));
    return note ? note : "";
}

void checked_say(const json_t *rows)
{
    SCOPED_ARENA(a);
    text_list reasons = {0};
    size_t left = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = document_text(row, "verdict");
        const char *why = document_text(row, "cause");
        if (record_was_checked(row)) {
            fprintf(stderr, "[gpu] %s %s%s%s  %s\n",
                    report_paint(a, show_terminal(stderr), name, text_format(a, "%-11s", name)),
                    document_text(row, "id"), why ? "  " : "", why ? why : "", last_note(row));
            continue;
        }
        left++;
        if (reasons.count < MOST_REASONS) {
            text_list_add_once(a, &reasons, last_note(row));
        }
    }
    if (left > 0) {
        fprintf(stderr, "%zu %s " KEEP_NOTE ":\n  %s\n", left, left == 1 ? "cell is" : "cells are",
                text_list_join(a, &reasons, "\n  "));
    }
}
