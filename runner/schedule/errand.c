#include "schedule/errand.h"

#include <unistd.h>

#include "base/document.h"
#include "base/layout.h"
#include "schedule/guard.h"
#include "schedule/schedule.h"

typedef struct {
    arena *a;
    const sweep *s;
    errand *errands;
    task *tasks; /* one for each */
} errand_round;

static void describe(void *context, task *work, job *out, size_t sharing)
{
    (void)sharing;
    const errand_round *r = context;
    long number = work - r->tasks;
    const errand *e = &r->errands[number];
    out->command = e->command;
    out->description = e->description;
    out->log = e->log;
    out->folder = layout_work(out->a, r->s->state,
                              text_format(out->a, "%ld-errand-%ld", (long)getpid(), number));
    out->portable = e->gpu > 0;
    out->demand = (job_demand){.timeout_s = e->timeout_s, .resumable = true, .gpu = e->gpu};
}

static bool finish(void *context, task *work, const json_t *reply)
{
    const errand_round *r = context;
    r->errands[work - r->tasks].reply = document_own(r->a, json_deep_copy(reply));
    return true;
}

static void tick(void *context)
{
    sweep_tick(((const errand_round *)context)->s);
}

bool errands_run(errand *list, size_t count, arena *a, const sweep *s, error *err)
{
    static const char stopped[] = "stopped";
    errand_round r = {a, s, list, arena_alloc(a, count, sizeof *r.tasks)};
    for (size_t i = 0; i < count; i++) {
        r.tasks[i] = (task){.kind = TASK_BUILD, .name = list[i].name};
    }
    if (s->executor.resume) {
        s->executor.resume(s->executor.context, a, s->run);
    }
    guard *g = guard_begin(a, stopped);
    int signal = 0;
    bool ran = schedule_run(&signal,
                            &(schedule){.tasks = r.tasks,
                                        .task_count = count,
                                        .executor = s->executor,
                                        .slots = count,
                                        .describe = describe,
                                        .finish = finish,
                                        .tick = tick,
                                        .context = &r},
                            err);
    int late = guard_end(g);
    signal = signal ? signal : late;
    return ran && (signal == 0 || error_set(err, STATUS_SIGNAL + signal, "%s", stopped));
}
