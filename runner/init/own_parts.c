#include "init/own_parts.h"

#include <string.h>

#include "base/file.h"
#include "matrix/matrix.h"

#define PREFIX ".installed"
#define REASON "this library of the project's is built first"

enum {
    MOST_WAYS = 3
};

static const char *missed_library(arena *a, const char *complaint)
{
    return survey_match(
        a, complaint,
        "(?|cannot find -l([\\w+-]+)|/lib([\\w+-]+)\\.(?:a|so)(?:', needed|: No such)|"
        "provided by '([\\w+-]+)|Could (?-i:NOT) find ([\\w+-]+)|"
        "set to NOTFOUND.*?CMake files: (?:lib_?)?([a-z0-9]+))");
}

static bool is_folder_of(arena *a, const char *file, const char *name)
{
    return survey_named_like(path_parent(a, file),
                             text_format(a, "?(lib)%s?([-_]@(master|main|[0-9]*))", name));
}

static bool has_rule_for(const survey *s, const char *makefile, const char *name)
{
    return survey_match(
        s->a, survey_text(s->a, s->folder, makefile),
        text_format(s->a,
                    "^(?:\\w+[\\t\\x20]*:?=[\\t\\x20]*)?\\S*\\blib\\Q%s\\E\\.(?:a|so)\\s*(?::|$)",
                    name));
}

static draft_line remedy(line_kind kind, const char *text)
{
    return (draft_line){.kind = kind, .text = text, .reason = REASON, .supplies = true};
}

/* It is left in its `build` folder too, where projects look for it. */
static guesses with_cmake(const survey *s, const char *lists)
{
    arena *a = s->a;
    const char *folder = text_quote(a, text_format(a, "./%s", path_parent(a, lists)));
    const char *script =
        text_format(a,
                    "cmake -S %s -B %s/build -DCMAKE_POSITION_INDEPENDENT_CODE=ON "
                    "-DBUILD_TESTING=OFF -DBUILD_EXAMPLES=OFF -DCMAKE_INSTALL_LIBDIR=lib "
                    "-DCMAKE_INSTALL_PREFIX=\"$PWD\"/" PREFIX "\n"
                    "cmake --build %s/build\n"
                    "cmake --install %s/build",
                    folder, folder, folder, folder);
    guesses lines = {0};
    LIST_ADD(a, &lines, remedy(LINE_PREPARE, script));
    if (text_equal(s->recipe, "cmake")) {
        LIST_ADD(a, &lines, remedy(LINE_ARG, "-DCMAKE_PREFIX_PATH=" FOLDER_PROJECT "/" PREFIX));
    }
    return lines;
}

void offer_own_part(const survey *s, drafts *out, const draft *d, const char *complaint)
{
    arena *a = s->a;
    const char *name = missed_library(a, complaint);
    /* Its `src/mpi` is a part that uses MPI. */
    if (!name || survey_match(a, name, "\\A(?:mpi|openmp|cuda\\w*|python\\d?|opengl|opencl)\\z")) {
        return;
    }
    const size_t most = out->count + MOST_WAYS;
    EACH(file, &s->makefiles) {
        if (out->count < most && strchr(*file, '/') &&
            (is_folder_of(a, *file, name) || has_rule_for(s, *file, name))) {
            draft_line line = remedy(
                LINE_PREPARE, text_format(a, "make -C %s", text_quote(a, path_parent(a, *file))));
            offer_each(a, out, d, (guesses){&line, 1});
        }
    }
    EACH(file, &s->cmake_lists) {
        if (out->count < most && is_folder_of(a, *file, name) &&
            survey_match(a, survey_text(a, s->folder, *file), "^\\s*project\\s*\\(")) {
            offer_together(a, out, d, with_cmake(s, *file));
        }
    }
}
