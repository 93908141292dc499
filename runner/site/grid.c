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

    text_list briefs; /* of the facet's targets */
    bool titled;
} drawing;

static void add_chip(markup *m, const drawing *d, const run_cell *c, size_t target)
{
    SCOPED_ARENA(a);
    if (!c) {
        markup_add(m, "gap", "brief", d->briefs.items[target], NULL);
        return;
    }
    const char *href = logs_href(a, d->at->logs, d->at->root, c->log);
    bool ran = c->result.verdict == VERDICT_PASS && c->result.stage == STAGE_GPU;
    markup_add(m, href ? "chip" : "unlinked-chip", "verdict", verdict_name(c->result.verdict),
               "ran", markup_if(ran), "regressed", markup_if(c->change == CHANGE_REGRESSED), "href",
               href, "id", d->titled ? c->id : NULL, "brief", d->briefs.items[target], NULL);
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

bool grid_add(markup *m, const place *at, const table *t)
{
    facet_list facets = table_facets(m->a, t);
    drawing d = {.at = at, .titled = t->count <= TITLED_CELLS};
    bool wide = false;
    for (size_t i = 0; i < facets.count; i++) {
        d.f = &facets.items[i];
        wide |= add_facet(m, d) > NARROW_CHIPS;
    }
    return wide;
}
