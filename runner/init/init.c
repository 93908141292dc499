#include "init/init.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "driver/load.h"
#include "init/downloads.h"
#include "init/mend.h"
#include "init/search.h"
#include "init/ways.h"
#include "job/sandbox_trial.h"
#include "report/escape.h"
#include "report/report.h"
#include "source/source.h"
#include "toolchain/conda.h"
#include "toolchain/toolchain.h"

enum {
    MOST_WAYS = 4,
    MOST_IDLE_WAYS = 8 /* beside those: they build, but no CUDA code */
};

static const char *project_name(arena *a, const char *url)
{
    text_list parts = text_split(a, url, "/:");
    const char *last = parts.count > 0 ? parts.items[parts.count - 1] : "project";
    return text_slice(
        a, last, strlen(last) - (text_ends(last, ".git") && last[0] != '.' ? strlen(".git") : 0));
}

/* A starting point where toolchains can be installed; else what the machine has. */
static text_list versions(arena *a, const char *kind, size_t precision, const char *usual)
{
    toolchain_list own = conda_program(a) ? (toolchain_list){0} : toolchain_on_machine(a, kind);
    text_list list = {0};
    EACH(tool, &own) {
        text_list_add_once(a, &list, version_cut(a, tool->version, precision));
    }
    return list.count > 0 ? list : text_split(a, usual, " ");
}

static text_list gcc_versions(const search *s, bool torch)
{
    arena *a = s->asked.a;
    text_list usual = versions(a, "gcc", 1, torch ? "12 13" : "11 13");
    text_list_add_all(a, &usual, s->needs_newer_gcc ? SEARCH_NEWER_GCC : NULL, NULL);
    return usual;
}

static text_list cuda_versions(const search *s, bool torch)
{
    text_list usual = versions(s->asked.a, "cuda", 2, torch ? "12.9" : "12.6 12.9 13.0");
    usual.items[0] = s->needs_other_old_cuda ? SEARCH_OTHER_OLD_CUDA : usual.items[0];
    return usual;
}

/* The project, as it was given and as it is checked out. */
typedef struct {
    const char *url;   /* an absolute path, or a URL with its credentials */
    const char *focus; /* the folder in it that was named */
    const char *checkout;
    source pinned;
    text_list unreachable;
} subject;

static bool check_out(subject *out, const run_options *asked, error *err)
{
    arena *a = asked->a;
    out->unreachable = (text_list){0};
    const source_request request = {
        .url = out->url,
        .ref = asked->ref,
        .subdir = out->focus,
        .token = asked->token,
        .mirrors = path_join(a, path_parent(a, out->checkout), "state/mirrors"),
        .state = asked->state,
        .unreachable = &out->unreachable,
        .progress = terminal_is_live(stderr)};
    return source_resolve(&out->pinned, a, &request, err) &&
           source_checkout(&out->pinned, out->checkout, err);
}

/* A folder in a repository stands for that repository, unless nothing in it is committed. */
static bool open_subject(subject *out, const run_options *asked, const char *given, error *err)
{
    arena *a = asked->a;
    bool remote = strchr(given, ':') && !path_exists(given);
    const char *local = remote ? NULL : path_real(a, given);
    const char *top = local;
    while (top && !text_equal(top, "/") && !path_exists(path_join(a, top, ".git"))) {
        top = path_parent(a, top);
    }
    if (top && top != local && !text_equal(top, "/")) {
        out->url = top;
        out->focus = path_below(local, top);
        if (check_out(out, asked, err) || source_was_stopped(err)) {
            return !source_was_stopped(err);
        }
    }
    out->url = remote ? given : local ? local : path_absolute(a, NULL, given);
    out->focus = "";
    return check_out(out, asked, err);
}

static const char *heading_for(arena *a, const attempt *made)
{
    const result *r = &made->trial.result;
    if (r->verdict == VERDICT_PENDING) {
        return text_format(
            a,
            "Not tried beyond its downloads: `init` gives a project no network, and `run` does "
            "in build.fetch.\nTo have the rest tried and mended too, write this file with "
            "`cusweep init --fetch`.%s",
            made->lack_ahead
                ? text_format(a, "\nWith packages in their place it got this far:\n  %s",
                              escape_line(a, made->lack_ahead))
                : "");
    }
    if (r->verdict == VERDICT_PASS) {
        return text_format(a, "Tried with %s: %s.", made->with, trial_success(&made->trial));
    }
    const char *by_hand = made->trial.notes.remedies.by_hand;
    const char *advice = made->packages_tried && by_hand ? by_hand : r->advice;
    /* The network does not help where Git LFS has left a pointer. */
    if (r->cause == CAUSE_NETWORK_BLOCKED && advice && strstr(advice, " in build.fetch")) {
        advice = "The build downloads as it goes. To let it, put this line under build: `network: "
                 "true`. Its cells are then never reused, unless you download in build.fetch "
                 "instead.";
    }
    return text_format(
        a, "Tried with %s, which gives %s (%s). A person must decide on this:\n  %s\n  %s%s",
        made->with, verdict_name(r->verdict), cause_id(r->cause),
        escape_line(a, draft_quote(a, r->evidence)), advice ? escape_line(a, advice) : "",
        made->also_absent.count > 0
            ? text_format(a, "\n  It goes on to require %s, which conda-forge lacks too.",
                          escape_line(a, text_list_join(a, &made->also_absent, ", ")))
            : "");
}

