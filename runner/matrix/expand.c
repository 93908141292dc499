/* From axes and selectors to cells. */
#include <stdint.h>
#include <string.h>

#include "matrix/rules.h"
#include "model/run.h"

typedef struct {
    grid *g;
    const matrix_rules *rules;
    const matrix_offer *offer;
    reader r;          /* for messages */
    product *products; /* the matrix, then each entry of `include`, with `all` resolved */
    size_t product_count;
    size_t capacity;    /* the cells of all products together */
    const char **spare; /* the values of the cells still to be made */
    uint32_t *slots;    /* a hash set of the cells, as index + 1 */
    size_t slot_count;
} expansion;

/* What `all` stands for under one key, as values of the axis. */
static bool ask_all(text_list *out, expansion *x, size_t index, const char *key,
                    const text_list *cudas)
{
    axis_domain *axis = &x->g->domain->axes[index];
    axis->asked_all = true;
    EACH(value, &axis->offered) {
        bool its = index != AXIS_GCC || text_equal(compiler_kind(*value), key);
        text_list_add_all(x->r.a, out, its ? *value : NULL, NULL);
    }
    text_list offered = {0};
    if (out->count == 0 && x->offer && x->offer->all &&
        !x->offer->all(&offered, x->offer->context, key, cudas, x->r.err)) {
        return false;
    }
    EACH(version, &offered) {
        const char *value = domain_intern(x->r.a, axis, compiler_value(x->r.a, key, *version));
        text_list_add(x->r.a, &axis->offered, value);
        text_list_add(x->r.a, out, value);
    }
    return out->count > 0 ||
           error_set(x->r.err, STATUS_NO_ANSWER,
                     "%s: \"%s: all\" stands for nothing, because none is on offer here; list the "
                     "values, or see \"cusweep doctor\"",
                     x->r.path, key);
}

static bool resolve_values(text_list *out, expansion *x, size_t index, const text_list *written,
                           const text_list *cudas)
{
    axis_domain *axis = &x->g->domain->axes[index];
    text_list all = {0};
    EACH(value, written) {
        if (axis->kind != KIND_WORD && text_equal(compiler_version(*value), "all")) {
            all = (text_list){0};
            if (!ask_all(&all, x, index, index == AXIS_GCC ? compiler_kind(*value) : axis->name,
                         cudas)) {
                return false;
            }
            text_list_merge(x->r.a, out, &all);
        } else if (!text_list_has(&all, *value)) {
            text_list_add(x->r.a, out, domain_intern(x->r.a, axis, *value));
        }
    }
    return true;
}

/* An axis that an entry of `include` leaves out has the values of the matrix. */
static bool resolve_product(product *out, expansion *x, const product *written)
{
    size_t axes = x->g->axes.count;
    *out = (product){written->at, arena_alloc(x->r.a, axes, sizeof *out->values)};
    for (size_t i = 0; i < axes; i++) {
        if (written->values[i].count == 0) {
            out->values[i] = x->products[0].values[i];
        } else if (!resolve_values(&out->values[i], x, i, &written->values[i],
                                   &x->g->domain->axes[AXIS_CUDA].values)) {
            return false;
        }
    }
    return true;
}

/* Stops counting once it is past the limit, long before it could overflow. */
static size_t product_size(const product *p, size_t axes)
{
    size_t size = 1;
    for (size_t i = 0; i < axes && size <= MATRIX_MAX_CELLS; i++) {
        size *= p->values[i].count;
    }
    return size;
}

static bool resolve_products(expansion *x)
{
    x->product_count = 1 + x->rules->include.count;
    x->products = arena_alloc(x->r.a, x->product_count, sizeof *x->products);
    for (size_t i = 0; i < x->product_count; i++) {
        const product *written = i == 0 ? &x->rules->whole : &x->rules->include.items[i - 1];
        if (!resolve_product(&x->products[i], x, written)) {
            return false;
        }
        x->capacity += product_size(&x->products[i], x->g->axes.count);
        if (x->capacity > MATRIX_MAX_CELLS) {
            return mistake(&x->r, written->at,
                           "the matrix passes the limit of %d cells, counted before exclude; "
                           "remove values, or split it",
                           MATRIX_MAX_CELLS);
        }
    }
    return true;
}

