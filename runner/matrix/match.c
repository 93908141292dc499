/* Whether a cell matches a selector, asking the offer only when the written values cannot tell. */
#include <stdint.h>

#include "base/document.h"
#include "base/version.h"
#include "matrix/domain.h"
#include "model/target.h"

/* Ordered so that "and" is the lesser of two and "or" the greater. */
typedef enum {
    NO,
    UNSURE,
    YES
} tristate;

enum {
    ANY_RELATION = BELOW | EQUAL | ABOVE,
    MEMO_SIZE = 509
};

/* A grid repeats few values many times, so a term's answers are kept by the value's address. */
typedef struct {
    const char *value;
    tristate written; /* from the value as written */
    tristate exact;   /* with the offer's help; valid once `asked` */
    bool asked;
} memo;

static relation relation_of(int order)
{
    if (order == 0) {
        return EQUAL;
    }
    return order < 0 ? BELOW : ABOVE;
}

/* How a version that is only known to be in the series `value` may relate to the bound. */
static relation possible_relations(const char *value, const char *bound)
{
    if (version_precision(value) == 0) {
        return (relation)ANY_RELATION;
    }
    if (version_precision(value) >= version_precision(bound) || !version_within(bound, value)) {
        return relation_of(version_compare_to(value, bound));
    }
    return version_compare(value, bound) == 0 ? EQUAL | ABOVE : (relation)ANY_RELATION;
}

/* The cell written as `latest` or, where there is none, the newest that `all` gave. */
static bool is_latest(const axis_domain *axis, const char *value)
{
    if (json_object_get(axis->index, "latest")) {
        return text_equal(value, "latest");
    }
    for (size_t i = 0; i < axis->offered.count; i++) {
        if (version_compare(axis->offered.items[i], value) > 0) {
            return false;
        }
    }
    return text_list_has(&axis->offered, value);
}

static bool compares_order(const condition *c)
{
    return c->accepts != EQUAL && c->accepts != (BELOW | ABOVE);
}

static tristate condition_holds(const axis_domain *axis, const condition *c, const char *value,
                                const char *exact)
{
    relation possible = BELOW | ABOVE;
    if (axis->kind == KIND_VERSION && text_equal(c->bound, "latest")) {
        possible = is_latest(axis, value) ? EQUAL : possible;
    } else if (axis->kind == KIND_VERSION) {
        possible = exact ? relation_of(version_compare_to(exact, c->bound))
                         : possible_relations(value, c->bound);
    } else if (!compares_order(c)) {
        possible = text_equal(value, c->bound) ? EQUAL : possible;
    } else if (version_precision(value) > 0) {
        possible = relation_of(version_compare_to(value, c->bound));
    } else {
        return NO;
    }
    if ((possible & c->accepts) == 0) {
        return NO;
    }
    return (possible & c->accepts) == possible ? YES : UNSURE;
}

/* A fat binary is in a range when one of its parts is. */
static tristate target_holds(const axis_domain *axis, const choice *c, const char *value)
{
    SCOPED_ARENA(scratch);
    target parts = target_parse(scratch, value);
    for (size_t i = 0; i < parts.count; i++) {
        bool holds = true;
        for (size_t j = 0; holds && j < c->count; j++) {
            const condition *each = &c->items[j];
            if (compares_order(each)) {
                int bound = target_parse(scratch, each->bound).items[0].number;
                holds = each->accepts & relation_of(parts.items[i].number - bound);
            } else {
                holds = condition_holds(axis, each, value, NULL) == YES;
            }
        }
        if (holds) {
            return YES;
        }
    }
    return NO;
}

static tristate choice_holds(const axis_domain *axis, const choice *c, const char *value,
                             const char *exact)
{
    if (axis->kind == KIND_TARGET) {
        return target_holds(axis, c, value);
    }
    tristate all = YES;
    for (size_t i = 0; i < c->count; i++) {
        tristate one = condition_holds(axis, &c->items[i], value, exact);
        all = one < all ? one : all;
    }
    return all;
}

static tristate term_holds(const grid *g, const term *t, const char *value, const char *exact)
{
    tristate all = NO;
    for (size_t i = 0; i < t->count && all != YES; i++) {
        tristate one = choice_holds(&g->domain->axes[t->axis], &t->items[i], value, exact);
        all = one > all ? one : all;
    }
    return all;
}