/* A grid must not be taken for that of CUDA code which it does not build. */
static const char *other_builds(arena *a, const ways *all, const draft *d)
{
    text_list folders = {0};
    EACH(one, all) {
        if (*d->subdir && *one->subdir && one->sources > 0 && !path_below(one->subdir, d->subdir) &&
            !path_below(d->subdir, one->subdir)) {
            text_list_add_once(a, &folders, one->subdir);
        }
    }
    size_t more = folders.count > MOST_WAYS ? folders.count - MOST_WAYS : 0;
    folders.count -= more;
    return folders.count == 0 ? ""
                              : text_format(a,
                                            "\nThis file builds %s alone. For %s%s, give `init` "
                                            "that folder and another --out.",
                                            escape_line(a, d->subdir),
                                            escape_line(a, text_list_join(a, &folders, ", ")),
                                            more > 0 ? text_format(a, " and %zu more", more) : "");
}

/* Nor must that of a part be taken for the whole's. */
static const char *outer_build(arena *a, const attempt *first, const draft *d)
{
    const char *outer = first->draft.subdir;
    const char *said = first->trial.result.evidence;
    bool is_part = !text_equal(outer, d->subdir) && (!*outer || path_below(d->subdir, outer));
    return is_part && said && first->trial.result.cause != CAUSE_NO_DEVICE_CODE
               ? text_format(
                     a, "\nThis file builds only %s, since the build in %s stops at this:\n  %s",
                     escape_line(a, d->subdir), *outer ? escape_line(a, outer) : "the top folder",
                     escape_line(a, said))
               : "";
}

static survey survey_way(arena *a, const subject *project, const way *one, draft *d)
{
    survey found = survey_read(a, project->checkout, one);
    d->subdir = one->subdir;
    d->recipe = one->recipe;
    *d = mend_by_reading(&found, *d);
    return found;
}

static bool prove(draft *d, const char **heading, search *s, const subject *project,
                  const ways *all)
{
    arena *a = s->asked.a;
    const draft blank = *d;
    attempt best = {0};
    attempt whole_project = {0};
    bool guessed = false;
    bool made_up = false;
    size_t idle = 0;
    for (size_t i = 0; i < all->count && i < MOST_WAYS + idle; i++) {
        /* Of two ways to build the same files, a project may keep up only one. */
        bool is_twin = i > 0 && attempt_is_in_doubt(&best) && !all->items[i].singly &&
                       !way_is_a_guess(&all->items[i]) &&
                       text_equal(best.draft.subdir, all->items[i].subdir);
        if (i > 0 && attempt_settles(&best) && !is_twin) {
            break;
        }
        draft first = blank;
        survey found = survey_way(a, project, &all->items[i], &first);
        /* That is the same build again. */
        if (i > 0 && attempt_fails_in_code(&best) && text_equal(best.draft.subdir, first.subdir) &&
            found.starts_cmake && text_equal(best.draft.recipe, "cmake") &&
            survey_builds_wheel(&found)) {
            continue;
        }
        s->gccs = gcc_versions(s, first.torch);
        s->cudas = cuda_versions(s, first.torch);
        attempt made = search_from(s, &found, first);
        if (s->stopped) {
            return false;
        }
        idle += idle < MOST_IDLE_WAYS && made.trial.result.cause == CAUSE_NO_DEVICE_CODE;
        whole_project = i == 0 ? made : whole_project;
        /* A trial that is cut short may not have come to the same fault. */
        if (is_twin && (made.trial.result.verdict != VERDICT_PASS || made.trial.notes.cut_short)) {
            continue;
        }
        if (i == 0 || attempt_settles(&made) ||
            (text_equal(best.draft.subdir, made.draft.subdir) &&
             !text_equal(made.draft.recipe, "command") &&
             /* The Makefile of a Python project as a rule only runs its tests. */
             survey_match(a, buffer_text(&found.scripts), "nvcc|cuda|\\.cu\\b") &&
             attempt_rank(&made) > attempt_rank(&best))) {
            if (downloads_have_stand_ins(&made.draft) &&
                made.trial.result.verdict != VERDICT_PASS) {
                made.trial.result.verdict = VERDICT_PENDING;
            }
            bool restored = downloads_restore(&found, &made.draft);
            made.trial.notes.cut_short |= restored;
            best = made;
            const trial *t = &made.trial;
            /* A file further up defines such a command, as a rule. */
            guessed = way_is_a_guess(&all->items[i]) ||
                      (*made.draft.subdir && t->result.evidence &&
                       strstr(t->result.evidence, "Unknown CMake command"));
            made_up = all->items[i].singly && found.loaders.count == 0;
            bool whole = t->result.verdict == VERDICT_PASS && !t->notes.cut_short;
            bool reached = t->result.verdict != VERDICT_PENDING && t->result.stage;
            *d = whole ? made.draft : mend_unseen(&found, made.draft, reached);
            d->unproved = restored || t->result.verdict != VERDICT_PASS;
        }
    }
    *heading =
        text_format(a, "%s%s%s", heading_for(a, &best), outer_build(a, &whole_project, &best.draft),
                    other_builds(a, all, &best.draft));
    /* A compile whose flags are ours may fail through them. */
    s->settled = attempt_settles(&best) && !(made_up && attempt_is_in_doubt(&best));
    /* Such a file would blame the project in every cell. */
    if (guessed && attempt_is_lost(&best)) {
        d->recipe = NULL;
        *heading = text_format(a,
                               "The project's own build was not found. A person must say how to "
                               "build, with lines like these:\n  build:\n    command: YOUR "
                               "COMMAND\nThe likeliest build files, in %s, give this:\n  %s",
                               *d->subdir ? escape_line(a, d->subdir) : "the top folder",
                               escape_line(a, best.trial.result.evidence));
        d->subdir = "";
    }
    return true;
}

