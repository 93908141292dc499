#include "cli/launch.h"

bool launch_shard(const sweep *s, const invocation *asked, error *err)
{
    (void)s;
    (void)asked;
    (void)err;
    return true;
}
