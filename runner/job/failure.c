#include "job/failure.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "diagnose/diagnose.h"
#include "job/lack.h"
#include "job/supervise.h"
#include "recipe/recipe.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/view.h"
#include "shim/toolkit_parts.h"
#include "toolchain/cuda.h"

/* What a project asks for, and the machine has, but the sandbox hides. */

enum {
    MOST_PATHS = 64,
    MOST_WORDS = 64,
    MOST_SCRIPTS = 2000,
    LARGEST_SCRIPT = 256 << 10
};

/* Starts with `w` and `view` alone. */
typedef struct {
    const workspace *w;
    const machine_view *view;
    text_list paths; /* the first few that were named */
} hidden_paths;

typedef struct {
    hidden_paths *h;
    const char *root;
    text_list wanted;
    long scripts;
    const char *holder;
} search;

/* Whether the machine has this path, and the build could not see it. */
static bool hidden_from_build(const hidden_paths *h, const char *path)
{
    SCOPED_ARENA(a);
    if (path_below(path, h->w->inside) || !view_lacks(h->view, path)) {
        return false;
    }
    /* The build's own /tmp may have a file of the same name as the machine's. */
    const char *below = view_temporary(h->view, path_absolute(a, NULL, path));
    return !below || !path_exists(path_join(a, path_join(a, h->w->outside, WORK_TMP), below));
}

/* Adds the hidden paths that a text names. Returns the first, or NULL. */
static const char *hidden_add_named(hidden_paths *h, const char *text)
{
    SCOPED_ARENA(a);
    text_list named = named_in(a, text);
    const char *first = NULL;
    for (size_t i = 0; i < named.count; i++) {
        const char *path = named.items[i];
        if (!hidden_from_build(h, path) || named_begins_another(a, &named, path)) {
            continue;
        }
        if (h->paths.count < MOST_PATHS && !text_list_has(&h->paths, path)) {
            text_list_add(h->w->a, &h->paths, text_copy(h->w->a, path));
        }
        first = first ? first : text_copy(h->w->a, path);
    }
    return first;
}

/* Tells a name from the words of the sentence around it, and from the tool that speaks. */
static bool is_subject(const char *text, const char *word, size_t size)
{
    static const char *const before[] = {"'", "\"", "`", "\u2018", "find "};
    static const char *const after[] = {": not found", ": command not found", ": No such file"};
    bool marked = strcspn(word, "./") + 1 < size;
    for (size_t i = 0; i < COUNT_OF(before); i++) {
        size_t length = strlen(before[i]);
        marked |= (size_t)(word - text) >= length && text_starts(word - length, before[i]);
    }
    for (size_t i = 0; i < COUNT_OF(after); i++) {
        marked |= text_starts(word + size, after[i]);
    }
    return marked && word[0] != '/';
}

static text_list wanted_by(arena *a, const char *complaint)
{
    static const char separators[] = " :;,'\"`<>()\u2018\u2019";
    /* The place that a compiler puts before its message is not what it misses. */
    const char *marker = strstr(complaint, "error:");
    const char *at = marker ? marker : complaint;
    text_list wanted = {0};
    while (*(at += strspn(at, separators)) && wanted.count < MOST_WORDS) {
        size_t size = strcspn(at, separators);
        size_t flag = text_starts(at, "-l") ? strlen("-l") : 0;
        if (is_subject(complaint, at, size)) {
            text_list_add_once(a, &wanted, text_slice(a, at + flag, size - flag));
        }
        at += size;
    }
    return wanted;
}

static bool is_file(const char *path)
{
    return path_exists(path) && !path_is_folder(path);
}

static bool holds(const char *folder, const text_list *wanted)
{
    static const char *const places[] = {"", "include/", "bin/", "lib/", "lib64/"};
    static const char *const forms[] = {"@",
                                        "lib@.so",
                                        "lib@.a",
                                        "@.py",
                                        "@/__init__.py",
                                        "@Config.cmake",
                                        "Find@.cmake",
                                        "cmake/@/@Config.cmake"};
    SCOPED_ARENA(a);
    for (size_t i = 0; i < wanted->count; i++) {
        for (size_t j = 0; j < COUNT_OF(forms); j++) {
            const char *name = text_replace(a, forms[j], "@", wanted->items[i]);
            for (size_t k = 0; k < COUNT_OF(places); k++) {
                if (is_file(text_format(a, "%s/%s%s", folder, places[k], name))) {
                    return true;
                }
            }
        }
    }
    return false;
}

