#include "job/preview.h"

#include "base/file.h"
#include "job/failure.h"
#include "job/log.h"
#include "job/race.h"
#include "job/shortcut.h"

/* Nothing is built whole, so the trial's result is in `failure` either way. */
static void take_shortcut(builder *b, text_list words)
{
    b->early.skips = b->early.notes.cut_short = false;
    /* What the skipped targets make is missing through no fault of the project's. */
    if (step_run(b, STEP_BUILD, words) ||
        (!b->early.notes.cut_short && race_suspect(&b->w, &b->failure, b->missed))) {
        b->failure = early_end_due(&b->early) ? b->early.result : (result){.verdict = VERDICT_PASS};
        b->early.notes.cut_short = true;
    }
}

/* Empty objects can be the reason for any other. */
static bool is_true_of_the_whole(const builder *b)
{
    const result *r = &b->failure;
    switch (r->cause) {
    case CAUSE_DEPENDENCY_MISSING:
    case CAUSE_TOOL_MISSING:
    case CAUSE_TOOLCHAIN_UNAVAILABLE:
    case CAUSE_NETWORK_BLOCKED:
    case CAUSE_WRONG_TARGET:
    case CAUSE_PATH_BLOCKED:
    case CAUSE_WORKER_LOST:
        return true;
    case CAUSE_MISSING_HEADER:
    case CAUSE_API_REMOVED:
        return failure_rejected_source(&b->seen);
    default:
        return false;
    }
}

/* Goes through the rest with no source compiled, for the headers, libraries, programs, compilers
 * and targets that it names. */
static void glance(builder *b, const recipe_steps *steps)
{
    const result so_far = b->failure;
    const double began = process_clock();
    if (!early_end_begin_glance(&b->early)) {
        return;
    }
    if (step_run(b, STEP_BUILD, steps->build) || !is_true_of_the_whole(b)) {
        b->seen.artifacts = artifacts_find(&b->w, b->seen.before, steps->products);
        const result stranger = proof_check_toolchain(b->a, &b->seen);
        b->failure = stranger.verdict ? stranger : so_far;
        b->out.trial.remedies = (remedies){0};
    }
    b->early.notes.cut_short = true;
    b->early.notes.glanced_s = b->failure.verdict == VERDICT_PASS ? 0 : process_clock() - began;
}

bool preview_build(builder *b, const recipe_steps *steps)
{
    const text_list shortcut = b->early.notes.planned && steps->cmake_tree
                                   ? shortcut_command(&b->w, steps->cmake_tree)
                                   : (text_list){0};
    b->early.may_skip = shortcut.count > 0;
    b->early.may_skim = !b->thorough;
    bool built = step_run(b, STEP_BUILD, steps->build);
    b->early.may_skip = b->early.may_skim = false;
    if (built) {
        b->early.notes.cut_short |= b->early.skims;
        return true;
    }
    if (b->early.skips && b->early.notes.cut_short && !b->early.result.verdict) {
        take_shortcut(b, shortcut);
    }
    if (b->early.notes.cut_short && b->failure.verdict == VERDICT_PASS) {
        glance(b, steps);
    }
    return false;
}

void preview_note(builder *b)
{
    const remedies offered = b->out.trial.remedies;
    if (b->early.w) {
        early_end_due(&b->early);
    }
    b->out.trial = b->early.notes;
    b->out.trial.remedies = offered;
    b->out.trial.log_end = log_last_words(b->a, b->w.order->log);
    b->out.trial.frames = log_cmake_frames(b->a, b->w.order->log, b->out.result.line);
    b->out.trial.settings = workspace_read(
        b->a, b->w.outside,
        path_join(b->a, workspace_outside(&b->w, b->w.project), "build/CMakeCache.txt"));
}
