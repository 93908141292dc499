#include "build/sandbox.h"
#include "cli/launch.h"

bool launch_sandbox(sweep *s, const invocation *asked, error *err)
{
    (void)err;
    error why;
    s->sandbox = option_text(asked, OPTION_NO_SANDBOX) ? NULL : sandbox_find(asked->a, &why);
    if (!s->sandbox && !option_text(asked, OPTION_NO_SANDBOX)) {
        fprintf(
            stderr,
            "cusweep: warning: %s. Builds can reach your files and the network, and a project that "
            "names /usr/local/cuda gets the machine's toolkit, which makes its cells unproven.\n",
            why.text);
    }
    return true;
}
