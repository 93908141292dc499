#include "init/downloads.h"

#include <string.h>

#include "base/file.h"
#include "init/dependencies.h"
#include "init/without.h"
#include "matrix/matrix.h"
#include "toolchain/packages.h"

#define CMAKE_FETCH "cmake_fetch"
#define MESON_FETCH "meson subprojects download"
#define OFFLINE "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"
#define STAND_INS_FILE "cusweep-stand-ins.cmake"

static bool downloads(const survey *s)
{
    const char *scripts = buffer_text(&s->scripts);
    return text_equal(s->recipe, "cmake")
               ? survey_match(s->a, scripts,
                              "FetchContent_(?:MakeAvailable|Populate)|CPM(?:Add|Find)Package|file "
                              "?\\( "
                              "?DOWNLOAD|ExternalProject_Add\\s*\\([^)]*\\b(?:GIT_REPOSITORY|"
                              "URL\\s+'?http)") != NULL
               : text_equal(s->recipe, "meson") &&
                     path_glob(s->a, path_join(s->a, s->folder, "subprojects/*.wrap")).count > 0;
}

static draft_line tools_fetch(const survey *s, const draft *d)
{
    arena *a = s->a;
    draft_line line = {.kind = LINE_FETCH,
                       .text = MESON_FETCH,
                       .reason = "downloads what the build needs, once for each commit"};
    if (text_equal(s->recipe, "meson")) {
        return line;
    }
    text_list words = {0};
    text_list_add(a, &words, CMAKE_FETCH);
    EACH(old, d) {
        text_list_add_all(a, &words,
                          old->kind == LINE_ARG && !old->sets_target &&
                                  !text_equal(old->text, OFFLINE)
                              ? text_quote(a, old->text)
                              : NULL,
                          NULL);
    }
    line.text = text_list_join(a, &words, " ");
    return line;
}

static draft with_fetch(const survey *s, draft d)
{
    arena *a = s->a;
    d = draft_with(a, &d, tools_fetch(s, &d));
    return text_equal(s->recipe, "meson")
               ? d
               : draft_with(a, &d,
                            (draft_line){.kind = LINE_ARG,
                                         .text = OFFLINE,
                                         .reason = "builds use what was downloaded"});
}

static bool is_the_tools_fetch(const draft_line *line)
{
    return line->kind == LINE_FETCH &&
           (text_starts(line->text, CMAKE_FETCH) || text_equal(line->text, MESON_FETCH));
}

static bool lacks_fetch(const survey *s, const draft *d)
{
    EACH(line, d) {
        if (is_the_tools_fetch(line)) {
            return false;
        }
    }
    return downloads(s);
}

draft draft_with_downloads(const survey *s, draft d)
{
    return lacks_fetch(s, &d) ? with_fetch(s, d) : d;
}

bool downloads_have_stand_ins(const draft *d)
{
    return draft_has(d, STAND_INS_FILE);
}

/* FetchContent is told to do nothing, and conda-forge's packages define what it would have. */
static draft with_stand_ins(const survey *s, draft d)
{
    /* The end of a repository's address, and its name to find_package. */
    static const char *const usual[][2] = {{"googletest", "GTest"},
                                           {"Catch2", "Catch2"},
                                           {"benchmark", "benchmark"},
                                           {"nlohmann/json", "nlohmann_json"},
                                           {"rapidjson", "RapidJSON"},
                                           {"yaml-cpp", "yaml-cpp"},
                                           {"pybind11", "pybind11"},
                                           {"fmt", "fmt"},
                                           {"spdlog", "spdlog"},
                                           {"cxxopts", "cxxopts"},
                                           {"CLI11", "CLI11"},
                                           {"glog", "glog"},
                                           {"gflags", "gflags"},
                                           {"eigen", "Eigen3"},
                                           {"glm", "glm"}};
    arena *a = s->a;
    const size_t first = d.count;
    const char *reason = "stands in for a download";
    buffer script = {0};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (survey_match(a, buffer_text(&s->scripts),
                         text_format(a, "://[\\w./:-]*/%s(?![\\w-])", usual[i][0]))) {
            d = draft_with_packages(a, d, packages_known(a, usual[i][1]), reason);
            buffer_print(a, &script, " 'find_package(%s CONFIG QUIET)'", usual[i][1]);
        }
    }
    const draft_line lines[] = {
        {.kind = LINE_PREPARE,
         .text = text_format(
             a, "printf '%%s\\n' 'if(CMAKE_CXX_COMPILER_LOADED)'%s 'endif()' >" STAND_INS_FILE,
             buffer_text(&script)),
         .reason = reason},
        {.kind = LINE_ARG, .text = OFFLINE, .reason = reason},
        {.kind = LINE_ARG,
         .text = "-DCMAKE_PROJECT_INCLUDE=" FOLDER_PROJECT "/" STAND_INS_FILE,
         .reason = reason}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        d = draft_with(a, &d, lines[i]);
    }
    for (size_t i = first; i < d.count; i++) {
        d.items[i].for_trials = true;
    }
    return d;
}

