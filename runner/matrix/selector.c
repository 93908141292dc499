/* Selectors: read, and tested against the values that a grid's axes can take. */
#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

#include "matrix/rules.h"
#include "model/run.h"
#include "model/target.h"

/* The values and ranges of selectors, from text and back to it. */

#define SIGN_CHARACTERS "<>=!"

static const struct {
    const char *text;
    relation accepts;
} signs[] = {
    {">=", ABOVE | EQUAL}, {"<=", BELOW | EQUAL}, {"!=", BELOW | ABOVE}, {"==", EQUAL},
    {">", ABOVE},          {"<", BELOW},          {"=", EQUAL},
};

static bool term_is_range(const char *written)
{
    return strspn(written + strspn(written, " "), SIGN_CHARACTERS) > 0;
}

static bool can_be_ordered(const char *axis, const char *bound)
{
    return spelling_kind(axis) == KIND_TARGET ? !strchr(bound, '+') : version_precision(bound) > 0;
}

/* Reads one condition, such as ">= 12.4", and steps past it. */
static const char *read_condition(choice *out, arena *a, const char *axis, const char **at)
{
    size_t sign = 0;
    while (sign < COUNT_OF(signs) && !text_starts(*at, signs[sign].text)) {
        sign++;
    }
    if (sign == COUNT_OF(signs)) {
        return text_format(a, "\"%.40s\" lacks its sign; write a range like \">=12.4,<13\"", *at);
    }
    *at += strlen(signs[sign].text);
    *at += strspn(*at, " ");
    const char *word = text_slice(a, *at, strcspn(*at, ", " SIGN_CHARACTERS));
    *at += strlen(word);
    if (!*word) {
        return "a value must follow each of <, <=, >, >=, == and !=, as in \">=12.4,<13\"";
    }
    text_list bounds = {0};
    const char *wrong = spelling_values(&bounds, a, axis, word);
    if (wrong) {
        return wrong;
    }
    relation accepts = signs[sign].accepts;
    bool orders = accepts != EQUAL && accepts != (BELOW | ABOVE);
    if (bounds.count != 1 || (orders && !can_be_ordered(axis, bounds.items[0])) ||
        (spelling_kind(axis) != KIND_WORD && text_equal(bounds.items[0], "all"))) {
        return text_format(a, "\"%.40s\" cannot bound a range; use one number", word);
    }
    LIST_ADD(a, out, (condition){accepts, bounds.items[0]});
    return NULL;
}

static const char *read_range(term *out, arena *a, const char *axis, const char *at)
{
    choice range = {0};
    while (*(at += strspn(at, ", "))) {
        const char *wrong = read_condition(&range, a, axis, &at);
        if (wrong) {
            return wrong;
        }
        if (range.count > MATRIX_MAX_CHOICES) {
            return text_format(a, "this range passes the limit of %d bounds; two are enough",
                               MATRIX_MAX_CHOICES);
        }
    }
    LIST_ADD(a, out, range);
    return NULL;
}

const char *term_read(term *out, arena *a, const char *axis, const char *written)
{
    if (term_is_range(written)) {
        return read_range(out, a, axis, written);
    }
    text_list values = {0};
    const char *wrong = spelling_values(&values, a, axis, written);
    for (size_t i = 0; !wrong && i < values.count && out->count <= MATRIX_MAX_CHOICES; i++) {
        choice one = {0};
        if (spelling_kind(axis) == KIND_WORD || !text_equal(values.items[i], "all")) {
            LIST_ADD(a, &one, (condition){EQUAL, values.items[i]});
        }
        LIST_ADD(a, out, one);
    }
    return wrong;
}

static const char *sign_text(relation accepts)
{
    for (size_t i = 0; accepts != EQUAL && i < COUNT_OF(signs); i++) {
        if (signs[i].accepts == accepts) {
            return signs[i].text;
        }
    }
    return "";
}

static const char *choice_text(arena *a, const choice *c)
{
    buffer out = {0};
    for (size_t i = 0; i < c->count; i++) {
        buffer_print(a, &out, "%s%s%s", i ? "," : "", sign_text(c->items[i].accepts),
                     c->items[i].bound);
    }
    return c->count ? out.data : "all";
}

const char *selector_text(arena *a, const selector *s, const text_list *axes)
{
    buffer out = {0};
    for (size_t i = 0; i < s->count; i++) {
        const term *t = &s->items[i];
        buffer_print(a, &out, "%s%s: ", i ? ", " : "",
                     t->compiler ? t->compiler : axes->items[t->axis]);
        for (size_t j = 0; j < t->count; j++) {
            buffer_print(a, &out, "%s%s", j ? " or " : "", choice_text(a, &t->items[j]));
        }
    }
    return text_format(a, "{%s}", buffer_text(&out));
}

/* The values that a grid's axes can take, and selectors tested against them. Private to matrix/. */

enum {
    SHOWN_VALUES = 12
};

