#include "init/mend.h"

#include <string.h>

#include "base/file.h"
#include "init/settings.h"
#include "model/target.h"
#include "toolchain/packages.h"

#define TARGET_FILE "cusweep-target.cmake"

enum {
    MOST_LOOSE_SOURCES = 4
};

/* Settings that share a variable, as CMake's do under Python, are joined. */
static draft with_line(arena *a, const draft *d, draft_line line)
{
    size_t size = strcspn(line.text, "=") + 1;
    for (size_t i = 0; line.kind == LINE_ENV && i < d->count; i++) {
        const draft_line *old = &d->items[i];
        if (old->kind == LINE_ENV && strncmp(old->text, line.text, size) == 0) {
            draft joined = draft_with(a, d, line);
            joined.count--;
            joined.items[i] =
                (draft_line){.kind = LINE_ENV,
                             .text = text_format(a, "%s %s", old->text, line.text + size),
                             .reason = text_format(a, "%s; %s", old->reason, line.reason),
                             .sets_target = old->sets_target || line.sets_target};
            return joined;
        }
    }
    return draft_with(a, d, line);
}

/* Whether the draft sets what this line does, to whatever value. */
static bool is_set(arena *a, const draft *d, const draft_line *line)
{
    const char *text =
        text_starts(line->text, "CMAKE_ARGS=") ? strchr(line->text, '=') + 1 : line->text;
    const char *start = text_slice(a, text, strcspn(text, "=") + (strchr(text, '=') != NULL));
    EACH(old, d) {
        if (old->kind == line->kind &&
            (text_starts(old->text, start) || (text != line->text && strstr(old->text, start)))) {
            return true;
        }
    }
    return false;
}

static draft with_all(arena *a, draft d, guesses lines)
{
    EACH(line, &lines) {
        d = is_set(a, &d, line) ? d : with_line(a, &d, *line);
    }
    return d;
}

static void offer_each(arena *a, drafts *out, const draft *d, guesses lines)
{
    EACH(line, &lines) {
        if (!is_set(a, d, line)) {
            LIST_ADD(a, out, with_line(a, d, *line));
        }
    }
}

static void offer_together(arena *a, drafts *out, const draft *d, guesses lines)
{
    EACH(line, &lines) {
        if (!is_set(a, d, line)) {
            LIST_ADD(a, out, with_all(a, *d, lines));
            return;
        }
    }
}

static bool has_package(arena *a, const draft *d, const char *specification)
{
    text_list listed = draft_texts(a, d, LINE_PACKAGE);
    const char *name = package_name(a, specification);
    EACH(old, &listed) {
        if (text_equal(*old, specification) ||
            (text_equal(name, specification) && text_equal(package_name(a, *old), name))) {
            return true;
        }
    }
    return false;
}

static draft with_packages(arena *a, draft d, const char *packages, const char *reason)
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

/* A build has the rest of them, or does without. */
static draft with_requirements(const survey *s, draft d)
{
    static const char *const present[] = {"torch", "setuptools", "wheel", "pip",
                                          "ninja", "cmake",      NULL};
    arena *a = s->a;
    EACH(requirement, &s->requirements) {
        const char *name = text_replace(
            a, text_lower(a, package_name(a, *requirement + strspn(*requirement, ", "))), ",", "");
        name =
            text_equal(name, "oldest-supported-numpy") ? "numpy" : text_replace(a, name, "_", "-");
        bool conditional =
            strchr(*requirement, ';') || text_starts(name, "nvidia-") || text_starts(name, "cuda-");
        if (survey_match(a, name, "\\A[a-z0-9][a-z0-9.-]*\\z") && !conditional &&
            !text_among(name, present) && !(d.torch && text_equal(name, "numpy"))) {
            d = with_packages(a, d, name, "pyproject.toml requires it for the build");
        }
    }
    return d;
}

/* A build sees no GPU, so the answers are written into the sweep's checkout. */
static guesses answers_for_torch(const survey *s, bool all)
{
    static const char *const answers[][2] = {
        {"is_available", "True"},
        {"device_count", "1"},
        {"current_device", "0"},
        {"get_device_capability", "tuple(int(n.strip(\"af\")) for n in "
                                  "\"${matrix.gencode.dotted}\".split(\";\")[0].split(\".\"))"}};
    const char *setup = survey_file(s, "setup.py");
    guesses lines = {0};
    for (size_t i = 0; i < (all ? COUNT_OF(answers) : 1); i++) {
        if (strstr(setup, text_format(s->a, "torch.cuda.%s(", answers[i][0]))) {
            LIST_ADD(s->a, &lines,
                     (draft_line){
                         .kind = LINE_PREPARE,
                         .text = text_format(s->a, "sed -i 's/torch.cuda.%s([^()]*)/%s/g' setup.py",
                                             answers[i][0], answers[i][1]),
                         .reason = "setup.py asks torch about the GPU, and a build sees none"});
        }
    }
    return lines;
}

