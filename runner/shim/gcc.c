/* The shim as gcc, g++ and as. nvcc has the host compiler make the object of every CUDA source,
 * with the device code in it, so this is where a unit is seen whatever nvcc was asked to do. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "shim/cache.h"
#include "shim/detection.h"
#include "shim/host_side.h"
#include "shim/skim.h"
#include "shim/spelling.h"
#include "shim/steps.h"
#include "shim/toolkit_parts.h"

/* nvcc tells its children where it lives. NULL when no nvcc started this call. */
static const char *calling_nvcc(arena *a)
{
    const char *here = getenv("_HERE_");
    return here ? path_real(a, path_join(a, here, "nvcc")) : NULL;
}

/* What nvcc generates starts with a line marker that names the source. */
static const char *source_behind(arena *a, const char *generated)
{
    char first[4200] = "";
    FILE *file = fopen(generated, "re");
    if (file) {
        if (!fgets(first, sizeof first, file) || fnmatch("# [01] \"*", first, 0) != 0) {
            first[0] = '\0';
        }
        fclose(file);
    }
    const char *named = text_after(a, first, "\"", "\"");
    return named ? named : generated;
}

static void record_stranger(shim *s, const char *subject, const char *what, const char *place)
{
    /* Before anything else, nvcc tries the host compiler on a file of its own. */
    if (place && subject && !text_starts(path_name(subject), NVCC_TEMPORARY)) {
        shim_record(s, (call){.kind = CALL_STRANGER,
                              .source = subject,
                              .detail = text_format(s->a, "%s%s", what, place)});
    }
}

static void record_strangers(shim *s, const char *driver, const gcc_line *line, const char *nvcc)
{
    arena *a = s->a;
    const char *input = line->inputs.count > 0 ? line->inputs.items[0] : NULL;
    const char *subject = line->links && line->output ? line->output : input;
    if (nvcc && !text_equal(nvcc, path_real(a, path_join(a, s->setup.tools.cuda.bin, "nvcc")))) {
        record_stranger(s, subject, "", nvcc);
    } else if (line->links) {
        record_stranger(s, subject, "the CUDA runtime in ", other_toolkit_runtime(s, driver, line));
    }
}

static void note_preprocessed(shim *s, const char *input, const char *made)
{
    text_list headers = headers_of_preprocessed(s->a, made);
    record_stranger(s, input, "the CUDA headers in ", other_toolkit_headers(s, &headers));
    bool by_nvcc = calling_nvcc(s->a);
    for (size_t i = 0; by_nvcc && i < headers.count; i++) {
        if (text_ends(headers.items[i], ".cu") && !text_equal(headers.items[i], input)) {
            shim_record(s, (call){.kind = CALL_INCLUDED, .source = headers.items[i]});
        }
    }
}

static bool reads_a_pipe(const gcc_line *line)
{
    const char *input = line->inputs.count > 0 ? line->inputs.items[0] : "-";
    return text_equal(input, "-") || text_list_has(&line->reading, "-") ||
           text_starts(input, "/dev/");
}

/* What nvcc generates has been through the preprocessor already. */
static bool is_generated(const char *input)
{
    return fnmatch("*@(.cudafe1.cpp|.ii|link.stub|tmpxft_*)", input, FNM_EXTMATCH) == 0;
}

/* Flags cannot tell which headers a source takes: it may name them itself, and gcc has folders of
 * its own. So where the call leaves no preprocessed text, gcc is asked. */
static int note_headers(shim *s, const char *driver, const gcc_line *line, const text_list *words)
{
    const char *input = line->inputs.items[0];
    struct stat info;
    if (s->headers_noted || is_generated(input) || stat(input, &info) != 0 ||
        S_ISFIFO(info.st_mode) ||
        calls_is_configure_test(path_absolute(s->a, NULL, line->output ? line->output : input))) {
        return 0;
    }
    if (line->preprocesses && line->output && text_ends(line->output, ".ii")) {
        note_preprocessed(s, input, line->output);
        return 0;
    }
    text_list headers;
    if (!headers_of_call(&headers, s->a, driver, words)) {
        return shim_note_end(s, driver, -1);
    }
    record_stranger(s, input, "the CUDA headers in ", other_toolkit_headers(s, &headers));
    return 0;
}

static void record_unit(shim *s, const gcc_line *line)
{
    const char *input = line->inputs.items[line->inputs.count - 1];
    /* CUDA 8 preprocesses what it has generated, and compiles that. */
    input = text_ends(input, ".ii") ? source_behind(s->a, input) : input;
    binary object = binary_read(s->a, line->output);
    if (object.images.count > 0) {
        shim_record(s, (call){.kind = text_ends(input, "link.stub") ? CALL_DEVICE_LINK : CALL_UNIT,
                              .source = source_behind(s->a, input),
                              .images = object.images});
    }
}

