#include "shim/host_side.h"

#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "shim/cache.h"
#include "shim/spelling.h"

static void describe(piece *work, const shim *s)
{
    text_list_add_all(s->a, &work->facts, work->program, cache_key(s), NULL);
    EACH(word, &work->words) {
        text_list_add(s->a, piece_names_targets(*word) ? &work->targets : &work->facts, *word);
    }
}

bool host_side_preprocesses(piece *work, const shim *s, const gcc_line *line)
{
    const char *content = s->traced && line->preprocesses && line->inputs.count == 1 &&
                                  line->output && text_ends(line->output, ".cpp4.ii")
                              ? cache_source_key(s, line->inputs.items[0])
                              : NULL;
    if (!content) {
        return false;
    }
    describe(work, s);
    text_list_add(s->a, &work->facts, content);
    text_list_add(s->a, &work->outputs, line->output);
    work->only_for_all = true;
    return true;
}

/* The device code, which nvcc hands to the host compiler as lines of assembly. */
typedef struct {
    const char *section;
    buffer code;
    const char *object;
} embedded;

/* The one file of nvcc's that the last input includes is the next. */
static bool add_included(piece *work, const shim *s, const char *folder, const char *ending)
{
    static const char start[] = "\n#include \"" NVCC_TEMPORARY;
    const char *at = strstr(work->inputs.items[work->inputs.count - 1].data, start);
    const char *name = at && !strstr(at + 1, start) ? text_after(s->a, at, "\"", "\"") : NULL;
    return name && text_ends(name, ending) &&
           piece_add_input(s, work, path_join(s->a, folder, name));
}

/* Takes the code, and the size that is declared for it, out of the text. */
static bool take_code(embedded *out, arena *a, memo_part *text)
{
    buffer frame = {0};
    out->section = text_after(a, text->data, "\".section ", ",");
    text_list lines = text_split(a, text->data, "\n");
    EACH(line, &lines) {
        if (text_starts(*line, "\".quad ")) {
            for (char *at = strstr(*line, "0x"); at; at = strstr(at, "0x")) {
                uint64_t eight = strtoull(at, &at, 16);
                buffer_add(a, &out->code, (const char *)&eight, sizeof eight);
            }
        } else if (fnmatch("extern const * fatbinData\\[*\\];", *line, 0) != 0) {
            buffer_print(a, &frame, "%s\n", *line);
        }
    }
    *text = (memo_part){frame.data, frame.size};
    return out->section && out->code.size > 0;
}

static bool holds_the_code(const embedded *own)
{
    return section_holds(own->object, own->section, own->code.data, own->code.size);
}

static int compile(shim *s, piece *work)
{
    int code = shim_run_held(s, work->program, &work->words, 0);
    work->unfit = code != 0 || !holds_the_code(work->context);
    return code;
}

bool host_side_compile(int *code, shim *s, piece *work, const gcc_line *line)
{
    arena *a = s->a;
    const char *input = line->inputs.count == 1 ? line->inputs.items[0] : "";
    const char *folder = path_parent(a, input);
    embedded own = {.object = line->output};
    /* With LTO the code is in gcc's own sections, and names cannot be found in packed ones. */
    if (!line->compiles || !line->output || !text_ends(input, ".cudafe1.cpp") ||
        !cache_suits_gcc(s, &work->words) ||
        strstr(text_list_join(a, &work->words, " "), " -flto") ||
        !piece_add_input(s, work, input) || !add_included(work, s, folder, ".stub.c") ||
        !add_included(work, s, folder, ".fatbin.c") ||
        !take_code(&own, a, &work->inputs.items[2]) ||
        (!s->traced && (cache_includes_by_assembly(work->inputs.items[0].data) ||
                        text_list_has_like(&work->words, "-@(include|imacros)*")))) {
        return false;
    }
    describe(work, s);
    text_list_add(a, &work->outputs, line->output);
    work->run = compile;
    work->context = &own;
    *code = piece_do(s, work);
    if (work->recalled && !holds_the_code(&own)) {
        if (!section_replace(own.object, own.section, own.code.data, own.code.size) ||
            !holds_the_code(&own)) {
            s->held = NULL;
            return false;
        }
        shim_record(s, (call){.kind = CALL_SHARED});
    }
    work->context = NULL;
    return true;
}
