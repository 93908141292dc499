#include "gpu/check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/masker.h"
#include "diagnose/diagnose.h"
#include "job/supervise.h"
#include "matrix/conceal.h"
#include "model/target.h"
#include "sandbox/secrets.h"

/* What a run on a GPU can say about a cell. Pure. */

typedef struct {
    const staging *staging;
    int code; /* from supervise_run */
    const char *log;
    long first_line;        /* of the command's output */
    const char *old_driver; /* from gpu_code_old_driver */
} ended_check;

gpu_code gpu_code_for(arena *a, const char *target_id, const text_list *fatbins, const device *gpu)
{
    gpu_code v = {0};
    text_list own = target_runnable_parts(a, target_id, (int)gpu->capability);
    for (size_t i = 0; i < fatbins->count; i++) {
        text_list parts = text_split(a, fatbins->items[i], "+");
        bool has_own = false;
        for (size_t j = 0; j < own.count; j++) {
            has_own |= text_list_has(&parts, own.items[j]);
        }
        /* A source that the project builds for other GPUs alone is the same in every cell. */
        text_list chosen =
            has_own ? target_driver_choice(a, &parts, (int)gpu->capability) : (text_list){0};
        for (size_t j = 0; j < chosen.count; j++) {
            if (!text_list_has(&own, chosen.items[j])) {
                return (gpu_code){
                    .refusal = text_format(
                        a, "%s may load %s, which the project also builds, instead of %s",
                        gpu->name, chosen.items[j], target_id)};
            }
        }
        text_list_merge(a, &v.loaded, &chosen);
    }
    v.refusal = v.loaded.count > 0
                    ? NULL
                    : text_format(a, "%s (%ld.%ld) cannot run %s", gpu->name, gpu->capability / 10,
                                  gpu->capability % 10, target_id);
    return v;
}

/* A cubin needs a driver of its major version; PTX needs one as new as the toolkit. */
const char *gpu_code_old_driver(arena *a, const gpu_code *code, const char *cuda, const device *gpu)
{
    for (size_t i = 0; i < code->loaded.count; i++) {
        bool ptx = text_starts(code->loaded.items[i], "compute_");
        const char *needed = version_cut(a, cuda, ptx ? 2 : 1);
        if (version_compare_to(gpu->driver, needed) < 0) {
            return text_format(a, "%s needs a driver for CUDA %s, and this one is for CUDA %s",
                               code->loaded.items[i], needed, gpu->driver);
        }
    }
    return NULL;
}

/* The result of a check that has run. */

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
                                  .gcc = text_equal(tools->gcc.kind, "clang") ? NULL
                                                                              : tools->gcc.version,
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

static result judge_check(arena *a, const ended_check *ended)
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

const field gpu_check_fields[] = {FIELD(gpu_check, cell, TEXT),
                                  FIELD(gpu_check, target, TEXT),
                                  FIELD(gpu_check, pack, TEXT),
                                  FIELD(gpu_check, log, TEXT),
                                  {0}};

const char *gpu_check_refusal(arena *a, const gpu_check *t, const check_host *here,
                              const device *gpu)
{
    SCOPED_ARENA(scratch);
    manifest about = {0};
    error told_by_the_run;
    bool fits = target_runnable_parts(scratch, t->target, (int)gpu->capability).count > 0;
    if (fits &&
        !pack_open(&about, scratch, path_join(scratch, here->root, t->pack), &told_by_the_run)) {
        return NULL;
    }
    return text_copy(a, gpu_code_for(scratch, t->target, &about.fatbins, gpu).refusal);
}

static result not_run(arena *a, const char *why)
{
    result r = {0};
    text_list_add(a, &r.notes, why);
    return r;
}

static const char *describe_run(arena *a, const staging *s, const gpu_code *code, const device *gpu)
{
    const toolchain *torch = &s->order.tools.torch;
    return text_format(
        a, "%s on %s (%ld.%ld), driver for CUDA %s%s", text_list_join(a, &code->loaded, " and "),
        gpu->name, gpu->capability / 10, gpu->capability % 10, gpu->driver,
        s->borrowed && torch->kind ? text_format(a, ", with the host's torch %s", torch->version)
                                   : "");
}