/* Where a build file has the path of a compiler or toolkit, and no setting for it. */
static guesses patch_for_paths(const survey *s, const char *said)
{
    static const char *const paths[][2] = {
        {"/usr/(local/)?bin/g\\+\\+(-[0-9.]+)?", "g++"},
        {"/usr/(local/)?bin/gcc(-[0-9.]+)?", "gcc"},
        {"/(usr/local|opt)/cuda-[0-9][0-9.]*", "/usr/local/cuda"}};
    guesses lines = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (survey_match(s->a, said, paths[i][0]) &&
            survey_match(s->a, buffer_text(&s->scripts), paths[i][0])) {
            LIST_ADD(
                s->a, &lines,
                (draft_line){
                    .kind = LINE_PREPARE,
                    .text = text_format(s->a,
                                        "find . -type f -regex "
                                        "'.*/\\(CMakeLists.txt\\|[Mm]ake[^/]*\\|setup.py\\|[^/"
                                        "]*.\\(mk\\|cmake\\)\\)' -exec sed -i -E 's,%s,%s,g' {} +",
                                        paths[i][0], paths[i][1]),
                    .reason = "the build files name a tool by its path; this is the cell's"});
        }
    }
    return lines;
}

/* A switch that cannot be set from outside, since the user is meant to edit it. */
static guesses patch_for_switch(const survey *s)
{
    const char *name = survey_match(
        s->a, buffer_text(&s->scripts),
        "^\\s*set ?\\( "
        "?(\\w*(?:use|with|enable)_(?:cuda|gpu)|\\w*cuda_enabled?)\\s+(?:off|false|0) ?\\)");
    guesses lines = {0};
    if (name) {
        LIST_ADD(
            s->a, &lines,
            (draft_line){.kind = LINE_PREPARE,
                         .text = text_format(s->a,
                                             "find . -name CMakeLists.txt -exec sed -i -E "
                                             "'s/(set ?\\( ?%s) +(off|false|0)/\\1 ON/I' {} +",
                                             name),
                         .reason = "turns the CUDA code on; the project has no option for it"});
    }
    return lines;
}

static guesses toolkit_on_search_paths(arena *a, const char *said)
{
    static const char *const variables[] = {"CPATH=/usr/local/cuda/include",
                                            "LIBRARY_PATH=/usr/local/cuda/lib64"};
    guesses lines = {0};
    bool missed = survey_match(
        a, said, "error: (?:cu|nv|thrust/)[\\w/]*\\.h: No such|cannot find -l(?:cu|nv)");
    for (size_t i = 0; missed && i < COUNT_OF(variables); i++) {
        LIST_ADD(a, &lines,
                 (draft_line){
                     .kind = LINE_ENV,
                     .text = variables[i],
                     .reason = "the project expects gcc to find the toolkit, as it does Debian's"});
    }
    return lines;
}

/* Few enough for a trial to see them all: one that it did not see might not be meant to compile by
 * itself, and would fail every cell. */
static const char *command_for_loose_sources(const survey *s)
{
    arena *a = s->a;
    text_list sources = {0};
    for (size_t depth = 1; sources.count == 0 && s->loose_sources.count > 0; depth++) {
        EACH(path, &s->loose_sources) {
            if (text_split(a, *path, "/").count == depth) {
                text_list_add(a, &sources, text_quote(a, text_format(a, "./%s", *path)));
            }
        }
    }
    text_list_sort(&sources);
    sources.count = sources.count < MOST_LOOSE_SOURCES ? sources.count : MOST_LOOSE_SOURCES;
    buffer flags = {0};
    static const char *const usual[] = {"include", "inc", "src", "common"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (path_exists(path_join(a, s->folder, usual[i]))) {
            buffer_print(a, &flags, " -I%s", usual[i]);
        }
    }
    return text_format(a, "for source in %s; do nvcc -c -I.%s \"$source\" -o \"$source.o\"; done",
                       text_list_join(a, &sources, " "), buffer_text(&flags));
}

