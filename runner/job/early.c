#include "job/early.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "model/target.h"
#include "proof/device_code.h"
#include "recipe/recipe.h"

enum {
    DOWNLOAD_PATIENCE_S = 8,
    HOST_PATIENCE_S = 25,
    /* By then a compile has read its headers, and what a matrix file can mend has shown. */
    COMPILE_PATIENCE_S = 15
};

/* Looks through the commands that a configure step has written or, without one, the project's
 * build files. */
typedef struct {
    const char *root;
    bool planned;
    bool (*shows)(const char *text, const void *wanted);
    const void *wanted;
    bool found;
} search;

static bool look_at(void *context, const char *relative, const struct stat *info)
{
    search *s = context;
    SCOPED_ARENA(a);
    bool counts = s->planned ? fnmatch("@(flags.make|build.make|build.ninja|*_generated_*.cmake)",
                                       path_name(relative), FNM_EXTMATCH) == 0
                             : recipe_is_build_file(relative);
    if (!s->found && S_ISREG(info->st_mode) && counts) {
        const char *text = workspace_read(a, s->root, path_join(a, s->root, relative));
        s->found = !text || s->shows(recipe_without_comments(a, text), s->wanted);
    }
    return !s->found && !text_equal(path_name(relative), ".git") &&
           !calls_is_configure_test(relative);
}

static bool plans_show(const early_end *watch, bool (*shows)(const char *, const void *),
                       const void *wanted)
{
    search s = {workspace_outside(watch->w, WORK_SOURCE), watch->seen->tests_apart, shows, wanted,
                false};
    folder_walk(s.root, look_at, &s);
    return s.found;
}

static bool names_nvcc(const char *text, const void *unused)
{
    (void)unused;
    /* The last is the name of Ninja's rule. */
    return strstr(text, "nvcc") || strstr(text, "CUDA_FLAGS") || strstr(text, "CUDA_COMPILER__");
}

typedef struct {
    int number;
    const char *source; /* its name */
} second_compile;

/* Whether a build file could still come to the cell's target: by naming it, by asking for it, or by
 * another call on the same source, which may name none. */
static bool may_reach(const char *text, const void *wanted)
{
    static const char *const ways[] = {"CUSWEEP_TARGETS", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST",
                                       "list-gpu-"};
    const second_compile *hoped = wanted;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (strstr(text, ways[i])) {
            return true;
        }
    }
    SCOPED_ARENA(a);
    text_list pieces = text_split(a, text, "\n;&|");
    size_t compiles = 0;
    EACH(piece, &pieces) {
        compiles += strcasestr(*piece, "nvcc") && strstr(*piece, hoped->source);
    }
    return compiles > 1 || target_is_mentioned(text, hoped->number);
}

static bool planned_for(const char *text, const void *wanted)
{
    SCOPED_ARENA(a);
    int number = ((const second_compile *)wanted)->number;
    return strstr(text, text_format(a, "sm_%d", number)) ||
           strstr(text, text_format(a, "compute_%d", number));
}

static bool may_come_later(early_end *watch, int number, const char *path)
{
    arena *a = watch->w->a;
    const matrix_build *build = &watch->w->order->build;
    const char *key = text_format(a, "%d", number);
    if (text_list_has(&watch->mentioned, key)) {
        return true;
    }
    const second_compile hoped = {number, path_name(path)};
    const char *ours =
        text_format(a, "%s\n%s\n%s", build->command ? build->command : "",
                    text_list_join(a, &build->args, "\n"), text_list_join(a, &build->env, "\n"));
    bool planned = watch->seen->tests_apart;
    if ((!planned && may_reach(ours, &hoped)) ||
        plans_show(watch, planned ? planned_for : may_reach, &hoped)) {
        text_list_add(a, &watch->mentioned, key);
        return true;
    }
    return false;
}

static const call *latest(const early_end *watch, const call *before, const char *kind)
{
    for (const call *c = before; c-- > watch->calls.items;) {
        if (text_equal(c->kind, kind) && text_equal(c->source, before->source)) {
            return c;
        }
    }
    return NULL;
}

/* Whether these are all `a` or `f` targets, among which a project chooses at run time. */
static bool are_specialised(const text_list *targets)
{
    bool all = true;
    EACH(id, targets) {
        all &= text_ends(*id, "a") || text_ends(*id, "f");
    }
    return all;
}

static bool has_number(const text_list *targets, int number)
{
    EACH(id, targets) {
        if (strtol(trace_number(*id) + 1, NULL, 10) == number) {
            return true;
        }
    }
    return false;
}

