#include "init/dependencies.h"

#include <string.h>

#include "init/folders.h"
#include "init/layout.h"
#include "init/patches.h"
#include "init/without.h"
#include "job/older.h"
#include "toolchain/conda.h"
#include "toolchain/packages.h"

#define PYTHON_FOR_OLDER_CODE "3.11"
/* AMD's stack is gigabytes, and would only build another back end. */
#define OF_OTHER_VENDORS "\\A(?:hip|roc(?!ks)|hsa)"
#define OF_OTHER_BACK_ENDS OF_OTHER_VENDORS "|vulkan|opencl|sycl"
#define REQUIRED "the project requires it for the build"

static bool has_package(arena *a, const draft *d, const char *specification)
{
    const text_list listed = draft_texts(a, d, LINE_PACKAGE);
    return packages_have(&listed, specification);
}

draft draft_with_packages(arena *a, draft d, const char *packages, const char *reason)
{
    text_list each = text_split(a, packages, ",");
    EACH(package, &each) {
        if (text_equal(*package, PACKAGE_TORCH)) {
            d.torch = true;
        } else if (!has_package(a, &d, *package)) {
            d = draft_with(a, &d,
                           (draft_line){.kind = LINE_PACKAGE, .text = *package, .reason = reason});
        }
    }
    return d;
}

static draft with_setuptools(arena *a, draft d)
{
    return draft_with_packages(a, d, "setuptools", "the Python of these packages has none");
}

/* A build has the rest of them, or does without. */
static draft with_required(const survey *s, draft d, const text_list *requirements)
{
    static const char *const present[] = {"torch", "setuptools", "wheel", "pip",
                                          "ninja", "cmake",      NULL};
    arena *a = s->a;
    const size_t before = d.count;
    const text_list from_pip = draft_texts(a, &d, LINE_PIP);
    EACH(requirement, requirements) {
        const char *name = text_replace(
            a, text_lower(a, package_name(a, *requirement + strspn(*requirement, ", "))), ",", "");
        name =
            text_equal(name, "oldest-supported-numpy") ? "numpy" : text_replace(a, name, "_", "-");
        bool conditional =
            strchr(*requirement, ';') || text_starts(name, "nvidia-") || text_starts(name, "cuda-");
        if (survey_match(a, name, "\\A[a-z0-9][a-z0-9.-]*\\z") && !conditional &&
            !text_among(name, present) && !(d.torch && text_equal(name, "numpy")) &&
            !text_list_has(&from_pip, name)) {
            d = draft_with_packages(a, d, name, REQUIRED);
        }
    }
    const char *backend =
        survey_match(a, survey_file(s, "pyproject.toml"), "build-backend ?= ?'(\\w+)");
    return d.count > before && !d.torch && (!backend || text_equal(backend, "setuptools"))
               ? with_setuptools(a, d)
               : d;
}

draft draft_with_requirements(const survey *s, draft d)
{
    return with_required(s, d, &s->requirements);
}

draft draft_with_setup_requirements(const survey *s, draft d)
{
    arena *a = s->a;
    const text_list lists =
        survey_matches(a, survey_file(s, "setup.py"),
                       "(?:setup_requires ?= ?|fetch_build_eggs\\(\\s*)\\[([^]]*)\\]");
    const text_list named = survey_matches(a, text_list_join(a, &lists, ","), "'(\\w[^']*)'");
    const size_t before = d.count;
    d = with_required(s, d, &named);
    if (d.count > before) {
        d.items[d.count - 1].supplies = true;
    }
    return d;
}

bool draft_requires(const draft *d, const char *package)
{
    EACH(line, d) {
        if (text_equal(line->reason, REQUIRED) && text_equal(line->text, package)) {
            return true;
        }
    }
    return false;
}

/* Only a name that the project gives is looked up there, and never one that a log suggests. */
void offer_from_pip(arena *a, drafts *out, const draft *d, const char *said)
{
    const text_list absent = conda_names_lacked(a, said);
    draft moved = *d;
    for (size_t i = 0; i < d->count; i++) {
        const draft_line *line = &moved.items[i];
        if (text_equal(line->reason, REQUIRED) && text_list_has(&absent, line->text)) {
            moved = draft_replacing(
                a, &moved, line,
                (draft_line){.kind = LINE_PIP,
                             .text = line->text,
                             .reason = REQUIRED ", and conda-forge does not have it"});
        }
    }
    if (moved.items != d->items) {
        LIST_ADD(a, out, moved);
    }
}

draft draft_with_cmake_for_standard(const survey *s, draft d)
{
    bool needed =
        text_equal(s->recipe, "cmake") && conda_program(s->a) &&
        survey_match(s->a, buffer_text(&s->scripts), "CUDA_STANDARD\\s+20\\b|cuda_std_20");
    return needed
               ? draft_with_packages(s->a, d, PACKAGE_CMAKE_FOR_CUDA_20,
                                     "an older one does not give nvcc the C++20 that is asked for")
               : d;
}

