#include "driver/bisect.h"

#include "driver/launch.h"
#include "plan/bisection.h"
#include "source/commits.h"

typedef struct {
    arena *a;
    const run_options *asked;
    const sweep *prepared;
    grid alone; /* of the one cell */
    commit_graph *commits;
    text_map *known; /* the commits that have a stored verdict */
    bisect_result *out;
    bool failed; /* from then on, every commit is undecidable */
    error *err;
} bisector;

bool load_source_at(source *out, const run_options *asked, matrix *m, const char *ref, error *err)
{
    run_options at = *asked;
    at.worktree = false;
    at.ref = ref;
    return load_source(out, &at, m, err);
}

/* The cell in a run at that commit. NULL where the commit has no such project. */
static const run_cell *sweep_at(bisector *h, const char *commit)
{
    matrix m = *h->prepared->matrix;
    source pinned;
    error why;
    if (!load_source_at(&pinned, h->asked, &m, commit, &why)) {
        h->failed = why.status >= STATUS_SIGNAL;
        *h->err = h->failed ? why : *h->err;
        fprintf(stderr, "bisect: %.10s cannot be built: %s\n", commit, why.text);
        return NULL;
    }
    sweep s = *h->prepared;
    s.matrix = &m;
    s.grid = &h->alone;
    s.source = &pinned;
    const run_record *run = launch_sweep(&s, h->asked, SWEEP_STEP, h->err)
                                ? store_read_run(h->a, s.store, s.run, NULL, h->err)
                                : NULL;
    const run_cell *row = run ? run->cells.items : NULL;
    h->failed = !row;
    if (row) {
        const char *cause_text = cause_name(row->result.cause);
        long reused = row->reused_from;
        fprintf(stderr, "bisect: %.10s %s%s%s (%s %ld)\n", commit,
                verdict_name(row->result.verdict), cause_text ? " " : "",
                cause_text ? cause_text : "", reused > 0 ? "stored, from run" : "run",
                reused > 0 ? reused : s.run);
    }
    return row;
}

static verdict verdict_at(bisector *h, const char *commit)
{
    size_t at = 0;
    while (at < h->out->steps.count && !text_equal(h->out->steps.items[at].commit, commit)) {
        at++;
    }
    if (at == h->out->steps.count) {
        LIST_ADD(h->a, &h->out->steps,
                 (bisect_step){commit, h->failed ? NULL : sweep_at(h, commit)});
    }
    const run_cell *c = h->out->steps.items[at].cell;
    return c ? c->result.verdict : VERDICT_ERROR;
}

/* What is left of the line: a commit that passes, and then those that may be the first bad one. */
static text_list narrow(bisector *h, const text_list *line)
{
    bisection b = bisection_begin(h->a, line->count);
    for (size_t i = 0; i < line->count; i++) {
        b.states[i] = map_has(h->known, line->items[i]) ? COMMIT_KNOWN : COMMIT_UNTRIED;
    }
    for (size_t next; !h->failed && (next = bisection_next(&b));) {
        bisection_learn(&b, next, verdict_at(h, line->items[next]));
    }
    return (text_list){line->items + b.good, b.bad - b.good + 1};
}

/* The line through the branch that a merge brought the failure from. It is empty when the merge is
 * to blame: each of its branches passes, or has failed since before it began. */
static text_list failing_branch(bisector *h, const char *good, const char *merge)
{
    text_list parents = commits_parents(h->commits, merge);
    for (size_t i = 0; i < parents.count; i++) {
        const char *tip = parents.items[i];
        const char *base = text_equal(tip, good) ? NULL : commits_base(h->commits, good, tip);
        if (!base || verdict_at(h, tip) == VERDICT_PASS || verdict_is_bad(verdict_at(h, base))) {
            continue;
        }
        if (verdict_at(h, base) == VERDICT_PASS) {
            /* Where the tip cannot be decided, the merge stands in as the bad end. */
            text_list line = commits_line(h->commits, base, tip);
            text_list_add_all(h->a, &line, verdict_is_bad(verdict_at(h, tip)) ? NULL : merge, NULL);
            return line;
        }
        fprintf(stderr,
                "bisect: the branch that %.10s merges cannot be searched, since its start cannot "
                "be decided\n",
                merge);
    }
    return (text_list){0};
}

static const char *check_ends(bisector *h, const char *good, const char *base, const char *bad)
{
    const char *id = h->alone.items[0].id;
    verdict late = verdict_at(h, bad);
    if (!verdict_is_bad(late)) {
        return text_format(h->a,
                           late == VERDICT_PASS ? "%s passes at %.10s, so nothing broke it"
                                                : "%s cannot be decided at %.10s",
                           id, bad);
    }
    verdict early = verdict_at(h, base);
    if (early == VERDICT_PASS) {
        return NULL;
    }
    return text_format(
        h->a, "%s is %s at %.10s%s; give a commit at which it passes with today's toolchain", id,
        verdict_name(early), base,
        text_equal(base, good) ? "" : ", where the two commits' histories part");
}

static const char *search(bisector *h, const char *base, const char *bad)
{
    text_list line = commits_line(h->commits, base, bad);
    text_list left = {0};
    while (line.count > 0) {
        const char *merge = left.count > 0 ? left.items[1] : NULL;
        left = narrow(h, &line);
        bool settled = left.count > 2 || text_equal(left.items[1], merge);
        line = settled ? (text_list){0} : failing_branch(h, left.items[0], left.items[1]);
    }
    if (left.count == 2) {
        return left.items[1];
    }
    text_list_extend(h->a, &h->out->suspects, &(text_list){left.items + 1, left.count - 1});
    h->out->why_not = text_format(
        h->a, "the first bad commit is one of %zu, of which only the last could be decided",
        h->out->suspects.count);
    return NULL;
}

bool bisect_search(bisect_result *out, const run_options *asked, const sweep *prepared,
                   const cell *c, const source *good, const source *bad, error *err)
{
    arena *a = asked->a;
    cell only = *c;
    only.selected = true;
    *out = (bisect_result){0};
    bisector h = {.a = a,
                  .asked = asked,
                  .prepared = prepared,
                  .alone = {.axes = prepared->grid->axes, .items = &only, .count = 1},
                  .commits = commits_open(a, bad, err),
                  .known = map_new(a),
                  .out = out,
                  .err = err};
    if (!h.commits) {
        return false;
    }
    const text_list decided = store_commits_of(a, prepared->store, c->id);
    EACH(commit, &decided) {
        map_add(h.known, *commit);
    }
    const char *base = commits_base(h.commits, good->commit, bad->commit);
    if (!base || commits_line(h.commits, base, bad->commit).count < 2) {
        return error_set(err, STATUS_USAGE, "%.10s does not come before %.10s; %s", good->commit,
                         bad->commit,
                         base ? "--good names the earlier commit, and --ref the later"
                              : "they share no history, or the clone is too shallow");
    }
    out->why_not = check_ends(&h, good->commit, base, bad->commit);
    const char *guilty = out->why_not ? NULL : search(&h, base, bad->commit);
    matrix m = *prepared->matrix;
    return !h.failed && (!guilty || load_source_at(&out->guilty, asked, &m, guilty, err));
}
