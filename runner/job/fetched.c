#include "job/fetched.h"

#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/layout.h"
#include "job/pack.h"

static text_list common_variables(arena *a, const matrix_build *build)
{
    text_list env = {0};
    EACH(entry, &build->env) {
        if (text_list_has(&build->fetch_env, text_slice(a, *entry, strcspn(*entry, "=")))) {
            text_list_add(a, &env, *entry);
        }
    }
    return env;
}

const char *fetched_record(arena *a, const build_order *order)
{
    const matrix_build *build = &order->concealed;
    text_list env = common_variables(a, build);
    const char *asked = text_format(a, "%s\n%s\n%s\n%s", order->source.tree, order->source.subdir,
                                    text_list_join(a, &env, "\n"), build->fetch);
    return text_format(a, "%s/fetched/%.32s", order->state, digest_text(a, asked));
}

/* By its content, so that commits which fetch the same share it; but not with another ref, whose
 * script is not trusted to fill what this one will use. No build sees this folder. */
static const char *content_path(arena *a, const build_order *order, const char *digest)
{
    const char *owner =
        text_format(a, "fetched\n%s\n%s\n%s", order->source.url, order->source.ref, digest);
    return text_format(a, "%s/cache/%.16s/fetched.pack", order->state, digest_text(a, owner));
}

static const char *kept_path(arena *a, const build_order *order)
{
    error none_yet;
    const char *digest = file_read(a, NULL, fetched_record(a, order), &none_yet);
    return content_path(a, order, digest ? digest : "");
}

bool fetched_is_kept(const build_order *order)
{
    SCOPED_ARENA(a);
    return path_exists(kept_path(a, order));
}

bool fetched_take_turn(arena *a, const build_order *order, error *err)
{
    const char *folder = path_join(a, order->state, "fetched");
    return folder_make(folder, err) && file_lock(a, path_join(a, folder, "lock"), true, err);
}

build_order fetched_order(arena *a, const build_order *order)
{
    build_order online = *order;
    online.cache = NULL;
    online.build.network = true;
    online.build.env = common_variables(a, &order->build);
    return online;
}

bool fetched_disarm(const workspace *w, error *err)
{
    /* Every gcc asks the shim for its assembler. */
    static const char *const names[] = {"nvcc", "gcc", "cc", "g++", "c++", "as"};
    static const char stub[] = "#!/bin/sh\necho 'error: build.fetch has no compiler; compile in "
                               "build.prepare' >&2\nexit 1\n";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = workspace_outside(w, path_join(w->a, WORK_KIT "/bin", names[i]));
        if (!file_write(path, stub, strlen(stub), err) ||
            !(chmod(path, 0755) == 0 || error_system(err, "cannot make %s", path))) {
            return false;
        }
    }
    return true;
}

bool fetched_keep(const build_order *order, const workspace *w, const json_t *before, error *err)
{
    arena *a = w->a;
    const char *record = fetched_record(a, order);
    const char *draft = path_join(a, order->state, "fetched/draft");
    const char *digest = pack_write_changes(draft, w, before, err);
    const char *path = digest ? content_path(a, order, digest) : NULL;
    return path && folder_make(path_parent(a, path), err) &&
           (rename(draft, path) == 0 || error_system(err, "cannot write %s", path)) &&
           file_write(record, digest, strlen(digest), err);
}

bool fetched_restore(const workspace *w, error *err)
{
    const char *path = kept_path(w->a, w->order);
    if (pack_apply_changes(path, w, err)) {
        return true;
    }
    /* One that is damaged is fetched again by the next build. */
    if (err->status == STATUS_USAGE) {
        unlink(path);
    }
    return false;
}

/* The first download that a configured tree has asked for and does not have; or NULL. */
static const char *missing_download(const workspace *w)
{
    static const char asked[] = "\nFETCHCONTENT_SOURCE_DIR_";
    arena *a = w->a;
    const char *cache = workspace_read(
        a, w->outside, path_join(a, workspace_outside(w, w->project), "build/CMakeCache.txt"));
    const char *base = cache && strstr(cache, "\nFETCHCONTENT_FULLY_DISCONNECTED:BOOL=ON")
                           ? text_after(a, cache, "\nFETCHCONTENT_BASE_DIR:PATH=", "\n")
                           : NULL;
    base = base ? path_below(base, w->inside) : NULL;
    for (const char *at = cache; base && (at = strstr(at, asked)); at++) {
        const char *name = text_lower(a, text_after(a, at, asked, ":"));
        if (text_equal(text_after(a, at, "=", "\n"), "") &&
            !path_exists(workspace_outside(w, text_format(a, "%s/%s-src", base, name)))) {
            return name;
        }
    }
    return NULL;
}

void fetched_excuse_missing(result *r, const workspace *w, bool build_step)
{
    bool may_follow =
        r->verdict == VERDICT_FAIL &&
        (!build_step || r->cause == CAUSE_MISSING_HEADER || r->cause == CAUSE_LIBRARY_NOT_FOUND);
    const char *name = may_follow && w->order->build.fetch ? missing_download(w) : NULL;
    if (name) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_NETWORK_BLOCKED;
        r->advice =
            text_format(w->a,
                        "The project downloads %s, and build.fetch has not brought it. Give "
                        "cmake_fetch the options of build.args, or clone it there into "
                        "build/_deps/%s-src.",
                        name, name);
    }
}

static const char *failure_path(arena *a, const build_order *order)
{
    return path_join(a, layout_work(a, order->state, "fetch"), "failure.json");
}

void fetched_note_failure(const build_order *order, const result *why)
{
    SCOPED_ARENA(a);
    error costs_a_try;
    const char *path = failure_path(a, order);
    if (folder_make(path_parent(a, path), &costs_a_try)) {
        document_write(path, document_own(a, record_to_json(why, result_fields)), &costs_a_try);
    }
}

result fetched_recall_failure(arena *a, const build_order *order)
{
    error none;
    result why = {0};
    const json_t *noted = document_read(a, failure_path(a, order), &none);
    if (noted) {
        record_from_json(&why, a, noted, result_fields);
        why.line = 0;
    }
    return why;
}
