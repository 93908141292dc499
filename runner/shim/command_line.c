#include "shim/command_line.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "model/target.h"

/* Reads a gcc command line. Nothing is run. */

enum {
    MOST_RESPONSE_FILES = 2000 /* as in gcc, which then gives up; it ends a loop of them */
};

/* A response file may name others. */
static void expand_into(text_list *all, arena *a, const text_list *words, size_t *files_read)
{
    for (size_t i = 0; i < words->count; i++) {
        error ignored;
        bool named = words->items[i][0] == '@' && (*files_read)++ < MOST_RESPONSE_FILES;
        const char *text = named ? file_read(a, NULL, words->items[i] + 1, &ignored) : NULL;
        if (text) {
            text_list more = text_words(a, text);
            expand_into(all, a, &more, files_read);
        } else {
            text_list_add(a, all, words->items[i]);
        }
    }
}

/* The value of `option` at word `*i`, whether joined to it or not; else NULL. */
static const char *take_value(const text_list *words, size_t *i, const char *option)
{
    const char *word = words->items[*i];
    if (!text_starts(word, option)) {
        return NULL;
    }
    if (text_equal(word, option) && *i + 1 < words->count) {
        return words->items[++*i];
    }
    return word + strlen(option);
}

/* Whether word `*i` names a library or a folder of them, which is then noted. */
static bool take_library(gcc_line *line, arena *a, const text_list *words, size_t *i)
{
    const struct {
        const char *option;
        text_list *values;
    } options[] = {
        {"-L", &line->libraries},
        {"--library-directory=", &line->libraries},
        {"--library-path=", &line->libraries},
        {"-l", &line->linked},
        {"--library=", &line->linked},
    };
    for (size_t k = 0; k < COUNT_OF(options); k++) {
        const char *value = take_value(words, i, options[k].option);
        if (value) {
            text_list_add(a, options[k].values, value);
            return true;
        }
    }
    return false;
}

static bool is_source(const char *input)
{
    return fnmatch("*.@(c|cc|cp|cpp|cxx|c++|C|CPP|h|hh|hpp)", input, FNM_EXTMATCH) == 0;
}

/* Notes the option or input at word `*i`, and moves on to its last word. */
static void take_word(gcc_line *line, text_list *for_linker, arena *a, const text_list *words,
                      size_t *i)
{
    static const char *const valued[] = {
        "-D",  "-U",  "-I",  "-include",       "-imacros",    "-isystem", "-iquote", "-idirafter",
        "-MF", "-MT", "-MQ", "-Xpreprocessor", "-Xassembler", "--param",  NULL};
    const char *word = words->items[*i];
    const char *value = NULL;
    if (take_library(line, a, words, i)) {
        return;
    }
    if (text_starts(word, "-Wl,")) {
        text_list parts = text_split(a, strchr(word, ','), ",");
        text_list_extend(a, for_linker, &parts);
    } else if ((value = take_value(words, i, "-Xlinker"))) {
        text_list_add(a, for_linker, value);
    } else if ((value = take_value(words, i, "-o"))) {
        line->output = value;
    } else if ((value = take_value(words, i, "-x"))) {
        line->reads_source |= text_starts(value, "c");
    } else if (text_among(word, valued)) {
        *i += *i + 1 < words->count;
    } else if (!text_starts(word, "-")) {
        text_list_add(a, &line->inputs, word);
        line->reads_source |= is_source(word);
    }
}

static bool names_an_output(const char *word)
{
    return text_starts(word, "-o") || text_starts(word, "-M") || text_starts(word, "-Wp,-M") ||
           text_starts(word, "-save-temps") || text_equal(word, "-c") || text_equal(word, "-S");
}

