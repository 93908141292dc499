#include "store/project.h"

#include <string.h>

#include "base/file.h"
#include "source/commits.h"
#include "source/url.h"
#include "store/query.h"

/* A project with what a run of it had. */
typedef struct {
    project_identity is;
    const char *subdir, *commit, *tree;
} sighting;

static const char *real_or_as_is(arena *a, const char *path)
{
    const char *real = path_real(a, path);
    return real ? real : path;
}

static const char *stem_of(arena *a, const char *file)
{
    const char *dot = file ? strrchr(file, '.') : NULL;
    return dot && dot > file ? text_slice(a, file, (size_t)(dot - file)) : file;
}

static sighting project_of_matrix(arena *a, const store *s, const matrix *m, const lineage *l)
{
    const char *folder = real_or_as_is(a, m->folder);
    const char *top = url_local_path(a, m->url);
    const char *state = real_or_as_is(a, path_parent(a, s->path));
    return (sighting){.is = {.stem = stem_of(a, m->file),
                             .home = l->home,
                             .root = l->root,
                             .place = top ? path_below(folder, real_or_as_is(a, top)) : NULL,
                             .folder = folder,
                             .near = path_below(folder, path_parent(a, state))},
                      .subdir = m->subdir};
}

static sighting project_of_run(arena *a, const run_record *run)
{
    sighting seen = {run->project, run->source.subdir, run->source.commit, run->source.tree};
    seen.is.home = seen.is.home ? seen.is.home : lineage_home(a, run->source.url);
    return seen;
}

/* A run of an earlier format has only its source to go by. */
static void guess_folder(sighting *then, arena *a, const char *url, const sighting *now,
                         const char *url_now)
{
    const char *path = url_local_path(a, url);
    then->is.place = now->is.place;
    if (text_equal(url, url_now) && text_equal(then->subdir, now->subdir)) {
        then->is.folder = now->is.folder;
    } else if (path && path_is_folder(path)) {
        then->is.folder = path;
        then->is.home = lineage_of(a, url, NULL).home;
    } else if (path) {
        then->is.near = "";
    }
}

static bool both_are(const char *one, const char *other)
{
    return one && text_equal(one, other);
}

static bool is_remote(const sighting *p)
{
    return *p->is.home != '/';
}

/* Whether the two have one repository, as far as can be told. `here` is that of `now`. */
static bool is_same_source(const sighting *then, const sighting *now, const lineage *here,
                           bool same_file)
{
    bool alike = text_equal(path_name(then->is.home), path_name(now->is.home));
    bool related = both_are(then->is.root, now->is.root) || both_are(then->tree, now->tree) ||
                   lineage_has(here, then->commit);
    if (is_remote(then) && is_remote(now)) {
        /* A fork is another project, but a file may follow its repository to a new address. */
        return text_equal(then->is.home, now->is.home) || (same_file && (related || alike));
    }
    bool unrelated = (here->whole && then->commit) || (then->is.root && now->is.root);
    return related || (!unrelated && (alike || (same_file && then->is.place && now->is.place)));
}

typedef enum {
    MATCH_NONE,
    MATCH_ELSEWHERE,
    MATCH_FOLDER_NAME, /* elsewhere too, but in a folder of the same name */
    MATCH_FILE
} match;

static match match_of(const sighting *then, const sighting *now, const lineage *here)
{
    bool same_file =
        both_are(then->is.folder, now->is.folder) || both_are(then->is.near, now->is.near);
    if (!is_same_source(then, now, here, same_file)) {
        return MATCH_NONE;
    }
    if (same_file) {
        return MATCH_FILE;
    }
    if (!text_equal(then->subdir, now->subdir) ||
        (then->is.place && now->is.place && !text_equal(then->is.place, now->is.place))) {
        return MATCH_NONE;
    }
    if (!then->is.folder || !now->is.folder) {
        return MATCH_ELSEWHERE;
    }
    /* It has not moved, so there are two files, unless these are two checkouts of one. */
    if (path_is_folder(then->is.folder) &&
        !(both_are(then->is.place, now->is.place) && text_equal(then->is.home, now->is.home))) {
        return MATCH_NONE;
    }
    return text_equal(path_name(then->is.folder), path_name(now->is.folder)) ? MATCH_FOLDER_NAME
                                                                             : MATCH_ELSEWHERE;
}

static const char *new_name(arena *a, const sighting *now, const text_list *taken)
{
    const char *label = path_name(*now->subdir                      ? now->subdir
                                  : now->is.place && *now->is.place ? now->is.place
                                                                    : now->is.home);
    const char *name = text_copy(a, now->is.stem);
    for (int n = 1; text_list_has(taken, name); n++) {
        name = n == 1 ? text_format(a, "%s-%s", now->is.stem, label)
                      : text_format(a, "%s-%s-%d", now->is.stem, label, n);
    }
    return name;
}