static draft with_command(const survey *s, draft d)
{
    arena *a = s->a;
    draft_line line = {.kind = LINE_COMMAND};
    if (*survey_file(s, "Cargo.toml")) {
        d = draft_with(a, &d,
                       (draft_line){.kind = LINE_FETCH,
                                    .text = "cargo fetch",
                                    .reason = "downloads the crates"});
        d = with_packages(a, d, "rust", "a build cannot use rustup's, which is in your home");
        line.text = "cargo build --release --offline";
        line.reason = "the project has a Cargo.toml";
    } else if (path_is_program(path_join(a, s->folder, "build.sh"))) {
        line.text = "./build.sh";
        line.reason = "the project's own script";
    } else if (s->loaders.count > 0) {
        const char *file = s->loaders.items[0];
        line.text = text_format(a,
                                "PYTHONPATH=\"$PWD:$PYTHONPATH\" python -c 'import runpy, sys; "
                                "runpy.run_path(sys.argv[1])' %s",
                                text_quote(a, file));
        line.reason = "this file has torch build the extension as it is imported";
        d.torch = true;
    } else {
        line.text = command_for_loose_sources(s);
        line.reason = "no build files were recognised, so the topmost sources are compiled singly";
        d.torch = s->mentions_torch;
    }
    return draft_with(a, &d, line);
}

draft mend_by_reading(const survey *s, draft d)
{
    arena *a = s->a;
    if (text_equal(d.recipe, "command")) {
        return with_command(s, d);
    }
    d.torch = text_equal(d.recipe, "torch");
    guesses switches = settings_for_cuda(s, true);
    switches.count = switches.count > 0;
    d = with_all(a, with_all(a, d, switches), settings_for_source_build(s));
    d = with_all(a, d, settings_for_toolkit_folders(s));
    if (d.torch && !strstr(survey_file(s, "setup.py"), "\"FORCE_CUDA\"") &&
        !strstr(survey_file(s, "setup.py"), "'FORCE_CUDA'")) {
        d = with_all(a, d, answers_for_torch(s, false));
    }
    return text_equal(d.recipe, "python") ? with_requirements(s, d) : d;
}

static bool downloads(const survey *s)
{
    const char *scripts = buffer_text(&s->scripts);
    return text_equal(s->recipe, "cmake")
               ? survey_match(s->a, scripts,
                              "FetchContent_(?:MakeAvailable|Populate)|CPM(?:Add|Find)Package|file "
                              "?\\( ?DOWNLOAD") != NULL
               : text_equal(s->recipe, "meson") &&
                     path_glob(s->a, path_join(s->a, s->folder, "subprojects/*.wrap")).count > 0;
}

static draft with_fetch(const survey *s, draft d)
{
    arena *a = s->a;
    draft_line line = {.kind = LINE_FETCH,
                       .text = "meson subprojects download",
                       .reason = "downloads what the build needs, once for each commit"};
    if (text_equal(s->recipe, "meson")) {
        return draft_with(a, &d, line);
    }
    text_list words = {0};
    text_list_add(a, &words, "cmake_fetch");
    EACH(old, &d) {
        text_list_add_all(
            a, &words, old->kind == LINE_ARG && !old->sets_target ? text_quote(a, old->text) : NULL,
            NULL);
    }
    line.text = text_list_join(a, &words, " ");
    d = draft_with(a, &d, line);
    return draft_with(a, &d,
                      (draft_line){.kind = LINE_ARG,
                                   .text = "-DFETCHCONTENT_FULLY_DISCONNECTED=ON",
                                   .reason = "builds use what was downloaded"});
}

bool mend_restore_downloads(const survey *s, draft *d)
{
    draft lasting = *d;
    lasting.items = NULL;
    lasting.count = 0;
    EACH(line, d) {
        if (!line->for_trials) {
            LIST_ADD(s->a, &lasting, *line);
        }
    }
    if (lasting.count == d->count) {
        return false;
    }
    *d = with_fetch(s, lasting);
    return true;
}

draft_line mend_forcing(const char *reason)
{
    return (draft_line){LINE_FORCE_TARGETS, "force-targets", reason, true, false};
}

draft mend_unseen(const survey *s, draft d, bool tried)
{
    arena *a = s->a;
    static const char *const with_torch[] = {"libcublas-dev", "libcusolver-dev", "libcusparse-dev",
                                             NULL};
    EACH(package, &s->cuda_libraries) {
        if (!(d.torch && text_among(*package, with_torch))) {
            d = with_packages(a, d, *package, "the project's files name it");
        }
    }
    if (tried) {
        return d;
    }
    guesses targets = settings_for_target(s);
    if (targets.count > 0 && !draft_sets_target(&d)) {
        d = with_line(a, &d, targets.items[0]);
    } else if (!draft_sets_target(&d) &&
               survey_match(
                   a, buffer_text(&s->scripts),
                   "arch[=\\s](?:sm|compute)_\\d|CUDA_ARCHITECTURES\\s+'?(?:\\d|native|all)")) {
        d = draft_with(a, &d, mend_forcing("the build files name targets of their own"));
    }
    return downloads(s) && draft_texts(a, &d, LINE_FETCH).count == 0 ? with_fetch(s, d) : d;
}

