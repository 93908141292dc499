/* The shim as nvcc. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "model/target.h"
#include "sandbox/environment.h"
#include "shim/cache.h"
#include "shim/detection.h"
#include "shim/skim.h"

/* Set while the cell's nvcc runs: a wrapper script of the user's may lead back to the shim. */
#define INSIDE "CUSWEEP_INSIDE_NVCC"

/* The first toolkit that reads NVCC_APPEND_FLAGS. Older ones ignore the variable without a word, so
 * they cannot be asked. */
#define WITH_VARIABLES "11.5"

#define NO_WORD_FROM_HOST "nvcc fatal   : Failed to preprocess host compiler properties.\n"

enum {
    STAGE_NOT_STARTED = 127
};

static bool is_before(const shim *s, const char *version)
{
    return version_compare(s->setup.tools.cuda.version, version) < 0;
}

static void add_variable(arena *a, text_list *words, const char *name)
{
    const char *value = getenv(name);
    text_list more = nvcc_words_of_variable(a, value ? value : "");
    text_list_extend(a, words, &more);
}

/* The line as nvcc will see it. */
static nvcc_line whole_line(const shim *s)
{
    if (is_before(s, WITH_VARIABLES)) {
        return nvcc_line_parse(s->a, &s->words);
    }
    text_list words = {0};
    add_variable(s->a, &words, "NVCC_PREPEND_FLAGS");
    text_list_extend(s->a, &words, &s->words);
    add_variable(s->a, &words, "NVCC_APPEND_FLAGS");
    return nvcc_line_parse(s->a, &words);
}

typedef enum {
    HOST_SHIM,    /* the shim, by any of its names */
    HOST_DIRECT,  /* the cell's gcc, but past the shim */
    HOST_WRAPPED, /* MPI's wrapper around the shim */
    HOST_STRANGER /* another compiler */
} host_kind;

/* The compiler that it would start: not every MPI reads the variables that name the shim. */
static const char *behind_mpi_wrapper(arena *a, const char *wrapper)
{
    process_spec asked = {.quiet_errors = true};
    text_list_add_all(a, &asked.argv, wrapper, "-show", NULL);
    const char *command;
    return text_starts(path_name(wrapper), "mpi") && process_capture(&command, a, &asked) == 0
               ? path_find_program(a, text_slice(a, command, strcspn(command, " \n")), NULL)
               : NULL;
}

static bool is_the_shim(const shim *s, const char *program)
{
    const char *real = program ? path_real(s->a, program) : NULL;
    return real && path_below(real, shim_path(s, WORK_KIT));
}

static host_kind classify_host(const shim *s, const char *ccbin)
{
    arena *a = s->a;
    const char *program =
        path_find_program(a, path_is_folder(ccbin) ? path_join(a, ccbin, "gcc") : ccbin, NULL);
    if (is_the_shim(s, program)) {
        return HOST_SHIM;
    }
    if (program && is_the_shim(s, behind_mpi_wrapper(a, program))) {
        return HOST_WRAPPED;
    }
    const char *real = program ? path_real(a, program) : NULL;
    const toolchain *gcc = &s->setup.tools.gcc;
    bool same = text_equal(real, path_real(a, gcc->program)) ||
                text_equal(real, path_real(a, gcc->c_program));
    return same ? HOST_DIRECT : HOST_STRANGER;
}

/* The host compiler to name. `foreign`: nvcc starts a program other than the shim. */
static const char *choose_host(shim *s, const nvcc_line *line, bool *foreign)
{
    const char *named = line->ccbin ? line->ccbin : getenv("NVCC_CCBIN");
    host_kind host = named ? classify_host(s, named) : HOST_DIRECT;
    *foreign = host == HOST_STRANGER || host == HOST_WRAPPED;
    for (size_t i = 0; host == HOST_STRANGER && i < line->inputs.count; i++) {
        shim_record(s, (call){.kind = CALL_STRANGER,
                              .source = line->inputs.items[i],
                              .detail = text_format(s->a, "the host compiler %s", named)});
    }
    return host == HOST_DIRECT ? shim_path(s, WORK_KIT "/bin/g++") : named;
}

static bool names_only_our_targets(const shim *s, const nvcc_line *line)
{
    arena *a = s->a;
    text_list flags = target_flags(a, s->setup.target);
    text_list ours = text_split(a, text_list_join(a, &flags, " "), " =,");
    text_list theirs = text_split(a, text_list_join(a, &line->targets, " "), " =,[]\"");
    for (size_t i = 0; i < theirs.count; i++) {
        if (theirs.items[i][0] != '-' && !text_list_has(&ours, theirs.items[i])) {
            return false;
        }
    }
    return true;
}

