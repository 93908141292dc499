/* Whatever the targets and their outcomes, each cell is decided once, by its own build. */
#include <stdlib.h>
#include <string.h>

#include "executor/executor.h"
#include "fake.h"
#include "model/run.h"
#include "unit.h"

static const char *const targets[] = {"sm_70",      "sm_75",       "sm_80",         "sm_86",
                                      "sm_90a",     "sm_100",      "sm_100f",       "sm_120f",
                                      "compute_90", "sm_75+sm_86", "sm_100f+sm_120"};

enum {
    TARGETS = COUNT_OF(targets)
};

/* How a project takes to one target. */
typedef struct {
    bool used, refused;
    bool allows_gcc; /* it overrides the refusal of the gcc */
    cause ending;
} habit;

typedef struct {
    habit of[TARGETS];
    bool gcc_refused;
    bool needs_room;
} project;

/* xorshift, so that a seed means the same everywhere. */
static unsigned below(uint64_t *chance, unsigned limit)
{
    *chance ^= *chance << 13;
    *chance ^= *chance >> 7;
    *chance ^= *chance << 17;
    return (unsigned)(*chance >> 20) % limit;
}

static uint64_t seeded(unsigned seed)
{
    return (seed + 1ULL) * 0x9e3779b97f4a7c15ULL;
}

static project invent(unsigned seed)
{
    static const cause stops[] = {CAUSE_SOURCE_ERROR, CAUSE_ARCH_FEATURE_MISSING, CAUSE_LINK_ERROR,
                                  CAUSE_TIMEOUT,      CAUSE_OUT_OF_MEMORY,        CAUSE_WORKER_LOST,
                                  CAUSE_WRONG_TARGET};
    uint64_t chance = seeded(seed);
    project p = {0};
    p.gcc_refused = below(&chance, 4) == 0;
    p.needs_room = below(&chance, 12) == 0;
    unsigned rarity = 3 + below(&chance, 20);
    for (habit *h = p.of; h < p.of + TARGETS; h++) {
        h->used = below(&chance, 2) || h == p.of + seed % TARGETS;
        h->refused = below(&chance, 8) == 0;
        h->allows_gcc = below(&chance, 2);
        h->ending = below(&chance, rarity) ? CAUSE_NONE : stops[below(&chance, COUNT_OF(stops))];
    }
    return p;
}

static const habit *habit_of(const project *p, const char *target_id)
{
    long at = text_list_find(&(text_list){(const char **)targets, TARGETS}, target_id);
    assert_in_range(at, 0, TARGETS - 1);
    return &p->of[at];
}

static cause ending(const project *p, const char *target_id, bool has_room)
{
    const habit *h = habit_of(p, target_id);
    return p->gcc_refused && !h->allows_gcc ? CAUSE_HOST_COMPILER_TOO_NEW
           : p->needs_room && !has_room     ? CAUSE_OUT_OF_MEMORY
                                            : h->ending;
}

static task_answer *build(arena *a, const project *p, const char *target_id, bool has_room)
{
    cause why = ending(p, target_id, has_room);
    result lost = result_from_cause(why, "evidence", "advice");
    return why == CAUSE_WORKER_LOST ? fake_answer(a, (task_answer){.failure = lost})
                                    : fake_outcome(a, why, why != CAUSE_HOST_COMPILER_TOO_NEW);
}

static task_answer *probe(arena *a, const project *p)
{
    refusal_list refused = {0};
    for (size_t i = 0; i < TARGETS; i++) {
        if (p->of[i].refused) {
            LIST_ADD(a, &refused, (refusal){CAUSE_ARCH_UNSUPPORTED, targets[i], "no", NULL});
        }
    }
    if (p->gcc_refused) {
        LIST_ADD(a, &refused, (refusal){CAUSE_HOST_COMPILER_TOO_NEW, NULL, "no", NULL});
    }
    return fake_answer(a, (task_answer){.refusals = refused});
}

/* Worked out from the project, with no part of the planner. */
static result alone(const project *p, const char *target_id)
{
    const habit *h = habit_of(p, target_id);
    cause why = h->refused ? CAUSE_ARCH_UNSUPPORTED : ending(p, target_id, true);
    result r = result_from_cause(why, NULL, NULL);
    bool unsupported = h->refused || why == CAUSE_HOST_COMPILER_TOO_NEW;
    r.verdict = unsupported             ? VERDICT_UNSUPPORTED
                : r.cause == CAUSE_NONE ? VERDICT_PASS
                                        : r.verdict;
    return r;
}

static const char *axes_of(arena *a, const project *p)
{
    text_list used = {0};
    for (size_t i = 0; i < TARGETS; i++) {
        text_list_add_all(a, &used, p->of[i].used ? targets[i] : NULL, NULL);
    }
    return text_format(a, "gcc: [11, 12], cuda: 12.4, gencode: [%s]",
                       text_list_join(a, &used, ", "));
}

