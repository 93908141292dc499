#include "init/guesses.h"

#include <string.h>

void guesses_add(arena *a, guesses *all, draft_line line, size_t most)
{
    EACH(old, all) {
        /* A README may write a switch in any case. */
        if (text_equal(old->text, line.text) ||
            (text_ends(line.text, "=ON") && strcasecmp(old->text, line.text) == 0)) {
            return;
        }
    }
    if (all->count < most) {
        LIST_ADD(a, all, line);
    }
}

static bool is_search_path(const draft_line *line)
{
    return text_starts(line->text, "CPATH=");
}

/* Settings that share a variable, as CMake's do under Python, are joined. */
draft draft_with_setting(arena *a, const draft *d, draft_line line)
{
    size_t size = strcspn(line.text, "=") + 1;
    for (size_t i = 0; line.kind == LINE_ENV && i < d->count; i++) {
        const draft_line *old = &d->items[i];
        if (old->kind == LINE_ENV && strncmp(old->text, line.text, size) == 0) {
            return draft_replacing(
                a, d, old,
                (draft_line){.kind = LINE_ENV,
                             .text = text_format(a, "%s%c%s", old->text,
                                                 is_search_path(old) ? ':' : ' ', line.text + size),
                             .reason = text_format(a, "%s; %s", old->reason, line.reason),
                             .sets_target = old->sets_target || line.sets_target});
        }
    }
    return draft_with(a, d, line);
}

/* Whether the draft sets what this line does, to whatever value. */
static bool is_set(arena *a, const draft *d, const draft_line *line)
{
    /* Only a setting has values: the goal `app` is not `app2`. */
    if (!strchr(line->text, '=')) {
        text_list texts = draft_texts(a, d, line->kind);
        return text_list_has(&texts, line->text);
    }
    if (is_search_path(line)) {
        const text_list texts = draft_texts(a, d, line->kind);
        const text_list folders = text_split(a, text_list_join(a, &texts, ":"), "=:");
        return text_list_has(&folders, strchr(line->text, '=') + 1);
    }
    const char *text = line->kind == LINE_ENV && text_starts(strchr(line->text, '='), "=-D")
                           ? strchr(line->text, '=') + 1
                           : line->text;
    const char *start = text_slice(a, text, strcspn(text, "=") + 1);
    EACH(old, d) {
        if (old->kind == line->kind &&
            (text_starts(old->text, start) || (text != line->text && strstr(old->text, start)))) {
            return true;
        }
    }
    return false;
}

draft draft_with_all(arena *a, draft d, guesses lines)
{
    EACH(line, &lines) {
        d = is_set(a, &d, line) ? d : draft_with_setting(a, &d, *line);
    }
    return d;
}

/* Two guesses may come to the same. */
static void offer(arena *a, drafts *out, draft d)
{
    EACH(old, out) {
        size_t same = 0;
        while (same < d.count && old->count == d.count &&
               text_equal(old->items[same].text, d.items[same].text)) {
            same++;
        }
        if (same == d.count) {
            return;
        }
    }
    LIST_ADD(a, out, d);
}

void offer_each(arena *a, drafts *out, const draft *d, guesses lines)
{
    EACH(line, &lines) {
        if (!is_set(a, d, line)) {
            offer(a, out, draft_with_setting(a, d, *line));
        }
    }
}

void offer_together(arena *a, drafts *out, const draft *d, guesses lines)
{
    EACH(line, &lines) {
        if (!is_set(a, d, line)) {
            offer(a, out, draft_with_all(a, *d, lines));
            return;
        }
    }
}
