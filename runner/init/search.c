#include "init/search.h"

#include <stdlib.h>
#include <string.h>

#include "init/advice.h"
#include "init/dependencies.h"
#include "init/downloads.h"
#include "init/mend.h"
#include "model/target.h"
#include "report/escape.h"
#include "toolchain/conda.h"

enum {
    MOST_TRIALS = 24,
    /* What a usual project gets. A build goes on after its first CUDA source until the first is
     * spent, since a small one is then proved whole. */
    USUAL_S = 35,
    GLANCE_S = 20,
    LONGEST_S = 900,
    RANK_REACHED_NVCC = 4,
    RANK_SETTLED = 6
};

int attempt_rank(const attempt *made)
{
    const result *r = &made->trial.result;
    if (r->verdict == VERDICT_PASS || r->verdict == VERDICT_PENDING) {
        return RANK_SETTLED + 1 + (r->verdict == VERDICT_PASS);
    }
    cause_family kind = cause_family_of(r->cause);
    bool by_the_cell =
        r->verdict == VERDICT_FAIL &&
        (kind == FAMILY_COMPILER || r->cause == CAUSE_API_REMOVED ||
         r->cause == CAUSE_TOOLKIT_TOO_OLD || r->cause == CAUSE_ARCH_FEATURE_MISSING);
    if (by_the_cell && (made->trial.notes.own_targets.count == 0 || made->draft.keeps_targets)) {
        return RANK_SETTLED;
    }
    if (made->trial.notes.compiled && !mend_is_about_target(&made->trial)) {
        return RANK_SETTLED - 1;
    }
    SCOPED_ARENA(a);
    /* Better a cell without an answer than one that blames the project. */
    const char *in_code =
        made->trial.notes.planned ? "\\w[(:]\\d+\\)?: error" : "\\.cuh?[(:]\\d|\\(\\d+\\): error";
    bool reached_nvcc = r->cause == CAUSE_WRONG_TARGET ||
                        (r->verdict == VERDICT_FAIL && survey_match(a, r->evidence, in_code));
    /* CMake has read all its files, and misses only what would have been downloaded. */
    reached_nvcc |= r->cause == CAUSE_LIBRARY_NOT_FOUND && downloads_have_stand_ins(&made->draft) &&
                    strstr(r->evidence, "the target was not found");
    return reached_nvcc                     ? RANK_REACHED_NVCC
           : r->verdict == VERDICT_ERROR    ? 3
           : r->verdict == VERDICT_UNPROVEN ? 2
                                            : 1;
}

bool attempt_settles(const attempt *made)
{
    return attempt_rank(made) >= RANK_SETTLED - 1;
}

bool attempt_is_in_doubt(const attempt *made)
{
    return attempt_rank(made) == RANK_SETTLED - 1 && made->trial.result.verdict == VERDICT_FAIL;
}

bool attempt_fails_in_code(const attempt *made)
{
    return attempt_rank(made) >= RANK_REACHED_NVCC && made->trial.result.verdict == VERDICT_FAIL;
}

bool attempt_is_lost(const attempt *made)
{
    return attempt_rank(made) == 1;
}

/* One that the project cannot meet by chance. Until its setting is found, that is one which the
 * build files do not name; afterwards one of the file's, since it may know no others. */
static const char *trial_number(const search *s, const survey *project, const draft *d)
{
    static const int choices[] = {80, 90, 86, 89};
    if (d->keeps_targets || draft_sets_target(d)) {
        return s->default_is_80 ? "90" : "80";
    }
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!target_is_mentioned(buffer_text(&project->scripts), choices[i])) {
            return text_format(project->a, "%d", choices[i]);
        }
    }
    EACH(one, &project->settings) {
        if (survey_match(project->a, one->value, "\\A\\D*(?:8\\.?0\\D*)+\\z")) {
            return "90";
        }
    }
    return "80";
}

