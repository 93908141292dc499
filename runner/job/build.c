#include "job/build.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "job/blocked.h"
#include "job/contained.h"
#include "job/copies.h"
#include "job/early.h"
#include "job/failure.h"
#include "job/fetched.h"
#include "job/inputs.h"
#include "job/keep.h"
#include "job/kernels.h"
#include "job/lack.h"
#include "job/log.h"
#include "job/pack.h"
#include "job/place.h"
#include "job/race.h"
#include "job/shortcut.h"
#include "job/submodules.h"
#include "job/unfinished.h"
#include "job/withheld.h"
#include "recipe/echo.h"
#include "recipe/recipe.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/secrets.h"
#include "sandbox/view.h"
#include "shim/piece.h"
#include "toolchain/fingerprint.h"
#include "toolchain/reading.h"

#define LARGEST_CACHE 5000000000LL

typedef struct {
    arena *a;
    workspace w;
    supervisor boss;
    evidence seen;
    const trouble *trouble;
    text_list empty_submodules;
    early_end early;
    bool own_host;      /* as in shim_setup */
    bool thorough;      /* a trial that may not skim */
    result failure;     /* why the last step did not succeed */
    const char *missed; /* the `lacks` of its diagnosis */
    const char *raced;  /* a file that was there only in a serial build */
    outcome out;
} builder;

static bool give_up(builder *b, const error *err)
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

static bool watch_was_aborted(const builder *b)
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

static bool reclaim(builder *b)
{
    error err;
    if (workspace_reclaim(&b->w, &err)) {
        return true;
    }
    if (err.system_code) {
        return give_up(b, &err);
    }
    b->failure = result_from_cause(CAUSE_PATH_BLOCKED, text_copy(b->a, err.text),
                                   "cusweep follows no link that a build leaves in the place of "
                                   "its files. Have the build leave them where they are.");
    return false;
}

/* Keeps what the machine did from being blamed on the project. */
static void excuse(const builder *b, result *r)
{
    shortage_excuse(r, b->a, &b->boss.shortage, &b->seen.calls);
}

static void explain_failure(builder *b, failed_step *failed)
{
    b->failure = failure_judge(b->a, &b->seen, failed);
    b->missed = failed->lacks;
    excuse(b, &b->failure);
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

/* With empty objects, only what a compiler has said of a source counts. */
static bool failed_by_skimming(const builder *b)
{
    return b->early.skims && !failure_rejected_source(&b->seen);
}

/* A step without words succeeds. */
static bool run_step(builder *b, const char *step, text_list words)
{
    if (words.count == 0) {
        return true;
    }
    error err;
    process_spec spec;
    const char *calls = workspace_outside(&b->w, WORK_CALLS);
    if (!calls_append(calls, &(call){.kind = CALL_STEP, .detail = step}, &err)) {
        return give_up(b, &err);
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
        reclaim(b);
        return false;
    }
    *spent += process_clock() - began;
    if (failed.code == SUPERVISE_STOPPED) {
        stop(b);
    }
    int reason = errno;
    if (watch_was_aborted(b) || !reclaim(b)) {
        return false;
    }
    if (failed.code == SUPERVISE_NOT_STARTED || b->boss.log_failure) {
        errno = b->boss.log_failure ? b->boss.log_failure : reason;
        error_describe_system(&err, "cannot %s the %s step", b->boss.log_failure ? "log" : "start",
                              step);
        return give_up(b, &err);
    }
    b->seen.calls = calls_read(b->a, calls);
    /* How far it got before it was looked at must not matter. */
    if (failed.code != 0 && b->boss.has_had_enough && early_end_due(&b->early) &&
        (failed.code == SUPERVISE_CUT_SHORT || b->early.result.verdict == VERDICT_UNPROVEN ||
         failed_by_skimming(b))) {
        b->failure = b->early.result;
        b->early.notes.cut_short = true;
    } else if (failed.code != 0) {
        explain_failure(b, &failed);
    }
    return failed.code == 0;
}

static text_list shell_or(arena *a, const char *script, text_list otherwise)
{
    return script ? recipe_shell(a, script) : otherwise;
}

static bool furnish(builder *b)
{
    error err;
    b->trouble = workspace_fill(&b->w, &err) ? trouble_listen(b->a, b->w.outside, &err) : NULL;
    if (!b->trouble) {
        return give_up(b, &err);
    }
    b->empty_submodules = submodules_left_empty(&b->w);
    return !b->w.tools.cuda.image || contained_furnish(&b->failure, &b->w);
}

static bool run_fetch(builder *b, const build_order *for_cell)
{
    error err;
    text_list words;
    if (!furnish(b)) {
        return false;
    }
    const json_t *before = artifacts_survey(&b->w);
    if (!fetched_disarm(&b->w, &err) || !recipe_plan_fetch(&words, &b->w, &err)) {
        return give_up(b, &err);
    }
    if (run_step(b, "fetch", words)) {
        return fetched_keep(for_cell, &b->w, before, &err) || give_up(b, &err);
    }
    result *r = &b->failure;
    if (r->verdict != VERDICT_ERROR || r->cause == CAUSE_NETWORK_BLOCKED) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_NETWORK_BLOCKED;
        r->advice = "build.fetch failed, so nothing was built. Check its addresses and the proxy.";
    }
    /* The scheduler tries such a build again. */
    if (r->cause != CAUSE_WORKER_LOST) {
        fetched_note_failure(for_cell, r);
    }
    return false;
}