static text_list choose_targets(shim *s, const nvcc_line *line)
{
    bool named = line->targets.count > 0;
    if (line->inputs.count == 0) {
        return line->targets;
    }
    /* What CMake learns from its ABI test is the same for every target, and the probe has tried
     * ours. Some versions read the targets back from its other test. */
    if (detection_applies(s, &line->inputs) &&
        (!named ||
         (strstr(line->inputs.items[0], "CompilerABI") && names_only_our_targets(s, line)))) {
        return (text_list){0};
    }
    /* For nvcc's default instead, the code might fail where it builds on the cell's GPU. */
    if (line->native && !s->setup.force_targets) {
        for (size_t i = 0; i < line->inputs.count; i++) {
            shim_record(s, (call){.kind = CALL_NATIVE, .source = line->inputs.items[i]});
        }
        return nvcc_line_target_flags(s->a, line, s->setup.target);
    }
    if (named && !(s->setup.force_targets && names_only_our_targets(s, line))) {
        shim_record(s, (call){.kind = s->setup.force_targets ? CALL_DROPPED : CALL_OWN_TARGETS,
                              .source = line->inputs.items[0],
                              .detail = text_list_join(s->a, &line->targets, " ")});
    }
    if (named && !s->setup.force_targets) {
        return line->targets;
    }
    return nvcc_line_target_flags(s->a, line, s->setup.target);
}

/* A bare cubin does not show an `a` or `f` suffix, so it is taken from the flags. */
static void restore_suffix(arena *a, image *cubin, const char *flags)
{
    for (const char *suffix = "af"; *suffix; suffix++) {
        if (text_starts(cubin->target, "sm_") &&
            strstr(flags, text_format(a, "%s%c", cubin->target + strlen("sm"), *suffix))) {
            cubin->target = text_format(a, "%s%c", cubin->target, *suffix);
            return;
        }
    }
}

/* Other outputs are recorded when nvcc calls the shim as gcc; these involve no host compile. */
static void record_modules(shim *s, const nvcc_line *line, const text_list *targets)
{
    for (size_t i = 0; i < line->inputs.count; i++) {
        binary made =
            binary_read(s->a, shim_output(s, line->output, line->inputs.items[i], line->module));
        if (made.images.count == 1 && text_equal(line->module, ".cubin")) {
            restore_suffix(s->a, &made.images.items[0], text_list_join(s->a, targets, " "));
        }
        shim_record(
            s, (call){.kind = CALL_MODULE, .source = line->inputs.items[i], .images = made.images});
    }
}

/* With one target and no module, it only preprocesses, or makes code that is not read. */
static bool compiles(const nvcc_line *line)
{
    return line->module || !line->one_target;
}

static void record_sources(shim *s, const nvcc_line *line, const char *kind)
{
    for (size_t i = 0; compiles(line) && i < line->inputs.count; i++) {
        if (nvcc_line_is_cuda(line, line->inputs.items[i])) {
            shim_record_made(s, kind, line->inputs.items[i]);
        }
    }
}

static void record_success(shim *s, const nvcc_line *line)
{
    record_sources(s, line, CALL_COMPILED);
    if (compiles(line) && line->inputs.count > 0) {
        const char *ending = line->module ? line->module : ".o";
        shim_record_made(s, CALL_MADE,
                         !line->compile_only && !line->output
                             ? "a.out"
                             : shim_output(s, line->output, line->inputs.items[0], ending));
    }
}

static void record_failure(shim *s, const nvcc_line *line)
{
    for (size_t i = 0; i < line->inputs.count; i++) {
        const char *input = line->inputs.items[i];
        bool is_cuda = nvcc_line_is_cuda(line, input);
        shim_record(s, (call){.kind = CALL_FAILED,
                              .source = input,
                              .detail = is_cuda ? FAILED_CUDA : FAILED_NVCC});
        if (!line->compile_only) {
            shim_record_unlinked(s, input, is_cuda);
        }
    }
}

/* The call as it is to be run. */
typedef struct {
    const char *host;
    bool foreign_host;
    text_list targets;
} steering;

static text_list rewritten(const shim *s, const nvcc_line *line, const steering *way)
{
    text_list words = {0};
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    text_list_add_all(s->a, &words, "-ccbin", way->host, NULL);
    text_list_extend(s->a, &words, &way->targets);
    text_list_extend(s->a, &words, &line->others);
    return words;
}

/* The project's words stay as they are, unless some of them have to go. */
static text_list amended(const shim *s, const nvcc_line *line, const steering *way)
{
    bool named = line->targets.count > 0;
    if ((named && way->targets.items != line->targets.items) ||
        (line->ccbin && way->host != line->ccbin)) {
        return rewritten(s, line, way);
    }
    text_list words = {0};
    text_list_add_all(s->a, &words, line->ccbin ? NULL : "-ccbin", way->host, NULL);
    text_list_extend(s->a, &words, named ? &(text_list){0} : &way->targets);
    text_list_extend(s->a, &words, &s->words);
    return words;
}