/* The repository that the build could not reach, and the others that its files clone. */
static void offer_clones(const survey *s, drafts *out, const draft *d, const char *said)
{
    arena *a = s->a;
    text_list urls = survey_matches(a, said, "unable to access '(https?://[\\w.:/+~-]+?)/?'");
    if (urls.count == 0 || draft_has(d, urls.items[0])) {
        return;
    }
    const text_list others =
        survey_matches(a, buffer_text(&s->scripts),
                       "\\bgit\\W+clone\\b[^\\n]*?(https?://[\\w.:/+~-]+?)/?(?:[\\s;]|'|$)");
    text_list_merge(a, &urls, &others);
    LIST_ADD(
        a, out,
        draft_with(
            a, d,
            (draft_line){
                .kind = LINE_FETCH,
                .text = text_format(a, "git_fetch %s", text_list_join(a, &urls, " ")),
                .reason =
                    "the build clones these; it gets copies that are made once for each commit"}));
}

void offer_for_samples(arena *a, drafts *out, const draft *d)
{
    static const char reason[] =
        "the build needs the helpers of NVIDIA's samples, which fit one major version of CUDA";
    draft_line lines[] = {
        {.kind = LINE_FETCH,
         .text = "for version in 12.9 13.0; do\n"
                 "  git clone -q --depth 1 --filter=blob:none --no-checkout --branch v$version "
                 "https://github.com/NVIDIA/cuda-samples ~/samples-${version%.*}\n"
                 "  git -C ~/samples-${version%.*} checkout -q HEAD -- 'Common/*.h'\n"
                 "done",
         .reason = reason},
        {.kind = LINE_PREPARE,
         .text = "ln -s ~/samples-${CUSWEEP_CUDA%.*}/Common .samples",
         .reason = reason},
        {.kind = LINE_ENV,
         .text = "CPLUS_INCLUDE_PATH=" FOLDER_PROJECT "/.samples",
         .reason = reason}};
    offer_together(a, out, d, (guesses){lines, COUNT_OF(lines)});
}

void offer_for_download(const survey *s, drafts *out, const draft *d, const char *said)
{
    arena *a = s->a;
    if (!lacks_fetch(s, d)) {
        const draft_line now = tools_fetch(s, d);
        /* An option that was added since may need more. */
        EACH(line, d) {
            if (is_the_tools_fetch(line) && !text_equal(line->text, now.text)) {
                LIST_ADD(a, out, draft_replacing(a, d, line, now));
            }
        }
        offer_clones(s, out, d, said);
        return;
    }
    if (d->may_fetch) {
        LIST_ADD(a, out, with_fetch(s, *d));
        return;
    }
    offer_together(a, out, d, settings_against_downloads(s));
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
        offer_together(a, out, d, but_examples);
    }
    offer_together(a, out, d, without);
    if (text_equal(s->recipe, "cmake") && !downloads_have_stand_ins(d)) {
        guesses bindings = settings_for_doing_without(s, "python", "its download cannot be tried");
        EACH(line, &bindings) {
            line->for_trials = true;
        }
        LIST_ADD(a, out, with_stand_ins(s, draft_with_all(a, *d, bindings)));
    }
    LIST_ADD(a, out, with_fetch(s, *d));
}

bool downloads_restore(const survey *s, draft *d)
{
    draft lasting = *d;
    lasting.items = NULL;
    lasting.count = 0;
    bool changed = false;
    EACH(line, d) {
        changed |= line->for_trials;
        if (!line->for_trials && !is_the_tools_fetch(line) && !text_equal(line->text, OFFLINE)) {
            LIST_ADD(s->a, &lasting, *line);
        }
    }
    if (!changed) {
        return false;
    }
    *d = with_fetch(s, lasting);
    return true;
}
