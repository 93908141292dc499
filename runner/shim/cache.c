#include "shim/cache.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "sandbox/secrets.h"
#include "toolchain/fingerprint.h"

/* Files of the compiler cache that the shim keeps itself. Each carries the digest of its content,
 * so that a damaged one counts as absent. */

/* Makes its folder too. Losing one costs only time. */
static bool memo_write(const char *path, const char *data, size_t size)
{
    SCOPED_ARENA(a);
    buffer sealed = {0};
    buffer_print(a, &sealed, "%s\n", digest_bytes(a, data, size));
    buffer_add(a, &sealed, data, size);
    error ignored;
    return folder_make(path_parent(a, path), &ignored) &&
           file_write(path, sealed.data, sealed.size, &ignored);
}

/* The content, with a NUL after it; or NULL. `size` may be NULL. */
static const char *memo_read(arena *a, size_t *size, const char *path)
{
    error absent;
    size_t whole = 0;
    const char *sealed = file_read(a, &whole, path, &absent);
    const char *end = sealed ? strchr(sealed, '\n') : NULL;
    if (!end) {
        return NULL;
    }
    size_t content = whole - (size_t)(end + 1 - sealed);
    if (size) {
        *size = content;
    }
    return text_starts(sealed, digest_bytes(a, end + 1, content)) ? end + 1 : NULL;
}

/* CMake identifies each compiler by building two fixed programs, in every new build folder. The
 * shim remembers what these calls printed and made. CMake itself runs as ever, and any flag of the
 * project's makes it another call. One whose flags name a file or a library is made each time. */

bool detection_applies(const shim *s, const text_list *inputs)
{
    return s->setup.cache_key && inputs->count == 1 &&
           fnmatch("CMake@(C|CXX|CUDA)Compiler@(Id|ABI).*", path_name(inputs->items[0]),
                   FNM_EXTMATCH) == 0 &&
           calls_is_configure_test(path_absolute(s->a, NULL, "."));
}

/* A file that a remembered call names may have changed since, and would not be seen to be read. */
static bool names_a_file(const shim *s, const char *word)
{
    static const char by_name[] = "@(-l!(ineinfo|to)|*,-l*|*-include*|-imacros*|-fuse-ld=*|\\@*)";
    text_list parts = text_split(s->a, word + (fnmatch("-[BIL]*", word, 0) == 0 ? 2 : 0), "=,\"");
    for (size_t i = 0; i < parts.count; i++) {
        if (*parts.items[i] == '/' && !path_below(parts.items[i], s->setup.root)) {
            return true;
        }
    }
    return fnmatch(by_name, word, FNM_EXTMATCH) == 0;
}

static bool is_self_contained(const shim *s, const char *input)
{
    for (size_t i = 0; i < s->words.count; i++) {
        const char *word = s->words.items[i];
        bool ours = text_equal(word, "-include") && i + 1 < s->words.count &&
                    path_below(s->words.items[i + 1], s->setup.root);
        if (!ours && !text_equal(word, input) && names_a_file(s, word)) {
            return false;
        }
    }
    return true;
}

/* Each try has a random name, which is no part of what it means. */
static const char *memo_path(const shim *s, const char *program, const text_list *words,
                             const char *input)
{
    arena *a = s->a;
    const char *line = text_list_join(a, words, "\n");
    const char *random = text_after(a, line, "cmTC_", "./\n");
    const char *content = digest_file(a, input);
    const char *facts = text_format(
        a, "%s\n%s\n%s\n%s", cache_key(s), program, content ? content : "",
        random ? text_replace(a, line, text_format(a, "cmTC_%s", random), "cmTC") : line);
    return text_format(a, "%s/detection/%s", s->setup.cache, digest_text(a, facts));
}

static bool recall_program(arena *a, const char *memo, const char *output)
{
    error ignored;
    size_t size = 0;
    const char *content = memo_read(a, &size, memo);
    return content && file_write(output, content, size, &ignored) && chmod(output, 0755) == 0;
}

