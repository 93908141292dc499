#include "repro/guide.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/masker.h"
#include "matrix/conceal.h"
#include "source/commits.h"
#include "source/url.h"

/* `build.args` goes between the two. */
static const struct {
    const char *recipe, *before, *after;
} commands[] = {
    {"cmake", "cmake -S . -B build -DCMAKE_CUDA_ARCHITECTURES=\"$CUDAARCHS\"",
     "\ncmake --build build -j \"$(nproc)\""},
    {"make", "make", ""},
    {"meson", "meson setup build", "\nmeson compile -C build"},
    {"autotools",
     "if [ ! -e configure ] && [ -e autogen.sh ]; then NOCONFIGURE=1 bash autogen.sh; fi\n"
     "[ -e configure ] || autoreconf -fi\nbash configure",
     "\nmake"},
    {"torch", "python3 -m pip install --no-build-isolation", " ."},
    {"python", "python3 -m pip install --no-build-isolation", " ."},
};

/* Each after a space. The page replaces a ${matrix.AXIS} within its quotes. */
static const char *quoted(arena *a, const text_list *words)
{
    buffer line = {0};
    EACH(word, words) {
        buffer_print(a, &line, " %s", text_quote(a, *word));
    }
    return buffer_text(&line);
}

static const char *script_line(arena *a, const char *script)
{
    script = text_trim(a, script);
    const char *first = text_slice(a, script, strcspn(script, " "));
    bool plain = text_quote(a, first) == first && !strpbrk(script, "\n\t!#$&;`\\") &&
                 !strchr(first, '=') &&
                 !text_among(first, (const char *const[]){"cd", "export", "exit", "exec", "set",
                                                          "unset", ".", NULL});
    return plain ? script : text_format(a, "sh -ec %s", text_quote(a, script));
}

static const char *recipe_lines(arena *a, const matrix_build *build, const char *recipe)
{
    const char *args = quoted(a, &build->args);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(commands[i].recipe, recipe)) {
            return text_format(a, "%s%s%s", commands[i].before, args, commands[i].after);
        }
    }
    return script_line(a, text_format(a, "%s%s", text_trim(a, build->command), args));
}

/* With a network, CMake downloads by itself. */
static const char *fetch_line(arena *a, const char *script)
{
    script = text_trim(a, script);
    if (text_starts(script, "cmake_fetch") && !strpbrk(script, "\n;&")) {
        return NULL;
    }
    return script_line(a, text_format(a, "%s%s",
                                      strstr(script, "cmake_fetch") ? "cmake_fetch() { :; }\n" : "",
                                      script));
}

static const char *build_lines(arena *a, const matrix_build *build)
{
    text_list lines = {0};
    EACH(entry, &build->env) {
        const char *value = strchr(*entry, '=') + 1;
        text_list_add(
            a, &lines,
            text_format(a, "export %.*s%s", (int)(value - *entry), *entry, text_quote(a, value)));
    }
    if (build->pip.count > 0) {
        text_list_add(a, &lines,
                      text_format(a, "python3 -m pip install%s", quoted(a, &build->pip)));
    }
    text_list_add_all(a, &lines, build->fetch ? fetch_line(a, build->fetch) : NULL, NULL);
    text_list_add_all(a, &lines, build->prepare ? script_line(a, build->prepare) : NULL, NULL);
    /* Without a recipe, it is `prepare` that makes the build files. */
    text_list_add(a, &lines,
                  build->recipe ? recipe_lines(a, build, build->recipe)
                                : text_format(a, "if [ -e CMakeLists.txt ]; then\n%s\nelse\n%s\nfi",
                                              recipe_lines(a, build, "cmake"),
                                              recipe_lines(a, build, "make")));
    const char *text = text_list_join(a, &lines, "\n");
    text = text_replace(a, text, FOLDER_PROJECT, "'\"$PWD\"'");
    text = text_replace(a, text, FOLDER_PACKAGES, "'\"${CONDA_PREFIX:-/usr}\"'");
    const text_list secrets = conceal_names(a, build);
    EACH(name, &secrets) {
        text = text_replace(a, text, text_format(a, CONCEAL_OPENING "%s}", *name),
                            text_format(a, "'\"$%s\"'", *name));
    }
    return text;
}

/* Where others get a source from. They have no key for a forge, and no origin has a working tree.
 */
static const char *public_address(arena *a, const source *pinned)
{
    const char *origin = pinned->kind == SOURCE_COMMIT ? lineage_origin(a, pinned->url) : NULL;
    const char *url = origin && !url_local_path(a, origin) ? origin : pinned->url;
    const url_parts parts = url_split(a, url);
    return text_equal(parts.scheme, "ssh") && text_among(parts.host, source_forges)
               ? text_format(a, "https://%s/%s", parts.host, parts.path + (*parts.path == '/'))
               : masker_text(a, NULL, url_public(a, url));
}

static const char *folder_for(arena *a, const char *url)
{
    const char *name = path_name(lineage_home(a, url));
    return isalnum((unsigned char)*name) && text_quote(a, name) == name ? name : "project";
}

static const char *submodules_line(arena *a, const matrix *m, bool local)
{
    text_list skipped = {0};
    EACH(pattern, &m->skip_submodules) {
        text_list_add(a, &skipped, text_format(a, ":!%s", *pattern));
    }
    return text_format(a, "git %ssubmodule update --init --recursive%s%s",
                       local ? "-c protocol.file.allow=always " : "",
                       skipped.count > 0 ? " -- ." : "", quoted(a, &skipped));
}

static const char *source_lines(arena *a, const matrix *m, const source *pinned)
{
    const char *url = public_address(a, pinned);
    const char *folder = folder_for(a, url);
    const char *local = url_local_path(a, url);
    bool copied = local && pinned->kind != SOURCE_COMMIT;
    text_list lines = {0};
    text_list_add_all(a, &lines,
                      copied ? text_format(a, "cp -R %s/. %s", text_quote(a, local), folder)
                             : text_format(a, "git clone %s %s", text_quote(a, url), folder),
                      text_format(a, "cd %s", folder), NULL);
    if (!copied) {
        /* A pull request's commit is in no clone. */
        bool hidden = text_starts(pinned->ref, "refs/") || text_starts(pinned->ref, "pull/") ||
                      text_starts(pinned->ref, "merge-requests/");
        text_list_add_all(
            a, &lines, hidden ? text_format(a, "git fetch origin %s", pinned->commit) : NULL, NULL);
        text_list_add_all(a, &lines, text_format(a, "git checkout -q %s", pinned->commit),
                          pinned->checkouts.count > 1 ? submodules_line(a, m, local) : NULL, NULL);
    }
    if (*pinned->subdir) {
        text_list_add(
            a, &lines,
            text_format(a, "cd %s", text_quote(a, text_format(a, "./%s", pinned->subdir))));
    }
    if (copied && text_equal(m->build.recipe, "cmake")) {
        text_list_add(a, &lines, "rm -rf build/CMakeCache.txt build/CMakeFiles");
    }
    return text_list_join(a, &lines, "\n");
}

build_guide guide_of(arena *a, const matrix *m, const source *pinned)
{
    matrix_build build = m->build;
    build.check_load = build.check_gpu = NULL;
    build_guide guide = {.recipe = build.recipe,
                         .source = source_lines(a, m, pinned),
                         .build = build_lines(a, &build),
                         .forced = build.force_targets,
                         .packages = build.packages,
                         .variables = conceal_names(a, &build)};
    text_list_merge(a, &guide.variables, &build.secrets);
    text_list_merge(a, &guide.variables, &build.pass_env);
    return guide;
}
