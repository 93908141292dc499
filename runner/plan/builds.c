/* Which of a family's cells need a build, and what its outcome decides. A build script may do
 * anything with its target, so no build stands for another. */
#include "base/version.h"
#include "plan/internal.h"

enum {
    URGENCY_REQUIRED = 1,
    URGENCY_FAILED = 2,
    URGENCY_UNDER_WAY = 4
};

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

static task *enqueue(plan *p, family *f, size_t position)
{
    const cell *c = &p->setup.grid->items[position];
    const past before = p->setup.past ? p->setup.past[position] : (past){0};
    const task build = {.kind = TASK_BUILD,
                        .name = c->id,
                        .tools = &f->tools,
                        .cell = position,
                        .expected_s = before.cpu_s};
    node *fresh = plan_enqueue(p, build,
                               (before.under_way ? URGENCY_UNDER_WAY : 0) |
                                   (before.failed ? URGENCY_FAILED : 0) |
                                   (c->need != NEED_NONE ? URGENCY_REQUIRED : 0));
    fresh->owner = f;
    return &fresh->task;
}

static result from_refusal(arena *a, const toolset *tools, const refusal *found)
{
    cause why = found->cause ? found->cause : CAUSE_TOOLCHAIN_UNAVAILABLE;
    result r = result_from_cause(why, found->evidence,
                                 found->advice ? found->advice : refusal_advice(a, tools, why));
    if (r.verdict != VERDICT_ERROR) {
        r.verdict = VERDICT_UNSUPPORTED;
        r.basis = BASIS_PROBED;
    }
    return r;
}

void builds_begin(plan *p, family *f, const node *probe)
{
    const refusal_list *refused = &probe->answer->refusals;
    const refusal *gcc = refusal_for(refused, NULL);
    if (gcc) {
        f->refusal = from_refusal(p->a, &f->tools, gcc);
    }
    for (size_t i = 0; i < f->cells.count; i++) {
        SCOPED_ARENA(scratch);
        size_t position = f->cells.items[i];
        const refusal *found = refusal_for(refused, plan_target(p, position));
        if (found) {
            plan_decide(p, f, position, from_refusal(scratch, &f->tools, found), &probe->task);
        } else if (f->refusal.verdict == VERDICT_ERROR) {
            plan_decide(p, f, position, f->refusal, &probe->task);
        } else {
            enqueue(p, f, position);
        }
    }
}

void builds_finish(plan *p, const node *done, const task_answer *given)
{
    family *f = done->owner;
    const task *build = &done->task;
    const outcome o = given->outcome;
    result r = given->failure.verdict ? given->failure : o.result;
    if (r.verdict == VERDICT_PENDING) {
        r = result_from_cause(CAUSE_WORKER_LOST, "the build's outcome is incomplete", "Run again.");
    }
    r.basis = BASIS_BUILT;
    if (r.cause == CAUSE_OUT_OF_MEMORY && !build->needs_room) {
        enqueue(p, f, build->cell)->needs_room = true;
        return;
    }
    bool refused = r.cause == f->refusal.cause;
    if (f->refusal.verdict == VERDICT_UNSUPPORTED && r.verdict != VERDICT_ERROR &&
        (refused || !o.gcc_accepted)) {
        r = f->refusal;
        r.line = refused ? o.result.line : 0;
    }
    plan_decide(p, f, build->cell, r, build);
}