/* The slot that holds the cell with these values, or the free one where it would go. */
static uint32_t *slot_for(const expansion *x, const char *const *values)
{
    size_t axes = x->g->axes.count;
    uint64_t hash = 0;
    for (size_t i = 0; i < axes; i++) {
        hash = (hash ^ (uintptr_t)values[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    size_t at = hash % x->slot_count;
    while (x->slots[at] &&
           memcmp(x->g->items[x->slots[at] - 1].values, values, axes * sizeof *values) != 0) {
        at = (at + 1) % x->slot_count;
    }
    return &x->slots[at];
}

static void add_product(expansion *x, const product *p)
{
    grid *g = x->g;
    size_t size = product_size(p, g->axes.count);
    for (size_t number = 0; number < size; number++) {
        for (size_t i = g->axes.count, rest = number; i-- > 0; rest /= p->values[i].count) {
            x->spare[i] = p->values[i].items[rest % p->values[i].count];
        }
        uint32_t *slot = x->slots ? slot_for(x, x->spare) : NULL;
        if (slot && *slot) {
            continue;
        }
        g->items[g->count++] = (cell){.values = x->spare, .selected = true};
        x->spare += g->axes.count;
        if (slot) {
            *slot = (uint32_t)g->count;
        }
    }
}

static const char *where(const expansion *x, place at)
{
    return text_format(x->r.a, "%s:%zu:%zu", x->r.path, at.line, at.column);
}

static void warn(const expansion *x, place at, const char *text)
{
    text_list_add(x->r.a, &x->g->warnings, text_format(x->r.a, "%s: %s", where(x, at), text));
}

/* A nightly sweep must not stop because a release made an exception needless. */
static bool report_no_match(const expansion *x, const selectors *list, const selector *s)
{
    arena *a = x->r.a;
    const term *dead = selector_dead_term(x->g, s);
    const char *why = list == &x->rules->exclude
                          ? "exclude does not apply to what include adds, so remove it"
                          : "no cell that is left has all these values, so remove it";
    why = dead ? domain_summary(a, x->g, dead) : why;
    const char *text = text_format(a, "the selector %.300s matches no cell; %s",
                                   selector_text(a, s, &x->g->axes), why);
    if (list == &x->rules->require || !selector_may_move(x->g, s)) {
        return mistake(&x->r, dead ? dead->at : s->at, "%s", text);
    }
    warn(x, s->at, text_format(a, "%s, with the versions now on offer", text));
    return true;
}

/* NULL after a mistake. */
static const bool *mark_all(arena *a, const expansion *x, const selectors *list, doubt rule)
{
    bool *marks = arena_alloc(a, x->g->count, sizeof *marks);
    for (size_t i = 0; i < list->count; i++) {
        const selector *s = &list->items[i];
        if (selector_mark(marks, x->g, s, x->offer, rule)) {
            selector_warn_of_dead_choices(x->g, s, where(x, s->at));
        } else if (!report_no_match(x, list, s)) {
            return NULL;
        }
    }
    return marks;
}

static bool exclude(const expansion *x)
{
    SCOPED_ARENA(scratch);
    const bool *excluded = mark_all(scratch, x, &x->rules->exclude, DOUBT_MISSES);
    if (!excluded) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < x->g->count; i++) {
        if (!excluded[i]) {
            x->g->items[kept++] = x->g->items[i];
        }
    }
    x->g->count = kept;
    return kept > 0 || x->product_count > 1 ||
           mistake(&x->r, x->rules->exclude.items[0].at,
                   "exclude leaves no cells; narrow its selectors");
}

static void include(expansion *x)
{
    SCOPED_ARENA(scratch);
    x->slot_count = 2 * x->capacity + 1;
    x->slots = arena_alloc(scratch, x->slot_count, sizeof *x->slots);
    for (size_t i = 0; i < x->g->count; i++) {
        *slot_for(x, x->g->items[i].values) = (uint32_t)(i + 1);
    }
    for (size_t i = 1; i < x->product_count; i++) {
        size_t before = x->g->count;
        add_product(x, &x->products[i]);
        if (x->g->count == before) {
            warn(x, x->products[i].at, "this include adds no cell that is not there already");
        }
    }
    x->slots = NULL;
}

static bool assign_needs(const expansion *x)
{
    SCOPED_ARENA(scratch);
    const bool *named = mark_all(scratch, x, &x->rules->require, DOUBT_MATCHES);
    const bool *spared =
        named ? mark_all(scratch, x, &x->rules->allow_failure, DOUBT_MISSES) : NULL;
    for (size_t i = 0; spared && i < x->g->count; i++) {
        need unnamed = x->rules->has_require ? NEED_NONE : NEED_DEFAULT;
        need wanted = named[i] ? NEED_NAMED : unnamed;
        x->g->items[i].need = spared[i] ? NEED_NONE : wanted;
    }
    return spared != NULL;
}

/* What goes before each axis's value in an id. */
static text_list id_prefixes(arena *a, const text_list *axes)
{
    text_list prefixes = {0};
    text_list_add_all(a, &prefixes, "", "-cuda", "-", NULL);
    for (size_t i = FIXED_AXES; i < axes->count; i++) {
        const char *sign = text_equal(axes->items[i], "torch") ? "" : "=";
        text_list_add(a, &prefixes, text_format(a, "-%s%s", axes->items[i], sign));
    }
    return prefixes;
}

/* The value of any other compiler has its kind in front already. */
static const char *id_start(const cell *c)
{
    return text_equal(compiler_kind(c->values[AXIS_GCC]), "gcc") ? "gcc" : "";
}

static bool name_cells(const expansion *x)
{
    grid *g = x->g;
    text_list prefixes = id_prefixes(x->r.a, &g->axes);
    size_t total = 0;
    for (size_t i = 0; i < g->count; i++) {
        size_t size = strlen(id_start(&g->items[i]));
        for (size_t j = 0; j < prefixes.count; j++) {
            size += strlen(prefixes.items[j]) + strlen(g->items[i].values[j]);
        }
        if (size > MATRIX_MAX_ID) {
            return mistake(&x->r, x->rules->whole.at,
                           "a cell's id passes the limit of %d characters; shorten the names or "
                           "values of the axes",
                           MATRIX_MAX_ID);
        }
        total += size + 1;
    }
    char *at = arena_alloc(x->r.a, total, 1);
    for (size_t i = 0; i < g->count; i++, at++) {
        g->items[i].id = at;
        at = stpcpy(at, id_start(&g->items[i]));
        for (size_t j = 0; j < prefixes.count; j++) {
            at = stpcpy(stpcpy(at, prefixes.items[j]), g->items[i].values[j]);
        }
    }
    return true;
}

bool matrix_expand(grid *out, arena *a, const matrix *m, const matrix_offer *offer, error *err)
{
    const matrix_rules *rules = m->rules;
    *out = (grid){.axes = rules->axes, .domain = domain_new(a, &rules->axes)};
    expansion x = {
        .g = out, .rules = rules, .offer = offer, .r = {.a = a, .path = rules->path, .err = err}};
    if (!resolve_products(&x)) {
        return false;
    }
    out->items = arena_alloc(a, x.capacity, sizeof *out->items);
    x.spare = arena_alloc(a, x.capacity * out->axes.count, sizeof *x.spare);
    add_product(&x, &x.products[0]);
    if (!exclude(&x)) {
        return false;
    }
    if (x.product_count > 1) {
        include(&x);
    }
    return assign_needs(&x) && name_cells(&x);
}

grid grid_of_run(arena *a, const run_record *run)
{
    grid g = {.axes = run->axes, .domain = domain_new(a, &run->axes)};
    EACH(row, &run->cells) {
        const char **values = arena_alloc(a, g.axes.count, sizeof *values);
        for (size_t i = 0; i < g.axes.count; i++) {
            const char *value = pairs_get(&row->axes, g.axes.items[i]);
            values[i] = domain_intern(a, &g.domain->axes[i], value ? value : "");
        }
        LIST_ADD(
            a, &g,
            (cell){.id = row->id, .values = values, .need = row->need, .selected = row->selected});
    }
    return g;
}