/* Whether one of the wanted paths leads through a link of this name, to a file. */
static bool leads_through(const char *name, const char *destination, const text_list *wanted)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < wanted->count; i++) {
        for (const char *at = wanted->items[i]; *at; at += strcspn(at, "/"), at += *at == '/') {
            const char *rest = path_below(at, name);
            if (rest && path_exists(*rest ? path_join(a, destination, rest) : destination)) {
                return true;
            }
        }
    }
    return false;
}

static void consider_link(search *s, const char *path)
{
    char destination[PATH_MAX] = {0};
    if (readlink(path, destination, sizeof destination - 1) > 0 && destination[0] == '/' &&
        hidden_from_build(s->h, destination) &&
        (leads_through(path_name(path), destination, &s->wanted) ||
         holds(destination, &s->wanted))) {
        s->holder = text_copy(s->h->w->a, destination);
    }
}

static bool consider(void *context, const char *relative, const struct stat *info)
{

    search *s = context;
    SCOPED_ARENA(a);
    const char *path = path_join(a, s->root, relative);
    if (S_ISLNK(info->st_mode) && !s->holder) {
        consider_link(s, path);
    } else if (S_ISREG(info->st_mode) && info->st_size <= LARGEST_SCRIPT &&
               recipe_is_build_file(relative) && s->scripts++ < MOST_SCRIPTS) {
        const char *text = workspace_read(a, s->root, path);
        text_list lines = text_split(a, text ? text : "", "\n");
        for (size_t i = 0; i < lines.count; i++) {
            hidden_add_named(s->h, lines.items[i]);
        }
    }
    return !s->holder && !text_equal(path_name(relative), ".git");
}

/* The hidden path that holds the header, library or program that `complaint` misses; or NULL. It is
 * one of those added, or one that the checkout's build scripts and links name. */
static const char *hidden_find_holder(hidden_paths *h, const char *complaint)
{
    SCOPED_ARENA(a);
    search s = {.h = h,
                .root = path_join(a, h->w->outside, WORK_SOURCE),
                .wanted = wanted_by(a, complaint)};
    folder_walk(s.root, consider, &s);
    for (size_t i = 0; !s.holder && i < h->paths.count; i++) {
        s.holder = holds(h->paths.items[i], &s.wanted) ? h->paths.items[i] : NULL;
    }
    return s.holder;
}

/* Failures that come from where a build ran, and not from the project: it needed a path that the
 * sandbox hides, or wanted to write outside its own folder. */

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

