#include "job/withheld.h"

#include <string.h>

#include "job/failure.h"

/* CMake's file(DOWNLOAD) fails without a word, and what it leaves then seems to be a mistake. */
void withheld_excuse_network(result *r, const evidence *seen, const accesses *used)
{
    bool vague =
        r->verdict == VERDICT_FAIL && (r->cause == CAUSE_UNKNOWN || r->cause == CAUSE_SOURCE_ERROR);
    bool offline = seen->order->sandbox && !seen->order->build.network;
    if (vague && offline && used && accesses_sought_host(used) &&
        !calls_find(&seen->calls, CALL_FAILED, STEP_BUILD) &&
        !calls_find(&seen->calls, CALL_BEGUN, STEP_BUILD)) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_NETWORK_BLOCKED;
        r->advice = "The build looked for another host before it failed, and has no network. "
                    "Download what it needs in build.fetch.";
    }
}

/* A project's own test for a GPU fails in its own words. No compile may lie between the two. */
void withheld_excuse_gpu(result *r, const evidence *seen, const char *step)
{
    if (r->verdict != VERDICT_FAIL) {
        return;
    }
    /* So does torch, where the project has emptied its list of targets. */
    if (r->cause == CAUSE_ARCH_UNSUPPORTED && text_starts(r->evidence, "IndexError")) {
        r->verdict = VERDICT_ERROR;
        r->advice = "The project empties TORCH_CUDA_ARCH_LIST, so torch looks for a GPU, and a "
                    "build sees none. Take that line out in build.prepare.";
        return;
    }
    bool sought = false;
    EACH(c, &seen->calls) {
        if (text_equal(c->kind, CALL_SOUGHT_GPU)) {
            sought = text_equal(c->step, step);
        } else if (text_equal(c->kind, CALL_MADE) || text_equal(c->kind, CALL_FAILED)) {
            sought = false;
        }
    }
    /* The driver brings these two. */
    bool asked = (r->cause == CAUSE_UNKNOWN && (sought || strstr(r->evidence, "nvidia-smi"))) ||
                 strstr(r->evidence, "libnvidia-ml.so.1: cannot open");
    if (asked && !text_equal(step, STEP_LOAD)) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_DRIVER_TOO_OLD;
        r->advice = "The build ran a program that looked for a GPU just before it failed, and a "
                    "build sees none. Give the project what it wanted to know under build.args, or "
                    "leave that step out.";
    }
}
