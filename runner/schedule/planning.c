#include "schedule/planning.h"

#include "build/inputs.h"

typedef struct {
    standing *now;
    void (*decide)(void *context, const decision *made);
    void *context;
} planner;

static bool recall(void *context, arena *a, decision *earlier)
{
    return store_recall(((planner *)context)->now, a, earlier);
}

static void pass_on(void *context, const decision *made)
{
    const planner *p = context;
    p->decide(p->context, made);
}

plan *planning_begin(arena *a, const sweep *s, standing *now, const recent_runs *known,
                     void (*decide)(void *context, const decision *made), void *context)
{
    planner *p = arena_alloc(a, 1, sizeof *p);
    *p = (planner){now, decide, context};
    const plan_setup setup = {
        .matrix = s->matrix,
        .grid = s->grid,
        .open = s->open,
        .past = known->cells,
        .inputs = s->source ? inputs_common(a, s->source, &s->matrix->build, s->sandbox) : NULL,
        .retry_failed = s->retry_failed,
        .recall = now && !s->isolate && !s->rebuild ? recall : NULL,
        .decide = pass_on,
        .context = p};
    return plan_new(a, &setup);
}