bool mend_is_about_target(const trial *t)
{
    return t->result.cause == CAUSE_WRONG_TARGET || t->result.cause == CAUSE_ARCH_UNSUPPORTED;
}

static void offer_settings_for_target(const survey *s, drafts *out, const draft *d)
{
    arena *a = s->a;
    const char *choice =
        text_equal(s->recipe, "cmake") ? settings_option_for_each_gpu(s, TARGET_FILE) : NULL;
    if (choice) {
        draft chosen =
            draft_with(a, d,
                       (draft_line){LINE_PREPARE, choice, "the project has an option for each GPU",
                                    true, false});
        LIST_ADD(
            a, out,
            draft_with(a, &chosen,
                       (draft_line){LINE_ARG, "-C" TARGET_FILE, "sets that option", true, false}));
    }
    offer_each(a, out, d, settings_for_target(s));
}

static void offer_for_target(const survey *s, drafts *out, const draft *d, const trial *t,
                             const text_list *numbers)
{
    arena *a = s->a;
    bool only_ptx = t->notes.held.count > 0 && t->notes.own_targets.count == 0 && !d->ptx;
    EACH(id, &t->notes.held) {
        only_ptx &= text_starts(*id, "compute_");
    }
    if (only_ptx) {
        LIST_ADD(a, out, *d);
        out->items[out->count - 1].ptx = true;
    }
    if (draft_sets_target(d)) {
        return;
    }
    if (text_equal(s->recipe, "cmake") && strstr(t->result.evidence, "-real")) {
        LIST_ADD(
            a, out,
            draft_with(a, d,
                       (draft_line){LINE_ARG, "-DCMAKE_CUDA_ARCHITECTURES=${matrix.gencode.number}",
                                    "the project takes only bare numbers there", true, false}));
    }
    offer_settings_for_target(s, out, d);
    bool has_all = !d->keeps_targets && t->result.cause == CAUSE_WRONG_TARGET;
    /* No toolkit that can be installed knows those before sm_50. */
    EACH(id, &t->notes.own_targets) {
        has_all &= target_parse(a, *id).items[0].number >= 50;
    }
    EACH(number, numbers) {
        has_all &= text_list_has(&t->notes.own_targets, text_format(a, "sm_%s", *number));
    }
    if (has_all) {
        LIST_ADD(a, out, *d);
        out->items[out->count - 1].keeps_targets = true;
    }
    const text_list *own = &t->notes.own_targets;
    LIST_ADD(a, out,
             draft_with(
                 a, d,
                 mend_forcing(
                     own->count > 0
                         ? text_format(a, "the project names %s itself, and has no setting for it",
                                       text_list_join(a, own, ", "))
                         : "the project names its targets itself, and has no setting for it")));
}

/* Boost 1.89 has dropped a library that many name, and OpenCV 5 has renamed its modules. */
static const char *version_it_was_written_for(const survey *s, const char *packages)
{
    const char *scripts = buffer_text(&s->scripts);
    if (text_starts(packages, "libboost") &&
        survey_match(s->a, scripts,
                     "find_package ?\\( ?Boost[^)]*\\bsystem\\b|boost_system|Boost::system")) {
        return "libboost-devel<1.89";
    }
    return text_equal(packages, "libopencv") && !survey_match(s->a, scripts, "opencv ?5")
               ? "libopencv<5"
               : packages;
}

