/* The half of the proof that asks whether only the cell's toolchain took part. */
#include "base/file.h"
#include "build/proof.h"

const char *proof_shown_path(const char *path)
{
    const char *below = path_below(path, WORK_SOURCE);
    below = below ? below : path_below(path, WORK_SITE);
    return below ? below : path;
}

bool proof_call_is(const call *c, const char *kind)
{
    return text_equal(c->kind, kind) && !calls_is_configure_test(c->source) &&
           !calls_is_configure_test(c->folder);
}

bool proof_call_counts(const call *c, const char *kind)
{
    return proof_call_is(c, kind) && text_equal(c->step, STEP_BUILD);
}

/* A linked file names every compiler that had a hand in it, those of the C library and the CUDA
 * runtime too. So a name there counts only when that compiler was seen at work in this build. */
static const char *witness_of(arena *a, const evidence *e, const char *mark)
{
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        if (proof_call_is(c, CALL_OTHER_GCC) && text_equal(c->source, mark)) {
            return text_format(a, "%s (%s)", c->detail, mark);
        }
    }
    for (size_t i = 0; i < e->artifacts.count; i++) {
        const binary *content = &e->artifacts.items[i].content;
        /* One that holds several was joined from objects, which may be prebuilt. */
        if (content->kind == BINARY_OBJECT && content->compilers.count == 1 &&
            text_list_has(&content->compilers, mark)) {
            return mark;
        }
    }
    return NULL;
}

static const char *other_host_compiler(arena *a, const evidence *e)
{
    for (size_t i = 0; i < e->artifacts.count; i++) {
        const artifact *file = &e->artifacts.items[i];
        for (size_t j = 0; file->counts && j < file->content.compilers.count; j++) {
            const char *mark = file->content.compilers.items[j];
            const char *witness =
                text_equal(mark, e->order->tools.gcc.ident) ? NULL : witness_of(a, e, mark);
            if (witness) {
                return text_format(a, "%s holds code compiled by %s", proof_shown_path(file->path),
                                   witness);
            }
        }
    }
    return NULL;
}

result proof_blame_toolkit(arena *a, const char *part)
{
    return result_from_cause(
        CAUSE_TOOLCHAIN_UNAVAILABLE,
        text_format(a, "this installation of CUDA lacks %s, which the build needs", part),
        "Complete the toolkit, add the conda package that has this file to build.packages, or name "
        "a whole toolkit under toolchains.cuda.");
}

const char *proof_find_stranger(arena *a, const evidence *e)
{
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        /* A configure script may try every toolkit, on a file that it then removes. */
        if (proof_call_counts(c, CALL_STRANGER) ||
            (proof_call_is(c, CALL_STRANGER) && json_object_get(e->before, c->source))) {
            return text_format(a, "%s was built with %s",
                               *c->source ? proof_shown_path(c->source) : "a CUDA source",
                               c->detail);
        }
    }
    return other_host_compiler(a, e);
}