/* A product, and no test of the compiler that the build will throw away. */
static bool is_product(const early_end *watch, const call *c)
{
    static const char tests[] = "*@(test|check|probe|detect|query|try|has_|have_|dummy|empty)*";
    return text_equal(c->detail, SPOKE_ALOUD) && json_object_get(watch->seen->before, c->source) &&
           (watch->seen->tests_apart ||
            fnmatch(tests, path_name(c->source), FNM_EXTMATCH | FNM_CASEFOLD) != 0);
}

static void judge_compile(early_end *watch, const call *compiled)
{
    arena *a = watch->w->a;
    const build_order *order = watch->w->order;
    const call *unit = latest(watch, compiled, CALL_UNIT);
    unit = unit ? unit : latest(watch, compiled, CALL_MODULE);
    if (!unit || !trace_has_code(unit)) {
        return;
    }
    text_list held = {0};
    EACH(piece, &unit->images) {
        text_list_add_once(a, &held, piece->target);
    }
    watch->notes.compiled = true;
    watch->notes.held = held;
    const call *named = latest(watch, compiled, CALL_OWN_TARGETS);
    if (!named || are_specialised(&held) || order->build.artifacts.count > 0 ||
        !is_product(watch, compiled)) {
        return;
    }
    target wanted = target_parse(a, order->target);
    EACH(part, &wanted) {
        const char *id = target_part_id(a, *part);
        bool lost = order->trial.on
                        ? !text_list_has(&held, id) && !unit->images.items[0].relocatable
                        : !has_number(&held, part->number) &&
                              !may_come_later(watch, part->number, unit->source);
        if (lost) {
            watch->result = proof_other_targets(a, unit->source, &held, id, named->detail);
            return;
        }
    }
}

/* Before the compile has run, which with many targets takes long. */
static void judge_flags(early_end *watch, const char *path, const char *flags)
{
    arena *a = watch->w->a;
    const build_order *order = watch->w->order;
    text_list words = text_split(a, flags, " =,[]\"");
    text_list targets = {0};
    bool others = false;
    EACH(word, &words) {
        target one = target_parse(a, *word);
        if (one.count > 0) {
            text_list_add_once(a, &targets, *word);
            others |= one.items[0].number != target_parse(a, order->target).items[0].number;
        }
        others |= text_starts(*word, "all") || text_equal(*word, "native");
    }
    if (others && (targets.count == 0 || !are_specialised(&targets))) {
        watch->notes.own_targets = targets;
        if (order->trial.hasty) {
            watch->result = proof_other_targets(a, path, &targets, order->target, flags);
        }
    }
}

/* CMake tries a download again for minutes, and says nothing meanwhile. */
static bool waits_for_a_download(early_end *watch, double now)
{

    if (!watch->used || !watch->seen->tests_apart ||
        calls_find(&watch->calls, CALL_STEP, STEP_BUILD)) {
        return false;
    }
    if (watch->sought_host == 0 && accesses_sought_host(watch->used)) {
        watch->sought_host = now;
    }
    return watch->sought_host > 0 && now - watch->sought_host > DOWNLOAD_PATIENCE_S;
}

/* The `a` and `f` targets that the project has named for each of its sources alike, if it names no
 * other. */
static text_list sole_targets(const early_end *watch)
{
    arena *a = watch->w->a;
    SCOPED_ARENA(scratch);
    text_list shared = {0};
    EACH(c, &watch->calls) {
        if (!proof_call_counts(c, CALL_BEGUN) || !is_product(watch, c)) {
            continue;
        }
        const call *named = latest(watch, c, CALL_OWN_TARGETS);
        text_list words = text_split(scratch, named ? named->detail : "", " =,[]\"");
        text_list its = {0};
        EACH(word, &words) {
            if (target_parse(scratch, *word).count > 0) {
                text_list_add_once(scratch, &its, text_format(scratch, "sm%s", strchr(*word, '_')));
            }
        }
        bool alike = shared.count == 0 || text_equal(text_list_join(scratch, &its, " "),
                                                     text_list_join(scratch, &shared, " "));
        if (its.count == 0 || !are_specialised(&its) || !alike) {
            return (text_list){0};
        }
        shared = its;
    }
    return text_split(a, text_list_join(scratch, &shared, " "), " ");
}

