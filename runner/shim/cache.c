#include "shim/cache.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "shim/steps.h"
#include "shim/toolkit_parts.h"
#include "toolchain/fingerprint.h"

#define FOR_THE_TOOLKIT                                                                            \
    "NVCC_*|NVVM*|LIBNVVM*|PTXAS_*|CUDAFE_*|CICC_*|LANG|LANGUAGE|LC_*|LD_PRELOAD"
#define FOR_GCC                                                                                    \
    "PATH|?(SYSTEM_)INCLUDES|LIBRARIES|COMPILER_PATH|GCC_*|CCC_*|CLANG_*|?(LD_)LIBRARY_PATH|"      \
    "CPATH|"                                                                                       \
    "C?(PLUS)_INCLUDE_PATH|SOURCE_DATE_EPOCH|DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES"

/* Those that differ between calls which do the same. */
#define PASSING                                                                                    \
    "MAKE*|MFLAGS|*_JOBS|CMAKE_BUILD_PARALLEL_LEVEL|?(OLD)PWD|SHLVL|_|GLIBC_TUNABLES|CUSWEEP_@("   \
    "CALLS|HAS_SLOT)"

static text_list variables_like(arena *a, const char *pattern)
{
    text_list found = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *name = text_slice(a, *entry, strcspn(*entry, "="));
        text_list_add_all(a, &found, fnmatch(pattern, name, FNM_EXTMATCH) == 0 ? *entry : NULL,
                          NULL);
    }
    text_list_sort(&found);
    return found;
}

static bool is_script(const char *program)
{
    char head[3] = "";
    FILE *file = program ? fopen(program, "re") : NULL;
    bool script = file && fgets(head, sizeof head, file) && text_equal(head, "#!");
    if (file) {
        fclose(file);
    }
    return script;
}

const char *cache_toolkit_key(const shim *s)
{
    text_list facts = variables_like(s->a, "@(" FOR_THE_TOOLKIT ")");
    text_list_add_all(s->a, &facts, CUSWEEP_VERSION, s->traced ? "traced" : "untraced",
                      path_absolute(s->a, NULL, "."), s->setup.tools.cuda.fingerprint, NULL);
    return digest_text(s->a, text_list_join(s->a, &facts, "\n"));
}

/* What -march=native stands for. */
static const char *processor(const shim *s, const text_list *words)
{
    error unknown;
    const char *about = strstr(text_list_join(s->a, words, " "), "=native")
                            ? file_read(s->a, NULL, "/proc/cpuinfo", &unknown)
                            : NULL;
    static const char *const lines[] = {"\nmodel name", "\nflags", "\nFeatures", "\nCPU part"};
    text_list facts = {0};
    for (size_t i = 0; about && i < COUNT_OF(lines); i++) {
        text_list_add_all(s->a, &facts, text_after(s->a, about, lines[i], "\n"), NULL);
    }
    return text_list_join(s->a, &facts, "\n");
}

/* A distribution's gcc takes its assembler from PATH, behind the shim's folder. A tracer sees that.
 */
static const char *assemblers_stamp(const shim *s)
{
    const char *search = getenv("PATH");
    text_list folders = text_split(s->a, search ? search : "", ":");
    text_list found = {0};
    EACH(folder, &folders) {
        const char *program = path_find_program(s->a, "as", *folder);
        const char *real = program ? path_real(s->a, program) : NULL;
        text_list_add_all(s->a, &found, real && !path_below(real, s->setup.root) ? real : NULL,
                          NULL);
    }
    return fingerprint_stamp(s->a, &found);
}

const char *cache_key(const shim *s)
{
    /* A script around a compiler may read any variable. */
    const toolset *tools = &s->setup.tools;
    bool wrapped = is_script(tools->gcc.program) || is_script(tools->gcc.c_program) ||
                   is_script(tools->cuda.program);
    text_list facts =
        variables_like(s->a, wrapped ? "!(" PASSING ")" : "@(" FOR_THE_TOOLKIT "|" FOR_GCC ")");
    text_list_add_all(s->a, &facts, CUSWEEP_VERSION, s->traced ? "traced" : "untraced",
                      s->setup.cache_key, processor(s, &s->words),
                      s->traced ? "" : assemblers_stamp(s), NULL);
    return digest_text(s->a, text_list_join(s->a, &facts, "\n"));
}

const char *cache_source_key(const shim *s, const char *input)
{
    struct stat info;
    const char *content =
        stat(input, &info) == 0 && S_ISREG(info.st_mode) ? digest_file(s->a, input) : NULL;
    return content ? text_format(s->a, "%s %s", path_absolute(s->a, NULL, "."), content) : NULL;
}

