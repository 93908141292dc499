#include "build/failure.h"

#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "build/lacking.h"
#include "build/sandbox.h"
#include "build/supervise.h"
#include "diagnose/diagnose.h"
#include "toolchain/libraries.h"

enum {
    LAST_WORDS_BYTES = 1024
};

static result from_log(arena *a, const evidence *e, const failed_step *failed)
{
    const toolset *tools = &e->order->tools;
    const diagnose_hints hints = {.failed = true,
                                  .first_line = failed->first_line,
                                  .gcc = tools->gcc.version,
                                  .cuda = tools->cuda.version,
                                  .torch = tools->torch.version};
    diagnosis found;
    error err;
    if (!diagnose_file(&found, a, failed->log, &hints, &err)) {
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    /* The project knows its files by their paths in the checkout. */
    const char *line = found.evidence
                           ? text_replace(a, found.evidence, SANDBOX_ROOT "/" WORK_SOURCE "/", "")
                           : NULL;
    result r = result_from_cause(found.cause, line, found.advice);
    r.line = found.line;
    r.also = found.also;
    if (!r.evidence) {
        r.evidence = text_format(a, "the %s step exited with %d", failed->step, failed->code);
    }
    return r;
}

/* A toolkit from conda-forge comes without NVIDIA's libraries, which is no fault of the project. */
static void excuse_missing_library(arena *a, const toolset *tools, result *r)
{
    const cuda_library *library = libraries_mentioned(r->evidence);
    if (library && !libraries_present(a, tools, library)) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_TOOLCHAIN_UNAVAILABLE;
        r->advice = text_format(a, "This installation of CUDA lacks %s. Add %s to build.packages.",
                                library->header, library->package);
    }
}

static const char *last_words(arena *a, const char *log)
{
    error unread;
    size_t size = 0;
    const char *text = file_read(a, &size, log, &unread);
    return text && size > LAST_WORDS_BYTES ? text + size - LAST_WORDS_BYTES : text;
}

/* A part that a configure test missed does not outweigh an error in the source. The shim hears the
 * compilers; of other programs there is only the log. Only a container sees an image's files. */
static void excuse_missing_part(arena *a, const evidence *e, const failed_step *failed, result *r)
{
    const toolset *tools = &e->order->tools;
    const char *said = r->cause == CAUSE_UNKNOWN ? last_words(a, failed->log) : r->evidence;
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

static const char *killed_compiler(const evidence *e, const failed_step *failed)
{
    const call *killed = calls_find(&e->calls, CALL_KILLED, failed->step);
    if (killed) {
        return killed->detail;
    }
    return failed->code == STATUS_SIGNAL + SIGKILL ? "the build" : NULL;
}

result failure_judge(arena *a, const evidence *e, const failed_step *failed)
{
    if (failed->code == SUPERVISE_TIMED_OUT) {
        return result_from_cause(CAUSE_TIMEOUT,
                                 text_format(a, "the %s step was still running after %s",
                                             failed->step,
                                             text_duration(a, (double)e->order->build.timeout_s)),
                                 "Raise build.timeout, or see in the log where it stopped.");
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
    if (r.cause == CAUSE_MISSING_HEADER || r.cause == CAUSE_LIBRARY_NOT_FOUND ||
        r.cause == CAUSE_TOOLKIT_NOT_FOUND || r.cause == CAUSE_LINK_ERROR) {
        excuse_missing_library(a, &e->order->tools, &r);
    }
    if (r.verdict == VERDICT_FAIL) {
        excuse_missing_part(a, e, failed, &r);
        excuse_old_cmake(e, &r);
        excuse_pointer(a, e, &r);
    }
    if (r.verdict == VERDICT_FAIL && cause_family_of(r.cause) != FAMILY_SOURCE) {
        excuse_mount(a, failed, &r);
    }
    return r;
}
