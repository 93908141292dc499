#include "job/inputs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/masker.h"
#include "base/process.h"
#include "matrix/conceal.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/secrets.h"
#include "sandbox/view.h"
#include "toolchain/fingerprint.h"
#include "toolchain/installed.h"
#include "toolchain/reading.h"

static const char *search_paths(arena *a)
{
    buffer all = {0};
    const char *path = getenv("PATH");
    buffer_print(a, &all, "%s", path ? path : "");
    for (const char *const *name = workspace_search_variables; *name; name++) {
        const char *value = getenv(*name);
        buffer_print(a, &all, "\n%s", value ? value : "");
    }
    return all.data;
}

/* With the times of a file of the machine's, so that not even a weak secret can be guessed from a
 * digest that has left it. */
static const char *passed_values(arena *a, const matrix_build *build)
{
    const text_list *lists[] = {&build->pass_env, &build->secrets};
    buffer values = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            const char *value = getenv(lists[i]->items[j]);
            buffer_print(a, &values, " %s", value ? digest_text(a, value) : "unset");
        }
    }
    text_list concealed = conceal_names(a, build);
    for (size_t i = 0; i < concealed.count; i++) {
        const char *value = secrets_lookup(concealed.items[i]);
        buffer_print(a, &values, " %s", value ? digest_text(a, value) : "unset");
    }
    const char *shell = "/bin/sh";
    return values.size > 0
               ? text_format(a, "%s %s", values.data, fingerprint_stamp(a, &(text_list){&shell, 1}))
               : "";
}

const char *inputs_common(arena *a, const source *pinned, const matrix_build *build, bool sandboxed)
{
    text_list named = named_paths(a, build, true);
    return digest_text(a, text_format(a, "%d " CUSWEEP_VERSION " %s %s %d %d %s %s%s",
                                      PROOF_VERSION, pinned->tree, pinned->subdir,
                                      pinned->commit != NULL, sandboxed, search_paths(a),
                                      fingerprint_stamp(a, &named), passed_values(a, build)));
}

const char *inputs_cache_folder(arena *a, const char *state, const char *matrix_name,
                                const source *pinned, bool other_ref)
{
    /* Anyone may open a pull request, and so put a script there. */
    bool proposed = pinned->ref && fnmatch("?(refs/)@(pull|pull-requests|merge-requests|changes)/*",
                                           pinned->ref, FNM_EXTMATCH) == 0;
    const char *owner = text_format(a, "%s\n%s\n%d", matrix_name, pinned->url,
                                    proposed    ? 1
                                    : other_ref ? 2
                                                : 0);
    return text_format(a, "%s/cache/%.16s", state, digest_text(a, owner));
}

const char *inputs_cache_key(const workspace *w)
{
    const toolset *tools = &w->tools;
    const char *const fingerprints[] = {text_format(w->a, "%d", PROOF_VERSION),
                                        tools->gcc.fingerprint, tools->cuda.fingerprint,
                                        tools->torch.fingerprint, tools->packages.fingerprint};
    text_list facts = {0};
    for (size_t i = 0; i < COUNT_OF(fingerprints); i++) {
        text_list_add_all(w->a, &facts, fingerprints[i], NULL);
    }
    return digest_text(w->a, text_list_join(w->a, &facts, "\n"));
}

/* From what a build was seen to use, the reading on which its verdict depends. */

typedef struct {
    arena *a;
    const machine_view *view; /* NULL without the sandbox */
    const char *workspace;
    text_list ours; /* paths that are cusweep's own */
    text_map *pinned;
    text_list path_folders;
    json_t *written, *opened, *looked; /* paths, with their first stamps */
} sorter;

static void sort_access(void *context, access_use use, const char *path, const char *stamp)
{
    const sorter *s = context;
    json_t *set = use == USE_WRITE ? s->written : use == USE_READ ? s->opened : s->looked;
    if (!json_object_get(set, path)) {
        json_object_set_new_nocheck(set, path, json_string(stamp));
    }
}

/* What the build made is no input. Nor is what the sandbox hid, which the build never saw. */
static bool is_input(arena *a, const sorter *s, const char *path)
{
    const char *plain = path_absolute(a, "/", path);
    if (contents_are_as_listed(s->pinned, path)) {
        return false;
    }
    for (size_t i = 0; i < s->ours.count; i++) {
        if (path_below(plain, s->ours.items[i])) {
            return false;
        }
    }
    for (const char *above = path; json_object_size(s->written) > 0 && strlen(above) > 1;
         above = path_parent(a, above)) {
        if (json_object_get(s->written, above)) {
            return false;
        }
    }
    return !s->view || !path_exists(path) || !view_lacks(s->view, path);
}

