#include "job/sandbox_trial.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "job/supervise.h"
#include "model/cause.h"
#include "sandbox/bubblewrap.h"

const char *sandbox_find(arena *a, error *err)
{
    const char *program = path_find_program(a, "bwrap", NULL);
    if (!program) {
        error_describe(err, STATUS_NO_ANSWER, "bubblewrap is not installed");
        return NULL;
    }
    /* Only a reaper can end the first process of a namespace, should this one die. */
    process_spec trial = {.timeout_s = 30, .start = reaper_start};
    sandbox_add_isolation(a, &trial.argv, program);
    text_list_add_all(a, &trial.argv, "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc",
                      "--dev", "/dev", "true", NULL);
    const char *output = NULL;
    int code = process_capture(&output, a, &trial);
    if (code > 0 && strstr(output, CAUSE_MOUNT_ENDED)) {
        code = process_capture(&output, a, &trial);
    }
    /* A passing shortage is no reason to build without the sandbox. */
    bool killed = code == STATUS_SIGNAL + SIGKILL;
    if (code < 0 || killed || strstr(output, strerror(EAGAIN)) ||
        strstr(output, strerror(ENOMEM))) {
        error_describe(err, STATUS_NO_ANSWER, "cannot try bubblewrap: %s",
                       killed ? "it was ended by SIGKILL" : text_trim(a, output));
        err->system_code = EAGAIN;
        return NULL;
    }
    if (code != 0) {
        error_describe(err, STATUS_NO_ANSWER, "bubblewrap does not work here: %s",
                       *output ? text_trim(a, output) : text_format(a, "it exited with %d", code));
        return NULL;
    }
    return program;
}

const char sandbox_remedies[] =
    "\n  Install the package bubblewrap."
    "\n  On Ubuntu 24.04, AppArmor stops it until its profile is loaded:"
    "\n    sudo apt-get install apparmor-profiles"
    "\n    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/"
    "\n    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
    "\n  Elsewhere, the kernel must allow user namespaces: sysctl user.max_user_namespaces"
    "\n  A container must be started with --privileged, or as docs/security.md says."
    "\n  For code that you trust, or on a machine that is thrown away, give --no-sandbox.";

const char *sandbox_require(arena *a, error *err)
{
    error why = {0};
    const char *program = sandbox_find(a, &why);
    if (!program && why.system_code) {
        error_describe(err, STATUS_NO_ANSWER, "%s; run again", why.text);
    } else if (!program) {
        error_describe(err, STATUS_NO_ANSWER,
                       "%.1000s\nNothing was run: without the sandbox, a project's code has all "
                       "your rights.%s",
                       why.text, sandbox_remedies);
    }
    return program;
}
