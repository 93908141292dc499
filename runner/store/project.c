#include "store/project.h"

#include <string.h>

#include "base/file.h"
#include "source/lineage.h"
#include "source/url.h"
#include "store/query.h"

typedef struct {
    const char *stem;        /* the file's name without its ending; NULL when it has a `name` */
    const char *home, *root; /* as in a lineage */
    const char *place;       /* the file's folder within the source; NULL when it lies outside */
    const char *folder;      /* the file's folder; NULL for another machine's */
    const char *near;        /* the same from the state's parent, with which it moves; or NULL */

    /* These are a run's, and not stored a second time. */
    const char *subdir, *commit, *tree;
} project;

static const field project_fields[] = {
    FIELD(project, stem, TEXT),
    FIELD(project, home, TEXT),
    FIELD(project, root, TEXT),
    FIELD(project, place, TEXT),
    FIELD(project, folder, TEXT),
    FIELD(project, near, TEXT),
    {0},
};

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

static project project_of_matrix(arena *a, const store *s, const matrix *m, const lineage *l)
{
    const char *folder = real_or_as_is(a, m->folder);
    const char *top = url_local_path(a, m->url);
    const char *state = real_or_as_is(a, path_parent(a, s->path));
    return (project){.stem = stem_of(a, m->file),
                     .home = l->home,
                     .root = l->root,
                     .place = top ? path_below(folder, real_or_as_is(a, top)) : NULL,
                     .folder = folder,
                     .near = path_below(folder, path_parent(a, state)),
                     .subdir = m->subdir};
}

/* Of a run's row, or a bundle's header. */
static project project_of_run(arena *a, const json_t *run)
{
    const json_t *from = json_object_get(run, "source");
    project p = {.subdir = document_text(from, "subdir"),
                 .commit = document_text(from, "commit"),
                 .tree = document_text(from, "tree")};
    document_to_record(&p, a, json_object_get(run, "project"), project_fields);
    p.home = p.home ? p.home : lineage_home(a, document_text(from, "url"));
    return p;
}

/* A run of an earlier format has only its source to go by. */
static void guess_folder(project *then, arena *a, const char *url, const project *now,
                         const char *url_now)
{
    const char *path = url_local_path(a, url);
    then->place = now->place;
    if (text_equal(url, url_now) && text_equal(then->subdir, now->subdir)) {
        then->folder = now->folder;
    } else if (path && path_is_folder(path)) {
        then->folder = path;
        then->home = lineage_of(a, url, NULL).home;
    } else if (path) {
        then->near = "";
    }
}

static bool both_are(const char *one, const char *other)
{
    return one && text_equal(one, other);
}

static bool is_remote(const project *p)
{
    return *p->home != '/';
}

/* Whether the two have one repository, as far as can be told. `here` is that of `now`. */
static bool is_same_source(const project *then, const project *now, const lineage *here,
                           bool same_file)
{
    bool alike = text_equal(path_name(then->home), path_name(now->home));
    bool related = both_are(then->root, now->root) || both_are(then->tree, now->tree) ||
                   lineage_has(here, then->commit);
    if (is_remote(then) && is_remote(now)) {
        /* A fork is another project, but a file may follow its repository to a new address. */
        return text_equal(then->home, now->home) || (same_file && (related || alike));
    }
    bool unrelated = (here->whole && then->commit) || (then->root && now->root);
    return related || (!unrelated && (alike || (same_file && then->place && now->place)));
}

typedef enum {
    MATCH_NONE,
    MATCH_ELSEWHERE,
    MATCH_FOLDER_NAME, /* elsewhere too, but in a folder of the same name */
    MATCH_FILE
} match;