static void tell(const search *s, const attempt *made, const draft *before)
{
    SCOPED_ARENA(a);
    text_list added = {0};
    EACH(line, &made->draft) {
        bool is_new = !before || !draft_has(before, line->text);
        text_list_add_all(
            a, &added,
            is_new ? text_format(a, "%.*s", (int)strcspn(line->text, "\n"), line->text) : NULL,
            NULL);
    }
    text_list_add_all(a, &added, before && made->draft.ptx != before->ptx ? "PTX alone" : NULL,
                      NULL);
    text_list_add_all(a, &added, before && made->draft.torch != before->torch ? "torch" : NULL,
                      NULL);
    text_list_add_all(
        a, &added,
        before && made->draft.keeps_targets != before->keeps_targets ? "its own targets" : NULL,
        NULL);
    const draft *d = &made->draft;
    if (before && before->sole_targets.count == 0) {
        text_list_extend(a, &added, &d->sole_targets);
    }
    if (before && !before->python.text && d->python.text) {
        text_list_add(a, &added, text_format(a, "Python %s", d->python.text));
    }
    const char *start = before ? "again"
                               : text_format(a, "the %s recipe%s%s, with %s", d->recipe,
                                             *d->subdir ? " in " : "", d->subdir, made->with);
    fprintf(stderr, "trial %zu: %s%s%s\n", s->trials, escape_line(a, start),
            added.count == 0 ? ""
            : before         ? " with "
                             : "; ",
            escape_line(a, text_list_join(a, &added, ", ")));
}

/* A mend must be let get past the place where the last trial stopped. */
static trial_order order_after(const search *s, const attempt *from, bool hasty)
{
    const trial last = from ? from->trial : (trial){0};
    double as_far_s = last.notes.compiled && last.notes.glanced_s == 0 ? 1.5 * last.build_s + 2 : 0;
    return (trial_order){true, hasty,
                         as_far_s > USUAL_S - s->spent_s ? as_far_s : USUAL_S - s->spent_s,
                         GLANCE_S + last.notes.glanced_s};
}

static attempt try_once(search *s, survey *project, const draft *d, const attempt *from,
                        bool oldest, bool hasty)
{
    arena *a = s->asked.a;
    const draft *before = from && from->oldest == oldest ? &from->draft : NULL;
    const char *number = trial_number(s, project, d);
    /* The newest CUDA of the oldest major version is what most projects are written for. */
    size_t usual = 0;
    while (!oldest && usual + 1 < s->cudas.count &&
           (s->needs_newest ||
            version_within(s->cudas.items[usual + 1], version_cut(a, s->cudas.items[0], 1)))) {
        usual++;
    }
    const draft_axes one = {
        s->gccs.items[oldest ? 0 : s->gccs.count - 1], s->cudas.items[usual], {&number, 1}};
    attempt made = {
        .draft = *d,
        .oldest = oldest,
        .with = text_format(a, "gcc %s and CUDA %s for %s%s", one.gcc, one.cuda,
                            d->sole_targets.count > 0
                                ? d->sole_targets.items[0]
                                : text_format(a, "%s_%s", d->ptx ? "compute" : "sm", number),
                            d->keeps_targets ? ", without the project's other targets" : "")};
    if (!d->may_fetch && draft_texts(a, d, LINE_FETCH).count > 0) {
        return made;
    }
    s->trials++;
    tell(s, &made, before);
    draft local =
        d->keeps_targets ? draft_with(a, d, mend_forcing("one target takes less time")) : *d;
    local.url = s->url;
    local.sole_targets.count = d->sole_targets.count > 0 ? 1 : 0;
    const trial_order order = order_after(s, from, hasty);
    s->stopped =
        !trial_run(&made.trial, &s->asked, draft_print(a, &local, &one, NULL), order, s->err);
    s->spent_s += made.trial.build_s;
    s->default_is_80 |= survey_match(a, text_list_join(a, &made.trial.notes.own_targets, " "),
                                     "\\A(?:[a-z]+_80 ?)+\\z") != NULL;
    project->met_nvcc |=
        made.trial.notes.planned || made.trial.notes.compiled || mend_is_about_target(&made.trial);
    survey_learn(project, made.trial.notes.settings);
    const result *r = &made.trial.result;
    if (!s->stopped) {
        fprintf(stderr, "  %s\n",
                r->verdict != VERDICT_PASS
                    ? text_format(a, "%s: %s", cause_id(r->cause), escape_line(a, r->evidence))
                    : trial_success(&made.trial));
    }
    if (!s->stopped && r->verdict == VERDICT_UNSUPPORTED &&
        r->cause == CAUSE_HOST_COMPILER_TOO_NEW && s->gccs.count > 1) {
        s->gccs.count--;
        return try_once(s, project, d, NULL, oldest, hasty);
    }
    if (!s->stopped && r->cause == CAUSE_HOST_COMPILER_TOO_OLD && !oldest && conda_program(a) &&
        !s->needs_newer_gcc) {
        s->needs_newer_gcc = true;
        text_list_add(a, &s->gccs, SEARCH_NEWER_GCC);
        return try_once(s, project, d, NULL, oldest, hasty);
    }
    if (!s->stopped && r->cause == CAUSE_TOOLKIT_TOO_OLD && !oldest && usual + 1 < s->cudas.count) {
        s->needs_newest = true;
        return try_once(s, project, d, NULL, oldest, hasty);
    }
    return made;
}

