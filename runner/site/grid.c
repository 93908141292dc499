/* The grid as it reads without JavaScript. web/script/grid.js draws the same, along any axes. */
#include "site/pages.h"
#include "site/squares.h"

enum {
    NARROW_CHIPS = 8,   /* so few side by side leave room beside the grid */
    TITLED_CELLS = 1000 /* beyond that, ids would be half of the page */
};

typedef struct {
    const place *at;
    const facet *f;
    const json_t *regressed;
    text_list briefs; /* of the facet's targets */
    bool titled;
} drawing;

static void add_chip(markup *m, const drawing *d, const json_t *row, size_t target)
{
    SCOPED_ARENA(a);
    const char *id = document_text(row, "id");
    const char *href = logs_href(a, d->at->logs, d->at->root, document_text(row, "log"));
    const char *word = document_text(row, "verdict");
    bool ran = text_equal(word, "pass") && text_equal(document_text(row, "stage"), "gpu");
    markup_add(m,
               !row   ? "gap"
               : href ? "chip"
                      : "unlinked-chip",
               "verdict", word, "ran", markup_if(ran), "regressed",
               markup_if(json_object_get(d->regressed, id)), "href", href, "id",
               d->titled ? id : NULL, "brief", d->briefs.items[target], NULL);
}

static void add_row(markup *m, const drawing *d, const char *gcc)
{
    SCOPED_ARENA(a);
    const facet *f = d->f;
    markup squares = {.a = a, .parts = m->parts};
    for (size_t i = 0; i < f->cudas.count; i++) {
        markup chips = markup_piece(&squares);
        for (size_t j = 0; j < f->targets.count; j++) {
            add_chip(&chips, d, facet_cell(f, gcc, f->cudas.items[i], f->targets.items[j]), j);
        }
        markup_add(&squares, "square", "chips", chips.text.data, NULL);
    }
    markup_add(m, "row", "gcc", gcc, "squares", squares.text.data, NULL);
}

/* Returns how many chips stand side by side. */
static size_t add_facet(markup *m, drawing d)
{
    const facet *f = d.f;
    for (size_t i = 0; i < f->targets.count; i++) {
        text_list_add(m->a, &d.briefs, squares_brief(m->a, f->targets.items[i]));
    }
    markup columns = markup_piece(m);
    for (size_t i = 0; i < f->cudas.count; i++) {
        markup_add(&columns, "column", "cuda", f->cudas.items[i], NULL);
    }
    markup rows = markup_piece(m);
    for (size_t i = 0; i < f->gccs.count; i++) {
        add_row(&rows, &d, f->gccs.items[i]);
    }
    size_t across = squares_across(f->targets.count);
    markup_add(m, "facet", "title", f->title, "across", markup_number(m, (double)across), "dense",
               markup_if(across * f->cudas.count > SQUARES_ROOMY), "columns", columns.text.data,
               "rows", rows.text.data, NULL);
    return across * f->cudas.count;
}

bool grid_add(markup *m, const place *at, const json_t *run, const table *t)
{
    facet_list facets = table_facets(m->a, t);
    drawing d = {
        .at = at, .regressed = squares_regressed(m->a, run), .titled = t->count <= TITLED_CELLS};
    bool wide = false;
    for (size_t i = 0; i < facets.count; i++) {
        d.f = &facets.items[i];
        wide |= add_facet(m, d) > NARROW_CHIPS;
    }
    return wide;
}
