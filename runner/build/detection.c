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
    const char *text = memo_read(a, NULL, said);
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
