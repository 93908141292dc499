#include "base/machine.h"
#include "cli/launch.h"
#include "cli/progress.h"
#include "executor/slurm.h"
#include "store/sharing.h"

enum {
    NETWORK_LAG_S = 90 /* NFS trusts what it has seen of a folder for up to a minute */
};

bool launch_executor(sweep *s, const invocation *asked, error *err)
{
    const machine usable = machine_measure();
    s->memory_kb = usable.memory_kb;
    if (text_equal(option_text(asked, OPTION_EXECUTOR), "slurm")) {
        s->slots = (size_t)option_number(asked, OPTION_JOBS, s->matrix->slurm->jobs);
        return executor_slurm(
            &s->executor, asked->a,
            &(slurm_setup){.settings = s->matrix->slurm,
                           .state = s->state,
                           .jobs = s->slots,
                           .local_slots = (size_t)usable.cores,
                           .lag_s = sharing_is_networked(s->state) ? NETWORK_LAG_S : 0,
                           .say = progress_say},
            err);
    }
    if (slurm_left_behind(s->state)) {
        fprintf(stderr,
                "cusweep: warning: an earlier run may have left tasks on Slurm. --executor slurm "
                "takes them over; to end them, run `scancel --name=%s` and remove %s/slurm.\n",
                slurm_job_name(asked->a, s->state), s->state);
    }
    s->slots = (size_t)option_number(asked, OPTION_JOBS, usable.cores);
    s->executor = executor_local(asked->a);
    return true;
}