/* The latest run under each name speaks for it. `url` is NULL for another machine's source. */
static const char *choose_name(arena *a, store *s, const sighting *now, const lineage *here,
                               const char *url, error *err)
{
    SCOPED_ARENA(scratch);
    run_list latest = {0};
    if (!QUERY_ROWS(&latest, run_fields, scratch, s,
                    "SELECT name, source, project, imported FROM runs WHERE id IN "
                    "(SELECT max(id) FROM runs GROUP BY name) ORDER BY id DESC",
                    NULL, err)) {
        return NULL;
    }
    text_list taken = {0};
    const char *name = NULL;
    match best = MATCH_NONE;
    EACH(run, &latest) {
        sighting then = project_of_run(scratch, run);
        text_list_add(scratch, &taken, run->name);
        if (!text_equal(then.is.stem ? then.is.stem : run->name, now->is.stem)) {
            continue;
        }
        if (!run->project.home && !run->imported) {
            guess_folder(&then, scratch, run->source.url, now, url);
        }
        match found = match_of(&then, now, here);
        name = found > best ? run->name : name;
        best = found > best ? found : best;
    }
    return name ? text_copy(a, name) : new_name(a, now, &taken);
}

bool store_name_matrix(matrix *m, arena *a, store *s, error *err)
{
    SCOPED_ARENA(scratch);
    if (!m->file) {
        return true;
    }
    const lineage here = lineage_of(scratch, m->url, m->ref);
    const sighting now = project_of_matrix(scratch, s, m, &here);
    const char *name = choose_name(a, s, &now, &here, url_public(scratch, m->url), err);
    m->name = name ? name : m->name;
    return name;
}

const char *store_name_bundle(arena *a, store *s, const run_record *header, error *err)
{
    SCOPED_ARENA(scratch);
    sighting now = project_of_run(scratch, header);
    now.is.folder = now.is.near = NULL;
    return now.is.stem ? choose_name(a, s, &now, &(lineage){0}, NULL, err) : header->name;
}

project_identity store_describe_project(arena *a, const store *s, const matrix *m)
{
    const lineage here = lineage_of(a, m->url, m->ref);
    return project_of_matrix(a, s, m, &here).is;
}

#define SOURCE_OF_RUN "json_extract(source, '$.url'), json_extract(source, '$.subdir')"
#define OLD_COMMITS "name = :name AND project IS NULL AND json_extract(source, '$.kind') = 'commit'"
#define REF_OF_RUN "json_extract(source, '$.ref')"

bool store_claim_old_runs(store *s, const matrix *m, const char *url, error *err)
{
    SCOPED_ARENA(a);
    static const char *const steps[] = {
        /* Those that it made under its file's name, which another project keeps. */
        "UPDATE runs SET name = :name WHERE name = :stem AND :name != :stem AND project IS NULL "
        "AND (" SOURCE_OF_RUN ") = (:url, :subdir) AND (:url, :subdir) != (SELECT " SOURCE_OF_RUN
        " FROM runs WHERE name = :stem ORDER BY id DESC LIMIT 1)",
        "INSERT OR IGNORE INTO tags SELECT :name, tag, commit_id FROM tags WHERE name = :stem AND "
        "commit_id IN (SELECT json_extract(source, '$.commit') FROM runs WHERE " OLD_COMMITS ")",
        "UPDATE OR IGNORE culprits SET name = :name WHERE name = :stem AND run IN (SELECT id FROM "
        "runs WHERE " OLD_COMMITS ")",
        /* The migration took another ref for the file's own. */
        "UPDATE runs SET branch = CASE " REF_OF_RUN " WHEN :ref THEN '' ELSE " REF_OF_RUN
        " END WHERE " OLD_COMMITS " AND EXISTS (SELECT 1 FROM runs WHERE " OLD_COMMITS
        " AND branch = :ref)",
        "UPDATE OR IGNORE culprits SET branch = coalesce((SELECT branch FROM runs WHERE "
        "id = culprits.run AND " OLD_COMMITS "), branch) WHERE name = :name AND changes() > 0",
    };
    json_t *parameters =
        document_own(a, WITH(ARG(name, m->name), ARG(stem, stem_of(a, m->file)), ARG(url, url),
                             ARG(subdir, m->subdir), ARG(ref, m->ref)));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!query_do(s, steps[i], json_incref(parameters), err)) {
            return false;
        }
    }
    return true;
}