grid_domain *domain_new(arena *a, const text_list *axes)
{
    grid_domain *d = arena_alloc(a, 1, sizeof *d);
    d->a = a;
    for (size_t i = 0; i < axes->count; i++) {
        d->axes[i] = (axis_domain){.name = axes->items[i],
                                   .kind = spelling_kind(axes->items[i]),
                                   .index = document_own(a, json_object()),
                                   .exact = document_own(a, json_object())};
    }
    return d;
}

const char *domain_intern(arena *a, axis_domain *axis, const char *value)
{
    const json_t *known = json_object_get(axis->index, value);
    if (known) {
        return axis->values.items[json_integer_value(known)];
    }
    json_object_set_new(axis->index, value, json_integer((json_int_t)axis->values.count));
    text_list_add(a, &axis->values, text_copy(a, value));
    return axis->values.items[axis->values.count - 1];
}

/* Whether a value is of the kind of compiler that the term is about, where it is about one. */
static bool is_about(const term *t, const char *value)
{
    return !t->compiler || text_equal(t->compiler, compiler_kind(value));
}

static const char *version_in(const term *t, const char *value)
{
    return t->compiler ? compiler_version(value) : value;
}

static const char *key_of(const grid *g, const term *t)
{
    return t->compiler ? t->compiler : g->axes.items[t->axis];
}

const char *domain_summary(arena *a, const grid *g, const term *t)
{
    text_list shown = {0};
    size_t count = 0;
    EACH(value, &g->domain->axes[t->axis].values) {
        if (is_about(t, *value) && count++ < SHOWN_VALUES) {
            text_list_add(a, &shown, version_in(t, *value));
        }
    }
    return count == 0 ? text_format(a, "the matrix has no %s", key_of(g, t))
                      : text_format(a, "%s has %s%s", key_of(g, t), text_list_join(a, &shown, ", "),
                                    shown.count < count ? " and more" : "");
}

const char *grid_value(const grid *g, const cell *c, const char *axis)
{
    long index = text_list_find(&g->axes, axis);
    return index < 0 ? NULL : c->values[index];
}

/* Whether a cell matches a selector, asking the offer only when the written values cannot tell. */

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
    SCOPED_ARENA(a);
    const char *latest = compiler_value(a, compiler_kind(value), "latest");
    if (json_object_get(axis->index, latest)) {
        return text_equal(value, latest);
    }
    EACH(other, &axis->offered) {
        if (text_equal(compiler_kind(*other), compiler_kind(value)) &&
            version_compare(compiler_version(*other), compiler_version(value)) > 0) {
            return false;
        }
    }
    return text_list_has(&axis->offered, value);
}

/* A nightly torch is newer than any release. A bound with a CUDA tag asks for that tag too. */
static relation pip_relation(const char *value, const char *bound)
{
    const char *tag = strchr(bound, '+');
    bool nightly = text_starts(value, "nightly");
    if (tag && !text_ends(value, tag)) {
        return BELOW | ABOVE;
    }
    if (nightly || text_starts(bound, "nightly")) {
        return !nightly ? BELOW : text_starts(bound, "nightly") ? EQUAL : ABOVE;
    }
    return possible_relations(value, bound);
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
    } else if (axis->kind == KIND_VERSION &&
               (torch_is_from_pip(value) || torch_is_from_pip(c->bound))) {
        possible = pip_relation(value, c->bound);
    } else if (axis->kind == KIND_VERSION) {
        possible = exact ? relation_of(version_compare_to(exact, c->bound))
                         : possible_relations(compiler_version(value), c->bound);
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
    for (size_t i = 0; i < t->count && all != YES && is_about(t, value); i++) {
        tristate one = choice_holds(&g->domain->axes[t->axis], &t->items[i], value, exact);
        all = one > all ? one : all;
    }
    return all;
}

static const char *exact_version(grid *g, const term *t, const char *value,
                                 const matrix_offer *offer)
{
    const axis_domain *axis = &g->domain->axes[t->axis];
    if (!json_object_get(axis->exact, value)) {
        const char *exact = offer && offer->exact
                                ? offer->exact(offer->context, key_of(g, t), version_in(t, value))
                                : NULL;
        document_set_text(axis->exact, value, exact);
        if (!exact) {
            text_list_add(g->domain->a, &g->warnings,
                          text_format(g->domain->a,
                                      "cannot tell which version %s %s is, which a selector needs; "
                                      "its cells are neither excluded nor allowed to fail by it",
                                      key_of(g, t), version_in(t, value)));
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
            m->exact = term_holds(g, t, m->value, exact_version(g, t, m->value, offer));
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
            term one = {
                .axis = t->axis, .compiler = t->compiler, .items = &t->items[j], .count = 1};
            if (!term_gives(g, &one, YES) && !term_gives(g, &one, UNSURE)) {
                text_list_add(a, &g->warnings,
                              text_format(a, "%s: \"%s\" matches no value; %s", where,
                                          choice_text(a, one.items), domain_summary(a, g, t)));
            }
        }
    }
}