/* Two calls that keep their files for sources of one name write the same ones. A project that
 * builds serially never meets that, but a sweep builds in parallel. The locks last to the end. */
static void wait_for_kept_names(shim *s, const nvcc_line *line)
{
    arena *a = s->a;
    text_list stems = {0};
    for (size_t i = 0; line->keeps && i < line->inputs.count; i++) {
        const char *name = path_name(line->inputs.items[i]);
        text_list_add_once(a, &stems, digest_text(a, text_slice(a, name, strcspn(name, "."))));
    }
    text_list_sort(&stems);
    EACH(stem, &stems) {
        error unlocked;
        file_lock(a, shim_path(s, text_format(a, WORK_TMP "/" SHIM_SCRATCH "kept-%s", *stem)), true,
                  &unlocked);
    }
}

static int run_steered(shim *s, const nvcc_line *line, const steering *way)
{
    const char *nvcc = s->setup.tools.cuda.program;
    const char *input = line->inputs.count > 0 ? line->inputs.items[0] : "-";
    if (!way->foreign_host && detection_applies(s, &line->inputs)) {
        text_list words = rewritten(s, line, way);
        return detection_run(s, nvcc, &words, &line->inputs, line->output);
    }
    bool piped = text_equal(input, "-") || text_starts(input, "/dev/");
    text_list words = amended(s, line, way);
    if (!way->foreign_host && line->makes_object && line->inputs.count == 1 &&
        nvcc_line_is_cuda(line, input) && !piped && cache_nvcc(s, &words, line)) {
        return 0;
    }
    wait_for_kept_names(s, line);
    if (!piped) {
        shim_take_slot(s);
    }
    return shim_run(s, nvcc, &words);
}

/* nvcc gives no reason when the machine has no process or memory to spare. Its host compiler is the
 * shim, which would have said a word of its own had it run and failed. */
static void explain_silence(shim *s, int code, const steering *way)
{
    static const char words[] = "error: nvcc could not start one of its stages\n";
    bool no_host = code != 0 && !way->foreign_host && text_equal(s->said, NO_WORD_FROM_HOST);
    if (code == STAGE_NOT_STARTED || no_host) {
        fputs(words, stderr);
        s->said = text_format(s->a, "%s%s", s->said && !no_host ? s->said : "", words);
    }
}

static bool compiles_gpu_test(const nvcc_line *line)
{
    return line->inputs.count == 1 && text_equal(path_name(line->inputs.items[0]), CMAKE_GPU_TEST);
}

/* The words that the call needs beside the project's. */
static text_list additions(const shim *s, const nvcc_line *line)
{
    text_list words = {0};
    if (compiles_gpu_test(line)) {
        text_list_add_all(s->a, &words, "-include", shim_path(s, CMAKE_NATIVE_HEADER), NULL);
    }
    /* The device linker does not pass through the shim as gcc, which names these for the host's. */
    if (s->setup.tools.packages.kind && !line->compile_only && line->inputs.count > 0) {
        text_list_add(s->a, &words,
                      text_format(s->a, "-Xnvlink=-L%s,-L%s", shim_path(s, WORK_PACKAGES),
                                  shim_path(s, WORK_KIT "/lib64")));
    }
    return words;
}

static bool is_glanced_at(const shim *s, const nvcc_line *line)
{
    EACH(input, &line->inputs) {
        if (compiles(line) && skim_applies(s, WORK_GLANCE, *input) &&
            nvcc_line_is_cuda(line, *input)) {
            return true;
        }
    }
    return false;
}

int shim_nvcc(shim *s)
{
    if (getenv(INSIDE)) {
        return shim_run(s, path_join(s->a, s->setup.tools.cuda.bin, "nvcc"), &s->words);
    }
    setenv(INSIDE, "1", 1);
    nvcc_line line = whole_line(s);
    text_list more = additions(s, &line);
    text_list_extend(s->a, &line.others, &more);
    text_list_extend(s->a, &more, &s->words);
    s->words = more;
    if (line.allows_any_gcc) {
        shim_record(s, (call){.kind = CALL_ANY_GCC});
    }
    steering way = {.targets = choose_targets(s, &line)};
    way.host = choose_host(s, &line, &way.foreign_host);
    record_sources(s, &line, CALL_BEGUN);
    if (is_glanced_at(s, &line)) {
        int code = skim_nvcc(s, &line, way.host);
        if (code != 0) {
            record_failure(s, &line);
        }
        return code;
    }
    int code = run_steered(s, &line, &way);
    explain_silence(s, code, &way);
    if (code == 0 && line.module) {
        record_modules(s, &line, &way.targets);
    }
    (code == 0 ? record_success : record_failure)(s, &line);
    return code;
}