/* Sorted, so that builds which read the same have the same reading. */
static void add_paths(json_t *reading, const sorter *s, json_t *set, reading_kind kind)
{
    text_list paths = {0};
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at)) {
        text_list_add(s->a, &paths, json_object_iter_key(at));
    }
    text_list_sort(&paths);
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED_ARENA(a);
        const char *path = paths.items[i];
        /* Tools look at each folder above the workspace, and a node's scratch goes with its task.
         */
        bool idle = kind == READING_LOOKED &&
                    (json_object_get(s->opened, path) || path_below(s->workspace, path));
        if (idle || !is_input(a, s, path)) {
            continue;
        }
        reading_add(reading, kind, path, document_text(set, path));
        if (text_list_has(&s->path_folders, path_parent(a, path)) && !path_is_folder(path)) {
            reading_add(reading, READING_PROGRAM, path_name(path), NULL);
        }
    }
}

static text_list folders_in(arena *a, const char *variable)
{
    const char *value = getenv(variable);
    text_list folders = text_split(a, value ? value : "", ":");
    for (size_t i = 0; i < folders.count; i++) {
        folders.items[i] = path_absolute(a, "/", folders.items[i]);
    }
    return folders;
}

static void add_watched(json_t *reading, const workspace *w, const accesses *seen)
{
    SCOPED_ARENA(a);
    sorter s = {.a = a,
                .view = w->order->sandbox ? view_of(w) : NULL,
                .workspace = w->outside,
                .pinned = fingerprint_pinned_files(a, &w->order->tools),
                .path_folders = folders_in(a, "PATH"),
                .written = document_own(a, json_object()),
                .opened = document_own(a, json_object()),
                .looked = document_own(a, json_object())};
    /* The version of the proof stands for this program, and the source's ids for its mirrors. */
    text_list_add_all(a, &s.ours, process_own_path(a), process_own_libraries(a),
                      w->order->source.mirrors, path_parent(a, w->outside),
                      path_join(a, w->order->state, "work"), NULL);
    accesses_visit(seen, sort_access, &s);
    add_paths(reading, &s, s.opened, READING_OPENED);
    add_paths(reading, &s, s.looked, READING_LOOKED);
}

static void add_trees(json_t *reading, const text_list *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        reading_add(reading, READING_TREE, paths->items[i], NULL);
    }
}

/* The most that can be told without watching. It serves `gate`, and never reuse. */
static void add_likely(json_t *reading, arena *a)
{
    static const char *const programs[] = {"cmake", "make", "ninja", "python", "python3", "sh"};
    static const char *const searched[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                           "LIBRARY_PATH"};
    static const char *const system[] = {"/var/lib/dpkg/status", "/var/lib/rpm",
                                         "/var/log/pacman.log", "/etc/ld.so.cache",
                                         "/usr/local/include"};
    reading_add(reading, READING_GAP, "the build was not watched throughout", NULL);
    add_trees(reading, &(text_list){(const char **)system, COUNT_OF(system)});
    for (size_t i = 0; i < COUNT_OF(searched); i++) {
        const char *value = getenv(searched[i]);
        text_list folders = folders_in(a, searched[i]);
        for (size_t j = 0; value && j < folders.count; j++) {
            /* A relative one lies in the checkout. */
            if (strstr(value, folders.items[j]) && folders.items[j][1]) {
                reading_add(reading, READING_TREE, folders.items[j], NULL);
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const char *path = path_find_program(a, programs[i], NULL);
        reading_add(reading, READING_PROGRAM, programs[i], NULL);
        if (path) {
            reading_add(reading, READING_OPENED, path, NULL);
        }
    }
}

/* A secret is left out: its digest could be guessed at, and `gate` is seldom given it. */
static void add_passed(json_t *reading, arena *a, const matrix_build *build)
{
    const text_list secrets = secrets_values(a, build);
    for (size_t i = 0; i < build->pass_env.count; i++) {
        const char *value = getenv(build->pass_env.items[i]);
        if (!value || text_equal(value, masker_text(a, &secrets, value))) {
            reading_add(reading, READING_VARIABLE, build->pass_env.items[i], NULL);
        }
    }
}

/* The recipe's digest, which is published, has only their names. A reading stays in the state. */
static void add_concealed(json_t *reading, arena *a, const matrix_build *concealed)
{
    const text_list names = conceal_names(a, concealed);
    for (size_t i = 0; i < names.count; i++) {
        reading_add(reading, READING_VARIABLE, text_format(a, SECRETS_PREFIX "%s", names.items[i]),
                    NULL);
    }
}

void outside_record(outcome *o, const workspace *w, const accesses *seen)
{
    arena *a = w->a;
    bool contained = w->tools.cuda.image;
    bool whole = seen && accesses_state(seen) == WATCH_WHOLE;
    o->reading = document_own(a, json_object());
    o->asked_git = !whole || accesses_asked_git(seen);
    add_passed(o->reading, a, &w->order->build);
    add_concealed(o->reading, a, &w->order->concealed);
    for (const char *const *name = workspace_search_variables; !contained && *name; name++) {
        reading_add(o->reading, READING_VARIABLE, *name, NULL);
    }
    if (whole) {
        add_watched(o->reading, w, seen);
        return;
    }
    /* A container has its image, whose id is in the fingerprints, and what is shown to it. */
    const text_list named = named_paths(a, &w->order->build, true);
    add_trees(o->reading, &named);
    if (!contained) {
        add_likely(o->reading, a);
    }
}
