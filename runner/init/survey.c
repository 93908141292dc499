#include "init/survey.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/document.h"
#include "base/file.h"
#include "diagnose/pattern.h"
#include "recipe/recipe.h"
#include "toolchain/cuda.h"

enum {
    MOST_SCRIPT_BYTES = 4 << 20,
    MOST_SETTINGS = 5000,
    MOST_MATCHES = 200
};

bool survey_named_like(const char *path, const char *names)
{
    return fnmatch(names, path_name(path), FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

const char *survey_text(arena *a, const char *root, const char *relative)
{
    const char *text = workspace_read(a, root, path_join(a, root, relative));
    return text ? text : "";
}

const char *survey_file(const survey *s, const char *name)
{
    bool replaced = s->file && text_equal(name, text_equal(s->recipe, "make")    ? "Makefile"
                                                : text_equal(s->recipe, "torch") ? "setup.py"
                                                                                 : "");
    return survey_text(s->a, s->folder, replaced ? s->file : name);
}

static const char *group(arena *a, const match *found, size_t number)
{
    return found->groups[number].size > 0
               ? text_slice(a, found->groups[number].text, found->groups[number].size)
               : "";
}

const char *survey_match(arena *a, const char *text, const char *expression)
{
    SCOPED_ARENA(scratch);
    match found;
    return pattern_match(&found, pattern_new(scratch, expression, PATTERN_ANYWHERE),
                         (span){text, strlen(text)}, 0)
               ? group(a, &found, 1)
               : NULL;
}

text_list survey_matches(arena *a, const char *text, const char *expression)
{
    SCOPED_ARENA(scratch);
    pattern *p = pattern_new(scratch, expression, PATTERN_ANYWHERE);
    const span all = {text, strlen(text)};
    text_list groups = {0};
    match found;
    for (size_t at = 0; groups.count < MOST_MATCHES && pattern_match(&found, p, all, at);
         at = (size_t)(found.groups[0].text - text) + found.groups[0].size) {
        text_list_add_once(a, &groups, group(a, &found, 1));
    }
    return groups;
}

const char *survey_call_of_load(arena *a, const char *text)
{
    text_list names = survey_matches(
        a, text, "cpp_extension import[^\\n]*?\\bload(?:_inline)?\\x20+as\\x20+(\\w+)");
    text_list_add(a, &names, "(?:[\\w.]*cpp_extension\\.)?load(?:_inline)?");
    return text_format(a, "(?<![\\w.])(?:%s)\\(", text_list_join(a, &names, "|"));
}

static void add_setting(survey *s, const char *name, const char *value, setting_form form,
                        bool final)
{
    long known = map_find(s->names, name);
    /* A file that turns it on may be one of several examples. */
    bool doubtful = form == BY_MAKE && survey_named_like(name, "*@(cuda|gpu)") &&
                    survey_named_like(value, "@(1|on|yes|true)");
    if (known >= 0 && s->settings.items && !doubtful &&
        (final || !*s->settings.items[known].value)) {
        s->settings.items[known].value = value;
    } else if (known < 0 && s->settings.count < MOST_SETTINGS) {
        map_add(s->names, name);
        LIST_ADD(s->a, &s->settings, (setting){.name = name, .value = value, .form = form});
    }
}

/* Group 1 is a setting's name, and group 2 its default. */
static const struct {
    const char *files;
    setting_form form;
    const char *expressions[6];
} declarations[] = {
    {"@(CMakeLists.txt|*.cmake)",
     BY_CMAKE,
     {"^\\s*(?:cmake_dependent_)?option\\s*\\(\\s*(\\w+)\\s+(?:'[^\"]*'|\\S+)\\s*([^\\s)]*)",
      "^\\s*set\\s*\\(\\s*(\\w+)\\s+'?([^)\"]*?)'?\\s+CACHE\\s+(?!INTERNAL)(?![^)]*FORCE)",
      "\\bif\\s*\\(\\s*(?:NOT\\s+)?(?:DEFINED\\s+)?(?!CMAKE_)(\\w+)\\s*(?:\\)|STREQUAL)()",
      "^\\s*\\w*(?:option|flag)\\w*\\s*\\(\\s*((?-i)[A-Z]\\w*_\\w+)\\s()"}},
    {"meson?(_)?(.)options*",
     BY_MESON,
     {"\\boption\\s*\\(\\s*'([\\w-]+)'(?:[^)]*?\\bvalue\\s*:\\s*'?([\\w.]*))?"}},
    {"@(?(GNU)makefile*|make.*|*.mk|*.mak|*.make|*.inc)",
     BY_MAKE,
     {"^[\\t\\x20]*(?:export\\s+)?(\\w+)[\\t\\x20]*[?:]?=[\\t\\x20]*([^\\n]*?)[\\t\\x20]*$",
      "^\\s*ifn?def\\s+(\\w+)()", "^\\s*ifn?eq\\s*\\(\\s*'?\\$[({](\\w+)[)}]()",
      "(?:sm_|compute_|arch[=\\s]|-[IL] ?)\\$[({](\\w+)[)}]()", "\\$[({](\\w+)[)}]/bin/nvcc()"}},
    {"*.py",
     BY_VARIABLE,
     {"(?:getenv\\(|environ\\.get\\(|environ\\[|env\\w*\\()\\s*'(\\w+)'(?:\\s*,\\s*(?:default=)?'?("
      "[\\w.;]*))?",
      "'(\\w+)'\\s+(?:not\\s+)?in\\s+os\\.environ()"}},
    {"@(configure?(.ac|.in)|*.m4)",
     BY_CONFIGURE,
     {"--((?:enable|with|use)-[\\w-]+|(?:gpu|cuda)(?![\\w-]))()"}},
};

/* These further names are too common for a search for builds to pass them over. */
static bool is_vendored(const char *relative)
{
    return fnmatch("?(*/)@(" VENDOR_FOLDERS "|3rd|ext|extern?(al)[-_]*|dependencies)?(/*)",
                   relative, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool survey_builds_wheel(const survey *s)
{
    return text_equal(s->recipe, "torch") || text_equal(s->recipe, "python");
}

static bool is_read_by(const survey *s, setting_form form, const char *relative)
{
    const char *recipe = s->recipe;
    bool python = survey_builds_wheel(s);
    switch (form) {
    case BY_CMAKE:
        return (python && s->starts_cmake) || text_equal(recipe, "cmake");
    case BY_MESON:
        return text_equal(recipe, "meson");
    case BY_MAKE:
        return text_equal(recipe, "make");
    case BY_VARIABLE:
        return python && (text_equal(relative, "setup.py") || text_equal(relative, s->file) ||
                          strstr(relative, "build"));
    default:
        return text_equal(recipe, "autotools");
    }
}

static void read_settings(survey *s, const char *text, size_t kind)
{
    SCOPED_ARENA(a);
    const span all = {text, strlen(text)};
    for (const char *const *expression = declarations[kind].expressions; *expression;
         expression++) {
        pattern *p = pattern_new(a, *expression, PATTERN_ANYWHERE);
        match found;
        for (size_t at = 0; pattern_match(&found, p, all, at);
             at = (size_t)(found.groups[0].text - text) + found.groups[0].size) {
            add_setting(s, group(s->a, &found, 1), group(s->a, &found, 2), declarations[kind].form,
                        false);
        }
    }
}

static void read_includes(survey *s, const char *text)
{
    SCOPED_ARENA(a);
    for (const char *at = text; (at = strstr(at, "#include")); at++) {
        const char *line = text_after(a, at, "#include", "\n");
        const cuda_library *library = libraries_mentioned(line);
        if (library) {
            text_list_add_once(s->a, &s->cuda_libraries, library->package);
        }
        const char *quoted = text_after(a, line, "\"", "\"");
        if (quoted && text_ends(quoted, ".cu")) {
            text_list_add_once(s->a, &s->included, text_copy(s->a, path_name(quoted)));
        }
        s->mentions_torch |= strstr(line, "torch/") || strstr(line, "ATen/");
    }
}

/* Of a script that no recipe runs, or of the comment at the head of a source. */
static void add_calls_to_manual(survey *s, const char *text)
{
    SCOPED_ARENA(a);
    const text_list calls = survey_matches(a, s->manual.size < MOST_SCRIPT_BYTES ? text : "",
                                           "\\b(nvcc\\b[^\\r\\n]*?)[\\x20*/]*\\r?$");
    EACH(call, &calls) {
        buffer_print(s->a, &s->manual, "%s\n", *call);
    }
}

static bool inspect(void *context, const char *relative, const struct stat *info)
{
    survey *s = context;
    SCOPED_ARENA(a);
    bool is_source = recipe_is_source(relative);
    s->has_leftovers |= S_ISREG(info->st_mode) && survey_named_like(relative, "*.[od]");
    if (survey_named_like(relative, "?(GNU)makefile")) {
        text_list_add(s->a, &s->makefiles, text_copy(s->a, relative));
    }
    if (text_ends(relative, "/CMakeLists.txt")) {
        text_list_add(s->a, &s->cmake_lists, text_copy(s->a, relative));
    }
    if (s->without_build_files && S_ISREG(info->st_mode) && info->st_size < LARGEST_TEXT &&
        survey_named_like(relative, "@(*.@(cu|bat|cmd|ps1|sbatch|slurm|pbs|job)|justfile|@(run|"
                                    "build|compile|commands)?(.txt))")) {
        add_calls_to_manual(s, survey_text(a, s->folder, relative));
    }
    if (!S_ISREG(info->st_mode) || info->st_size >= LARGEST_TEXT ||
        !(is_source || recipe_is_build_file(relative) || text_ends(relative, ".inc"))) {
        return path_name(relative)[0] != '.';
    }
    const char *text = survey_text(a, s->folder, relative);
    if (is_source) {
        s->sources++;
        read_includes(s, text);
        const char *cuda = text_ends(relative, ".cu") ? text_copy(s->a, relative) : NULL;
        text_list_add_all(s->a, &s->loose_sources, cuda, NULL);
        text_list_add_all(s->a, &s->kernel_sources, strstr(text, "__global__") ? cuda : NULL, NULL);
        return false;
    }
    text = text_replace(a, recipe_without_comments(a, text), "\\\n", " ");
    if (text_ends(relative, ".py") && strstr(text, "cpp_extension") && !is_vendored(relative) &&
        survey_match(a, text, survey_call_of_load(a, text))) {
        text_list_add(s->a, &s->loaders, text_copy(s->a, relative));
    }
    if (text_ends(relative, ".sh") && s->manual.size < MOST_SCRIPT_BYTES) {
        text_list calls = survey_matches(a, text, "^([^\\n]*\\bnvcc\\b[^\\n]*)");
        buffer_print(s->a, &s->manual, "%s\n", text_list_join(a, &calls, "\n"));
    }
    const size_t known = s->settings.count;
    bool counts = text_equal(relative, s->file);
    counts |= survey_named_like(relative, "meson.build") && text_equal(s->recipe, "meson");
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        if (survey_named_like(relative, declarations[i].files) &&
            is_read_by(s, declarations[i].form, relative)) {
            read_settings(s, text, i);
            counts = true;
        }
    }
    for (size_t i = known; i < s->settings.count; i++) {
        s->settings.items[i].vendored = is_vendored(relative);
    }
    if (counts && s->scripts.size < MOST_SCRIPT_BYTES) {
        buffer_print(s->a, &s->scripts, "%s\n", text);
    }
    return false;
}

static const char *with_plain_lines(arena *a, const char *text)
{
    return text_replace(a, text_replace(a, text_replace(a, text, "\r\n", "\n"), "\r", "\n"), "\\\n",
                        " ");
}

void survey_add_manual(arena *lasting, buffer *manual, const char *folder)
{
    SCOPED_ARENA(a);
    text_list names = folder_list(a, folder);
    EACH(name, &names) {
        struct stat info;
        if (survey_named_like(*name,
                              "@(readme*|install|build?(ing)|compil@(e|ing))?(.md|.txt|.rst)") &&
            stat(path_join(a, folder, *name), &info) == 0 && info.st_size < LARGEST_TEXT &&
            manual->size < MOST_SCRIPT_BYTES) {
            buffer_print(lasting, manual, "%s\n",
                         with_plain_lines(a, survey_text(a, folder, *name)));
        }
    }
}

/* Pages on installing, and the files by which the project's CI and images build it. */
static void add_further_to_manual(survey *s)
{
    static const char *const places[] = {"doc*/*", "doc*/source/*", ".github/workflows/*", "*",
                                         "docker/*"};
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const text_list files = path_glob(a, path_join(a, s->checkout, places[i]));
        EACH(file, &files) {
            bool fits = strstr(places[i], "workflows") || survey_named_like(*file, "dockerfile*") ||
                        (text_starts(places[i], "doc") &&
                         survey_named_like(*file, "@(install|build|compil)*.@(md|rst|txt)"));
            const char *text = fits && s->further_manual.size < MOST_SCRIPT_BYTES
                                   ? survey_text(a, s->checkout, path_below(*file, s->checkout))
                                   : "";
            buffer_print(s->a, &s->further_manual, "%s\n", with_plain_lines(a, text));
        }
    }
}

/* A preset is a call of CMake that the project recommends. */
static void add_presets_to_manual(survey *s)
{
    SCOPED_ARENA(a);
    const json_t *all = document_parse(a, survey_text(a, s->folder, "CMakePresets.json"));
    size_t number;
    const json_t *preset;
    json_array_foreach(json_object_get(all, "configurePresets"), number, preset)
    {
        const char *name;
        json_t *value;
        buffer_print(s->a, &s->manual, "cmake");
        json_object_foreach(json_object_get(preset, "cacheVariables"), name, value)
        {
            const json_t *plain = json_is_object(value) ? json_object_get(value, "value") : value;
            const char *text = json_is_true(plain) ? "ON" : json_string_value(plain);
            buffer_print(s->a, &s->manual, " -D%s=%s", name, text ? text : "OFF");
        }
        buffer_print(s->a, &s->manual, "\n");
    }
}

/* A build file may use its setting for targets without declaring it, or without a default that
 * shows the spelling. */
static void read_documented_targets(survey *s)
{
    arena *a = s->a;
    const text_list shown = survey_matches(
        a, text_replace(a, text_replace(a, buffer_text(&s->manual), "\"", ""), "'", ""),
        "\\s(?-i:-D)(?!CMAKE_)(\\w*(?:arch|gencode|compute|sm)\\w*=(?:sm_)?\\d\\.?\\d[\\d.;]*)");
    EACH(text, &shown) {
        const char *name = text_slice(a, *text, strcspn(*text, "="));
        if (is_read_by(s, BY_CMAKE, "") &&
            strstr(buffer_text(&s->scripts), text_format(a, "${%s}", name))) {
            add_setting(s, name, strchr(*text, '=') + 1, BY_CMAKE, false);
        }
    }
}

survey survey_read(arena *a, const char *checkout, const way *one)
{
    const char *folder = path_absolute(a, checkout, one->subdir);
    survey s = {.a = a,
                .checkout = checkout,
                .folder = folder,
                .recipe = one->recipe,
                .file = one->file,
                .without_build_files = one->sole,
                .names = map_new(a)};
    survey_add_manual(a, &s.manual, folder);
    if (*one->subdir) {
        survey_add_manual(a, &s.manual, checkout);
    }
    add_presets_to_manual(&s);
    add_further_to_manual(&s);
    s.starts_cmake = survey_match(a, survey_file(&s, "setup.py"), "cmake|skbuild") ||
                     survey_match(a, survey_file(&s, "pyproject.toml"), "scikit.build|build_cmake");
    /* The top file's defaults are those that count. */
    static const char *const first[] = {"CMakeLists.txt", "GNUmakefile", "makefile", "Makefile",
                                        "setup.py"};
    for (size_t i = 0; i < COUNT_OF(first); i++) {
        for (size_t kind = 0; kind < COUNT_OF(declarations); kind++) {
            if (survey_named_like(first[i], declarations[kind].files) &&
                is_read_by(&s, declarations[kind].form, first[i])) {
                read_settings(&s,
                              text_replace(a, recipe_without_comments(a, survey_file(&s, first[i])),
                                           "\\\n", " "),
                              kind);
            }
        }
    }
    folder_walk(folder, inspect, &s);
    text_list words =
        text_split(a, text_replace(a, buffer_text(&s.scripts), "CUDA::", "-l"), " \t\n\"'()");
    EACH(word, &words) {
        const cuda_library *library = text_starts(*word, "-l") ? libraries_mentioned(*word) : NULL;
        if (library) {
            text_list_add_once(a, &s.cuda_libraries, library->package);
        }
    }
    text_list_sort(&s.cuda_libraries);
    const char *listed =
        survey_match(a, recipe_without_comments(a, survey_file(&s, "pyproject.toml")),
                     "^\\[build-system\\].*?^\\s*requires\\s*=\\s*\\[((?:\"[^\"]*\"|\\x27[^\\x27]*"
                     "\\x27|[^\\]])*)\\]");
    s.requirements = text_words(a, text_replace(a, listed ? listed : "", "\n", " "));
    read_documented_targets(&s);
    return s;
}

void survey_learn(survey *s, const char *cache)
{
    SCOPED_ARENA(a);
    text_list lines = text_split(a, cache ? cache : "", "\n");
    EACH(line, &lines) {
        if (fnmatch("+([A-Za-z0-9_]):@(BOOL|STRING)=*", *line, FNM_EXTMATCH) == 0 &&
            !text_starts(*line, "CMAKE_")) {
            add_setting(s, text_slice(s->a, *line, strcspn(*line, ":")),
                        text_after(s->a, *line, "=", "\r"), BY_CMAKE, true);
        }
    }
}
