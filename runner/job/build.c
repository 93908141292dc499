#include "job/build.h"

#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "job/contained.h"
#include "job/failure.h"
#include "job/fetched.h"
#include "job/foresight.h"
#include "job/inputs.h"
#include "job/keep.h"
#include "job/kernels.h"
#include "job/lack.h"
#include "job/pack.h"
#include "job/place.h"
#include "job/preview.h"
#include "job/race.h"
#include "job/step.h"
#include "job/submodules.h"
#include "recipe/echo.h"
#include "recipe/recipe.h"
#include "sandbox/secrets.h"
#include "sandbox/view.h"
#include "shim/piece.h"
#include "toolchain/fingerprint.h"
#include "toolchain/reading.h"

#define LARGEST_CACHE 5000000000LL

static text_list shell_or(arena *a, const char *script, text_list otherwise)
{
    return script ? recipe_shell(a, script) : otherwise;
}

static bool furnish(builder *b)
{
    error err;
    b->trouble = workspace_fill(&b->w, &err) ? trouble_listen(b->a, b->w.outside, &err) : NULL;
    if (!b->trouble) {
        return step_give_up(b, &err);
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
        return step_give_up(b, &err);
    }
    if (step_run(b, "fetch", words)) {
        return fetched_keep(for_cell, &b->w, before, &err) || step_give_up(b, &err);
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
        return step_give_up(b, &err);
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
    return fetched && (folder_remove(b->w.outside, &err) || step_give_up(b, &err));
}

/* The -j is cusweep's, and a project may count on the order of its targets. */
static bool go_on_in_order(builder *b, const recipe_steps *steps)
{
    const char *name = steps->cmake_tree && b->w.order->jobs > 1 && !b->early.notes.cut_short &&
                               !step_lost_its_watch(b)
                           ? race_suspect(&b->w, &b->failure, b->missed)
                           : NULL;
    if (!name) {
        return false;
    }
    text_list words = {0};
    text_list_extend(b->a, &words, &steps->build);
    text_list_add_all(b->a, &words, "--", "-j1", NULL);
    b->out.trial.remedies = (remedies){0};
    bool built = step_run(b, STEP_BUILD, words);
    b->raced = built ? name : NULL;
    return built;
}

static bool run_watched(builder *b, const recipe_steps *steps)
{
    b->early = (early_end){
        .w = &b->w, .seen = &b->seen, .used = b->boss.accesses, .began = process_clock()};
    b->boss.has_had_enough = early_end_due;
    b->boss.context = &b->early;
    bool built = step_run(b, "configure", steps->configure);
    if (!built && b->w.order->trial.on) {
        foresight_note(b, steps);
    }
    if (built && early_end_configured(&b->early)) {
        b->failure = b->early.result;
        built = false;
    }
    if (built && steps->cmake_tree) {
        echo_progress(&b->w, steps->cmake_tree);
    }
    if (built) {
        built =
            b->w.order->trial.on ? preview_build(b, steps) : step_run(b, STEP_BUILD, steps->build);
        built = built || go_on_in_order(b, steps);
    }
    b->boss.has_had_enough = NULL;
    return built;
}

static bool run_recipe(builder *b, recipe_steps *steps)
{
    error err;
    if (!furnish(b)) {
        return false;
    }
    if (b->w.order->build.fetch &&
        !(fetched_restore(&b->w, &err) ? step_reclaim(b) : step_give_up(b, &err))) {
        return false;
    }
    if (!step_run(b, "prepare", shell_or(b->a, b->w.order->build.prepare, (text_list){0}))) {
        b->early.notes.unprepared = true;
        return false;
    }
    if (!recipe_plan(steps, &b->w, &err)) {
        b->failure = result_from_error(b->a, &err, CAUSE_TOOL_MISSING);
        return false;
    }
    json_t *files = artifacts_survey(&b->w);
    if (b->w.order->cache &&
        !workspace_brief_shim(&b->w, inputs_cache_key(&b->w), b->own_host, &err)) {
        return step_give_up(b, &err);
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
    step_excuse_machine(b, &r);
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
        *r = step_run(b, STEP_LOAD, words) ? *r : b->failure;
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
    if (b->out.result.cause == CAUSE_NO_DEVICE_CODE) {
        b->out.trial.remedies = lack_behind_host_build(&b->out.result, &b->w);
    }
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
    if (step_lost_its_watch(b)) {
        b->boss.accesses = NULL;
        built = attempt_again(b, "without watching what the build reads: it traces a process, "
                                 "gains privileges or runs a program for another processor");
    }
    if (!built && !b->early.notes.cut_short && step_failed_by_skimming(b) &&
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
        preview_note(b);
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
