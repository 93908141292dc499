#include "job/failure.h"

#include <fnmatch.h>
#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "diagnose/diagnose.h"
#include "job/lack.h"
#include "job/log.h"
#include "job/supervise.h"
#include "recipe/recipe.h"
#include "sandbox/bubblewrap.h"
#include "shim/toolkit_parts.h"
#include "toolchain/cuda.h"

/* The rules speak of gcc where they mean whichever compiler nvcc was given. */
static const char *advice_for(arena *a, const char *advice, const char *kind)
{
    static const char *const phrases[] = {"this", "an older", "a newer"};
    for (size_t i = 0; advice && i < COUNT_OF(phrases); i++) {
        advice = text_replace(a, advice, text_format(a, "%s gcc", phrases[i]),
                              text_format(a, "%s %s", phrases[i], kind));
    }
    return advice;
}

static result from_log(arena *a, const evidence *e, failed_step *failed)
{
    const toolset *tools = &e->order->tools;
    const diagnose_hints hints = {.failed = true,
                                  .first_line = failed->first_line,
                                  .gcc = text_equal(tools->gcc.kind, "gcc") ? tools->gcc.version
                                                                            : NULL,
                                  .cuda = tools->cuda.version,
                                  .torch = tools->torch.version};
    diagnosis found;
    error err;
    if (!diagnose_file(&found, a, failed->log, &hints, &err)) {
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    /* blocked_excuse knows whether the folder was the build's own. */
    found.cause = found.cause == CAUSE_PATH_BLOCKED ? CAUSE_UNKNOWN : found.cause;
    /* The project knows its files by their paths in the checkout. */
    const char *line = found.evidence
                           ? text_replace(a, found.evidence, SANDBOX_ROOT "/" WORK_SOURCE "/", "")
                           : NULL;
    result r = result_from_cause(found.cause, line, advice_for(a, found.advice, tools->gcc.kind));
    failed->lacks = found.lacks;
    r.line = found.line;
    r.also = found.also;
    if (!r.evidence) {
        r.evidence = text_format(a, "the %s step exited with %d", failed->step, failed->code);
    }
    return r;
}

/* A part that a configure test missed does not outweigh an error in the source. The shim hears the
 * compilers; of other programs there is only the log. Only a container sees an image's files. */
static void excuse_missing_part(arena *a, const evidence *e, failed_step *failed, result *r)
{
    const toolset *tools = &e->order->tools;
    const char *said = r->cause == CAUSE_UNKNOWN ? log_last_words(a, failed->log) : r->evidence;
    const char *part = tools->cuda.image ? NULL : lacking_part(a, tools, said);
    const call *heard = calls_find(&e->calls, CALL_LACKING, NULL);
    cause_family family = cause_family_of(r->cause);
    if (!part && heard &&
        (family == FAMILY_NEITHER || r->cause == CAUSE_TOOLKIT_NOT_FOUND ||
         (tools->cuda.image && (family == FAMILY_SETUP || family == FAMILY_LINK)))) {
        part = heard->detail;
    }
    if (part) {
        long line = r->line;
        *r = proof_blame_toolkit(a, part);
        failed->lacks = lack_of_part(a, part);
        r->line = line;
    }
}

static void excuse_mount(arena *a, const failed_step *failed, result *r)
{
    const char *path = lacking_right_to_run(a, failed->log, failed->first_line);
    if (path) {
        *r = result_from_cause(CAUSE_PATH_BLOCKED,
                               text_format(a, "%s cannot run: its disk is mounted noexec", path),
                               "Move it to another disk, or mount this one with exec.");
    }
}

/* A toolchain file of the project's has kept out the script that cmake.h tells of. */
static void excuse_old_cmake(const evidence *e, result *r)
{
    if (strchr(e->order->target, 'f') && r->cause == CAUSE_ARCH_UNSUPPORTED &&
        strstr(r->evidence, "CMAKE_CUDA_ARCHITECTURES:")) {
        *r = result_from_cause(CAUSE_TOOL_MISSING, "this CMake is too old to know an f target",
                               "Add a newer cmake to build.packages.");
    }
}

/* The cell has an nvcc and the driver's stubs, whatever this machine lacks at the path that the
 * project names. */
static void excuse_fixed_path(const failed_step *failed, result *r)
{
    if (r->cause == CAUSE_TOOLKIT_NOT_FOUND &&
        fnmatch("*/nvcc*@(No such file|not found)*", r->evidence, FNM_EXTMATCH) == 0) {
        r->verdict = VERDICT_ERROR;
        r->advice =
            "The project looks for nvcc in a folder of its own choice. Set its variable for "
            "that folder to /usr/local/cuda, which is the cell's toolkit, under build.args or "
            "build.env.";
    } else if (r->cause == CAUSE_LINK_ERROR && failed->lacks &&
               fnmatch("*/usr/lib*/lib@(cuda|nvidia-ml).so*", r->evidence, FNM_EXTMATCH) == 0) {
        r->verdict = VERDICT_ERROR;
        r->advice = "The project names a library of the driver's by its path, and this machine has "
                    "none there. Have it take the one in /usr/local/cuda/lib64/stubs.";
    }
}

/* The log alone cannot tell a header that the toolkit has dropped, or never had, from one that gcc
 * was not shown. */
static void doubt_removed_header(arena *a, const evidence *e, failed_step *failed, result *r)
{
    const toolchain *cuda = &e->order->tools.cuda;
    bool missed =
        r->cause == CAUSE_API_REMOVED || (r->cause == CAUSE_MISSING_HEADER && failed->lacks);
    const char *header = missed && !cuda->image && strstr(r->evidence, "No such file")
                             ? text_after(a, r->evidence, "fatal error: ", ":")
                             : NULL;
    if (header && *header != '/' && path_exists(path_join(a, cuda->include, header))) {
        failed->lacks = NULL;
        r->cause = CAUSE_MISSING_HEADER;
        r->advice =
            text_format(a,
                        "The toolkit has %s, and the compiler was not told where. Add "
                        "/usr/local/cuda/include to its -I flags, or to CPATH in build.env.",
                        header);
    }
}

/* A compiler that fails has not read the pointer: a source that is one stops the run. */
static void excuse_pointer(arena *a, const evidence *e, result *r)
{
    const call *read = calls_find(&e->calls, CALL_POINTER, NULL);
    if (read && !calls_find(&e->calls, CALL_FAILED, NULL)) {
        *r = result_from_cause(
            CAUSE_NETWORK_BLOCKED,
            text_format(a, "the build read %s, of which Git LFS has left only a pointer",
                        proof_shown_path(read->source)),
            "Run `git lfs pull` in a local clone, and name that as the source.");
    }
}

/* The first NVTX, which alone has a library, went with CUDA 12.9. True where the build misses it
 * and this CUDA is older. */
static bool judge_first_nvtx(const evidence *e, failed_step *failed, result *r)
{
    bool missed = (strcasestr(r->evidence, "nvToolsExt") || strstr(r->evidence, "NVTX_LIB")) &&
                  !strstr(r->evidence, "nvtx3") &&
                  (r->cause == CAUSE_API_REMOVED || r->cause == CAUSE_LIBRARY_NOT_FOUND);
    if (!missed || version_compare(e->order->tools.cuda.version, "12.9") < 0) {
        return missed;
    }
    if (r->cause != CAUSE_API_REMOVED) {
        r->cause = CAUSE_API_REMOVED;
        r->advice = "This CUDA no longer ships the library nvToolsExt. Use nvtx3/nvToolsExt.h, "
                    "which needs none, or an older toolkit.";
        failed->lacks = NULL;
    }
    return false;
}

static const char *killed_compiler(const evidence *e, const failed_step *failed)
{
    const call *killed = calls_find(&e->calls, CALL_KILLED, failed->step);
    if (killed) {
        return killed->detail;
    }
    return failed->code == STATUS_SIGNAL + SIGKILL ? "the build" : NULL;
}

static result timed_out(arena *a, const evidence *e, const char *step)
{
    size_t compiled = 0;
    EACH(c, &e->calls) {
        compiled += proof_call_is(c, CALL_COMPILED);
    }
    return result_from_cause(
        CAUSE_TIMEOUT,
        text_format(a, "the %s step was still running after %s; %s had been compiled", step,
                    text_duration(a, (double)e->order->build.timeout_s),
                    compiled > 0 ? text_amount(a, compiled, "CUDA source") : "no CUDA source"),
        compiled > 0 ? "Raise build.timeout, or see in the log where it stopped."
                     : "See in the log where it stopped, and that the project's switch for CUDA is "
                       "on; or raise build.timeout.");
}

result failure_judge(arena *a, const evidence *e, failed_step *failed)
{
    if (failed->code == SUPERVISE_TIMED_OUT) {
        return timed_out(a, e, failed->step);
    }
    result r = from_log(a, e, failed);
    const char *killed = killed_compiler(e, failed);
    const char *stranger = proof_find_stranger(a, e);
    if (r.verdict == VERDICT_ERROR) {
        return r;
    }
    if (killed) {
        return result_from_cause(
            CAUSE_OUT_OF_MEMORY, text_format(a, "%s was ended by SIGKILL", killed),
            "The kernel does that when memory runs out. Run fewer compilers at once with -j.");
    }
    /* A step that failed is never `unproven`, whatever its log resembles. */
    r.verdict = VERDICT_FAIL;
    if (text_equal(failed->step, STEP_LOAD) &&
        (r.cause == CAUSE_UNKNOWN || cause_family_of(r.cause) == FAMILY_PROOF)) {
        r.cause = CAUSE_CHECK_FAILED;
        r.advice = "The project built, but its load check did not pass. The end of the log has its "
                   "output.";
    } else if (cause_family_of(r.cause) == FAMILY_PROOF) {
        r.cause = CAUSE_UNKNOWN;
    }
    if (stranger) {
        text_list_add(a, &r.notes, text_format(a, "%s, which is not the cell's", stranger));
    }
    bool not_yet_removed = judge_first_nvtx(e, failed, &r);
    const cuda_library *library =
        libraries_mentioned(not_yet_removed ? "-lnvToolsExt" : r.evidence);
    if (library &&
        (cause_family_of(r.cause) == FAMILY_SETUP || cause_family_of(r.cause) == FAMILY_LINK ||
         not_yet_removed) &&
        !libraries_present(a, &e->order->tools, library)) {
        failed->lacks = text_format(a, "library %s%s", library->stem,
                                    strstr(r.evidence, "_static") ? "_static" : "");
        return r;
    }
    if (r.verdict == VERDICT_FAIL) {
        excuse_missing_part(a, e, failed, &r);
        excuse_old_cmake(e, &r);
        excuse_pointer(a, e, &r);
        excuse_fixed_path(failed, &r);
        doubt_removed_header(a, e, failed, &r);
    }
    if (r.verdict == VERDICT_FAIL && cause_family_of(r.cause) != FAMILY_SOURCE) {
        excuse_mount(a, failed, &r);
    }
    return r;
}

const char *failure_rejected_source(const evidence *e)
{
    EACH(c, &e->calls) {
        if (proof_call_counts(c, CALL_FAILED) && json_object_get(e->before, c->source)) {
            return c->source;
        }
    }
    return NULL;
}