draft draft_with_named_libraries(const survey *s, draft d)
{
    static const char *const with_torch[] = {"libcublas-dev", "libcusolver-dev", "libcusparse-dev",
                                             NULL};
    EACH(package, &s->cuda_libraries) {
        if (!(d.torch && text_among(*package, with_torch))) {
            d = draft_with_packages(s->a, d, *package, "the project's files name it");
        }
    }
    return d;
}

static const char *version_it_was_written_for(const survey *s, const char *packages)
{
    for (const older_package *row = older_packages; row->package; row++) {
        if (row->scripts && text_equal(packages, row->package) &&
            survey_match(s->a, buffer_text(&s->scripts), row->scripts)) {
            return row->version;
        }
    }
    return packages;
}

void offer_older_packages(const survey *s, drafts *out, const draft *d, const trial *t)
{
    arena *a = s->a;
    const char *said = t->result.evidence;
    for (const older_package *row = older_packages; row->package; row++) {
        if (draft_has(d, row->version) || !older_fits(row, said)) {
            continue;
        }
        const draft_line earlier = {.kind = LINE_PACKAGE,
                                    .text = row->version,
                                    .reason = text_format(a, "with a newer one: %.100s", said),
                                    .supplies = true};
        bool is_python = text_equal(row->package, "python");
        /* torch brings its own. */
        if (is_python && d->torch && !d->python.text) {
            LIST_ADD(a, out, *d);
            out->items[out->count - 1].python =
                (draft_line){.text = PYTHON_FOR_OLDER_CODE, .reason = earlier.reason};
        }
        EACH(line, d) {
            if (line->kind == LINE_PACKAGE &&
                text_equal(package_name(a, line->text), row->package)) {
                LIST_ADD(a, out, draft_replacing(a, d, line, earlier));
            }
        }
        /* Every Python comes with one. */
        if (text_equal(row->package, "setuptools") && !has_package(a, d, row->package)) {
            LIST_ADD(a, out, draft_with(a, d, earlier));
        }
        /* Another package may have brought the newest. */
        bool builds_wheel = text_equal(d->recipe, "python");
        if (is_python && !d->torch && !has_package(a, d, "python") &&
            (builds_wheel || draft_texts(a, d, LINE_PACKAGE).count > 0)) {
            const draft more = draft_with(a, d, earlier);
            LIST_ADD(a, out, builds_wheel ? with_setuptools(a, more) : more);
        }
    }
}

/* autoconf names a macro within the one that it does not know. */
static text_list packages_of_macros(const survey *s)
{
    text_list makers = survey_matches(
        s->a, buffer_text(&s->scripts),
        "^\\s*(?:AM_PATH_)?(?!A[CHMSX]_|LT_|PKG_)((?-i)[A-Z][A-Z0-9]+)(?:_[A-Z_0-9]+)?\\(");
    text_list packages = {0};
    EACH(maker, &makers) {
        text_list_add_all(s->a, &packages, packages_known(s->a, *maker), NULL);
    }
    return packages;
}

static bool has_named_library(const survey *s, const draft *d)
{
    EACH(package, &s->cuda_libraries) {
        if (has_package(s->a, d, *package)) {
            return true;
        }
    }
    return false;
}

/* With what the next trials would miss. A large project gets NVIDIA's libraries in the end anyway,
 * and after one of them a trial for each further one takes too long. */
static draft with_further(const survey *s, draft more, const draft *d, const trial *t,
                          bool guessing)
{
    enum {
        SOURCES_OF_A_LARGE_ONE = 100
    };
    const size_t before = more.count;
    EACH(name, &t->notes.remedies.further) {
        const text_list named = packages_for(s->a, *name);
        if (named.count > 0 && (guessing || packages_known(s->a, *name)) &&
            !survey_match(s->a, *name, OF_OTHER_BACK_ENDS)) {
            more = draft_with_packages(s->a, more, version_it_was_written_for(s, named.items[0]),
                                       "the configure step requires it");
        }
    }
    bool of_cuda = t->result.cause == CAUSE_TOOLCHAIN_UNAVAILABLE;
    bool large = s->sources >= SOURCES_OF_A_LARGE_ONE;
    return (of_cuda && has_named_library(s, d)) || (large && (of_cuda || more.count > before)) ||
                   t->result.cause == CAUSE_NO_DEVICE_CODE
               ? draft_with_named_libraries(s, more)
               : more;
}

draft draft_with_further(const survey *s, draft d, const trial *t)
{
    return with_further(s, d, &d, t, false);
}

text_list further_absent(arena *a, const trial *t, const text_list *absent)
{
    text_list names = {0};
    EACH(name, &t->notes.remedies.further) {
        const text_list named = packages_for(a, *name);
        bool is_new =
            named.count > 0 && !text_list_has(&t->notes.remedies.packages, named.items[0]);
        if (is_new && text_list_has(absent, named.items[0])) {
            text_list_add(a, &names, *name);
        }
    }
    return names;
}

/* One package that cannot be had spoils an install, so fewer are offered next. */
static void offer_with_further(const survey *s, drafts *out, const draft *more, const draft *d,
                               const trial *t)
{
    const draft guessed = with_further(s, *more, d, t, true);
    const draft known = with_further(s, *more, d, t, false);
    if (guessed.count > known.count) {
        LIST_ADD(s->a, out, guessed);
    }
    if (known.count > more->count) {
        LIST_ADD(s->a, out, known);
    }
}

