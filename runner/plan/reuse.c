/* A cell keeps its verdict while its inputs are unchanged. */
#include "base/digest.h"
#include "base/document.h"
#include "plan/internal.h"

const char *plan_recipe(arena *a, const matrix *m, const grid *g, const cell *c)
{
    SCOPED_ARENA(scratch);
    matrix_build build = matrix_build_for(scratch, m, g, c);
    return digest_text(
        a,
        document_dump(scratch, document_own(scratch, record_to_json(&build, matrix_build_fields))));
}

const char *reuse_recipe(arena *a, const plan *p, size_t position)
{
    return plan_recipe(a, p->setup.matrix, p->setup.grid, &p->setup.grid->items[position]);
}

const char *reuse_inputs(arena *a, const plan *p, const family *f, size_t position)
{
    /* What a build fetches is not known. */
    if (!p->setup.inputs || p->setup.matrix->build.network) {
        return NULL;
    }
    const toolset *tools = &f->tools;
    const char *const parts[] = {p->setup.inputs,
                                 reuse_recipe(a, p, position),
                                 p->setup.grid->items[position].id,
                                 tools->gcc.fingerprint,
                                 tools->cuda.fingerprint,
                                 tools->torch.fingerprint,
                                 tools->packages.fingerprint};
    text_list present = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_list_add_all(a, &present, parts[i], NULL);
    }
    return digest_text(a, text_list_join(a, &present, "\n"));
}

void reuse_settle(plan *p, family *f)
{
    size_t kept = 0;
    for (size_t i = 0; i < f->cells.count; i++) {
        SCOPED_ARENA(scratch);
        decision earlier = {.cell = f->cells.items[i], .tools = &f->tools};
        earlier.inputs = p->setup.recall ? reuse_inputs(scratch, p, f, earlier.cell) : NULL;
        if (earlier.inputs && p->setup.recall(p->setup.context, scratch, &earlier) &&
            (!p->setup.retry_failed || earlier.result.verdict == VERDICT_PASS)) {
            earlier.recipe = reuse_recipe(scratch, p, earlier.cell);
            p->setup.decide(p->setup.context, &earlier);
        } else {
            f->cells.items[kept++] = earlier.cell;
        }
    }
    f->cells.count = kept;
}