static void assert_as_alone(unsigned seed, const char *target_id, result got)
{
    const project p = invent(seed);
    result wanted = alone(&p, target_id);
    if (got.verdict != wanted.verdict || got.cause != wanted.cause) {
        fail_msg("seed %u: %s is %s (%s), and alone %s (%s)", seed, target_id,
                 verdict_name(got.verdict), cause_id(got.cause), verdict_name(wanted.verdict),
                 cause_id(wanted.cause));
    }
}

typedef struct {
    unsigned seed;
    grid g;
    unsigned *decisions; /* for each cell */
} tally;

static void count_decision(void *context, const decision *made)
{
    tally *t = context;
    t->decisions[made->cell]++;
    assert_as_alone(t->seed, t->g.items[made->cell].values[AXIS_GENCODE], made->result);
}

static task_answer *answer_task(arena *a, const grid *g, const project *p, const task *work)
{
    if (work->kind == TASK_PROVIDE) {
        const char *version = work->request.version;
        return fake_answer(a, (task_answer){.toolchain = {.kind = work->request.kind,
                                                          .version = version,
                                                          .fingerprint = version}});
    }
    return work->kind == TASK_PROBE
               ? probe(a, p)
               : build(a, p, g->items[work->cell].values[AXIS_GENCODE], work->needs_room);
}

/* Starts every task as soon as it is ready, and ends them in any order. Returns how many. */
static size_t play(arena *a, plan *planned, const grid *g, unsigned seed)
{
    const project p = invent(seed);
    uint64_t chance = seeded(~seed);
    task *running[8 * TARGETS];
    size_t ended = 0;
    for (unsigned count = 0;; ended++) {
        for (task_kind kind = 0; kind < TASK_KINDS; kind++) {
            while (count < COUNT_OF(running) && plan_ready(planned, kind) > 0) {
                running[count++] = plan_next(planned, kind);
            }
        }
        if (count == 0 || ended > 1000) {
            return ended;
        }
        unsigned chosen = below(&chance, count);
        task *work = running[chosen];
        running[chosen] = running[--count];
        plan_finish(planned, work, answer_task(a, g, &p, work));
    }
}

static unsigned seeds(unsigned usually)
{
    return text_equal(getenv("CUSWEEP_LONG"), "1") ? 10 * usually : usually;
}

static void each_cell_is_decided_once_and_as_alone_in_any_order_of_answers(UNUSED_STATE)
{
    for (unsigned seed = 0; seed < seeds(400); seed++) {
        SCOPED_ARENA(a);
        const project p = invent(seed);
        const char *text = text_format(a, "source: .\nmatrix: {%s}\n", axes_of(a, &p));
        matrix m;
        error err;
        tally t = {.seed = seed};
        assert_true(matrix_parse(&m, a, "m.yaml", text, strlen(text), &err) &&
                    matrix_expand(&t.g, a, &m, &(matrix_offer){0}, &err));
        t.decisions = arena_alloc(a, t.g.count, sizeof *t.decisions);
        const plan_setup setup = {
            .matrix = &m, .grid = &t.g, .decide = count_decision, .context = &t};
        /* Three toolchains, two probes, and at worst two builds for each cell. */
        assert_in_range(play(a, plan_new(a, &setup), &t.g, seed), 5, 5 + 2 * t.g.count);
        for (size_t i = 0; i < t.g.count; i++) {
            assert_int_equal(t.decisions[i], 1);
        }
    }
}

static task_answer *answer_job(fake *f, const job *work)
{
    const project p = invent(f->broken);
    bool has_room = document_number(work->description, "slots.weight") == (double)f->slots;
    return work->kind == TASK_PROBE ? probe(work->a, &p)
           : work->kind == TASK_BUILD
               ? build(work->a, &p, document_text(work->description, "target"), has_room)
               : NULL;
}

static void the_loop_and_the_store_keep_those_verdicts(UNUSED_STATE)
{
    for (unsigned seed = 0; seed < seeds(12); seed++) {
        SCOPED_ARENA(a);
        const project p = invent(seed);
        fake f = fake_new(a);
        f.answer = answer_job;
        f.broken = seed;
        f.slots = 2 + seed % 3;
        fake_sweep(&f, axes_of(a, &p));

        assert_true(f.finished && f.run->cells.count > 0);
        EACH(c, &f.run->cells) {
            assert_as_alone(seed, pairs_get(&c->axes, "gencode"), c->result);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_is_decided_once_and_as_alone_in_any_order_of_answers),
        cmocka_unit_test(the_loop_and_the_store_keep_those_verdicts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