/* The --only option: selectors on one line, and globs of ids. */

#define NAME_CHARACTERS LETTERS DIGITS "_-"

/* The name in "name=..." or "name>=...", or NULL when the text does not start so. */
static const char *leading_key(arena *a, const char *text)
{
    size_t size = strspn(text, NAME_CHARACTERS);
    return size > 0 && strchr(LETTERS, *text) && term_is_range(text + size)
               ? text_slice(a, text, size)
               : NULL;
}

/* An id has "=" in it too, when there are axes of the user's own. */
static bool is_selector(arena *a, const grid *g, const char *text)
{
    const char *key = leading_key(a, text);
    return key && (axis_find(&g->axes, key) >= 0 || !strstr(key, "-cuda"));
}

/* Cuts at the commas that start a key; the "code=" inside nvcc's notation is none. */
static text_list split_terms(arena *a, const char *text)
{
    text_list pieces = text_split(a, text, ",");
    text_list terms = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = text_trim(a, pieces.items[i]);
        const char *key = leading_key(a, piece);
        const char **last = terms.count ? &terms.items[terms.count - 1] : NULL;
        if (last && (!key || (text_equal(key, "code") && strstr(*last, "arch=")))) {
            *last = text_format(a, "%s,%s", *last, piece);
        } else {
            text_list_add(a, &terms, piece);
        }
    }
    return terms;
}

static const char *read_term(selector *out, arena *a, const grid *g, const char *text)
{
    const char *key = text_slice(a, text, strspn(text, NAME_CHARACTERS));
    long axis = axis_find(&g->axes, key);
    if (axis < 0) {
        return text_format(a, "the matrix has no axis \"%s\"%s", key,
                           reader_hint(a, key, g->axes.items));
    }
    const char *value = text_trim(a, text + strlen(key));
    value = text_trim(a, value + strspn(value, "="));
    bool is_whole = term_is_range(value) || strstr(value, "arch=");
    text_list choices = text_split(a, value, is_whole ? "" : ",");
    term t = {.axis = (size_t)axis, .compiler = axis_compiler(key)};
    for (size_t i = 0; i < choices.count; i++) {
        const char *wrong = term_read(&t, a, key_of(g, &t), choices.items[i]);
        if (wrong) {
            return wrong;
        }
    }
    if (t.count == 0 || t.count > MATRIX_MAX_CHOICES) {
        return text_format(a, "give %s from 1 to %d values; %s", key, MATRIX_MAX_CHOICES,
                           domain_summary(a, g, &t));
    }
    LIST_ADD(a, out, t);
    return NULL;
}

/* These return NULL, or what is wrong. */
static const char *mark_selector(bool *marks, arena *a, grid *g, const char *text,
                                 const matrix_offer *offer)
{
    text_list terms = split_terms(a, text);
    selector s = {0};
    for (size_t i = 0; i < terms.count; i++) {
        const char *wrong = read_term(&s, a, g, terms.items[i]);
        if (wrong) {
            return wrong;
        }
    }
    if (selector_mark(marks, g, &s, offer, DOUBT_MATCHES)) {
        selector_warn_of_dead_choices(g, &s, text_format(a, "--only %s", text));
        return NULL;
    }
    const term *dead = selector_dead_term(g, &s);
    return text_format(a, "it matches no cell; %s",
                       dead ? domain_summary(a, g, dead) : "\"cusweep plan\" lists them");
}

static const char *mark_glob(bool *marks, arena *a, const grid *g, const char *pattern)
{
    bool matched = false;
    for (size_t i = 0; i < g->count; i++) {
        if (fnmatch(pattern, g->items[i].id, 0) == 0) {
            marks[i] = matched = true;
        }
    }
    return matched ? NULL
                   : text_format(a,
                                 "it matches no cell; give a whole id such as %s, a pattern such "
                                 "as '*-%s*', or a selector such as %s=%s",
                                 g->items[0].id, g->items[0].values[AXIS_GENCODE],
                                 compiler_kind(g->items[0].values[AXIS_GCC]),
                                 compiler_version(g->items[0].values[AXIS_GCC]));
}

bool grid_select(grid *g, const text_list *only, const matrix_offer *offer, error *err)
{
    SCOPED_ARENA(scratch);
    if (!only || only->count == 0) {
        return true;
    }
    bool *marks = arena_alloc(scratch, g->count, sizeof *marks);
    for (size_t i = 0; i < only->count; i++) {
        const char *text = text_trim(scratch, only->items[i]);
        const char *wrong = is_selector(scratch, g, text)
                                ? mark_selector(marks, scratch, g, text, offer)
                                : mark_glob(marks, scratch, g, text);
        if (wrong) {
            return error_set(err, STATUS_USAGE, "--only %s: %s", text_quote(scratch, text), wrong);
        }
    }
    for (size_t i = 0; i < g->count; i++) {
        g->items[i].selected = g->items[i].selected && marks[i];
    }
    return true;
}
