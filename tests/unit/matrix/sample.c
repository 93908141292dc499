#include "sample.h"

#include <string.h>

#include "matrix/matrix.h"

matrix sample_parse(arena *a, const char *text)
{
    matrix m;
    error err;
    if (!matrix_parse(&m, a, SAMPLE_PATH, text, strlen(text), &err)) {
        fail_msg("%s\n%.2000s", err.text, text);
    }
    return m;
}

grid sample_expand(arena *a, const char *text, const matrix_offer *offer)
{
    matrix m = sample_parse(a, text);
    grid g;
    error err;
    if (!matrix_expand(&g, a, &m, offer, &err)) {
        fail_msg("%s\n%.2000s", err.text, text);
    }
    return g;
}

const char *sample_mistake(arena *a, const char *text, const matrix_offer *offer)
{
    matrix m;
    grid g;
    error err = {0};
    if (matrix_parse(&m, a, SAMPLE_PATH, text, strlen(text), &err) &&
        matrix_expand(&g, a, &m, offer, &err)) {
        fail_msg("accepted:\n%.2000s", text);
    }
    assert_int_equal(err.status, STATUS_USAGE);
    assert_true(text_starts(err.text, SAMPLE_PATH ":"));
    return text_copy(a, err.text + strlen(SAMPLE_PATH ":"));
}

const char *sample_ids(arena *a, const grid *g)
{
    text_list ids = {0};
    for (size_t i = 0; i < g->count; i++) {
        if (g->items[i].selected) {
            text_list_add(a, &ids, g->items[i].id);
        }
    }
    return text_list_join(a, &ids, " ");
}

static bool offer_all(text_list *out, void *context, const char *axis, const text_list *cudas,
                      error *err)
{
    sample_shop *shop = context;
    (void)err;
    const char *question = text_format(shop->a, "all %s", axis);
    const char *values = text_equal(axis, "gcc") ? "11 12 13" : "12.9 13.0";
    if (text_equal(axis, "gencode")) {
        question = text_format(shop->a, "%s for %s", question, text_list_join(shop->a, cudas, "/"));
        values = "sm_80 sm_90";
    }
    text_list_add(shop->a, &shop->questions, question);
    *out = text_split(shop->a, values, " ");
    return true;
}

static const char *offer_exact(void *context, const char *axis, const char *value)
{
    sample_shop *shop = context;
    text_list_add(shop->a, &shop->questions, text_format(shop->a, "%s %s", axis, value));
    if (text_equal(axis, "gcc")) {
        return text_format(shop->a, "%s.3.0", text_equal(value, "latest") ? "13" : value);
    }
    return text_equal(axis, "cuda") ? "13.2" : NULL;
}

sample_shop *sample_offer(arena *a)
{
    sample_shop *shop = arena_alloc(a, 1, sizeof *shop);
    *shop = (sample_shop){.offer = {offer_all, offer_exact, shop}, .a = a};
    return shop;
}