static void offer_for_lack(const survey *s, drafts *out, const draft *d, const trial *t)
{
    arena *a = s->a;
    const char *reason = text_format(a, "without it: %.100s", t->result.evidence);
    const text_list *wanted = &t->notes.remedies.packages;
    bool boost = wanted->count > 0 && text_starts(wanted->items[0], "libboost");
    EACH(packages, wanted) {
        draft more = with_packages(a, *d, version_it_was_written_for(s, *packages), reason);
        /* After two of NVIDIA's libraries, a trial for each further one takes too long. */
        if (t->result.cause == CAUSE_TOOLCHAIN_UNAVAILABLE && more.count > d->count &&
            draft_texts(a, d, LINE_PACKAGE).count >= 2) {
            more = mend_unseen(s, more, true);
        }
        if (more.count > d->count || more.torch != d->torch) {
            LIST_ADD(a, out,
                     strstr(t->result.evidence, "No module named") ? with_requirements(s, more)
                                                                   : more);
        }
    }
    if (boost && has_package(a, d, "libboost-devel") &&
        strstr(buffer_text(&s->scripts), "Boost_USE_STATIC_LIBS") &&
        !draft_has(d, "Boost_USE_STATIC_LIBS")) {
        LIST_ADD(a, out,
                 draft_with(
                     a, d,
                     (draft_line){.kind = LINE_PREPARE,
                                  .text = "find . -name CMakeLists.txt -exec sed -i -E "
                                          "'s/(Boost_USE_STATIC_LIBS) +(ON|TRUE|1)/\\1 OFF/' {} +",
                                  .reason = "conda-forge's Boost has no static libraries"}));
    }
    const char *needs = text_format(a, "it needs what cannot be had: %.100s", t->result.evidence);
    if (wanted->count > 0) {
        const char *name = survey_match(a, wanted->items[0], "\\A(?:lib|cuda-)?([a-z0-9]*)");
        offer_together(a, out, d, settings_for_doing_without(s, *name ? name : NULL, needs));
    }
    offer_together(a, out, d, settings_for_doing_without(s, NULL, needs));
}

static bool draft_has_goal(const draft *d)
{
    EACH(line, d) {
        if (line->kind == LINE_ARG && !strchr(line->text, '=')) {
            return true;
        }
    }
    return false;
}

drafts mend_candidates(const survey *s, const draft *d, const trial *t, const text_list *numbers)
{
    arena *a = s->a;
    const result *r = &t->result;
    const char *said = r->evidence;
    bool stuck = r->verdict == VERDICT_FAIL && !t->notes.compiled &&
                 (r->cause == CAUSE_UNKNOWN || r->cause == CAUSE_SOURCE_ERROR);
    drafts out = {0};
    if (t->notes.remedies.packages.count > 0 || r->cause == CAUSE_DEPENDENCY_MISSING) {
        offer_for_lack(s, &out, d, t);
    }
    if (r->cause == CAUSE_NETWORK_BLOCKED && downloads(s) &&
        draft_texts(a, d, LINE_FETCH).count == 0) {
        guesses without = settings_for_doing_without(s, NULL, "its download cannot be tried");
        guesses but_examples = {0};
        EACH(line, &without) {
            line->for_trials = true;
            if (!survey_match(a, line->text, "example|sample|demo")) {
                LIST_ADD(a, &but_examples, *line);
            }
        }
        /* Those of a library of headers are all the CUDA code that it compiles. */
        if (but_examples.count < without.count) {
            offer_together(a, &out, d, but_examples);
        }
        offer_together(a, &out, d, without);
        LIST_ADD(a, &out, with_fetch(s, *d));
    }
    if (d->torch &&
        (stuck || r->cause == CAUSE_NO_DEVICE_CODE || r->cause == CAUSE_DRIVER_TOO_OLD)) {
        offer_together(a, &out, d, answers_for_torch(s, true));
    }
    if (stuck || r->cause == CAUSE_WRONG_TOOLCHAIN || r->cause == CAUSE_TOOLKIT_NOT_FOUND ||
        r->cause == CAUSE_TOOL_MISSING || r->cause == CAUSE_MISSING_HEADER ||
        r->cause == CAUSE_LINK_ERROR) {
        offer_together(a, &out, d, settings_for_tools(s, said));
        offer_together(a, &out, d, patch_for_paths(s, said));
        offer_together(a, &out, d, toolkit_on_search_paths(a, said));
    }
    if (stuck) {
        offer_each(a, &out, d, settings_for_asked_choice(s, said));
    }
    bool asks_for_target =
        (stuck || r->cause == CAUSE_DRIVER_TOO_OLD) &&
        survey_match(a, said, "arch|capabilit|gencode|\\bsm_|compute_|\\bGPU\\b|nvidia-smi");
    if (mend_is_about_target(t) || asks_for_target ||
        (r->cause == CAUSE_ARCH_FEATURE_MISSING && t->notes.own_targets.count > 0)) {
        offer_for_target(s, &out, d, t, numbers);
    }
    if (r->cause == CAUSE_NO_DEVICE_CODE || r->cause == CAUSE_TIMEOUT ||
        (r->cause == CAUSE_DEPENDENCY_MISSING && !t->notes.compiled) ||
        (stuck && r->cause == CAUSE_UNKNOWN)) {
        offer_each(a, &out, d, settings_for_cuda(s, false));
        offer_together(a, &out, d, patch_for_switch(s));
        offer_each(a, &out, d, draft_has_goal(d) ? (guesses){0} : settings_for_goal(s));
    }
    return out;
}