gcc_line gcc_line_parse(arena *a, const text_list *given)
{
    static const char *const no_link[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL};
    text_list words = {0};
    size_t files_read = 0;
    expand_into(&words, a, given, &files_read);
    gcc_line line = {.links = true};
    text_list for_linker = {0};
    bool lists = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t first = i;
        take_word(&line, &for_linker, a, &words, &i);
        if (!names_an_output(word)) {
            text_list_extend(a, &line.reading, &(text_list){words.items + first, i + 1 - first});
        }
        line.links &= !text_among(word, no_link);
        line.compiles |= text_equal(word, "-c");
        line.preprocesses |= text_equal(word, "-E");
        lists |= text_equal(word, "-M") || text_equal(word, "-MM");
    }
    for (size_t i = 0; i < for_linker.count; i++) {
        take_library(&line, a, &for_linker, &i);
    }
    line.reads_source = (line.reads_source || !line.links) && !lists && line.inputs.count > 0;
    line.links &= line.inputs.count > 0;
    return line;
}

/* How nvcc cuts a text into words. Each place has rules of its own, and none has a shell's: a
 * single quote is an ordinary character everywhere. The words are those that mean the same on its
 * command line. The rules were measured with --dryrun. */

/* Quotes go in a second pass, which spares one only if a backslash is still before it. */
static const char *without_quotes(char *word)
{
    char *out = word;
    char previous = '\0';
    for (const char *at = word; *at; at++) {
        char now = *at;
        if (now != '"' || previous == '\\') {
            *out++ = now;
        }
        previous = now;
    }
    *out = '\0';
    return word;
}

static text_list split(arena *a, const char *text, const char *separators, bool escapes)
{
    text_list words = {0};
    char *out = arena_alloc(a, strlen(text) + 1, 1);
    while (*(text += strspn(text, separators))) {
        char *word = out;
        for (bool quoted = false; *text && (quoted || !strchr(separators, *text)); text++) {
            quoted ^= *text == '"';
            text += escapes && *text == '\\' && text[1];
            *out++ = *text;
        }
        *out++ = '\0';
        text_list_add(a, &words, without_quotes(word));
    }
    return words;
}

text_list nvcc_words_of_file(arena *a, const char *text)
{
    return split(a, text, " \t\r\n", true);
}

text_list nvcc_words_of_list(arena *a, const char *text)
{
    return split(a, text, ",", false);
}

text_list nvcc_words_of_variable(arena *a, const char *text)
{
    text_list words = {0};
    while (*(text += strspn(text, " \t"))) {
        const char *start = text;
        for (bool quoted = false; *text && (quoted || !strchr(" \t", *text)); text++) {
            quoted ^= *text == '"' && !(quoted && text[-1] == '\\');
        }
        text_list_add(a, &words, text_slice(a, start, (size_t)(text - start)));
    }
    return words;
}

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

/* The options that gcc has too, in its form. */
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
            text_list_add(a, &line->others, word);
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
    static const char *const keeping[] = {"-keep", "--keep", "-save-temps", "--save-temps", NULL};
    static const char *const leaving_more[] = {
        "-dlink", "--device-link",  "-odir", "--output-directory", "-dryrun", "--dryrun",
        "-optf",  "--options-file", NULL};
    line.native = line.targets.count == 1 && text_ends(line.targets.items[0], "=native");
    line.makes_object = (text_list_has(&line.others, "-c") || text_list_has(&line.others, "-dc")) &&
                        !line.one_target && !line.module;
    for (size_t i = 0; i < line.others.count; i++) {
        const char *word = line.others.items[i];
        const char *name = text_slice(a, word, strcspn(word, "="));
        line.keeps |= text_among(name, keeping);
        line.makes_object &= !line.keeps && !text_among(name, leaving_more);
    }
    return line;
}

text_list nvcc_line_reading(arena *a, const nvcc_line *line)
{
    text_list words = {0};
    for (size_t i = 0; i < line->others.count; i++) {
        const char *word = line->others.items[i];
        nvcc_line alone = {0};
        note_flag(&alone, word);
        if (text_equal(word, "-o")) {
            i++;
        } else if (!alone.compile_only && !alone.lto && !text_list_has(&line->inputs, word)) {
            text_list_add(a, &words, word);
        }
    }
    return words;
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
    return takes_one(line) ? single_target_flag(a, line, target_id) : target_flags(a, target_id);
}
