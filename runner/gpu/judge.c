#include "gpu/judge.h"

#include <signal.h>
#include <string.h>

#include "build/secrets.h"
#include "build/supervise.h"
#include "diagnose/diagnose.h"

enum {
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127
};

/* Troubles of a GPU host, which no build log has. */
static const struct {
    const char *words;
    cause why;
    const char *advice;
} troubles[] = {
    {"No module named", CAUSE_TOOL_MISSING,
     "The check needs a Python package that its Python lacks. Add it to build.packages or, on "
     "another host, install it there."},
    {"busy or unavailable", CAUSE_WORKER_LOST,
     "Another program holds the GPU. Check again when it is free."},
    {"uncorrectable ECC error", CAUSE_WORKER_LOST,
     "The GPU's memory is faulty. Check on another GPU."},
    {"bwrap: ", CAUSE_WORKER_LOST, "The sandbox could not be set up. See `cusweep doctor`."},
};

static result from_log(arena *a, const ended_check *ended)
{
    const toolset *tools = &ended->staging->order.tools;
    const diagnose_hints hints = {.failed = true,
                                  .first_line = ended->first_line,
                                  .gcc = tools->gcc.version,
                                  .cuda = tools->cuda.version,
                                  .torch = tools->torch.version};
    diagnosis found;
    error err;
    if (!diagnose_file(&found, a, ended->log, &hints, &err)) {
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    result r = result_from_cause(
        found.cause,
        found.evidence ? found.evidence : text_format(a, "check.gpu exited with %d", ended->code),
        found.advice);
    r.line = found.line;
    return r;
}

static result recast(result r, cause why, const char *advice)
{
    result other = result_from_cause(why, r.evidence, advice);
    other.line = r.line;
    return other;
}

static result judge_failure(arena *a, const ended_check *ended)
{
    result r = from_log(a, ended);
    cause_family family = cause_family_of(r.cause);
    if (family == FAMILY_MACHINE || r.cause == CAUSE_NO_KERNEL_IMAGE) {
        return r;
    }
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        if (strstr(r.evidence, troubles[i].words)) {
            return recast(r, troubles[i].why, troubles[i].advice);
        }
    }
    if (ended->code == STATUS_SIGNAL + SIGKILL) {
        return result_from_cause(CAUSE_OUT_OF_MEMORY, "the check was ended by SIGKILL",
                                 "The kernel does that when memory runs out. Give the check more.");
    }
    if (family == FAMILY_LINK && ended->staging->borrowed) {
        return recast(r, CAUSE_TOOLCHAIN_UNAVAILABLE,
                      "This host's libraries do not fit the build. Check it on a host that is more "
                      "like the one that built it.");
    }
    if (family == FAMILY_LINK || family == FAMILY_RUN) {
        return r;
    }
    if (ended->code == NOT_FOUND || ended->code == NOT_EXECUTABLE) {
        return recast(r, CAUSE_TOOL_MISSING,
                      "A program that check.gpu calls is not there, or cannot run on this host.");
    }
    return recast(r, CAUSE_CHECK_FAILED,
                  "The project built, but its GPU check did not pass. The log has its output.");
}

result judge_check(arena *a, const ended_check *ended)
{
    result r = {.verdict = VERDICT_PASS};
    if (ended->code == SUPERVISE_TIMED_OUT) {
        r = result_from_cause(
            CAUSE_TIMEOUT,
            text_format(a, "the check was still running after %s",
                        text_duration(a, (double)ended->staging->order.build.timeout_s)),
            "Raise build.timeout, or see in the log where it stopped.");
    } else if (ended->code != 0) {
        r = judge_failure(a, ended);
    }
    const text_list *missing = &ended->staging->missing;
    if (r.verdict == VERDICT_FAIL && r.cause != CAUSE_NO_KERNEL_IMAGE && missing->count > 0) {
        r = recast(r, CAUSE_TOOL_MISSING,
                   text_format(a,
                               "A bundle holds no credentials, and the check may have failed for "
                               "that. Set " SECRETS_PREFIX
                               "%s as where it was built, and check again.",
                               text_list_join(a, missing, ", " SECRETS_PREFIX)));
    }
    /* No kernel can have run, whatever a program that ignores errors has printed. */
    if (ended->old_driver && r.cause != CAUSE_DRIVER_TOO_OLD) {
        return result_from_cause(CAUSE_DRIVER_TOO_OLD, ended->old_driver,
                                 "Update the driver, or check on a host with a newer one.");
    }
    return r;
}