/* A Makefile looks for a library's headers where a distribution puts them. */
static void add_packaged_folders(text_list *words, const shim *s)
{
    const char *root = s->setup.tools.packages.root;
    EACH(word, &s->words) {
        const char *folder = text_starts(*word, "-I") ? *word + strlen("-I") : *word;
        const char *below = path_below(folder, "/usr/include");
        below = below ? below : path_below(folder, "/usr/local/include");
        const char *packaged =
            below && *below ? text_format(s->a, "%s/include/%s", root, below) : NULL;
        if (packaged && !path_exists(folder) && path_is_folder(packaged)) {
            text_list_add_all(s->a, words, "-isystem", packaged, NULL);
        }
    }
}

/* These libraries keep their headers further down, where a project may expect gcc to look. */
static void add_versioned_folders(text_list *words, const shim *s)
{
    static const char *const places[] = {"include/eigen3", "include/opencv4", "include/opencv5",
                                         "lib/python3.*/site-packages/numpy/*core/include"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const text_list found =
            path_glob(s->a, path_join(s->a, s->setup.tools.packages.root, places[i]));
        text_list_add_all(s->a, words, found.count > 0 ? "-idirafter" : NULL,
                          found.count > 0 ? found.items[0] : NULL, NULL);
    }
}

static text_list steer(const shim *s, const gcc_line *line)
{
    arena *a = s->a;
    const toolchain *gcc = &s->setup.tools.gcc;
    const toolchain *packages = &s->setup.tools.packages;
    text_list words = {0};
    text_list_extend(a, &words, &gcc->flags);
    if (gcc->specs && line->links) {
        text_list_add(a, &words, text_format(a, "-specs=%s", shim_path(s, SHIM_SPECS)));
    }
    text_list_extend(a, &words, &s->words);
    /* CMake tests how Fortran calls C with LTO, which only a gfortran of this gcc's version could
     * link. */
    if (text_list_has(&s->words, "-ffat-lto-objects") &&
        strstr(path_absolute(a, NULL, "."), "/CMakeFiles/FortranCInterface")) {
        text_list_add(a, &words, "-fno-lto");
    }
    if (packages->kind) {
        text_list_add_all(a, &words, "-isystem", path_join(a, packages->root, "include"), NULL);
        add_packaged_folders(&words, s);
        add_versioned_folders(&words, s);
    }
    if (packages->include) {
        text_list_add_all(a, &words, "-isystem", packages->include, NULL);
    }
    if (s->setup.tools.torch.include) {
        text_list_add_all(a, &words, "-isystem", s->setup.tools.torch.include, NULL);
    }
    if (packages->kind && line->links) {
        const char *folder = shim_path(s, WORK_PACKAGES);
        text_list_add_all(a, &words, "-L", folder, "-L", shim_path(s, WORK_KIT "/lib64"),
                          "-Xlinker", text_format(a, "-rpath=%s", folder), NULL);
    }
    if (line->links && skim_applies(s, WORK_GLANCE, ".")) {
        text_list_add(a, &words, SKIM_LINK_FLAG);
    }
    /* Last, where a machine with a GPU has the driver's libraries. */
    if (line->links) {
        const char *stubs = shim_path(s, WORK_STUBS);
        text_list_add_all(a, &words, "-L", stubs, "-Xlinker",
                          text_format(a, "-rpath-link=%s", stubs), NULL);
    }
    return words;
}

/* conda-forge builds its libraries with a newer gcc than most cells have, and they find their own
 * libstdc++ as they are loaded. Whether a link has failed over that and nothing else. */
static bool lacks_only_their_runtime(const shim *s)
{
    const char *root = s->setup.tools.packages.root;
    text_list lines = text_split(s->a, s->held ? s->held : "", "\n");
    bool found = false;
    EACH(line, &lines) {
        if (strstr(*line, "undefined reference")) {
            bool theirs = strstr(*line, root) || strstr(*line, shim_path(s, WORK_PACKAGES));
            if (!theirs || fnmatch("*.so*: undefined reference to *@*@(GLIBCXX|CXXABI|GCC)_*",
                                   *line, FNM_EXTMATCH) != 0) {
                return false;
            }
            found = true;
        }
    }
    return found;
}

/* What the first try says is held, since it would pass for the cause of a later failure. */
static int run_link(shim *s, const char *driver, const text_list *words)
{
    if (!s->setup.tools.packages.kind) {
        return shim_run(s, driver, words);
    }
    int code = shim_run_held(s, driver, words, 0);
    if (code == 0 || !lacks_only_their_runtime(s)) {
        return shim_release(s, code);
    }
    s->held = NULL;
    fputs("cusweep: the libraries of build.packages bring a libstdc++ of their own\n", stderr);
    text_list lenient = {0};
    text_list_extend(s->a, &lenient, words);
    text_list_add(s->a, &lenient, "-Wl,--allow-shlib-undefined");
    return shim_run(s, driver, &lenient);
}

/* What is recorded of its headers is kept with it. */
static int run_noting(shim *s, piece *work)
{
    const gcc_line *line = work->context;
    int code = shim_run_held(s, work->program, &work->words, 0);
    int asked = note_headers(s, work->program, line, &work->words);
    return code == 0 ? asked : code;
}