static bool is_spent(const search *s)
{
    return s->stopped || s->trials - s->unbuilt >= MOST_TRIALS || s->spent_s > LONGEST_S;
}

/* Whether a script that had got as far as nvcc stops at the value for its targets. */
static bool refuses_spelling(const attempt *before, const attempt *after)
{
    SCOPED_ARENA(a);
    const trial *now = &after->trial;
    return mend_is_about_target(&before->trial) && attempt_is_lost(after) && !now->notes.planned &&
           draft_texts(a, &after->draft, LINE_FORCE_TARGETS).count == 0 &&
           (before->trial.notes.planned ||
            survey_match(a, now->result.evidence, WORDS_FOR_TARGETS));
}

/* Whether a script says that it does not know the value which was guessed for a setting. */
static bool refuses_value(const attempt *before, const attempt *after)
{
    SCOPED_ARENA(a);
    const draft *d = &after->draft;
    const char *said = after->trial.result.evidence;
    const char *name =
        d->count > before->draft.count && attempt_is_lost(after)
            ? survey_match(a, d->items[d->count - 1].text, "\\A(?:-D)?(\\w+)=cuda\\z")
            : NULL;
    return name && strstr(said, name) &&
           survey_match(a, said, "unknown|invalid|unsupported|unrecogni|expected|one of");
}

/* Whether a mend has changed nothing, or has only brought a trouble of its own. */
static bool was_useless(const attempt *before, const attempt *after)
{
    const result *old = &before->trial.result;
    const result *fresh = &after->trial.result;
    bool not_installed =
        trial_lacked_its_tools(&after->trial) && !trial_lacked_its_tools(&before->trial);
    bool sets_target = draft_sets_target(&after->draft) && !draft_sets_target(&before->draft);
    bool now_ptx = after->trial.notes.held.count > 0 && after->trial.notes.own_targets.count == 0;
    /* make may have had the right goal, and have thought it done. */
    bool nearer = trial_found_nothing_to_do(&after->trial) &&
                  !trial_found_nothing_to_do(&before->trial) &&
                  text_equal(after->draft.recipe, "make");
    SCOPED_ARENA(a);
    const text_list fetches[] = {draft_texts(a, &before->draft, LINE_FETCH),
                                 draft_texts(a, &after->draft, LINE_FETCH)};
    nearer |=
        !text_equal(text_list_join(a, &fetches[0], "\n"), text_list_join(a, &fetches[1], "\n"));
    bool same = fresh->cause == old->cause && !nearer &&
                (text_equal(fresh->evidence, old->evidence) ||
                 fresh->cause == CAUSE_NO_DEVICE_CODE || fresh->cause == CAUSE_NETWORK_BLOCKED);
    /* A library that is built first may need packages and targets of its own. */
    bool unprepared =
        after->trial.notes.unprepared && !before->trial.notes.unprepared &&
        !mend_is_about_target(&after->trial) &&
        (after->trial.notes.remedies.packages.count == 0 || fresh->cause == CAUSE_TOOL_MISSING);
    return not_installed || same || unprepared || refuses_value(before, after) ||
           (sets_target && !now_ptx &&
            (mend_is_about_target(&after->trial) || refuses_spelling(before, after)));
}