/* The first build to need it runs the script, in a folder that it then starts afresh. */
static bool fetch_once(builder *b)
{
    const build_order *order = b->w.order;
    SCOPED_ARENA(turn);
    error err;
    if (!order->build.fetch || fetched_is_kept(order)) {
        return true;
    }
    if (!fetched_take_turn(turn, order, &err)) {
        return give_up(b, &err);
    }
    b->failure = fetched_recall_failure(b->a, order);
    if (b->failure.verdict || fetched_is_kept(order)) {
        return !b->failure.verdict;
    }
    const build_order online = fetched_order(b->a, order);
    b->w.order = &online;
    b->seen = (evidence){.order = order};
    b->boss.deadline = process_clock() + (double)order->build.timeout_s;
    bool fetched = run_fetch(b, order);
    b->w.order = order;
    return fetched && (folder_remove(b->w.outside, &err) || give_up(b, &err));
}

/* The -j is cusweep's, and a project may count on the order of its targets. */
static bool go_on_in_order(builder *b, const recipe_steps *steps)
{
    const char *name = steps->cmake_tree && b->w.order->jobs > 1 && !b->early.notes.cut_short &&
                               !watch_was_aborted(b)
                           ? race_suspect(&b->w, &b->failure, b->missed)
                           : NULL;
    if (!name) {
        return false;
    }
    text_list words = {0};
    text_list_extend(b->a, &words, &steps->build);
    text_list_add_all(b->a, &words, "--", "-j1", NULL);
    b->out.trial.remedies = (remedies){0};
    bool built = run_step(b, STEP_BUILD, words);
    b->raced = built ? name : NULL;
    return built;
}

/* Nothing is built whole, so the trial's result is in `failure` either way. */
static void take_shortcut(builder *b, text_list words)
{
    b->early.skips = b->early.notes.cut_short = false;
    /* What the skipped targets make is missing through no fault of the project's. */
    if (run_step(b, STEP_BUILD, words) ||
        (!b->early.notes.cut_short && race_suspect(&b->w, &b->failure, b->missed))) {
        b->failure = early_end_due(&b->early) ? b->early.result : (result){.verdict = VERDICT_PASS};
        b->early.notes.cut_short = true;
    }
}

static bool build_all(builder *b, const recipe_steps *steps)
{
    const text_list shortcut = b->early.notes.planned && steps->cmake_tree
                                   ? shortcut_command(&b->w, steps->cmake_tree)
                                   : (text_list){0};
    b->early.may_skip = shortcut.count > 0;
    b->early.may_skim = b->w.order->trial.hasty && !b->thorough;
    bool built = run_step(b, STEP_BUILD, steps->build);
    b->early.may_skip = b->early.may_skim = false;
    if (built) {
        b->early.notes.cut_short |= b->early.skims;
        return true;
    }
    if (b->early.skips && b->early.notes.cut_short && !b->early.result.verdict) {
        take_shortcut(b, shortcut);
        return false;
    }
    return go_on_in_order(b, steps);
}

