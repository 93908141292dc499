#include "build/nvcc_line.h"

#include <string.h>

#include "base/file.h"
#include "build/nvcc_words.h"
#include "model/target.h"
#include "toolchain/probe.h"

enum {
    DEEPEST_OPTIONS_FILE = 16,
    MOST_OPTIONS_FILES = 256 /* a loop that forks would take for ever to reach that depth */
};

static const char *const target_options[] = {
    "-gencode", "--generate-code", "-arch", "--gpu-architecture", "-code", "--gpu-code", NULL};
static const char *const ccbin_options[] = {"-ccbin", "--compiler-bindir", NULL};
static const char *const output_options[] = {"-o", "--output-file", NULL};
static const char *const file_options[] = {"-optf", "--options-file", NULL};
static const char *const lto_flags[] = {"-dlto", "--dlink-time-opt", "-lto", "--lto", NULL};

/* Their value may be the next word, and may look like an option or an input. */
static const char *const other_valued_options[] = {"-Xcompiler",
                                                   "--compiler-options",
                                                   "-Xlinker",
                                                   "--linker-options",
                                                   "-Xptxas",
                                                   "--ptxas-options",
                                                   "-Xnvlink",
                                                   "--nvlink-options",
                                                   "-Xarchive",
                                                   "--archive-options",
                                                   "-Xfatbin",
                                                   "--fatbin-options",
                                                   "-Xcudafe",
                                                   "-Xcicc",
                                                   "-I",
                                                   "--include-path",
                                                   "-isystem",
                                                   "--system-include",
                                                   "-include",
                                                   "--pre-include",
                                                   "-D",
                                                   "--define-macro",
                                                   "-U",
                                                   "--undefine-macro",
                                                   "-L",
                                                   "--library-path",
                                                   "-l",
                                                   "--library",
                                                   "-x",
                                                   "--x",
                                                   "-MF",
                                                   "--dependency-output",
                                                   "-MT",
                                                   "--dependency-target-name",
                                                   "-odir",
                                                   "--output-directory",
                                                   "-keep-dir",
                                                   "--keep-dir",
                                                   "-std",
                                                   "--std",
                                                   "-t",
                                                   "--threads",
                                                   "-rdc",
                                                   "--relocatable-device-code",
                                                   "-cudart",
                                                   "--cudart",
                                                   "-maxrregcount",
                                                   "--maxrregcount",
                                                   "-Werror",
                                                   "--Werror",
                                                   "-diag-suppress",
                                                   "--diag-suppress",
                                                   "-default-stream",
                                                   "--default-stream",
                                                   "--optimize",
                                                   "--machine",
                                                   "-ldir",
                                                   "--libdevice-directory",
                                                   "-arbin",
                                                   "--archiver-binary",
                                                   "-time",
                                                   "--time",
                                                   "-split-compile",
                                                   "--split-compile",
                                                   "-ftz",
                                                   "--ftz",
                                                   "-fmad",
                                                   "--fmad",
                                                   "-prec-div",
                                                   "--prec-div",
                                                   "-prec-sqrt",
                                                   "--prec-sqrt",
                                                   NULL};

static const struct {
    const char *brief, *full;
    const char *module;
    bool one_target;
} modes[] = {
    {"-c", "--compile", NULL, false},
    {"-dc", "--device-c", NULL, false},
    {"-dw", "--device-w", NULL, false},
    {"-lib", "--lib", NULL, false},
    {"-fatbin", "--fatbin", ".fatbin", false},
    {"-ptx", "--ptx", ".ptx", true},
    {"-cubin", "--cubin", ".cubin", true},
    {"-optix-ir", "--optix-ir", NULL, true},
    {"-ltoir", "--ltoir", NULL, true},
    {"-E", "--preprocess", NULL, true},
    {"-M", "--generate-dependencies", NULL, true},
    {"-MM", "--generate-nonsystem-dependencies", NULL, true},
};

/* The options that gcc has too, in the form that ccache knows. */
static const char *const gcc_spellings[][2] = {{"-o", "--output-file"},
                                               {"-I", "--include-path"},
                                               {"-D", "--define-macro"},
                                               {"-U", "--undefine-macro"},
                                               {"-isystem", "--system-include"},
                                               {"-include", "--pre-include"},
                                               {"-x", "--x"},
                                               {"-MF", "--dependency-output"},
                                               {"-MT", "--dependency-target-name"}};

static void add_option(nvcc_line *line, arena *a, const char *name, const char *value)
{
    for (size_t i = 0; i < COUNT_OF(gcc_spellings); i++) {
        if (text_equal(name, gcc_spellings[i][0]) || text_equal(name, gcc_spellings[i][1])) {
            text_list_add_all(a, &line->others, gcc_spellings[i][0], value, NULL);
            return;
        }
    }
    text_list_add(a, text_among(name, target_options) ? &line->targets : &line->others,
                  text_format(a, "%s=%s", name, value));
}