/* As against a guess, or doing without a part of the project. */
static bool is_remedy(const attempt *from, const draft *next)
{
    const result *r = &from->trial.result;
    const draft_line *last = next->count > 0 ? &next->items[next->count - 1] : NULL;
    if (last && (last->supplies || (next->may_fetch && r->cause == CAUSE_NETWORK_BLOCKED)) &&
        next->count > from->draft.count) {
        return true;
    }
    if (r->cause == CAUSE_DEPENDENCY_MISSING || r->cause == CAUSE_TOOLCHAIN_UNAVAILABLE) {
        return next->count == from->draft.count || (last && last->kind != LINE_ARG);
    }
    /* Only the version of a package has changed. */
    return next->count == from->draft.count || mend_is_about_target(&from->trial) ||
           r->cause == CAUSE_TOOL_MISSING ||
           (r->cause == CAUSE_DRIVER_TOO_OLD && draft_sets_target(next)) ||
           r->cause == CAUSE_TOOLKIT_NOT_FOUND || r->cause == CAUSE_WRONG_TOOLCHAIN;
}

/* Whether a setting that was guessed has led to a complaint about its own subject. */
static bool has_misled(const attempt *from, const draft *next, const attempt *made)
{
    SCOPED_ARENA(a);
    const draft_line *last = next->count > from->draft.count ? &next->items[next->count - 1] : NULL;
    const char *subject =
        last && (last->kind == LINE_ARG || last->kind == LINE_ENV)
            ? survey_match(a, last->text, "_(?!cu|nv|gpu)([a-z0-9]{3,})=(?:on|1|yes|true)\\z")
            : NULL;
    return subject && !is_remedy(from, next) && attempt_rank(made) < RANK_REACHED_NVCC &&
           !survey_match(a, subject, "test|example|sample|bench") &&
           strcasestr(made->trial.result.evidence, subject) &&
           !strcasestr(from->trial.result.evidence, subject);
}

/* Whether an older toolchain may get past this, and so let the rest of the file be tried. */
static bool may_be_too_new(const search *s, const attempt *made)
{
    SCOPED_ARENA(a);
    const result *r = &made->trial.result;
    bool in_code =
        r->verdict == VERDICT_FAIL &&
        ((r->cause == CAUSE_API_REMOVED && s->cudas.count > 1) ||
         r->cause == CAUSE_HOST_LIBRARY_CONFLICT || r->cause == CAUSE_HOST_COMPILER_TOO_NEW ||
         (r->cause == CAUSE_SOURCE_ERROR &&
          survey_match(a, r->evidence, "[(:]\\d+\\)?: (?:fatal )?error")));
    return in_code && !made->oldest && !text_list_has(&s->alike_when_older, r->evidence) &&
           (s->gccs.count > 1 || s->cudas.count > 1);
}

static bool has_absent_package(const search *s, const draft *d)
{
    EACH(line, d) {
        if (line->kind == LINE_PACKAGE && text_list_has(&s->absent, line->text)) {
            return true;
        }
    }
    return false;
}

/* A name that was only guessed from a log need not be asked for twice. */
static void note_absent_package(search *s, const attempt *from, const attempt *made)
{
    const draft *d = &made->draft;
    if (!trial_lacked_its_tools(&made->trial)) {
        return;
    }
    s->unbuilt++;
    if (d->count == from->draft.count + 1) {
        text_list_add(s->asked.a, &s->absent, d->items[d->count - 1].text);
    }
    /* The project's own requirements may yet come from pip. */
    const text_list unknown = conda_names_lacked(s->asked.a, made->trial.result.evidence);
    EACH(name, &unknown) {
        text_list_add_all(s->asked.a, &s->absent, draft_requires(d, *name) ? NULL : *name, NULL);
    }
}

static bool only_adds_packages(const draft *from, const draft *next)
{
    bool only = next->count > from->count;
    for (size_t i = from->count; i < next->count; i++) {
        only &= next->items[i].kind == LINE_PACKAGE;
    }
    return only;
}

static size_t count_supplies(const draft *d)
{
    size_t count = 0;
    EACH(line, d) {
        count += !line->for_trials && (line->kind == LINE_PACKAGE || line->supplies);
    }
    return count;
}

/* Of two that rank alike, the one that has come to the code, or else got past more lacks. */
static bool is_better(const attempt *made, const attempt *best)
{
    int order = attempt_rank(made) - attempt_rank(best);
    order = order != 0 ? order : attempt_fails_in_code(made) - attempt_fails_in_code(best);
    return order != 0 ? order > 0 : count_supplies(&made->draft) > count_supplies(&best->draft);
}