static void read_log(reading *seen, const char *path, long first_line, long quoted)
{
    FILE *log = fopen(path, "re");
    if (!log) {
        return;
    }
    char *line = NULL;
    size_t room = 0;
    for (long number = 1; getline(&line, &room, log) > 0; number++) {
        if (number >= first_line) {
            take_line(seen, line, number, quoted);
        }
    }
    free(line);
    fclose(log);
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
    read_log(seen, w->order->log, first_line, r->line);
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

enum {
    LAST_WORDS_BYTES = 1024
};

/* The rules speak of gcc where they mean whichever compiler nvcc was given. */
static const char *advice_for(arena *a, const char *advice, const char *kind)
{
    static const char *const phrases[] = {"this", "an older", "a newer"};
    for (size_t i = 0; advice && i < COUNT_OF(phrases); i++) {
        advice = text_replace(a, advice, text_format(a, "%s gcc", phrases[i]),
                              text_format(a, "%s %s", phrases[i], kind));
    }
    return advice;
}

static result from_log(arena *a, const evidence *e, failed_step *failed)
{
    const toolset *tools = &e->order->tools;
    const diagnose_hints hints = {.failed = true,
                                  .first_line = failed->first_line,
                                  .gcc = text_equal(tools->gcc.kind, "gcc") ? tools->gcc.version
                                                                            : NULL,
                                  .cuda = tools->cuda.version,
                                  .torch = tools->torch.version};
    diagnosis found;
    error err;
    if (!diagnose_file(&found, a, failed->log, &hints, &err)) {
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    /* blocked_excuse knows whether the folder was the build's own. */
    found.cause = found.cause == CAUSE_PATH_BLOCKED ? CAUSE_UNKNOWN : found.cause;
    /* The project knows its files by their paths in the checkout. */
    const char *line = found.evidence
                           ? text_replace(a, found.evidence, SANDBOX_ROOT "/" WORK_SOURCE "/", "")
                           : NULL;
    result r = result_from_cause(found.cause, line, advice_for(a, found.advice, tools->gcc.kind));
    failed->lacks = found.lacks;
    r.line = found.line;
    r.also = found.also;
    if (!r.evidence) {
        r.evidence = text_format(a, "the %s step exited with %d", failed->step, failed->code);
    }
    return r;
}

const char *failure_last_words(arena *a, const char *log)
{
    error unread;
    size_t size = 0;
    const char *text = file_read(a, &size, log, &unread);
    return text && size > LAST_WORDS_BYTES ? text + size - LAST_WORDS_BYTES : text;
}

/* A part that a configure test missed does not outweigh an error in the source. The shim hears the
 * compilers; of other programs there is only the log. Only a container sees an image's files. */
static void excuse_missing_part(arena *a, const evidence *e, failed_step *failed, result *r)
{
    const toolset *tools = &e->order->tools;
    const char *said = r->cause == CAUSE_UNKNOWN ? failure_last_words(a, failed->log) : r->evidence;
    const char *part = tools->cuda.image ? NULL : lacking_part(a, tools, said);
    const call *heard = calls_find(&e->calls, CALL_LACKING, NULL);
    cause_family family = cause_family_of(r->cause);
    if (!part && heard &&
        (family == FAMILY_NEITHER || r->cause == CAUSE_TOOLKIT_NOT_FOUND ||
         (tools->cuda.image && (family == FAMILY_SETUP || family == FAMILY_LINK)))) {
        part = heard->detail;
    }
    if (part) {
        long line = r->line;
        *r = proof_blame_toolkit(a, part);
        failed->lacks = lack_of_part(a, part);
        r->line = line;
    }
}

static void excuse_mount(arena *a, const failed_step *failed, result *r)
{
    const char *path = lacking_right_to_run(a, failed->log, failed->first_line);
    if (path) {
        *r = result_from_cause(CAUSE_PATH_BLOCKED,
                               text_format(a, "%s cannot run: its disk is mounted noexec", path),
                               "Move it to another disk, or mount this one with exec.");
    }
}

/* A toolchain file of the project's has kept out the script that cmake.h tells of. */
static void excuse_old_cmake(const evidence *e, result *r)
{
    if (strchr(e->order->target, 'f') && r->cause == CAUSE_ARCH_UNSUPPORTED &&
        strstr(r->evidence, "CMAKE_CUDA_ARCHITECTURES:")) {
        *r = result_from_cause(CAUSE_TOOL_MISSING, "this CMake is too old to know an f target",
                               "Add a newer cmake to build.packages.");
    }
}

/* The cell has an nvcc, whatever this machine lacks at the path that the project names. */
static void excuse_fixed_path(result *r)
{
    if (r->cause == CAUSE_TOOLKIT_NOT_FOUND &&
        fnmatch("*/nvcc*@(No such file|not found)*", r->evidence, FNM_EXTMATCH) == 0) {
        r->verdict = VERDICT_ERROR;
        r->advice =
            "The project looks for nvcc in a folder of its own choice. Set its variable for "
            "that folder to /usr/local/cuda, which is the cell's toolkit, under build.args or "
            "build.env.";
    }
}

/* The log alone cannot tell a header that the toolkit has dropped from one that gcc was not shown.
 */
static void doubt_removed_header(arena *a, const evidence *e, result *r)
{
    const toolchain *cuda = &e->order->tools.cuda;
    const char *header =
        r->cause == CAUSE_API_REMOVED && !cuda->image && strstr(r->evidence, "No such file")
            ? text_after(a, r->evidence, "fatal error: ", ":")
            : NULL;
    if (header && path_exists(path_join(a, cuda->include, header))) {
        r->cause = CAUSE_MISSING_HEADER;
        r->advice =
            text_format(a,
                        "The toolkit has %s, and the compiler was not told where. Add "
                        "/usr/local/cuda/include to its -I flags, or to CPATH in build.env.",
                        header);
    }
}

/* A compiler that fails has not read the pointer: a source that is one stops the run. */
static void excuse_pointer(arena *a, const evidence *e, result *r)
{
    const call *read = calls_find(&e->calls, CALL_POINTER, NULL);
    if (read && !calls_find(&e->calls, CALL_FAILED, NULL)) {
        *r = result_from_cause(
            CAUSE_NETWORK_BLOCKED,
            text_format(a, "the build read %s, of which Git LFS has left only a pointer",
                        proof_shown_path(read->source)),
            "Run `git lfs pull` in a local clone, and name that as the source.");
    }
}

static const char *killed_compiler(const evidence *e, const failed_step *failed)
{
    const call *killed = calls_find(&e->calls, CALL_KILLED, failed->step);
    if (killed) {
        return killed->detail;
    }
    return failed->code == STATUS_SIGNAL + SIGKILL ? "the build" : NULL;
}

static result timed_out(arena *a, const evidence *e, const char *step)
{
    size_t compiled = 0;
    EACH(c, &e->calls) {
        compiled += proof_call_is(c, CALL_COMPILED);
    }
    return result_from_cause(
        CAUSE_TIMEOUT,
        text_format(a, "the %s step was still running after %s; %s had been compiled", step,
                    text_duration(a, (double)e->order->build.timeout_s),
                    compiled > 0 ? text_amount(a, compiled, "CUDA source") : "no CUDA source"),
        compiled > 0 ? "Raise build.timeout, or see in the log where it stopped."
                     : "See in the log where it stopped, and that the project's switch for CUDA is "
                       "on; or raise build.timeout.");
}

result failure_judge(arena *a, const evidence *e, failed_step *failed)
{
    if (failed->code == SUPERVISE_TIMED_OUT) {
        return timed_out(a, e, failed->step);
    }
    result r = from_log(a, e, failed);
    const char *killed = killed_compiler(e, failed);
    const char *stranger = proof_find_stranger(a, e);
    if (r.verdict == VERDICT_ERROR) {
        return r;
    }
    if (killed) {
        return result_from_cause(
            CAUSE_OUT_OF_MEMORY, text_format(a, "%s was ended by SIGKILL", killed),
            "The kernel does that when memory runs out. Run fewer compilers at once with -j.");
    }
    /* A step that failed is never `unproven`, whatever its log resembles. */
    r.verdict = VERDICT_FAIL;
    if (text_equal(failed->step, STEP_LOAD) &&
        (r.cause == CAUSE_UNKNOWN || cause_family_of(r.cause) == FAMILY_PROOF)) {
        r.cause = CAUSE_CHECK_FAILED;
        r.advice = "The project built, but its load check did not pass. The end of the log has its "
                   "output.";
    } else if (cause_family_of(r.cause) == FAMILY_PROOF) {
        r.cause = CAUSE_UNKNOWN;
    }
    if (stranger) {
        text_list_add(a, &r.notes, text_format(a, "%s, which is not the cell's", stranger));
    }
    /* The first NVTX went with CUDA 12.9. */
    bool first_nvtx = strcasestr(r.evidence, "nvToolsExt") && !strstr(r.evidence, "nvtx3") &&
                      (r.cause == CAUSE_API_REMOVED || r.cause == CAUSE_LIBRARY_NOT_FOUND);
    bool not_yet_removed = first_nvtx && version_compare(e->order->tools.cuda.version, "12.9") < 0;
    if (first_nvtx && !not_yet_removed && r.cause != CAUSE_API_REMOVED) {
        r.cause = CAUSE_API_REMOVED;
        r.advice = "This CUDA no longer ships the library nvToolsExt. Use nvtx3/nvToolsExt.h, "
                   "which needs none, or an older toolkit.";
        failed->lacks = NULL;
    }
    const cuda_library *library =
        libraries_mentioned(not_yet_removed ? "-lnvToolsExt" : r.evidence);
    if (library &&
        (cause_family_of(r.cause) == FAMILY_SETUP || cause_family_of(r.cause) == FAMILY_LINK ||
         not_yet_removed) &&
        !libraries_present(a, &e->order->tools, library)) {
        failed->lacks = text_format(a, "library %s%s", library->stem,
                                    strstr(r.evidence, "_static") ? "_static" : "");
        return r;
    }
    if (r.verdict == VERDICT_FAIL) {
        excuse_missing_part(a, e, failed, &r);
        excuse_old_cmake(e, &r);
        excuse_pointer(a, e, &r);
        excuse_fixed_path(&r);
        doubt_removed_header(a, e, &r);
    }
    if (r.verdict == VERDICT_FAIL && cause_family_of(r.cause) != FAMILY_SOURCE) {
        excuse_mount(a, failed, &r);
    }
    return r;
}