static int run_shared(shim *s, piece *work, const gcc_line *line)
{
    work->run = run_noting;
    work->context = (void *)line;
    int code = shim_release(s, piece_do(s, work));
    s->headers_noted = true;
    return code;
}

static int run_for_project(shim *s, const char *driver, const gcc_line *line,
                           const text_list *words)
{
    /* A compiler that reads a pipe must not hold the slot that its writer waits for. */
    if (reads_a_pipe(line)) {
        return shim_run(s, driver, words);
    }
    if (detection_applies(s, &line->inputs)) {
        return detection_run(s, driver, words, &line->inputs, line->output);
    }
    const char *input = line->inputs.items[0];
    bool single = line->compiles && line->inputs.count == 1 &&
                  fnmatch("*.@(c|cc|cpp|cxx|C)", input, FNM_EXTMATCH) == 0;
    piece work = {.program = driver, .words = *words};
    int code = 0;
    if (single && skim_applies(s, WORK_SKIM, input)) {
        code = skim_gcc(s, driver, line, words);
    } else if (single && cache_gcc(&work, s, input, line->output)) {
        code = run_shared(s, &work, line);
    } else {
        shim_take_slot(s);
        code = (line->links ? run_link : shim_run)(s, driver, words);
    }
    if (single && code != 0) {
        shim_record(s, (call){.kind = CALL_FAILED, .source = input, .detail = FAILED_GCC});
    }
    return code;
}

static int run_for_nvcc(shim *s, const char *driver, const gcc_line *line, const text_list *words)
{
    /* Before anything else, nvcc tries the host compiler on a file of its own. */
    bool heavy =
        line->inputs.count > 0 && !(line->preprocesses && is_generated(line->inputs.items[0]));
    if (heavy && getenv(STEPS_VARIABLE)) {
        piece work = {.program = driver, .words = *words};
        int code = 0;
        if (host_side_preprocesses(&work, s, line)) {
            return run_shared(s, &work, line);
        }
        if (host_side_compile(&code, s, &work, line)) {
            return shim_release(s, code);
        }
        shim_take_slot(s);
    }
    return (line->links ? run_link : shim_run)(s, driver, words);
}

static int drive(shim *s, const char *driver)
{
    gcc_line line = gcc_line_parse(s->a, &s->words);
    const char *nvcc = calling_nvcc(s->a);
    shim_leave_path(s);
    record_strangers(s, driver, &line, nvcc);
    text_list words = steer(s, &line);
    int code = (nvcc ? run_for_nvcc : run_for_project)(s, driver, &line, &words);
    if (nvcc && code == 0 && line.compiles && line.output && line.inputs.count > 0) {
        record_unit(s, &line);
    }
    if (line.reads_source && !reads_a_pipe(&line)) {
        int asked = note_headers(s, driver, &line, &words);
        code = code == 0 ? asked : code;
    }
    if (!nvcc && code == 0 && line.inputs.count > 0 && (line.links || line.compiles)) {
        shim_record_made(s, CALL_MADE,
                         line.links && !line.output
                             ? "a.out"
                             : shim_output(s, line.output, line.inputs.items[0], ".o"));
    }
    for (size_t i = 0; !nvcc && code != 0 && line.links && i < line.inputs.count; i++) {
        shim_record_unlinked(s, line.inputs.items[i], false);
    }
    return code;
}

int shim_gcc(shim *s)
{
    return drive(s, s->setup.tools.gcc.c_program);
}

int shim_gxx(shim *s)
{
    return drive(s, s->setup.tools.gcc.program);
}

/* The one that this gcc would have taken: it may have its own, or compile for another processor. */
static const char *assembler_of(arena *a, const char *driver)
{
    process_spec spec = {.quiet_errors = true};
    text_list_add_all(a, &spec.argv, driver, "-print-prog-name=as", NULL);
    const char *said = NULL;
    return driver && process_capture(&said, a, &spec) == 0 ? text_trim(a, said) : "as";
}

/* Every gcc looks for its assembler on COMPILER_PATH first, and a distribution's on PATH too. The
 * cell's own is run without the shim on either, so one that arrives here was called past it. */
int shim_as(shim *s)
{
    shim_leave_path(s);
    const char *driver = getenv("COLLECT_GCC");
    int code = shim_run(s, assembler_of(s->a, driver), &s->words);
    gcc_line line = gcc_line_parse(s->a, &s->words);
    if (code != 0 || !driver || !line.output) {
        return code;
    }
    binary object = binary_read(s->a, line.output);
    for (size_t i = 0; i < object.compilers.count; i++) {
        shim_record(
            s,
            (call){.kind = CALL_OTHER_GCC, .source = object.compilers.items[i], .detail = driver});
    }
    const char *nvcc = calling_nvcc(s->a);
    if (nvcc && object.images.count > 0) {
        shim_record(s, (call){.kind = CALL_STRANGER,
                              .detail = text_format(s->a, "%s with %s", nvcc, driver)});
    }
    return code;
}