/* Whether it has stopped at a lack, before the error in the code that the best has come to. */
static bool only_evades(const attempt *made, const attempt *best)
{
    SCOPED_ARENA(a);
    return made->trial.result.verdict == VERDICT_ERROR && !made->trial.notes.compiled &&
           survey_match(a, best->trial.result.evidence, "\\A\\w[^:]*:\\d+:\\d+: error: ");
}

static const char *added_texts(arena *a, const draft *from, const draft *next)
{
    buffer texts = {0};
    for (size_t i = from->count; i < next->count; i++) {
        buffer_print(a, &texts, "%s\n", next->items[i].text);
    }
    return buffer_text(&texts);
}

/* Once a fault is mended, another way past it is worth a trial only if it may avoid the next one
 * too. */
static bool is_worth_a_trial(const search *s, const draft *from, const draft *next,
                             const draft *mend)
{
    SCOPED_ARENA(a);
    /* The other names were guesses at the same package. */
    return !mend || !((only_adds_packages(from, mend) && only_adds_packages(from, next)) ||
                      text_list_has(&s->useless, added_texts(a, from, next)));
}

/* A guess has only led through other lacks, and back to the one that it was to avoid. */
static bool has_come_round(const search *s, const attempt *made)
{
    const result *r = &made->trial.result;
    return r->cause == CAUSE_DEPENDENCY_MISSING && text_list_has(&s->lacks, r->evidence);
}

static bool needs_a_tool(const attempt *made)
{
    return made->trial.result.cause == CAUSE_TOOL_MISSING ||
           made->trial.result.cause == CAUSE_TOOLCHAIN_UNAVAILABLE;
}

/* What a trial with stand-ins has needed, a build with the real downloads will need too. */
static void learn_from_stand_ins(const survey *project, attempt *untried, const attempt *tried)
{
    draft lasting = tried->draft;
    if (downloads_restore(project, &lasting)) {
        untried->draft = lasting;
    }
    const result *r = &tried->trial.result;
    untried->lack_ahead = r->cause == CAUSE_DEPENDENCY_MISSING ? r->evidence : untried->lack_ahead;
}

static attempt improve(search *s, survey *project, attempt from);

/* Whether the search has got further with the file's oldest toolchain. */
static bool go_on_with_oldest(attempt *older, search *s, survey *project, const attempt *from)
{
    *older = try_once(s, project, &from->draft, from, true, true);
    /* A compile that was not waited for may yet have failed in the same way. */
    bool undecided = older->trial.notes.cut_short && !older->trial.notes.compiled &&
                     older->trial.result.verdict == VERDICT_PASS;
    bool differs = !s->stopped && !undecided && !was_useless(from, older);
    text_list_add_all(s->asked.a, &s->alike_when_older,
                      differs ? NULL : from->trial.result.evidence, NULL);
    *older = differs ? improve(s, project, *older) : *older;
    if (older->trial.result.cause != CAUSE_TOOLCHAIN_UNAVAILABLE) {
        return differs && (!attempt_is_lost(older) || attempt_is_lost(from));
    }
    const char *usual = s->cudas.items[0];
    if (is_spent(s) || !conda_program(s->asked.a) || s->cudas.count == 1 ||
        text_equal(usual, SEARCH_OTHER_OLD_CUDA) || from->trial.result.cause != CAUSE_API_REMOVED) {
        return false;
    }
    s->cudas.items[0] = SEARCH_OTHER_OLD_CUDA;
    s->absent = (text_list){0};
    s->useless = s->alike_when_older = (text_list){0};
    s->needs_other_old_cuda = go_on_with_oldest(older, s, project, from);
    s->cudas.items[0] = s->needs_other_old_cuda ? s->cudas.items[0] : usual;
    return s->needs_other_old_cuda;
}