static match match_of(const project *then, const project *now, const lineage *here)
{
    bool same_file = both_are(then->folder, now->folder) || both_are(then->near, now->near);
    if (!is_same_source(then, now, here, same_file)) {
        return MATCH_NONE;
    }
    if (same_file) {
        return MATCH_FILE;
    }
    if (!text_equal(then->subdir, now->subdir) ||
        (then->place && now->place && !text_equal(then->place, now->place))) {
        return MATCH_NONE;
    }
    if (!then->folder || !now->folder) {
        return MATCH_ELSEWHERE;
    }
    /* It has not moved, so there are two files, unless these are two checkouts of one. */
    if (path_is_folder(then->folder) &&
        !(both_are(then->place, now->place) && text_equal(then->home, now->home))) {
        return MATCH_NONE;
    }
    return text_equal(path_name(then->folder), path_name(now->folder)) ? MATCH_FOLDER_NAME
                                                                       : MATCH_ELSEWHERE;
}

static const char *new_name(arena *a, const project *now, const text_list *taken)
{
    const char *label = path_name(*now->subdir                ? now->subdir
                                  : now->place && *now->place ? now->place
                                                              : now->home);
    const char *name = text_copy(a, now->stem);
    for (int n = 1; text_list_has(taken, name); n++) {
        name = n == 1 ? text_format(a, "%s-%s", now->stem, label)
                      : text_format(a, "%s-%s-%d", now->stem, label, n);
    }
    return name;
}

/* The latest run under each name speaks for it. `url` is NULL for another machine's source. */
static const char *choose_name(arena *a, store *s, const project *now, const lineage *here,
                               const char *url, error *err)
{
    SCOPED_ARENA(scratch);
    const json_t *rows = query(scratch, s,
                               "SELECT name, source, project, imported FROM runs WHERE id IN "
                               "(SELECT max(id) FROM runs GROUP BY name) ORDER BY id DESC",
                               NULL, err);
    text_list taken = {0};
    const char *name = NULL;
    match best = MATCH_NONE;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        project then = project_of_run(scratch, row);
        text_list_add(scratch, &taken, document_text(row, "name"));
        if (!text_equal(then.stem ? then.stem : document_text(row, "name"), now->stem)) {
            continue;
        }
        if (!json_is_object(json_object_get(row, "project")) && !document_flag(row, "imported")) {
            guess_folder(&then, scratch, document_text(json_object_get(row, "source"), "url"), now,
                         url);
        }
        match found = match_of(&then, now, here);
        name = found > best ? document_text(row, "name") : name;
        best = found > best ? found : best;
    }
    return !rows ? NULL : name ? text_copy(a, name) : new_name(a, now, &taken);
}

bool store_name_matrix(matrix *m, arena *a, store *s, error *err)
{
    SCOPED_ARENA(scratch);
    if (!m->file) {
        return true;
    }
    const lineage here = lineage_of(scratch, m->url, m->ref);
    const project now = project_of_matrix(scratch, s, m, &here);
    const char *name = choose_name(a, s, &now, &here, url_public(scratch, m->url), err);
    m->name = name ? name : m->name;
    return name;
}

const char *store_name_bundle(arena *a, store *s, const json_t *header, error *err)
{
    SCOPED_ARENA(scratch);
    project now = project_of_run(scratch, header);
    now.folder = now.near = NULL;
    return now.stem ? choose_name(a, s, &now, &(lineage){0}, NULL, err)
                    : document_text(header, "name");
}

json_t *store_describe_project(const store *s, const matrix *m)
{
    SCOPED_ARENA(a);
    const lineage here = lineage_of(a, m->url, m->ref);
    const project now = project_of_matrix(a, s, m, &here);
    return document_from_record(&now, project_fields);
}

void store_project_for_export(json_t *description)
{
    json_object_del(description, "folder");
    json_object_del(description, "near");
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
    json_t *parameters = document_own(
        a, json_pack("{so so so so so}", "name", document_string(m->name), "stem",
                     document_string(stem_of(a, m->file)), "url", document_string(url), "subdir",
                     document_string(m->subdir), "ref", document_string(m->ref)));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!query_do(s, steps[i], json_incref(parameters), err)) {
            return false;
        }
    }
    return true;
}
