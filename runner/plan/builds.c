/* Which builds a family needs, and what their outcomes decide. */
#include "base/version.h"
#include "plan/internal.h"

static const char *refusal_advice(arena *a, const toolset *tools, cause why)
{
    const char *cuda = version_cut(a, tools->cuda.version, 2);
    if (why == CAUSE_ARCH_UNSUPPORTED) {
        return text_format(a, "CUDA %s builds for %s. Use one of these, or another CUDA.", cuda,
                           text_list_join(a, &tools->cuda.targets, ", "));
    }
    if (cause_family_of(why) == FAMILY_COMPILER) {
        return text_format(a, "Use an older gcc with CUDA %s, or a newer CUDA.", cuda);
    }
    return "These tools could not build an empty kernel, so nothing was learned about the project. "
           "The log has the probe's output.";
}

static result from_finding(arena *a, const toolset *tools, const json_t *finding)
{
    cause why = CAUSE_TOOLCHAIN_UNAVAILABLE;
    cause_parse(&why, document_text(finding, "cause"));
    const char *advice = document_text(finding, "advice");
    result r = result_from_cause(why, document_text(finding, "evidence"),
                                 advice ? advice : refusal_advice(a, tools, why));
    if (r.verdict != VERDICT_ERROR) {
        r.verdict = VERDICT_UNSUPPORTED;
        r.basis = "probed";
    }
    return r;
}

/* While the gcc stands refused, one cell at a time finds out whether the project overrides that. */
static void release(plan *p, family *f)
{
    if (f->untried.count == 0) {
        return;
    }
    bool trial = f->refusal.verdict == VERDICT_UNSUPPORTED && !p->setup.isolate;
    size_t count = trial ? 1 : f->untried.count;
    groups_form(p, f, &(cell_list){f->untried.items, count});
    f->untried = (cell_list){f->untried.items + count, f->untried.count - count};
}

void builds_begin(plan *p, family *f, const node *probe)
{
    const json_t *targets = json_object_get(probe->answer, "targets");
    const json_t *gcc = json_object_get(probe->answer, "gcc");
    if (json_is_object(gcc)) {
        f->refusal = from_finding(p->a, &f->tools, gcc);
    }
    for (size_t i = 0; i < f->cells.count; i++) {
        SCOPED_ARENA(scratch);
        size_t position = f->cells.items[i];
        const json_t *finding = json_object_get(targets, plan_target(p, position));
        if (finding) {
            plan_decide(p, f, position, from_finding(scratch, &f->tools, finding), &probe->task);
        } else if (f->refusal.verdict == VERDICT_ERROR) {
            plan_decide(p, f, position, f->refusal, &probe->task);
        } else {
            LIST_ADD(p->a, &f->untried, position);
        }
    }
    release(p, f);
}

static bool answers_for(const outcome *o, const task *build)
{
    for (size_t i = 0; i < o->count; i++) {
        if (o->items[i].verdict == VERDICT_PENDING) {
            return false;
        }
    }
    return o->count == build->cells.count;
}

static outcome read_outcome(arena *a, const task *build, const json_t *answer)
{
    outcome o = outcome_from_json(a, answer);
    const json_t *failure = json_object_get(answer, "failure");
    if (failure || !answers_for(&o, build)) {
        result lost = failure
                          ? result_from_json(a, failure)
                          : result_from_cause(CAUSE_WORKER_LOST,
                                              "the build's outcome is incomplete", "Run again.");
        o = (outcome){.items = arena_alloc(a, build->cells.count, sizeof lost),
                      .count = build->cells.count};
        for (size_t i = 0; i < o.count; i++) {
            o.items[i] = lost;
        }
    }
    return o;
}

static void decide_all(const plan *p, const family *f, const cell_list *cells, result r,
                       const task *by)
{
    for (size_t i = 0; i < cells->count; i++) {
        plan_decide(p, f, cells->items[i], r, by);
    }
}

void builds_finish(plan *p, const node *done, const json_t *answer)
{
    SCOPED_ARENA(scratch);
    family *f = done->owner;
    const task *build = &done->task;
    outcome o = read_outcome(scratch, build, answer);
    if (f->refusal.verdict == VERDICT_UNSUPPORTED && o.items[0].verdict != VERDICT_ERROR) {
        if (!o.gcc_accepted || o.items[0].cause == f->refusal.cause) {
            f->refusal.line = o.items[0].cause == f->refusal.cause ? o.items[0].line : 0;
            decide_all(p, f, &build->cells, f->refusal, build);
            decide_all(p, f, &f->untried, f->refusal, build);
            f->untried.count = 0;
            return;
        }
        /* Alone, each cell must show for itself that the project overrides the refusal. */
        f->refusal = p->setup.isolate ? f->refusal : (result){0};
    }
    bool *settled = arena_alloc(scratch, o.count, sizeof *settled);
    groups_split(settled, p, done, &o);
    for (size_t i = 0; i < o.count; i++) {
        o.items[i].basis = o.count == 1 ? "built" : "grouped";
        if (settled[i]) {
            plan_decide(p, f, build->cells.items[i], o.items[i], build);
        }
    }
    /* A trial that is tried again is still the trial. */
    if (settled[0]) {
        release(p, f);
    }
}