int detection_run(shim *s, const char *program, const text_list *words, const text_list *inputs,
                  const char *output)
{
    arena *a = s->a;
    error ignored;
    output = output ? output : "a.out";
    const char *made = memo_path(s, program, words, inputs->items[0]);
    const char *said = text_format(a, "%s.txt", made);
    const char *text = is_self_contained(s, inputs->items[0]) ? memo_read(a, NULL, said) : NULL;
    int code = 0;
    if (!text || !recall_program(a, made, output)) {
        shim_take_slot(s);
        process_spec spec = {0};
        text_list_add(a, &spec.argv, program);
        text_list_extend(a, &spec.argv, words);
        code = shim_note_end(s, program, process_capture(&text, a, &spec));
        s->said = text;
        size_t size = 0;
        const char *content = code == 0 ? file_read(a, &size, output, &ignored) : NULL;
        /* The text comes last, and marks the pair as whole. */
        if (size > 0 && memo_write(made, content, size)) {
            memo_write(said, text, strlen(text));
        }
    }
    file_put(STDERR_FILENO, text, strlen(text));
    return code;
}

/* Names the file that gets a digest of each pass of the preprocessor, while nvcc lists
 * dependencies. */
#define PASSES_VARIABLE "CUSWEEP_PASSES"

enum {
    PREFIX_KILLED = 255 /* ccache's exit code when a signal has ended WORK_CACHE_PREFIX */
};

/* A distribution's gcc takes its assembler from PATH, behind the shim's folder. */
static const char *assemblers_stamp(const shim *s)
{
    const char *search = getenv("PATH");
    text_list folders = text_split(s->a, search ? search : "", ":");
    text_list found = {0};
    for (size_t i = 0; i < folders.count; i++) {
        const char *program = path_find_program(s->a, "as", folders.items[i]);
        const char *real = program ? path_real(s->a, program) : NULL;
        text_list_add_all(s->a, &found, real && !path_below(real, s->setup.root) ? real : NULL,
                          NULL);
    }
    return fingerprint_stamp(s->a, &found);
}

const char *cache_key(const shim *s)
{
    /* The compilers read these, and ccache does not know it. */
    static const char *const prefixes[] = {
        "NVCC_",          "PTXAS_FLAGS=",     "CUDAFE_FLAGS=",
        "INCLUDES=",      "SYSTEM_INCLUDES=", "LIBRARIES=",
        "COMPILER_PATH=", "GCC_EXEC_PREFIX=", "LIBRARY_PATH=",
        "CPATH=",         "C_INCLUDE_PATH=",  "CPLUS_INCLUDE_PATH="};
    text_list facts = {0};
    for (char **entry = environ; *entry; entry++) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
            text_list_add_all(s->a, &facts, text_starts(*entry, prefixes[i]) ? *entry : NULL, NULL);
        }
    }
    text_list_sort(&facts);
    text_list_add_all(s->a, &facts, s->setup.cache_key, assemblers_stamp(s), NULL);
    return digest_text(s->a, text_list_join(s->a, &facts, "\n"));
}

static const char *scratch_file(const shim *s, const char *ending)
{
    return text_format(s->a, "%s/cusweep-%ld%s", shim_path(s, WORK_TMP), (long)getpid(), ending);
}

