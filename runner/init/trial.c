#include "init/trial.h"

#include <string.h>

#include "base/file.h"
#include "driver/launch.h"
#include "driver/progress.h"

/* After which a build that has compiled no CUDA source is given up. */
#define LONGEST_TRIAL_S 300

typedef struct {
    arena *a;
    trial *out;
    const task *providing;
    double since;
} listener;

static void started(void *context, const task *work)
{
    listener *l = context;
    l->providing = work->kind == TASK_PROVIDE ? work : NULL;
    l->since = process_clock();
}

static void finished(void *context, const task *work, const task_answer *given)
{
    listener *l = context;
    l->providing = l->providing == work ? NULL : l->providing;
    if (work->kind == TASK_BUILD) {
        task_answer kept = *given;
        kept.outcome.reading = NULL;
        record_detach(&kept, l->a, answer_fields);
        l->out->notes = kept.outcome.trial;
        l->out->build_s += kept.outcome.usage.wall_s;
    }
}

static void decided(void *context, const decision *made)
{
    const listener *l = context;
    l->out->result = made->result;
    record_detach(&l->out->result, l->a, result_fields);
    l->out->result.evidence = made->result.evidence ? l->out->result.evidence : "";
}

static void tick(void *context)
{
    listener *l = context;
    if (l->providing && process_clock() - l->since > SLOW_TOOLCHAIN_S) {
        SCOPED_ARENA(a);
        progress_say(text_format(a, "  getting %s", progress_tool_name(a, l->providing)));
        l->providing = NULL;
    }
}

bool trial_run(trial *out, const run_options *asked, const char *matrix_text, trial_order order,
               error *err)
{
    SCOPED_ARENA(a);
    const run_options options = {
        .a = a, .state = asked->state, .token = asked->token, .rebuild = true, .quiet = true};
    const char *path = path_join(a, asked->state, "trial.yaml");
    loaded file;
    source pinned;
    sweep s;
    *out = (trial){0};
    if (!file_write(path, matrix_text, strlen(matrix_text), err) ||
        !load_matrix(&file, &options, path, true, err) ||
        !launch_prepare(&s, &options, &file, err) ||
        !load_source(&pinned, &options, &file.matrix, err)) {
        return false;
    }
    file.matrix.build.timeout_s = LONGEST_TRIAL_S;
    s.source = &pinned;
    s.trial = order;
    s.watcher =
        &(sweep_watcher){started, finished, decided, tick, &(listener){.a = asked->a, .out = out}};
    return launch_sweep(&s, &options, SWEEP_STEP, err);
}

const char *trial_success(const trial *t)
{
    return !t->notes.cut_short ? "it builds, and the proof holds"
           : t->notes.compiled
               ? "its first CUDA sources compile"
               : "nvcc gets that target, and the first slow compile was not waited for";
}

bool trial_lacked_its_tools(const trial *t)
{
    return t->result.cause == CAUSE_TOOLCHAIN_UNAVAILABLE && !t->result.stage;
}

bool trial_found_nothing_to_do(const trial *t)
{
    const char *said = t->notes.log_end;
    return said && (strstr(said, "' is up to date") || strstr(said, ": Nothing to be done for"));
}

bool trial_came_to_cuda(const trial *t)
{
    const char *cache = t->notes.settings;
    return cache && (strstr(cache, "\nCMAKE_CUDA_COMPILER:") || strstr(cache, "_NVCC_EXECUTABLE:"));
}
