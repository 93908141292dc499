#include "base/machine.h"
#include "cli/launch.h"
#include "cli/progress.h"
#include "executor/slurm.h"
#include "store/sharing.h"

enum {
    NETWORK_LAG_S = 90 /* NFS trusts what it has seen of a folder for up to a minute */
};

static bool open_slurm(sweep *s, const run_options *asked, const machine *usable, error *err)
{
    s->slots = (size_t)(asked->jobs ? asked->jobs : s->matrix->slurm->jobs);
    return executor_slurm(
        &s->executor, asked->a,
        &(slurm_setup){.settings = s->matrix->slurm,
                       .state = s->state,
                       .jobs = s->slots,
                       .local_slots = (size_t)usable->cores,
                       .lag_s = sharing_is_networked(s->state) ? NETWORK_LAG_S : 0,
                       .say = progress_say},
        err);
}

static bool open_local(sweep *s, const run_options *asked, const machine *usable, error *err)
{
    (void)err;
    if (slurm_left_behind(s->state)) {
        fprintf(stderr,
                "cusweep: warning: an earlier run may have left tasks on Slurm. --executor slurm "
                "takes them over; to end them, run `scancel --name=%s` and remove %s/slurm.\n",
                slurm_job_name(asked->a, s->state), s->state);
    }
    s->slots = (size_t)(asked->jobs ? asked->jobs : usable->cores);
    s->executor = executor_local(asked->a);
    return true;
}

/* The first is the default. */
static const struct {
    const char *name;
    bool (*open)(sweep *s, const run_options *asked, const machine *usable, error *err);
} executors[] = {{"local", open_local}, {"slurm", open_slurm}};

static size_t executor_named(const char *name)
{
    size_t at = COUNT_OF(executors) - 1;
    while (at > 0 && !text_equal(executors[at].name, name)) {
        at--;
    }
    return at;
}

bool launch_knows_executor(const char *name)
{
    return text_equal(executors[executor_named(name)].name, name);
}

bool launch_executor(sweep *s, const run_options *asked, error *err)
{
    const machine usable = machine_measure();
    s->memory_kb = usable.memory_kb;
    return executors[executor_named(asked->executor)].open(s, asked, &usable, err);
}