/* ccache gets our settings alone, whatever the project or the machine have chosen. */
static void configure(const shim *s, const compile *c, const char *key)
{
    text_list theirs = {0};
    for (char **entry = environ; *entry; entry++) {
        if (text_starts(*entry, "CCACHE_")) {
            text_list_add(s->a, &theirs, text_slice(s->a, *entry, strcspn(*entry, "=")));
        }
    }
    for (size_t i = 0; i < theirs.count; i++) {
        unsetenv(theirs.items[i]);
    }
    const char *const settings[][2] = {
        {"CCACHE_CONFIGPATH", "/dev/null"},
        {"CCACHE_DIR", path_join(s->a, s->setup.cache, "ccache")},
        {"CCACHE_TEMPDIR", shim_path(s, WORK_TMP)},
        {"CCACHE_STATSLOG", scratch_file(s, ".log")},
        {"CCACHE_PREFIX", shim_path(s, WORK_CACHE_PREFIX)},
        {"CCACHE_DEPEND", "1"},
        {"CCACHE_COMPILERTYPE", c->is_nvcc ? "nvcc" : "gcc"},
        {"CCACHE_COMPILERCHECK", text_format(s->a, "string:%s", key)},
        /* Every file of a checkout is new, and its inode may have been another's a moment ago. */
        {"CCACHE_SLOPPINESS", "include_file_ctime,include_file_mtime"},
        {"CCACHE_NOINODECACHE", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        setenv(settings[i][0], settings[i][1], 1);
    }
}

/* The call with -MD, which lists system headers too. False where it cannot be given that. */
static bool with_dependencies(text_list *out, const shim *s, const compile *c)
{
    static const char *const listing[] = {"-MD", "-MMD", "--generate-dependencies-with-compile",
                                          "--generate-nonsystem-dependencies-with-compile", NULL};
    bool listed = false;
    text_list_add(s->a, out, c->program);
    for (size_t i = 0; i < c->words.count; i++) {
        const char *word = c->words.items[i];
        bool passed_on = text_starts(word, "-Wp,") || text_starts(word, "-X") ||
                         text_starts(word, "--compiler-options");
        if ((passed_on && (strstr(word, "-M") || text_equal(word, "-Xpreprocessor"))) ||
            word[0] == '@' || strstr(word, "/dev/")) {
            return false;
        }
        listed |= text_among(word, listing);
        text_list_add_all(s->a, out, text_among(word, listing) ? NULL : word, NULL);
    }
    text_list_add_all(s->a, out, "-MD", listed ? NULL : "-MF", scratch_file(s, ".d"), NULL);
    return true;
}

void cache_note_preprocessed(const shim *s, const gcc_line *line)
{
    const char *passes = getenv(PASSES_VARIABLE);
    if (passes && line->output && text_ends(line->output, ".ii")) {
        const char *digest = digest_file(s->a, line->output);
        error ignored;
        if (!digest || !calls_append_lines(passes, text_format(s->a, "%s\n", digest), &ignored)) {
            _exit(STATUS_NO_ANSWER); /* no key may be made of the other passes alone */
        }
    }
}

/* The call, made to stop after the preprocessor. */
static text_list preprocessing(const shim *s, const compile *c, const char *output)
{
    static const char *const dropped[] = {"-c",
                                          "--compile",
                                          "-MD",
                                          "-MMD",
                                          "-MP",
                                          "--generate-dependencies-with-compile",
                                          "--generate-nonsystem-dependencies-with-compile",
                                          NULL};
    static const char *const dropped_with_value[] = {"-o", "-MF", "-MT", "-MQ", NULL};
    text_list words = {0};
    text_list_add(s->a, &words, c->program);
    for (size_t i = 0; i < c->words.count; i++) {
        const char *word = c->words.items[i];
        if (text_among(word, dropped_with_value)) {
            i++;
        } else if (!text_among(word, dropped) && (c->is_nvcc || !text_starts(word, "-o"))) {
            text_list_add(s->a, &words, text_equal(word, "-dc") ? "-rdc=true" : word);
        }
    }
    text_list_add_all(s->a, &words, c->is_nvcc ? "-M" : "-E", "-o", output, NULL);
    return words;
}

/* NULL where the preprocessor fails, which is for the compile itself to report, and where the
 * cache would get a secret. */
static const char *preprocessed_digest(shim *s, const compile *c)
{
    arena *a = s->a;
    const char *made = scratch_file(s, ".i");
    unlink(made);
    process_spec spec = {.argv = preprocessing(s, c, c->is_nvcc ? "/dev/null" : made)};
    text_list_add_all(a, &spec.env, text_format(a, PASSES_VARIABLE "=%s", made),
                      SHIM_CALLS_VARIABLE "=/dev/null", NULL);
    const char *said = NULL;
    bool fit = process_capture(&said, a, &spec) == 0 && !secrets_in_compile(&c->words, made);
    const char *digest = fit ? digest_file(a, made) : NULL;
    if (digest && !c->is_nvcc) {
        shim_note_preprocessed(s, c->source, made);
    }
    unlink(made);
    return digest;
}

/* A failure counts only where ccache says that it was the compiler's. One of its own, over a
 * damaged or unwritable cache, is healed by compiling without it. */
static int run_ccache(shim *s, const compile *c, const text_list *words)
{
    error ignored;
    const char *own_log = scratch_file(s, ".log");
    unlink(own_log);
    int code = shim_run(s, s->setup.ccache, words);
    const char *said = file_read(s->a, NULL, own_log, &ignored);
    bool compiler_failed = said && strstr(said, "\ncompile_failed\n") && code != PREFIX_KILLED;
    if (code != 0 && code != STATUS_SIGNAL + SIGKILL && !compiler_failed) {
        return shim_run(s, c->program, &c->words);
    }
    calls_append_lines(shim_path(s, WORK_CACHE_LOG), said ? said : "", &ignored);
    return code;
}

/* On a hit nvcc does not run, so the shim does not see it call gcc. What it saw when the object was
 * made is kept beside the cache, under the object's content. */
static const char *records_path(const shim *s, const compile *c, const char *key)
{
    const char *content = digest_file(s->a, shim_output(s, c->output, c->source, ".o"));
    const char *facts = text_format(s->a, "%s %s %s", content ? content : "", key,
                                    path_absolute(s->a, NULL, c->source));
    return text_format(s->a, "%s/records/%s", s->setup.cache, digest_text(s->a, facts));
}

static int run_nvcc(shim *s, const compile *c, const text_list *words, const char *key)
{
    error ignored;
    const char *fresh = scratch_file(s, ".jsonl");
    unlink(fresh);
    setenv(SHIM_CALLS_VARIABLE, fresh, 1);
    int code = run_ccache(s, c, words);
    const char *kept = records_path(s, c, key);
    const char *records = file_read(s->a, NULL, fresh, &ignored);
    if (code == 0 && records) {
        memo_write(kept, records, strlen(records));
    } else if (code == 0) {
        records = memo_read(s->a, NULL, kept);
    }
    unsetenv(SHIM_CALLS_VARIABLE);
    if (code == 0 && !(records && *records) && !getenv("CCACHE_RECACHE")) {
        setenv("CCACHE_RECACHE", "1", 1);
        return run_nvcc(s, c, words, key);
    }
    shim_record_again(s, records ? records : "");
    return code;
}

int cache_compile(shim *s, const compile *c)
{
    text_list words = {0};
    bool suits =
        s->setup.cache_key && s->setup.ccache &&
        !calls_is_configure_test(path_absolute(s->a, NULL, c->output ? c->output : c->source)) &&
        with_dependencies(&words, s, c);
    const char *preprocessed = suits ? preprocessed_digest(s, c) : NULL;
    if (!preprocessed) {
        return shim_run(s, c->program, &c->words);
    }
    const char *key = text_format(s->a, "%s %s", cache_key(s), preprocessed);
    configure(s, c, key);
    return c->is_nvcc ? run_nvcc(s, c, &words, key) : run_ccache(s, c, &words);
}

void cache_count(long *hits, long *misses, const char *stats_log)
{
    SCOPED_ARENA(a);
    error absent;
    const char *text = file_read(a, NULL, stats_log, &absent);
    text_list lines = text_split(a, text ? text : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        *hits += text_equal(lines.items[i], "direct_cache_hit");
        *misses +=
            text_equal(lines.items[i], "cache_miss") || text_equal(lines.items[i], "recache");
    }
}