static attempt improve(search *s, survey *project, attempt from)
{
    attempt best = from;
    attempt older;
    if (may_be_too_new(s, &from) && !is_spent(s) && go_on_with_oldest(&older, s, project, &from)) {
        return older;
    }
    drafts next =
        from.trial.result.verdict == VERDICT_PASS || from.trial.result.verdict == VERDICT_PENDING
            ? (drafts){0}
            : mend_candidates(project, &from.draft, &from.trial, &s->numbers);
    const draft *mend = NULL;
    bool unchanged = false;
    attempt with_stand_ins = {0};
    for (size_t i = 0; i < next.count && !is_spent(s) && !s->fault_is_sure; i++) {
        if ((next.items[i].second_best && !unchanged) || has_absent_package(s, &next.items[i]) ||
            !is_worth_a_trial(s, &from.draft, &next.items[i], mend)) {
            continue;
        }
        next.items[i].second_best = false;
        attempt made = try_once(s, project, &next.items[i], &from, from.oldest, true);
        note_absent_package(s, &from, &made);
        unchanged = text_equal(made.trial.result.evidence, from.trial.result.evidence);
        if (s->stopped || was_useless(&from, &made) || has_come_round(s, &made)) {
            const char *added = added_texts(s->asked.a, &from.draft, &next.items[i]);
            text_list_add_all(s->asked.a, &s->useless, *added ? added : NULL, NULL);
            continue;
        }
        text_list_add(s->asked.a, &s->lacks, from.trial.result.evidence);
        made = improve(s, project, made);
        s->lacks.count--;
        if (has_misled(&from, &next.items[i], &made)) {
            continue;
        }
        if (downloads_have_stand_ins(&made.draft)) {
            with_stand_ins = made;
        } else if (made.trial.result.verdict == VERDICT_PENDING) {
            learn_from_stand_ins(project, &made, &with_stand_ins);
        }
        /* Another way to the same fault. */
        if (mend && text_equal(made.trial.result.evidence, best.trial.result.evidence) &&
            made.trial.result.verdict == best.trial.result.verdict) {
            s->fault_is_sure = attempt_fails_in_code(&made);
            break;
        }
        /* What has mended one fault stays, whatever stops the build next. */
        bool helped = !mend && is_remedy(&from, &next.items[i]);
        mend = helped ? &next.items[i] : mend;
        best = helped || (is_better(&made, &best) && !(mend && only_evades(&made, &best))) ? made
                                                                                           : best;
        if (attempt_rank(&best) >= RANK_SETTLED ||
            /* To do without a part would only hide what the compiler has said of it. */
            (helped && needs_a_tool(&from) && made.trial.result.verdict == VERDICT_FAIL &&
             attempt_rank(&made) == RANK_REACHED_NVCC) ||
            (attempt_settles(&made) && !attempt_settles(&from)) ||
            /* Another way to set the target would come to the same line of code. */
            (helped && mend_is_about_target(&from.trial) && !mend_is_about_target(&made.trial) &&
             made.trial.notes.planned && attempt_rank(&made) == RANK_REACHED_NVCC)) {
            break;
        }
    }
    if (best.draft.items == from.draft.items && best.draft.count == from.draft.count) {
        best.packages_tried = from.trial.notes.remedies.packages.count > 0 && !is_spent(s);
    }
    return best;
}

attempt search_from(search *s, survey *project, draft first)
{
    s->useless = (text_list){0};
    s->fault_is_sure = false;
    attempt best = try_once(s, project, &first, NULL, false, true);
    best = s->stopped ? best : improve(s, project, best);
    /* It may call nvcc from a build of its own, which the configure step does not show. */
    if (!is_spent(s) && best.trial.result.cause == CAUSE_NO_DEVICE_CODE &&
        best.trial.notes.cut_short && !project->met_nvcc &&
        (text_equal(first.recipe, "cmake") || text_equal(first.recipe, "meson")) &&
        survey_match(
            project->a, buffer_text(&project->scripts),
            "ExternalProject_Add|\\bCOMMAND\\b[^\\n]*(?:\\bmake\\b|--build|\\.sh\\b|python|cargo)|"
            "(?:custom|run)_target")) {
        attempt whole = try_once(s, project, &best.draft, &best, best.oldest, false);
        best = s->stopped || whole.trial.result.cause == CAUSE_NO_DEVICE_CODE ||
                       whole.trial.result.cause == CAUSE_TIMEOUT
                   ? best
                   : improve(s, project, whole);
    }
    best.trial.result.advice = advice_from_survey(project, &best.trial.result);
    if (best.packages_tried) {
        best.also_absent = further_absent(project->a, &best.trial, &s->absent);
        best.draft = draft_with_further(project, best.draft, &best.trial);
    }
    return best;
}
