#include "shim/detection.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "shim/cache.h"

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
static const char *key_of(const shim *s, const char *program, const text_list *words,
                          const char *input)
{
    arena *a = s->a;
    const char *line = text_list_join(a, words, "\n");
    const char *random = text_after(a, line, "cmTC_", "./\n");
    const char *content = digest_file(a, input);
    const char *facts = text_format(
        a, "%s\n%s\n%s\n%s", cache_key(s), program, content ? content : "",
        random ? text_replace(a, line, text_format(a, "cmTC_%s", random), "cmTC") : line);
    return digest_text(a, facts);
}

/* What the call said, once its program is in place; or NULL. */
static const char *recall(const shim *s, const char *key, const char *output)
{
    error ignored;
    memo kept = memo_read(s->a, s->setup.cache, key);
    return kept.count == 2 &&
                   file_write(output, kept.items[1].data, kept.items[1].size, &ignored) &&
                   chmod(output, 0755) == 0
               ? kept.items[0].data
               : NULL;
}

static int run_and_keep(shim *s, const process_spec *spec, const char *key, const char *output)
{
    error ignored;
    int code = shim_note_end(s, spec->argv.items[0], process_capture(&s->said, s->a, spec));
    memo_part made = {0};
    made.data = code == 0 ? file_read(s->a, &made.size, output, &ignored) : NULL;
    if (made.size > 0) {
        memo_write(s->setup.cache, key,
                   &(memo){(memo_part[]){{(char *)s->said, strlen(s->said)}, made}, 2});
    }
    return code;
}

int detection_run(shim *s, const char *program, const text_list *words, const text_list *inputs,
                  const char *output)
{
    SCOPED_ARENA(turn);
    output = output ? output : "a.out";
    const char *key = key_of(s, program, words, inputs->items[0]);
    bool same = is_self_contained(s, inputs->items[0]);
    const char *text = same ? recall(s, key, output) : NULL;
    if (!text) {
        shim_take_turn(s, turn, same ? key : NULL);
        text = same ? recall(s, key, output) : NULL;
    }
    int code = 0;
    if (!text) {
        shim_take_slot(s);
        process_spec spec = {0};
        text_list_add(s->a, &spec.argv, program);
        text_list_extend(s->a, &spec.argv, words);
        code = run_and_keep(s, &spec, key, output);
        text = s->said;
    }
    file_put(STDERR_FILENO, text, strlen(text));
    return code;
}
