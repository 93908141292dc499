#include "driver/against.h"

#include <stdio.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/layout.h"
#include "source/source.h"
#include "store/verdicts.h"

#define BUDGET_BEFORE_BASE (2.0 / 3)

bool against_prepare(source *base, sweep *s, const run_options *asked, error *err)
{
    /* The project's folder may be new, so only the commit is asked for. */
    matrix whole = *s->matrix;
    whole.subdir = "";
    if (!s->source->commit) {
        return error_set(err, STATUS_USAGE,
                         "--against needs a git repository, and %s is a plain folder",
                         s->source->url);
    }
    run_options at = *asked;
    at.worktree = false;
    at.ref = asked->against;
    if (!load_pinned(base, &at, &whole, err)) {
        return error_set(err, err->status, "--against: %s", err->text);
    }
    base->subdir = s->source->subdir;
    s->known_at_base = asked->budget_s > 0 ? store_evidence(asked->a, s->store, base, err) : NULL;
    s->earlier_deadline = asked->began + asked->budget_s * BUDGET_BEFORE_BASE;
    return s->known_at_base || asked->budget_s <= 0;
}

/* Sets `*copy` to the matrix file in a checkout at `top`, or to NULL where that has none. */
static bool check_out_file(const char **copy, arena *a, const matrix *m, const source *at,
                           const char *top, error *err)
{
    const char *repository = path_real(a, m->url);
    const char *folder = path_real(a, m->folder);
    const char *below = repository && folder
                            ? path_below(path_join(a, folder, path_name(m->path)), repository)
                            : NULL;
    *copy = NULL;
    if (below && !source_checkout(at, top, err)) {
        return false;
    }
    const char *real = below ? path_real(a, path_join(a, top, below)) : NULL;
    *copy = real && path_below(real, path_real(a, top)) ? real : NULL;
    return true;
}

/* A matrix file that is committed in the source may be part of the change. The base is then built
 * as its own file says, and has only that file's cells. */
static bool load_base_file(loaded *file, bool *changed, const source *base, const sweep *s,
                           const run_options *asked, const char *top, error *err)
{
    arena *a = asked->a;
    const char *copy = NULL;
    *file = (loaded){*s->matrix, *s->grid};
    if (!check_out_file(&copy, a, s->matrix, base, top, err)) {
        return false;
    }
    if (!copy) {
        bool looked = check_out_file(&copy, a, s->matrix, s->source, top, err);
        file->grid.count = copy ? 0 : file->grid.count;
        return looked;
    }
    if (text_equal(digest_file(a, copy), digest_file(a, s->matrix->path))) {
        return true;
    }
    loaded theirs;
    error why;
    if (!load_matrix_as(&theirs, &(run_options){.a = a}, copy, s->matrix->path, true, &why)) {
        fprintf(stderr,
                "cusweep: warning: the base is built with the present matrix file, since its own "
                "is refused: %s\n",
                why.text);
        return true;
    }
    theirs.matrix.name = s->matrix->name;
    theirs.matrix.file = s->matrix->file;
    theirs.matrix.url = s->matrix->url;
    theirs.matrix.slurm = s->matrix->slurm;
    *file = theirs;
    *changed = true;
    return true;
}

/* Leaves in the base's grid the cells that do not pass in the run, and returns those that it lacks.
 */
static text_list narrow(grid *at_base, arena *a, const run_record *run)
{
    text_map *theirs = map_new(a);
    EACH(c, at_base) {
        map_set(theirs, c->id, c);
    }
    grid failing = {.axes = at_base->axes};
    text_list added = {0};
    EACH(c, &run->cells) {
        const cell *same = map_get(theirs, c->id);
        text_list_add_all(a, &added, same ? NULL : c->id, NULL);
        if (same && c->selected && verdict_is_bad(c->result.verdict)) {
            LIST_ADD(
                a, &failing,
                (cell){
                    .id = same->id, .values = same->values, .need = same->need, .selected = true});
        }
    }
    *at_base = failing;
    return added;
}

bool against_decide(const source *base, const sweep *s, const run_options *asked, error *err)
{
    arena *a = asked->a;
    const char *top = layout_work(a, s->state, text_format(a, "base-%ld", (long)getpid()));
    const run_record *run = store_read_run(a, s->store, s->run, NULL, err);
    against_base noted = {.source = base};
    loaded file;
    error ignored;
    bool read = run && load_base_file(&file, &noted.other_recipe, base, s, asked, top, err);
    folder_remove(top, &ignored);
    if (!read) {
        return false;
    }
    run_options at = *asked;
    at.against = NULL;
    at.ref = base->commit;
    at.worktree = false;
    source pinned;
    error why;
    if (file.grid.count > 0 && !load_source(&pinned, &at, &file.matrix, &why)) {
        if (why.status != STATUS_USAGE) {
            *err = why;
            return false;
        }
        fprintf(stderr, "every cell is new, since the base has no such project: %s\n", why.text);
        file.grid.count = 0;
    }
    noted.added = narrow(&file.grid, a, run);
    if (file.grid.count > 0) {
        fprintf(stderr, "\ncomparing with %s\n", source_revision(a, base));
        sweep there = *s;
        there.matrix = &file.matrix;
        there.grid = &file.grid;
        there.source = &pinned;
        there.known_at_base = NULL;
        if (!launch_sweep(&there, &at, SWEEP_BASE, err)) {
            return false;
        }
        noted.run = there.run;
    }
    return store_note_against(s->store, s->run, &noted, err);
}