static bool run_watched(builder *b, const recipe_steps *steps)
{
    b->early = (early_end){
        .w = &b->w, .seen = &b->seen, .used = b->boss.accesses, .began = process_clock()};
    b->boss.has_had_enough = early_end_due;
    b->boss.context = &b->early;
    bool built = run_step(b, "configure", steps->configure);
    if (built && early_end_configured(&b->early)) {
        b->failure = b->early.result;
        built = false;
    }
    if (built && steps->cmake_tree) {
        echo_progress(&b->w, steps->cmake_tree);
    }
    built = built && build_all(b, steps);
    b->boss.has_had_enough = NULL;
    return built;
}

static void note_trial(builder *b)
{
    const remedies offered = b->out.trial.remedies;
    if (b->early.w) {
        early_end_due(&b->early);
    }
    b->out.trial = b->early.notes;
    b->out.trial.remedies = offered;
    b->out.trial.log_end = log_last_words(b->a, b->w.order->log);
    b->out.trial.settings = workspace_read(
        b->a, b->w.outside,
        path_join(b->a, workspace_outside(&b->w, b->w.project), "build/CMakeCache.txt"));
}

static bool run_recipe(builder *b, recipe_steps *steps)
{
    error err;
    if (!furnish(b)) {
        return false;
    }
    if (b->w.order->build.fetch &&
        !(fetched_restore(&b->w, &err) ? reclaim(b) : give_up(b, &err))) {
        return false;
    }
    if (!run_step(b, "prepare", shell_or(b->a, b->w.order->build.prepare, (text_list){0}))) {
        return false;
    }
    if (!recipe_plan(steps, &b->w, &err)) {
        b->failure = result_from_error(b->a, &err, CAUSE_TOOL_MISSING);
        return false;
    }
    json_t *files = artifacts_survey(&b->w);
    if (b->w.order->cache &&
        !workspace_brief_shim(&b->w, inputs_cache_key(&b->w), b->own_host, &err)) {
        return give_up(b, &err);
    }
    b->seen.before = files;
    b->seen.leftovers = artifacts_leftovers(&b->w, files);
    b->seen.tests_apart = steps->tests_apart;
    b->seen.cuda_switch = steps->cuda_switch;
    if (!run_watched(b, steps)) {
        return false;
    }
    b->seen.artifacts = artifacts_find(&b->w, b->seen.before, steps->products);
    return true;
}

static result prove(builder *b)
{
    result r = proof_check(b->a, &b->seen, b->w.order->target);
    excuse(b, &r);
    const call *heard = calls_find(&b->seen.calls, CALL_LACKING, NULL);
    if (heard && r.cause == CAUSE_TOOLCHAIN_UNAVAILABLE) {
        b->out.trial.remedies = lack_excuse(&r, &b->w, lack_of_part(b->a, heard->detail));
    }
    return r;
}

static void check_load(builder *b, const recipe_steps *steps)
{
    text_list words = shell_or(b->a, b->w.order->build.check_load, steps->load);
    result *r = &b->out.result;
    if (r->verdict == VERDICT_PASS && words.count > 0 && !b->early.notes.cut_short) {
        *r = run_step(b, STEP_LOAD, words) ? *r : b->failure;
        r->stage = STAGE_LOAD;
    }
}

static bool called_a_compiler(const call_list *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        if (!text_equal(calls->items[i].kind, CALL_STEP)) {
            return true;
        }
    }
    return false;
}

/* Whatever came of a toolchain that changed meanwhile says nothing about the cell's. */
static void check_toolchains(builder *b)
{
    const char *change = intact_check(b->a, &b->w.order->tools);
    if (change) {
        b->out.result = result_from_cause(CAUSE_TOOLCHAIN_UNAVAILABLE, change, "Run again.");
    }
}