/* ccache takes -G for gcc's option, which has a value, and -lto for a library. */
static const char *plain_spelling(const char *word)
{
    return text_equal(word, "-G") ? "--device-debug" : text_among(word, lto_flags) ? "-dlto" : word;
}

static void note_flag(nvcc_line *line, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (text_equal(word, modes[i].brief) || text_equal(word, modes[i].full)) {
            line->compile_only = true;
            line->module = modes[i].module ? modes[i].module : line->module;
            line->one_target |= modes[i].one_target;
        }
    }
    line->lto |= text_among(word, lto_flags);
    line->allows_any_gcc |= text_ends(word, "-allow-unsupported-compiler");
}

static void parse_into(nvcc_line *line, arena *a, const text_list *words, int depth);

/* False when one cannot be read, which is for nvcc to report. */
static bool expand_files(nvcc_line *line, arena *a, const char *names, int depth)
{
    text_list paths = nvcc_words_of_list(a, names);
    text_list words = {0};
    for (size_t i = 0; i < paths.count; i++) {
        error ignored;
        bool allowed = depth < DEEPEST_OPTIONS_FILE && line->files_read++ < MOST_OPTIONS_FILES;
        const char *text = allowed ? file_read(a, NULL, paths.items[i], &ignored) : NULL;
        if (!text) {
            return false;
        }
        text_list more = nvcc_words_of_file(a, text);
        text_list_extend(a, &words, &more);
    }
    parse_into(line, a, &words, depth + 1);
    return true;
}

static bool takes_value(const char *name)
{
    return text_among(name, target_options) || text_among(name, ccbin_options) ||
           text_among(name, output_options) || text_among(name, file_options) ||
           text_among(name, other_valued_options);
}

static void parse_into(nvcc_line *line, arena *a, const text_list *words, int depth)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *name = text_slice(a, word, strcspn(word, "="));
        const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
        if (!value && takes_value(name) && i + 1 < words->count) {
            value = words->items[++i];
        }
        if (value && text_among(name, ccbin_options)) {
            line->ccbin = value;
            continue;
        }
        if (value && text_among(name, file_options) && expand_files(line, a, value, depth)) {
            continue;
        }
        if (value && !*value && !strchr(word, '=')) {
            text_list_add_all(a, &line->others, word, value, NULL);
        } else if (value && takes_value(name)) {
            add_option(line, a, name, value);
        } else {
            text_list_add(a, &line->others, plain_spelling(word));
        }
        if (word[0] != '-' || !word[1]) {
            text_list_add(a, &line->inputs, word);
        } else if (text_among(name, output_options)) {
            line->output = value;
        } else {
            note_flag(line, word);
        }
    }
}

nvcc_line nvcc_line_parse(arena *a, const text_list *words)
{
    nvcc_line line = {0};
    parse_into(&line, a, words, 0);
    static const char *const leaving_more[] = {
        "-keep",   "--keep",        "-save-temps", "--save-temps",
        "-dlink",  "--device-link", "-odir",       "--output-directory",
        "-dryrun", "--dryrun",      "-optf",       "--options-file",
        NULL};
    line.native = line.targets.count == 1 && text_ends(line.targets.items[0], "=native");
    line.makes_object = (text_list_has(&line.others, "-c") || text_list_has(&line.others, "-dc")) &&
                        !line.one_target && !line.module;
    for (size_t i = 0; i < line.others.count; i++) {
        const char *word = line.others.items[i];
        const char *name = text_slice(a, word, strcspn(word, "="));
        line.makes_object &= !text_among(name, leaving_more);
    }
    return line;
}

/* With -dlto nvcc takes -arch but refuses -gencode, so only a single target can be added as is. */
static text_list single_target_flag(arena *a, const nvcc_line *line, const char *target_id)
{
    target_part first = target_parse(a, target_id).items[0];
    first.ptx = first.ptx && !text_equal(line->module, ".cubin");
    text_list flags = {0};
    text_list_add(a, &flags, text_format(a, "-arch=%s", target_part_id(a, first)));
    return flags;
}

bool nvcc_line_is_cuda(const nvcc_line *line, const char *input)
{
    bool is_cuda = text_ends(input, ".cu");
    for (size_t i = 1; i < line->others.count; i++) {
        if (text_equal(line->others.items[i - 1], "-x")) {
            is_cuda = text_equal(line->others.items[i], "cu");
        }
    }
    return is_cuda;
}

static bool takes_one(const nvcc_line *line)
{
    bool compiles = line->compile_only;
    for (size_t i = 0; i < line->inputs.count; i++) {
        compiles |= nvcc_line_is_cuda(line, line->inputs.items[i]);
    }
    return line->one_target || (line->lto && compiles);
}

text_list nvcc_line_target_flags(arena *a, const nvcc_line *line, const char *target_id)
{
    return takes_one(line) ? single_target_flag(a, line, target_id)
                           : probe_target_flags(a, target_id);
}