/* A build that leaves CUDA out for want of a package may go on to a usual end. */
static void offer_for_host_build(const survey *s, drafts *out, const draft *d, const trial *t)
{
    const draft more = draft_with_packages(s->a, *d, t->notes.remedies.packages.items[0],
                                           "without it, the build leaves its CUDA code out");
    LIST_ADD(s->a, out, with_further(s, more, d, t, false));
}

void offer_optional_packages(const survey *s, drafts *out, const draft *d, const trial *t)
{
    draft more = *d;
    EACH(name, &t->notes.remedies.further) {
        const char *packages = packages_known(s->a, *name);
        const char *condition = text_format(s->a, "\\bif\\s*\\([^)]*\\b\\Q%s\\E_FOUND\\b", *name);
        if (packages && !survey_match(s->a, *name, OF_OTHER_BACK_ENDS) &&
            survey_match(s->a, buffer_text(&s->scripts), condition)) {
            more = draft_with_packages(s->a, more, version_it_was_written_for(s, packages),
                                       "without it, the build leaves a part out");
        }
    }
    if (more.count > d->count) {
        LIST_ADD(s->a, out, more);
    }
}

static void offer_shared_libraries(const survey *s, drafts *out, const draft *d, const char *said)
{
    const draft completed = draft_with_named_libraries(s, *d);
    offer_together(s->a, out, &completed, patch_for_static_cuda(s, said));
}

void offer_for_lack(const survey *s, drafts *out, const draft *d, const trial *t)
{
    arena *a = s->a;
    if (t->result.cause == CAUSE_NO_DEVICE_CODE) {
        offer_for_host_build(s, out, d, t);
        return;
    }
    const char *reason = text_format(a, "without it: %.100s", draft_quote(a, t->result.evidence));
    text_list wanted =
        strstr(t->result.evidence, "undefined macro: AC_") ? packages_of_macros(s) : (text_list){0};
    if (!survey_match(a, text_list_join(a, &t->notes.remedies.packages, " "), OF_OTHER_VENDORS)) {
        text_list_merge(a, &wanted, &t->notes.remedies.packages);
    }
    offer_together(a, out, d, folders_of_python(a, t->result.evidence));
    const char *name =
        wanted.count > 0 ? survey_match(a, wanted.items[0], "\\A(?:lib|cuda-)?([a-z0-9]*)") : "";
    bool is_there = wanted.count > 0 && has_package(a, d, package_name(a, wanted.items[0]));
    const guesses shared = *name ? settings_for_shared_library(s, name) : (guesses){0};
    offer_together(a, out, d, is_there ? shared : (guesses){0});
    EACH(packages, &wanted) {
        draft more = draft_with_packages(a, *d, version_it_was_written_for(s, *packages), reason);
        if (more.count > d->count && packages == wanted.items) {
            offer_with_further(s, out, &more, d, t);
        }
        if (more.count > d->count || more.torch != d->torch) {
            LIST_ADD(a, out,
                     strstr(t->result.evidence, "No module named")
                         ? draft_with_requirements(s, more)
                         : more);
        }
        more.second_best = more.count > d->count;
        if (packages == wanted.items) {
            offer_together(a, out, &more, is_there ? (guesses){0} : shared);
            offer_together(a, out, &more, folders_of_package(s, *packages));
            offer_together(a, out, &more, layout_for_package(s, t->result.evidence));
            offer_together(a, out, &more,
                           more.second_best ? folders_of_python(a, t->result.evidence)
                                            : (guesses){0});
        }
    }
    offer_shared_libraries(s, out, d, t->result.evidence);
    if (is_there || strstr(t->result.evidence, "_FOUND to FALSE")) {
        offer_together(a, out, d, patch_for_static_libraries(s));
    }
    const char *needs = text_format(a, "it needs what cannot be had: %.100s", t->result.evidence);
    if (wanted.count > 0) {
        offer_together(a, out, d, settings_for_doing_without(s, *name ? name : NULL, needs));
    }
    offer_each(a, out, d, settings_for_other_choice(s, t->result.evidence, needs));
    offer_together(a, out, d, settings_for_doing_without_named(s, t->result.evidence));
    offer_together(a, out, d, settings_for_doing_without(s, NULL, needs));
}

draft draft_with_downloaded_packages(const survey *s, draft d)
{
    arena *a = s->a;
    const char *scripts = buffer_text(&s->scripts);
    text_list sought = survey_matches(a, scripts, "\\bfind_package\\s*\\(\\s*(\\w+)");
    EACH(name, &sought) {
        const char *packages = packages_known(a, *name);
        if (packages &&
            survey_match(
                a, scripts,
                text_format(a,
                            "ExternalProject_Add\\s*\\(\\s*\\w*%s[^)]*\\b(?:GIT_REPOSITORY|URL)\\b",
                            *name))) {
            d = draft_with_packages(a, d, version_it_was_written_for(s, packages),
                                    "the build downloads it where it does not find it");
        }
    }
    return d;
}