/* A script as the value of a key under `build`. */
static const char *as_block(arena *a, const char *script)
{
    text_list lines = text_split(a, script, "\n");
    EACH(line, &lines) {
        *line = escape_line(a, *line);
    }
    return lines.count == 1 ? lines.items[0]
                            : text_format(a, "|\n      %s", text_list_join(a, &lines, "\n      "));
}

/* Why nothing is tried, or NULL. */
static const char *hindrance(arena *a, bool may_try)
{
    error why;
    return !may_try ? ""
           : sandbox_require(a, &why)
               ? NULL
               : ", since there is no sandbox here; `cusweep doctor` says how to get one";
}

bool init_compose(const char **text, const run_options *asked, const char *given,
                  const char *folder, init_leave leave, error *err)
{
    arena *a = asked->a;
    const char *scratch = folder_temporary(a, err);
    if (!scratch) {
        return false;
    }
    subject project = {.checkout = path_join(a, scratch, "src")};
    search s = {.asked = {.a = a, .state = path_join(a, scratch, "state"), .token = asked->token},
                .numbers = text_split(a, "75 80 90", " "),
                .err = err};
    if (!state_claim(&s.asked, err) || !open_subject(&project, asked, given, err)) {
        return false;
    }
    const source *pinned = &project.pinned;
    draft d = {.name = project_name(a, pinned->url),
               .subdir = "",
               .may_fetch = leave == INIT_FETCHES,
               .unreachable = project.unreachable,
               .url = *project.url == '/' ? path_relative(a, folder, project.url) : pinned->url,
               .ref = text_equal(pinned->ref, "HEAD") ? NULL : pinned->ref};
    ways all = ways_find(a, project.checkout, project.focus);
    const char *untried = hindrance(a, leave != INIT_READS);
    const char *heading = NULL;
    const way singly = {.subdir = project.focus,
                        .recipe = "command",
                        .near = true,
                        .singly = true,
                        .sole = all.count == 0};
    const survey bare = untried ? (survey){0} : survey_read(a, project.checkout, &singly);
    bool guessed = all.count == 0 && bare.loose_sources.count > 0;
    if (guessed || bare.loaders.count > 0) {
        LIST_ADD(a, &all, singly);
    }
    s.url = project.url;

    if (all.count > 0 && untried) {
        survey found = survey_way(a, &project, &all.items[0], &d);
        d = mend_unseen(&found, d, false);
        d.unproved = true;
        heading = text_format(a, "Written from the project's files, and not tried%s.", untried);
    } else if (all.count > 0 && !prove(&d, &heading, &s, &project, &all)) {
        return false;
    }
    if (all.count == 0 || (guessed && !s.settled)) {
        d.recipe = NULL;
        heading = text_format(
            a,
            "No build files were recognised. A person must say how to build, with lines like "
            "these:\n  build:\n    command: %s%s",
            guessed ? as_block(a, draft_texts(a, &d, LINE_COMMAND).items[0]) : "YOUR COMMAND",
            guessed ? text_format(a, "\n%s", heading) : "");
    }
    fprintf(stderr, "%s\n\n", heading);
    text_list gccs = gcc_versions(&s, d.torch);
    text_list cudas = cuda_versions(&s, d.torch);
    *text = draft_print(
        a, &d,
        &(draft_axes){text_list_join(a, &gccs, ", "), text_list_join(a, &cudas, ", "), s.numbers},
        heading);
    return true;
}