bool cache_suits_gcc(const shim *s, const text_list *words)
{
    static const char beyond_headers[] = "@(\\@*|-B*|-specs*|-fplugin*|-fprofile*|-fauto-profile*|?"
                                         "(-)-coverage|-ftest-coverage|-gsplit-dwarf|"
                                         "-save-temps*|-fdump*|-fstack-usage|-fcallgraph*|-fopt-"
                                         "info*|-fmodule*|-aux-info|-W[ap],*|-X*|-ftime-trace*|-MJ*"
                                         "|-include-pch|--config*|--serialize-diagnostics)";
    text_list own = *words;
    /* The first are the toolchain's. */
    size_t skipped = s->setup.tools.gcc.flags.count;
    own.items += skipped;
    own.count -= skipped;
    return !text_list_has_like(words, "@(*/dev/*|-gz*)") &&
           (s->traced || !text_list_has_like(&own, beyond_headers));
}

bool cache_includes_by_assembly(const char *text)
{
    return strstr(text, ".incbin") || strstr(text, ".include ");
}

static bool describe_call(piece *work, const shim *s, const char *input, const char *output)
{
    arena *a = s->a;
    output = shim_output(s, output, input, ".o");
    const char *content =
        piece_can_share(s) && !calls_is_configure_test(path_absolute(a, NULL, output))
            ? cache_source_key(s, input)
            : NULL;
    if (!content) {
        return false;
    }
    text_list_add_all(a, &work->facts, work->program, cache_key(s), content, NULL);
    text_list_extend(a, &work->facts, &work->words);
    text_list_add(a, &work->outputs, output);
    work->is_call = true;
    return true;
}

/* In a build that is not traced, the preprocessor tells what a compile reads. */
static bool preprocess(piece *work, shim *s, const gcc_line *line)
{
    arena *a = s->a;
    const char *made = shim_scratch(s, ".i");
    text_list words = {0};
    text_list_extend(a, &words, &line->reading);
    text_list_add_all(a, &words, "-E", "-o", made, NULL);
    error unreadable;
    shim_take_slot(s);
    bool fit = shim_run_held(s, work->program, &words, 0) == 0;
    s->held = NULL;
    const char *text = fit ? file_read(a, NULL, made, &unreadable) : NULL;
    work->reads = text ? headers_of_preprocessed(a, made) : (text_list){0};
    unlink(made);
    if (!text || cache_includes_by_assembly(text)) {
        return false;
    }
    memo_add_text(a, &work->inputs, text);
    long named = text_list_find(&work->words, "-MF");
    if (text_list_has_like(&work->words, "-M?(M)D")) {
        const char *object = work->outputs.items[0];
        text_list_add(
            a, &work->outputs,
            named >= 0 && (size_t)named + 1 < work->words.count
                ? work->words.items[named + 1]
                : path_join(a, path_parent(a, object), shim_output(s, NULL, object, ".d")));
    }
    return !text_list_has_like(&work->words, "-MF?*");
}

bool cache_gcc(piece *work, shim *s, const char *input, const char *output)
{
    if (!cache_suits_gcc(s, &work->words) || !describe_call(work, s, input, output)) {
        return false;
    }
    /* These have the words of response files too. */
    const gcc_line line = gcc_line_parse(s->a, &work->words);
    text_list_add(s->a, &work->facts, processor(s, &line.reading));
    return s->traced || preprocess(work, s, &line);
}

/* Where that nvcc is missing, the call is one step. */
static int run_nvcc(shim *s, piece *work)
{
    const char *stepping = shim_path(s, WORK_STEPS "/bin/nvcc");
    bool in_steps = path_exists(stepping);
    if (in_steps) {
        setenv(STEPS_VARIABLE, "1", 1);
    } else {
        shim_take_slot(s);
    }
    int code = shim_run_held(s, in_steps ? stepping : work->program, &work->words, 0);
    unsetenv(STEPS_VARIABLE);
    return code;
}

bool cache_nvcc(shim *s, const text_list *words, const nvcc_line *line)
{
    piece work = {
        .program = s->setup.tools.cuda.program, .words = *words, .in_steps = true, .run = run_nvcc};
    if (text_list_has_like(&line->others, "@(*/dev/*|-v|--verbose|?(-)-time*)") ||
        !describe_call(&work, s, line->inputs.items[0], line->output)) {
        return false;
    }
    /* These have the words of options files and variables too. */
    text_list_add(s->a, &work.facts, processor(s, &line->others));
    /* Without a tracer, what it reads is not known; its steps are shared all the same. */
    work.unfit = !s->traced;
    if (piece_do(s, &work) == 0) {
        shim_release(s, 0);
        return true;
    }
    s->held = NULL;
    setenv(SHIM_ALONE_VARIABLE, "1", 1);
    return false;
}
