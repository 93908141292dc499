/* What changed since the run before: regressions by their reason, and a line for each other kind.
 */
#include "site/pages.h"

enum {
    SHOWN_REASONS = 3
};

static const struct {
    change_kind kind;
    const char *look, *one, *several;
} others[] = {
    {CHANGE_FIXED, "pass", "is fixed", "are fixed"},
    {CHANGE_VERDICT, "fail", "has another verdict", "have another verdict"},
    {CHANGE_ERROR, "error", "has no answer", "have no answer"},
    {CHANGE_FLAKY, "unproven", "is flaky", "are flaky"},
};

static void add_regressions(markup *m, const run_record *run)
{
    size_t reasons = 0;
    EACH(f, &run->findings) {
        text_list news = {0};
        EACH(c, &f->cells) {
            text_list_add_all(m->a, &news, (*c)->change == CHANGE_REGRESSED ? (*c)->id : NULL,
                              NULL);
        }
        if (news.count > 0 && reasons++ < SHOWN_REASONS) {
            markup_add(m, "news", "look", "fail", "id", news.items[0], "text", finding_title(f),
                       "count", text_amount(m->a, news.count, "cell"), NULL);
        }
    }
    if (reasons > SHOWN_REASONS) {
        markup_add(m, "more-news", "more",
                   text_amount(m->a, reasons - SHOWN_REASONS, "other reason"), NULL);
    }
}

static void add_others(markup *m, const comparison *with)
{
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        text_list ids = cell_ids(m->a, &with->cells[others[i].kind]);
        if (ids.count > 0) {
            markup_add(m, "news", "look", others[i].look, "id", ids.items[0], "text", ids.items[0],
                       "more", ids.count > 1 ? markup_number(m, (double)ids.count - 1) : NULL,
                       "after", ids.count > 1 ? others[i].several : others[i].one, NULL);
        }
    }
}

void changes_add(markup *m, const place *at, const run_record *run)
{
    const comparison *with = &run->changes;
    if (!with->old) {
        markup_add(m, "first-run", NULL);
        return;
    }
    markup news = markup_piece(m);
    add_regressions(&news, run);
    add_others(&news, with);
    markup_add(m, "changes", "home", at->home, "old", markup_number(m, (double)with->old->number),
               "text", with->text, "news", news.text.data, "differences",
               markup_each(m, "item", &with->differences), NULL);
}