static void add_notes(const builder *b, result *r)
{
    if (b->raced) {
        text_list_add(
            b->a, &r->notes,
            text_format(
                b->a,
                "only a serial build works: a target needs %s and does not depend on what makes it",
                b->raced));
    }
    for (size_t i = 0; i < b->seen.calls.count; i++) {
        const call *c = &b->seen.calls.items[i];
        if (proof_call_counts(c, CALL_DROPPED)) {
            text_list_add_once(b->a, &r->notes,
                               text_format(b->a, "force-targets dropped %s", c->detail));
        }
    }
}

static void introduce(builder *b)
{
    const build_order *order = b->w.order;
    const toolchain *const tools[] = {&order->tools.gcc, &order->tools.cuda, &order->tools.torch};
    supervise_say(&b->boss,
                  text_format(b->a, "%s at %s", order->cell,
                              order->source.commit ? order->source.commit : order->source.tree));
    for (size_t i = 0; i < COUNT_OF(tools) && tools[i]->kind; i++) {
        supervise_say(&b->boss, text_format(b->a, "%s %s: %s", tools[i]->kind, tools[i]->version,
                                            tools[i]->program));
    }
    const toolchain *home = &order->tools.cuda;
    if (home->image) {
        supervise_say(&b->boss,
                      text_format(b->a, "in the image %s (%.12s)", home->image, home->image_id));
    }
    text_list named = order->sandbox && !home->image ? view_named(&b->w) : (text_list){0};
    for (size_t i = 0; i < named.count; i++) {
        supervise_say(
            &b->boss,
            text_format(b->a, "the sandbox shows %s, which the matrix file names", named.items[i]));
    }
}

static void conclude(builder *b)
{
    result *r = &b->out.result;
    r->stage = r->stage ? r->stage : STAGE_BUILD;
    add_notes(b, r);
    const char *why =
        r->verdict == VERDICT_PASS
            ? text_format(b->a, "its code is in %s", text_list_join(b->a, &r->artifacts, ", "))
            : text_format(b->a, "%s: %s", cause_id(r->cause), r->evidence);
    supervise_say(&b->boss, text_format(b->a, "%s: %s", b->w.order->target, why));
    const call_list *calls = &b->seen.calls;
    b->out.gcc_accepted = calls_find(calls, CALL_ANY_GCC, NULL) ||
                          calls_find(calls, CALL_UNIT, NULL) ||
                          calls_find(calls, CALL_MODULE, NULL);
}

static void measure(builder *b, double started)
{
    usage *used = &b->out.usage;
    struct rusage counted;
    getrusage(RUSAGE_CHILDREN, &counted);
    used->wall_s = process_clock() - started;
    /* What ran in containers is counted already. */
    used->cpu_s += process_children_cpu_s() + b->boss.unreaped_cpu_s;
    used->starved_s = b->boss.starved_s;
    used->largest_kb = counted.ru_maxrss > used->largest_kb ? counted.ru_maxrss : used->largest_kb;
    /* Sampling misses a short peak, which the kernel's figure for one process does not. */
    used->peak_kb = used->largest_kb > b->boss.peak_kb ? used->largest_kb : b->boss.peak_kb;
}

/* Returns whether the recipe ran through. */
static bool attempt(builder *b)
{
    const build_order *order = b->w.order;
    b->seen = (evidence){.order = order};
    b->boss.deadline = process_clock() + (double)order->build.timeout_s;
    recipe_steps steps = {0};
    bool built = run_recipe(b, &steps);
    b->out.result = built ? prove(b) : b->failure;
    record_files(&b->out.result, &b->w, &b->seen.artifacts);
    check_load(b, &steps);
    return built;
}

/* The shim has confirmed a compile that failed. A link or a program may have failed over an object
 * that this cell did not make. */