static result run_logged(supervisor *boss, const staging *s, const gpu_check *t,
                         const check_host *here, const device *gpu)
{
    arena *a = s->w.a;
    const gpu_code code = gpu_code_for(a, t->target, &s->about.fatbins, gpu);
    if (code.refusal) {
        return not_run(a, code.refusal);
    }
    const char *ran = describe_run(a, s, &code, gpu);
    const process_spec command = stage_command(s, here, gpu);
    supervise_say(boss, text_format(a, "%s: %s", t->cell, ran));
    supervise_say(boss, text_format(a, "gpu: %s", s->written.check_gpu));
    ended_check ended = {.staging = s,
                         .log = path_join(a, here->root, t->log),
                         .first_line = boss->lines + 1,
                         .old_driver =
                             gpu_code_old_driver(a, &code, s->about.order.tools.cuda.version, gpu)};
    boss->awaited = path_exists(DRIVER_DEVICE) ? DRIVER_DEVICE : NULL;
    ended.code = supervise_run(boss, &command);
    if (ended.code == SUPERVISE_STOPPED) {
        error ignored;
        folder_remove(s->w.outside, &ignored);
        _exit(STATUS_SIGNAL + SIGTERM);
    }
    if (ended.code == SUPERVISE_NOT_STARTED || boss->log_failure) {
        error err;
        errno = boss->log_failure ? boss->log_failure : errno;
        error_describe_system(&err, "cannot %s the check", boss->log_failure ? "log" : "start");
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    result r = judge_check(a, &ended);
    if (r.verdict == VERDICT_PASS && boss->awaited) {
        return not_run(a, "the command exited with 0, but never used the GPU");
    }
    text_list_add(a, &r.notes, ran);
    return r;
}

/* A foreign order has nothing of the recipe. */
static text_list known_secrets(arena *a, const staging *s)
{
    text_list known = secrets_values(a, &s->order.build);
    conceal_learn(a, &known, &s->written);
    for (size_t i = 0; i < s->passed.count; i++) {
        masker_learn(a, &known, strchr(s->passed.items[i], '=') + 1);
    }
    return known;
}

static result set_up_and_run(arena *a, int log, const gpu_check *t, const check_host *here,
                             const device *gpu, const char *folder)
{
    error err;
    staging s = {0};
    zipfile *pack = pack_open(&s.about, a, path_join(a, here->root, t->pack), &err);
    s.about.order.target = t->target;
    const char *lack = pack ? stage_plan(&s, a, here, folder) : NULL;
    if (lack) {
        return not_run(a, lack);
    }
    if (!pack || !stage_fill(&s, pack, here, &err)) {
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    supervisor boss = {.log = log,
                       .workspace = folder,
                       .secrets = known_secrets(a, &s),
                       .deadline = process_clock() + (double)s.order.build.timeout_s};
    return run_logged(&boss, &s, t, here, gpu);
}

result gpu_check_run(arena *a, const gpu_check *t, const check_host *here, const device *gpu,
                     const char *folder)
{
    error err;
    const char *path = path_join(a, here->root, t->log);
    /* A new file, because a page may hold a hard link to the log of an earlier check. */
    unlink(path);
    int log = folder_make(path_parent(a, path), &err)
                  ? open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                  : -1;
    if (log < 0) {
        error_describe_system(&err, "cannot write %s", path);
        return result_from_error(a, &err, CAUSE_WORKER_LOST);
    }
    result r = set_up_and_run(a, log, t, here, gpu, folder);
    if (r.verdict == VERDICT_PENDING) {
        dprintf(log, "cusweep: %s: not run: %s\n", t->target, r.notes.items[0]);
    } else if (r.verdict == VERDICT_PASS) {
        dprintf(log, "cusweep: %s: the check passed\n", t->target);
    } else {
        dprintf(log, "cusweep: %s: %s: %s\n", t->target, cause_id(r.cause), r.evidence);
    }
    close(log);
    folder_remove(folder, &err);
    return r;
}
