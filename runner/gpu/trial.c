#include "gpu/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/masker.h"
#include "build/secrets.h"
#include "build/supervise.h"
#include "gpu/judge.h"
#include "gpu/vouch.h"
#include "matrix/conceal.h"
#include "model/target.h"

const field trial_fields[] = {FIELD(trial, cell, TEXT),
                              FIELD(trial, target, TEXT),
                              FIELD(trial, pack, TEXT),
                              FIELD(trial, log, TEXT),
                              {0}};

const char *trial_refusal(arena *a, const trial *t, const venue *here, const device *gpu)
{
    SCOPED_ARENA(scratch);
    manifest about = {0};
    error told_by_the_run;
    bool fits = target_runnable_parts(scratch, t->target, (int)gpu->capability).count > 0;
    if (fits &&
        !pack_open(&about, scratch, path_join(scratch, here->root, t->pack), &told_by_the_run)) {
        return NULL;
    }
    return text_copy(a, vouch_for(scratch, t->target, &about.fatbins, gpu).refusal);
}

static result not_run(arena *a, const char *why)
{
    result r = {0};
    text_list_add(a, &r.notes, why);
    return r;
}

static const char *describe_run(arena *a, const staging *s, const vouching *code, const device *gpu)
{
    const toolchain *torch = &s->order.tools.torch;
    return text_format(
        a, "%s on %s (%ld.%ld), driver for CUDA %s%s", text_list_join(a, &code->loaded, " and "),
        gpu->name, gpu->capability / 10, gpu->capability % 10, gpu->driver,
        s->borrowed && torch->kind ? text_format(a, ", with the host's torch %s", torch->version)
                                   : "");
}

static result run_logged(supervisor *boss, const staging *s, const trial *t, const venue *here,
                         const device *gpu)
{
    arena *a = s->w.a;
    const vouching code = vouch_for(a, t->target, &s->about.fatbins, gpu);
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
                             vouch_old_driver(a, &code, s->about.order.tools.cuda.version, gpu)};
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

static result set_up_and_run(arena *a, int log, const trial *t, const venue *here,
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

result trial_run(arena *a, const trial *t, const venue *here, const device *gpu, const char *folder)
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
