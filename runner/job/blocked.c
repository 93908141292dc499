#include "job/blocked.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "job/hidden.h"
#include "job/log.h"
#include "sandbox/bubblewrap.h"

enum {
    LONGEST_MESSAGE = 4096,
    LONGEST_EVIDENCE = 300,
    LAST_MESSAGES = 12,    /* make and its like say a few more things after the one that counts */
    NAMING_BYTES = 1 << 20 /* of the output, that are searched for paths */
};

/* A line of the log with the indented ones below it, over which CMake spreads a sentence. */
typedef struct {
    long line;
    size_t size;
    char text[LONGEST_MESSAGE];
} message;

typedef struct {
    hidden_paths hidden; /* without a view where there is no sandbox */
    size_t searched;
    message quoted; /* the one that has the result's line */
    message last[LAST_MESSAGES];
    size_t count;
} reading;

static const char *const absences[] = {
    "No such file",    "not found",       "not exist",  "not an existing",
    "non-existent",    "annot open",      "an't open",  "annot find",
    "ould not find",   "an't cd",         "No rule to", "missing and no known rule",
    "not a directory", "No module named", NULL};

static const char *const writes[] = {"annot create",        "annot touch",
                                     "annot make director", "annot write",
                                     "ould not create",     "ailed to create",
                                     "annot open output",   "opening dependency file",
                                     "[Errno 13]",          NULL};

/* What follows the first of the phrases that the text has, or NULL. */
static const char *after_any(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++) {
        const char *at = strstr(text, *phrases);
        if (at) {
            return at + strlen(*phrases);
        }
    }
    return NULL;
}

static void extend(message *m, const char *line)
{
    for (line += strspn(line, " "); *line && m->size + 1 < sizeof m->text; line++) {
        m->text[m->size++] = iscntrl((unsigned char)*line) ? (char)' ' : *line;
    }
    m->text[m->size] = '\0';
}

static void take_line(reading *seen, const char *line, long number, long quoted)
{
    if (seen->count == 0 || !isspace((unsigned char)*line)) {
        message *fresh = &seen->last[seen->count++ % LAST_MESSAGES];
        fresh->line = number;
        fresh->size = 0;
    }
    message *m = &seen->last[(seen->count - 1) % LAST_MESSAGES];
    size_t before = m->size;
    extend(m, *line == '\n' ? "" : line);
    if (m->line <= quoted && quoted <= number) {
        seen->quoted = *m;
    }
    if (seen->hidden.view && seen->searched < NAMING_BYTES && strchr(m->text + before, '/')) {
        seen->searched += m->size - before;
        hidden_add_named(&seen->hidden, m->text + before);
    }
}

static bool writes_outside(const hidden_paths *h, const char *text)
{
    SCOPED_ARENA(a);
    if (strstr(text, "Read-only file system")) {
        return true;
    }
    const char *rest = after_any(text, writes);
    text_list paths = named_in(a, rest ? rest : "");
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        /* A build may use /tmp, so a folder that is missing there is its own slip. */
        bool temporary = path_below(path, "/tmp") || path_below(path, "/var/tmp");
        if (!text_starts(h->w->inside, path) && !path_below(path, h->w->inside) &&
            (!temporary || strstr(text, "Permission denied") ||
             (h->view && hidden_from_build(h, path_parent(a, path))))) {
            return true;
        }
    }
    return false;
}

static void block(result *r, arena *a, const message *m, const char *advice)
{
    size_t size = m->size < LONGEST_EVIDENCE ? m->size : LONGEST_EVIDENCE;
    while (size > 0 && ((unsigned char)m->text[size] & 0xC0) == 0x80) {
        size--;
    }
    const char *said = m->line == r->line && r->cause != CAUSE_UNKNOWN
                           ? r->evidence
                           : text_trim(a, text_slice(a, m->text, size));
    *r = result_from_cause(CAUSE_PATH_BLOCKED, said, advice);
    r->line = m->line;
}

static const char *hiding_advice(arena *a, const char *path)
{
    return text_format(a,
                       "The sandbox hides %s, which the build needs. List it under build.show, or "
                       "move it into the source.",
                       path);
}

static bool judge(result *r, hidden_paths *h, const message *m)
{
    arena *a = h->w->a;
    if (writes_outside(h, m->text)) {
        block(r, a, m,
              "The build tried to write outside its folder. Have it write below its checkout, "
              "$HOME or $TMPDIR.");
        return true;
    }
    const char *path =
        h->view && after_any(m->text, absences) ? hidden_add_named(h, m->text) : NULL;
    if (path) {
        block(r, a, m, hiding_advice(a, path));
    }
    return path;
}

static bool misses_something(const result *r, const message *m)
{
    return r->cause == CAUSE_MISSING_HEADER || r->cause == CAUSE_LIBRARY_NOT_FOUND ||
           r->cause == CAUSE_TOOL_MISSING || after_any(m->text, absences);
}

void blocked_excuse(result *r, const workspace *w, long first_line)
{
    if (r->verdict != VERDICT_FAIL && r->cause != CAUSE_TOOL_MISSING) {
        return;
    }
    SCOPED_ARENA(a);
    reading *seen = arena_alloc(a, 1, sizeof *seen);
    hidden_paths *h = &seen->hidden;
    *h = (hidden_paths){.w = w,
                        .view = w->order->sandbox && !w->tools.cuda.image ? view_of(w) : NULL};
    for (log_reader *log = log_open(a, w->order->log); log_next(log);) {
        if (log->number >= first_line) {
            take_line(seen, log->line, log->number, r->line);
        }
    }
    const char *named = h->paths.count > 0 ? h->paths.items[0] : NULL;
    if (judge(r, h, &seen->quoted)) {
        return;
    }
    /* What the build survived does not count against a cause that the log names. */
    bool vague = r->cause == CAUSE_UNKNOWN || r->cause == CAUSE_CHECK_FAILED;
    const message *complaint = misses_something(r, &seen->quoted) ? &seen->quoted : NULL;
    for (size_t back = 1; vague && back <= LAST_MESSAGES && back <= seen->count; back++) {
        const message *m = &seen->last[(seen->count - back) % LAST_MESSAGES];
        if (judge(r, h, m)) {
            return;
        }
        complaint = !complaint && misses_something(r, m) ? m : complaint;
    }
    const char *holder = h->view && complaint ? hidden_find_holder(h, complaint->text) : NULL;
    if (holder) {
        block(r, w->a, complaint, hiding_advice(w->a, holder));
    } else if (named) {
        text_list_add(w->a, &r->notes,
                      text_format(w->a, "the log names %s, which the sandbox hides", named));
    }
}
