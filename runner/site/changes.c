/* What changed since the run before: regressions by their reason, and a line for each other kind.
 */
#include "site/pages.h"
#include "site/squares.h"

enum {
    SHOWN_REASONS = 3
};

static const struct {
    const char *key, *look, *one, *several;
} others[] = {
    {"fixed", "pass", "is fixed", "are fixed"},
    {"changed", "fail", "has another verdict", "have another verdict"},
    {"errors", "error", "has no answer", "have no answer"},
    {"flaky", "unproven", "is flaky", "are flaky"},
};

static void add_regressions(markup *m, const json_t *run)
{
    const json_t *regressed = squares_regressed(m->a, run);
    const json_t *findings = json_object_get(run, "findings");
    size_t reasons = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        text_list ids = document_texts(m->a, finding, "cells");
        text_list news = {0};
        for (size_t j = 0; j < ids.count; j++) {
            if (json_object_get(regressed, ids.items[j])) {
                text_list_add(m->a, &news, ids.items[j]);
            }
        }
        if (news.count > 0 && reasons++ < SHOWN_REASONS) {
            markup_add(m, "news", "look", "fail", "id", news.items[0], "text",
                       document_text(finding, "title"), "count",
                       markup_amount(m, news.count, "cell"), NULL);
        }
    }
    if (reasons > SHOWN_REASONS) {
        markup_add(m, "more-news", "more",
                   markup_amount(m, reasons - SHOWN_REASONS, "other reason"), NULL);
    }
}

static void add_others(markup *m, const json_t *changes)
{
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        text_list ids = document_texts(m->a, changes, others[i].key);
        if (ids.count > 0) {
            markup_add(m, "news", "look", others[i].look, "id", ids.items[0], "text", ids.items[0],
                       "more", ids.count > 1 ? markup_number(m, (double)ids.count - 1) : NULL,
                       "after", ids.count > 1 ? others[i].several : others[i].one, NULL);
        }
    }
}

void changes_add(markup *m, const place *at, const json_t *run)
{
    const json_t *changes = json_object_get(run, "changes");
    if (!json_is_object(changes)) {
        markup_add(m, "first-run", NULL);
        return;
    }
    markup news = markup_piece(m);
    add_regressions(&news, run);
    add_others(&news, changes);
    markup_add(m, "changes", "home", at->home, "old",
               markup_number(m, document_number(json_object_get(changes, "old"), "run")), "text",
               document_text(changes, "text"), "news", news.text.data, "differences",
               markup_each(m, "item", changes, "differences"), NULL);
}
