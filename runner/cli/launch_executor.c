#include "base/machine.h"
#include "cli/launch.h"

bool launch_executor(sweep *s, const invocation *asked, error *err)
{
    (void)err;
    const machine usable = machine_measure();
    s->slots = (size_t)option_number(asked, OPTION_JOBS, usable.cores);
    s->memory_kb = usable.memory_kb;
    s->executor = executor_local(asked->a);
    return true;
}