static void judge_trial(early_end *watch)
{
    const char *asked = watch->w->order->target;
    const text_list *sole = &watch->notes.sole_targets;
    double now = process_clock();
    bool under_way = watch->first_source > 0 && now - watch->first_source > COMPILE_PATIENCE_S &&
                     watch->notes.own_targets.count == 0;
    bool at_host_code = watch->first_source == 0 && !watch->notes.compiled &&
                        now - watch->began > watch->w->order->trial.seconds &&
                        now - watch->began > HOST_PATIENCE_S;
    if ((watch->notes.compiled || under_way) &&
        now - watch->began > watch->w->order->trial.seconds) {
        watch->result = sole->count > 0 && !text_list_has(sole, asked)
                            ? proof_other_targets(watch->w->a, "each source so far", sole, asked,
                                                  sole->items[0])
                            : (result){.verdict = VERDICT_PASS};
    } else if (at_host_code && watch->may_skip) {
        watch->skips = true;
    } else if (at_host_code && watch->may_skim && !watch->skims) {
        error ignored;
        watch->skims = file_write(workspace_outside(watch->w, WORK_SKIM), "", 0, &ignored);
    } else if (waits_for_a_download(watch, now)) {
        watch->result =
            result_from_cause(CAUSE_NETWORK_BLOCKED, "the configure step waits for another host",
                              "Download what it needs in build.fetch.");
    }
}

bool early_end_due(void *context)
{
    early_end *watch = context;
    const workspace *w = watch->w;
    bool trial = w->order->trial.on;
    SCOPED_ARENA(scratch);
    calls_read_on(&watch->calls, &watch->bytes_read, w->a,
                  path_join(scratch, w->outside, WORK_CALLS));
    if (trial && watch->calls_judged < watch->calls.count) {
        watch->notes.sole_targets = sole_targets(watch);
    }
    for (; !watch->result.verdict && watch->calls_judged < watch->calls.count;
         watch->calls_judged++) {
        const call *c = &watch->calls.items[watch->calls_judged];
        if (proof_call_counts(c, CALL_COMPILED)) {
            judge_compile(watch, c);
        } else if (trial && proof_call_counts(c, CALL_OWN_TARGETS) &&
                   json_object_get(watch->seen->before, c->source)) {
            judge_flags(watch, c->source, c->detail);
        } else if (trial && watch->first_source == 0 && proof_call_counts(c, CALL_BEGUN) &&
                   is_product(watch, c)) {
            watch->first_source = process_clock();
        } else if (trial && proof_call_counts(c, CALL_NATIVE)) {
            watch->result =
                proof_other_targets(w->a, c->source, &(text_list){0}, w->order->target, "native");
        }
    }
    if (trial && !watch->result.verdict && watch->glance_end == 0) {
        judge_trial(watch);
    } else if (trial && !watch->result.verdict && process_clock() > watch->glance_end) {
        watch->result.verdict = VERDICT_PASS;
    }
    return watch->result.verdict || watch->skips;
}

bool early_end_begin_glance(early_end *watch)
{
    error ignored;
    if (!file_write(workspace_outside(watch->w, WORK_SKIM), "", 0, &ignored) ||
        !file_write(workspace_outside(watch->w, WORK_GLANCE), "", 0, &ignored)) {
        return false;
    }
    watch->result = (result){0};
    watch->glance_end = process_clock() + watch->w->order->trial.glance_s;
    return true;
}

/* A project may compile host code for minutes before its first call of nvcc. */
static bool plans_other_targets(const char *text, const void *context)
{
    early_end *watch = (early_end *)context;
    SCOPED_ARENA(a);
    text_list words = text_split(a, text, " \t\n;\"()");
    text_list flags = {0};
    EACH(word, &words) {
        if (fnmatch("*@(arch|code)=*@(sm|compute)_[0-9]*", *word, FNM_EXTMATCH) == 0) {
            text_list_add_once(a, &flags, *word);
        }
    }
    judge_flags(watch, "the configured build", text_list_join(watch->w->a, &flags, " "));
    return watch->result.verdict;
}

bool early_end_configured(early_end *watch)
{
    const build_order *order = watch->w->order;
    if (!order->trial.hasty || !watch->seen->tests_apart) {
        return watch->result.verdict;
    }
    watch->notes.planned = plans_show(watch, names_nvcc, NULL);
    if (!watch->notes.planned) {
        watch->result =
            result_from_cause(CAUSE_NO_DEVICE_CODE, "the configured build does not call nvcc",
                              "Turn on the project's switch for CUDA under build.args.");
    } else if (!order->build.force_targets) {
        plans_show(watch, plans_other_targets, watch);
    }
    watch->notes.cut_short = watch->result.verdict;
    return watch->result.verdict;
}