static bool rests_on_another_target(const builder *b)
{
    bool confirmed = false;
    EACH(c, &b->seen.calls) {
        confirmed |= proof_call_counts(c, CALL_FAILED) && !text_equal(c->detail, FAILED_NVCC) &&
                     b->out.result.cause != CAUSE_LINK_ERROR && b->out.result.stage != STAGE_LOAD;
    }
    return b->out.result.verdict == VERDICT_FAIL && !confirmed &&
           calls_find(&b->seen.calls, CALL_SHARED, NULL);
}

static bool attempt_again(builder *b, const char *how)
{
    error ignored;
    supervise_say(&b->boss, text_format(b->a, "starting again, %s", how));
    folder_remove(b->w.outside, &ignored);
    b->out.trial.remedies = (remedies){0};
    return attempt(b);
}

static bool attempt_watched(builder *b)
{
    if (!fetch_once(b)) {
        b->out.result = b->failure;
        return false;
    }
    b->boss.accesses = b->w.tools.cuda.image ? NULL : accesses_new(&b->w);
    bool built = attempt(b);
    if (watch_was_aborted(b)) {
        b->boss.accesses = NULL;
        built = attempt_again(b, "without watching what the build reads: it traces a process, "
                                 "gains privileges or runs a program for another processor");
    }
    if (!built && !b->early.notes.cut_short && failed_by_skimming(b) &&
        b->out.result.cause != CAUSE_TIMEOUT) {
        b->thorough = true;
        built = attempt_again(b, "with all of the host code");
    }
    if (rests_on_another_target(b)) {
        b->own_host = true;
        built = attempt_again(b, "without the host code that other targets share");
    }
    outside_record(&b->out, &b->w, b->boss.accesses);
    if (b->w.order->build.fetch) {
        reading_add(b->out.reading, READING_OPENED, fetched_record(b->a, b->w.order), NULL);
    }
    if (b->w.order->trial.on) {
        note_trial(b);
    }
    return built;
}

/* Untraced, as in a container, a compile that is done already would save too little. */
static outcome run_ahead(builder *b)
{
    const build_order *order = b->w.order;
    error ignored;
    b->seen = (evidence){.order = order};
    b->boss.deadline = process_clock() + (double)order->build.timeout_s;
    b->boss.accesses = b->w.tools.cuda.image ? NULL : accesses_new(&b->w);
    if (b->boss.accesses && (!order->build.fetch || fetched_is_kept(order))) {
        run_recipe(b, &(recipe_steps){0});
    }
    folder_remove(b->w.outside, &ignored);
    return b->out;
}

outcome build_run(arena *a, const build_order *order, const char *folder)
{
    double started = process_clock();
    error err;
    folder = place_for_build(a, order, folder, &err);
    if (!folder) {
        return (outcome){.result = result_from_error(a, &err, CAUSE_WORKER_LOST)};
    }
    builder b = {.a = a,
                 .w = workspace_at(a, order, folder),
                 .boss = {.log = STDERR_FILENO,
                          .secrets = secrets_values(a, &order->build),
                          .workspace = folder,
                          .slots = order->slots},
                 .out.began = (long)time(NULL)};
    if (order->ahead) {
        return run_ahead(&b);
    }
    introduce(&b);
    bool built = attempt_watched(&b);
    result *r = &b.out.result;
    trouble_judge(r, a, b.trouble);
    /* This looks at thousands of files, on which a success with no compile cannot depend. */
    if (!built || called_a_compiler(&b.seen.calls)) {
        check_toolchains(&b);
    }
    conclude(&b);
    place_failure(r, a, &b.seen);
    b.out.kernel_table = r->verdict == VERDICT_PASS ? kernels_record(&b.w, &b.seen, r) : NULL;
    keep_files(r, &b.w);
    keep_for_gpu(r, &b.w, &b.seen);
    secrets_mask_result(r, a, &b.boss.secrets);
    piece_count(&b.out.usage.cache_hits, &b.out.usage.cache_misses,
                workspace_outside(&b.w, WORK_CACHE_LOG));
    folder_remove(folder, &err);
    if (order->cache && b.out.usage.cache_misses > 0) {
        memo_trim(order->cache, LARGEST_CACHE);
    }
    measure(&b, started);
    return b.out;
}