static const char *exact_version(grid *g, size_t index, const char *value,
                                 const matrix_offer *offer)
{
    const axis_domain *axis = &g->domain->axes[index];
    if (!json_object_get(axis->exact, value)) {
        const char *exact =
            offer && offer->exact ? offer->exact(offer->context, axis->name, value) : NULL;
        document_set_text(axis->exact, value, exact);
        if (!exact) {
            text_list_add(g->domain->a, &g->warnings,
                          text_format(g->domain->a,
                                      "cannot tell which version %s %s is, which a selector needs; "
                                      "its cells are neither excluded nor allowed to fail by it",
                                      axis->name, value));
        }
    }
    return document_text(axis->exact, value);
}

static memo *recall(memo *memos, const grid *g, const term *t, const cell *c)
{
    const char *value = c->values[t->axis];
    memo *m = &memos[(uintptr_t)value / sizeof(max_align_t) % MEMO_SIZE];
    if (m->value != value) {
        *m = (memo){.value = value, .written = term_holds(g, t, value, NULL)};
    }
    return m;
}

static tristate as_written(memo *memos, const grid *g, const selector *s, const cell *c)
{
    tristate all = YES;
    for (size_t i = 0; i < s->count && all != NO; i++) {
        tristate one = recall(memos + i * MEMO_SIZE, g, &s->items[i], c)->written;
        all = one < all ? one : all;
    }
    return all;
}

static tristate with_offer(memo *memos, grid *g, const selector *s, const cell *c,
                           const matrix_offer *offer)
{
    tristate all = YES;
    for (size_t i = 0; i < s->count && all != NO; i++) {
        const term *t = &s->items[i];
        memo *m = recall(memos + i * MEMO_SIZE, g, t, c);
        if (m->written != UNSURE) {
            continue;
        }
        if (!m->asked) {
            m->exact = term_holds(g, t, m->value, exact_version(g, t->axis, m->value, offer));
            m->asked = true;
        }
        all = m->exact < all ? m->exact : all;
    }
    return all;
}

bool selector_mark(bool *marks, grid *g, const selector *s, const matrix_offer *offer, doubt rule)
{
    SCOPED_ARENA(scratch);
    memo *memos = arena_alloc(scratch, s->count * MEMO_SIZE, sizeof *memos);
    bool matched = false;
    for (size_t i = 0; i < g->count; i++) {
        if (matched && marks[i]) {
            continue;
        }
        tristate all = as_written(memos, g, s, &g->items[i]);
        if (all == UNSURE) {
            all = with_offer(memos, g, s, &g->items[i], offer);
        }
        if (all == YES || (all == UNSURE && rule == DOUBT_MATCHES)) {
            marks[i] = matched = true;
        }
    }
    return matched;
}

/* Whether some value of the term's axis, as written, gives this answer. */
static bool term_gives(const grid *g, const term *t, tristate wanted)
{
    const text_list *values = &g->domain->axes[t->axis].values;
    for (size_t i = 0; i < values->count; i++) {
        if (term_holds(g, t, values->items[i], NULL) == wanted) {
            return true;
        }
    }
    return false;
}

static bool term_moves(const grid *g, const term *t)
{
    return g->domain->axes[t->axis].asked_all || term_gives(g, t, UNSURE);
}

const term *selector_dead_term(const grid *g, const selector *s)
{
    const term *moving = NULL;
    for (size_t i = 0; i < s->count; i++) {
        const term *t = &s->items[i];
        if (!term_gives(g, t, YES)) {
            if (!term_moves(g, t)) {
                return t;
            }
            moving = moving ? moving : t;
        }
    }
    return moving;
}

bool selector_may_move(const grid *g, const selector *s)
{
    const term *dead = selector_dead_term(g, s);
    if (dead) {
        return term_moves(g, dead);
    }
    for (size_t i = 0; i < s->count; i++) {
        if (term_moves(g, &s->items[i])) {
            return true;
        }
    }
    return false;
}

void selector_warn_of_dead_choices(grid *g, const selector *s, const char *where)
{
    arena *a = g->domain->a;
    for (size_t i = 0; i < s->count; i++) {
        const term *t = &s->items[i];
        for (size_t j = 0; t->count > 1 && j < t->count; j++) {
            term one = {.axis = t->axis, .items = &t->items[j], .count = 1};
            if (!term_gives(g, &one, YES) && !term_gives(g, &one, UNSURE)) {
                text_list_add(a, &g->warnings,
                              text_format(a, "%s: \"%s\" matches no value; %s", where,
                                          choice_text(a, one.items),
                                          domain_summary(a, &g->domain->axes[t->axis])));
            }
        }
    }
}
