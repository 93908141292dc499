#include "build/detection.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "build/cache.h"
#include "build/memo.h"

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
