#include "job/step.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "job/blocked.h"
#include "job/contained.h"
#include "job/copies.h"
#include "job/failure.h"
#include "job/fetched.h"
#include "job/lack.h"
#include "job/submodules.h"
#include "job/unfinished.h"
#include "job/withheld.h"
#include "recipe/recipe.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/secrets.h"

bool step_give_up(builder *b, const error *err)
{
    b->failure = result_from_error(b->a, err, CAUSE_WORKER_LOST);
    return false;
}

static _Noreturn void stop(const builder *b)
{
    error ignored;
    folder_remove(b->w.outside, &ignored);
    _exit(STATUS_SIGNAL + SIGTERM);
}

static const char *shown_command(arena *a, const text_list *words)
{
    text_list quoted = {0};
    for (size_t i = 0; i < words->count; i++) {
        text_list_add(a, &quoted, text_quote(a, words->items[i]));
    }
    return text_list_join(a, &quoted, " ");
}

/* A step's own program is looked for before the step is watched. */
static const char *find_program(const builder *b, const char *name, const char *search)
{
    text_list folders = text_split(b->a, search ? search : "", ":");
    const char *found = path_find_program(b->a, name, search);
    for (size_t i = 0; b->boss.accesses && i < folders.count; i++) {
        const char *tried = path_absolute(b->a, NULL, path_join(b->a, folders.items[i], name));
        accesses_add(b->boss.accesses, USE_LOOK, tried);
        if (path_is_program(tried)) {
            break;
        }
    }
    return found;
}

bool step_lost_its_watch(const builder *b)
{
    return b->boss.accesses && accesses_state(b->boss.accesses) == WATCH_ABORTED;
}

/* False when the program is missing. */
static bool describe_process(process_spec *spec, builder *b, const char *step,
                             const text_list *words)
{
    *spec = (process_spec){.clear_env = true,
                           .env = workspace_environment(&b->w, text_equal(step, STEP_LOAD)),
                           .folder = workspace_outside(&b->w, b->w.project)};
    text_list secrets = secrets_environment(b->a, &b->w.order->build);
    text_list_extend(b->a, &spec->env, &secrets);
    if (b->w.tools.cuda.image) {
        spec->argv = *words;
        return true;
    }
    const char *program = find_program(b, words->items[0], workspace_variable(&spec->env, "PATH"));
    if (!program) {
        b->failure = result_from_cause(CAUSE_TOOL_MISSING,
                                       text_format(b->a, "%s is not on PATH", words->items[0]),
                                       "Install it, or add it to build.packages.");
        b->out.trial.remedies =
            lack_excuse(&b->failure, &b->w, text_format(b->a, "program %s", words->items[0]));
        return false;
    }
    if (b->w.order->sandbox) {
        spec->argv = sandbox_command(&b->w);
        /* bubblewrap has the build's variables, and must not load a library that the build made. */
        spec->folder = "/";
    }
    text_list_add(b->a, &spec->argv, program);
    text_list_extend(b->a, &spec->argv, &(text_list){words->items + 1, words->count - 1});
    return true;
}

bool step_reclaim(builder *b)
{
    error err;
    if (workspace_reclaim(&b->w, &err)) {
        return true;
    }
    if (err.system_code) {
        return step_give_up(b, &err);
    }
    b->failure = result_from_cause(CAUSE_PATH_BLOCKED, text_copy(b->a, err.text),
                                   "cusweep follows no link that a build leaves in the place of "
                                   "its files. Have the build leave them where they are.");
    return false;
}

void step_excuse_machine(const builder *b, result *r)
{
    shortage_excuse(r, b->a, &b->boss.shortage, &b->seen.calls);
}

static void explain_failure(builder *b, failed_step *failed)
{
    b->failure = failure_judge(b->a, &b->seen, failed);
    b->missed = failed->lacks;
    step_excuse_machine(b, &b->failure);
    blocked_excuse(&b->failure, &b->w, failed->first_line);
    fetched_excuse_missing(&b->failure, &b->w, text_equal(failed->step, STEP_BUILD));
    submodules_excuse(&b->failure, &b->w, &b->empty_submodules, failed->lacks);
    b->out.trial.remedies = lack_excuse(&b->failure, &b->w, failed->lacks);
    const text_list more = lack_excuse_package(&b->failure, &b->w);
    text_list_extend(b->a, &b->out.trial.remedies.packages, &more);
    withheld_excuse_network(&b->failure, &b->seen, b->boss.accesses);
    withheld_excuse_gpu(&b->failure, &b->seen, failed->step);
    unfinished_excuse(&b->failure, &b->w, &b->seen, failed->lacks);
    copies_note(&b->failure, &b->w);
}

bool step_failed_by_skimming(const builder *b)
{
    return b->early.skims && !failure_rejected_source(&b->seen);
}

bool step_run(builder *b, const char *step, text_list words)
{
    if (words.count == 0) {
        return true;
    }
    error err;
    process_spec spec;
    const char *calls = workspace_outside(&b->w, WORK_CALLS);
    if (!calls_append(calls, &(call){.kind = CALL_STEP, .detail = step}, &err)) {
        return step_give_up(b, &err);
    }
    if (!describe_process(&spec, b, step, &words)) {
        return false;
    }
    supervise_say(&b->boss, text_format(b->a, "%s: %s", step, shown_command(b->a, &words)));
    failed_step failed = {.step = step, .first_line = b->boss.lines + 1, .log = b->w.order->log};
    usage *used = &b->out.usage;
    double *spent = text_equal(step, STEP_BUILD)  ? &used->build_s
                    : text_equal(step, STEP_LOAD) ? &used->load_s
                                                  : &used->configure_s;
    double began = process_clock();
    if (!b->w.tools.cuda.image) {
        failed.code = supervise_run(&b->boss, &spec);
    } else if (!contained_run(&failed.code, &b->failure, used, &b->boss, &b->w, &spec)) {
        step_reclaim(b);
        return false;
    }
    *spent += process_clock() - began;
    if (failed.code == SUPERVISE_STOPPED) {
        stop(b);
    }
    int reason = errno;
    if (step_lost_its_watch(b) || !step_reclaim(b)) {
        return false;
    }
    if (failed.code == SUPERVISE_NOT_STARTED || b->boss.log_failure) {
        errno = b->boss.log_failure ? b->boss.log_failure : reason;
        error_describe_system(&err, "cannot %s the %s step", b->boss.log_failure ? "log" : "start",
                              step);
        return step_give_up(b, &err);
    }
    b->seen.calls = calls_read(b->a, calls);
    /* How far it got before it was looked at must not matter. */
    if (failed.code != 0 && b->boss.has_had_enough && early_end_due(&b->early) &&
        (failed.code == SUPERVISE_CUT_SHORT || b->early.result.verdict == VERDICT_UNPROVEN ||
         step_failed_by_skimming(b))) {
        b->failure = b->early.result;
        b->early.notes.cut_short = true;
    } else if (failed.code != 0) {
        explain_failure(b, &failed);
    }
    return failed.code == 0;
}
