/* Seeded random files against a model in which a selector is a set of values for each axis. */
#include <stdint.h>

#include "matrix/matrix.h"
#include "sample.h"

enum {
    AXES = 4,
    VALUES = 4,
    EVERY_VALUE = (1 << VALUES) - 1,
    POINTS = 1 << (2 * AXES), /* a point holds two bits for each axis */
    MOST_SELECTORS = 2,
    SEEDS = 2000
};

static const char *const names[AXES] = {"gcc", "cuda", "gencode", "std"};

/* Each in rising order, which is not the order of their text. */
static const char *const values[AXES][VALUES] = {{"8", "9", "10", "14"},
                                                 {"9.2", "12.9", "12.10", "13.0"},
                                                 {"sm_70", "sm_90", "sm_100", "sm_120"},
                                                 {"3", "11", "17", "20"}};

typedef struct {
    unsigned sets[AXES]; /* one bit for each value */
} box;

typedef struct {
    box items[MOST_SELECTORS];
    size_t count;
} boxes;

typedef struct {
    box whole;
    boxes exclude, include, require, allow_failure;
    buffer text;
    arena *a;
    uint64_t random;
} model;

static unsigned draw(model *m, unsigned below)
{
    m->random = m->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(m->random >> 33) % below;
}

static unsigned write_list(model *m, size_t axis)
{
    unsigned set = 1 + draw(m, EVERY_VALUE);
    buffer_print(m->a, &m->text, "%s: [", names[axis]);
    for (size_t i = 0; i < VALUES; i++) {
        for (unsigned times = set >> i & 1 ? 1 + draw(m, 2) : 0; times > 0; times--) {
            buffer_print(m->a, &m->text, "%s, ", values[axis][i]);
        }
    }
    buffer_print(m->a, &m->text, "], ");
    return set;
}

static unsigned write_range(model *m, size_t axis)
{
    static const char *const signs[] = {"<", "<=", ">", ">=", "!="};
    unsigned index = draw(m, VALUES);
    unsigned sign = draw(m, COUNT_OF(signs));
    unsigned at = 1U << index;
    unsigned below = at - 1;
    const unsigned sets[] = {below, below | at, ~(below | at), ~below, ~at};
    buffer_print(m->a, &m->text, "%s: '%s%s', ", names[axis], signs[sign], values[axis][index]);
    return sets[sign] & EVERY_VALUE;
}

static boxes write_selectors(model *m, const char *key)
{
    bool includes = text_equal(key, "include");
    boxes list = {.count = draw(m, MOST_SELECTORS + 1)};
    for (size_t i = 0; i < list.count; i++) {
        buffer_print(m->a, &m->text, "%s{", i ? "" : text_format(m->a, "%s: [", key));
        for (size_t axis = 0; axis < AXES; axis++) {
            unsigned *set = &list.items[i].sets[axis];
            *set = includes ? m->whole.sets[axis] : EVERY_VALUE;
            if (draw(m, 3) == 0) {
                *set = includes || draw(m, 2) ? write_list(m, axis) : write_range(m, axis);
            }
        }
        buffer_print(m->a, &m->text, "}%s, ", i + 1 == list.count ? "]" : "");
    }
    return list;
}

static void write_file(model *m)
{
    buffer_print(m->a, &m->text, "{source: ., matrix: {");
    for (size_t axis = 0; axis < AXES; axis++) {
        m->whole.sets[axis] = write_list(m, axis);
    }
    m->exclude = write_selectors(m, "exclude");
    m->include = write_selectors(m, "include");
    buffer_print(m->a, &m->text, "}, ");
    m->require = write_selectors(m, "require");
    m->allow_failure = write_selectors(m, "allow-failure");
    buffer_print(m->a, &m->text, "}");
}

static unsigned coordinate(unsigned point, size_t axis)
{
    return point >> 2 * (AXES - 1 - axis) & (VALUES - 1);
}

static bool in_box(const box *b, unsigned point)
{
    bool inside = true;
    for (size_t axis = 0; axis < AXES; axis++) {
        inside = inside && b->sets[axis] >> coordinate(point, axis) & 1;
    }
    return inside;
}

static bool in_any(const boxes *list, unsigned point)
{
    bool inside = false;
    for (size_t i = 0; i < list->count; i++) {
        inside = inside || in_box(&list->items[i], point);
    }
    return inside;
}

static bool each_matches(const boxes *list, const bool *present)
{
    for (size_t i = 0; i < list->count; i++) {
        unsigned point = 0;
        while (point < POINTS && !(present[point] && in_box(&list->items[i], point))) {
            point++;
        }
        if (point == POINTS) {
            return false;
        }
    }
    return true;
}

/* The points in order; none when the file must be refused. */
static size_t expected_points(unsigned *points, const model *m)
{
    bool in_whole[POINTS];
    bool present[POINTS];
    size_t count = 0;
    for (unsigned point = 0; point < POINTS; point++) {
        in_whole[point] = in_box(&m->whole, point);
        present[point] = in_whole[point] && !in_any(&m->exclude, point);
        if (present[point]) {
            points[count++] = point;
        }
    }
    for (size_t i = 0; i < m->include.count; i++) {
        for (unsigned point = 0; point < POINTS; point++) {
            if (!present[point] && in_box(&m->include.items[i], point)) {
                present[point] = true;
                points[count++] = point;
            }
        }
    }
    bool valid = each_matches(&m->exclude, in_whole) && each_matches(&m->require, present) &&
                 each_matches(&m->allow_failure, present);
    return valid ? count : 0;
}

static void check_cell(const model *m, const cell *c, unsigned point)
{
    const char *id = text_format(m->a, "gcc%s-cuda%s-%s-std=%s", values[0][coordinate(point, 0)],
                                 values[1][coordinate(point, 1)], values[2][coordinate(point, 2)],
                                 values[3][coordinate(point, 3)]);
    need wanted = m->require.count ? NEED_NONE : NEED_DEFAULT;
    wanted = in_any(&m->require, point) ? NEED_NAMED : wanted;
    wanted = in_any(&m->allow_failure, point) ? NEED_NONE : wanted;
    if (!text_equal(c->id, id) || c->need != wanted) {
        fail_msg("%s with need %d, not %s with %d, in %s", c->id, c->need, id, wanted,
                 m->text.data);
    }
}

static void check_selects_alone(grid *g, size_t index, arena *a)
{
    text_list only = {0};
    error err;
    text_list_add(a, &only, g->items[index].id);
    assert_true(grid_select(g, &only, NULL, &err));
    assert_string_equal(sample_ids(a, g), g->items[index].id);
}

static void expansion_agrees_with_the_model(UNUSED_STATE)
{
    size_t accepted = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        SCOPED_ARENA(a);
        model m = {.a = a, .random = seed};
        unsigned points[POINTS];
        write_file(&m);
        size_t count = expected_points(points, &m);
        sample_shop *shop = sample_offer(a);
        if (count == 0) {
            assert_contains(sample_mistake(a, m.text.data, &shop->offer), "no cell");
            continue;
        }
        grid g = sample_expand(a, m.text.data, &shop->offer);
        assert_int_equal(g.count, count);
        for (size_t i = 0; i < count; i++) {
            check_cell(&m, &g.items[i], points[i]);
        }
        check_selects_alone(&g, draw(&m, (unsigned)count), a);
        assert_int_equal(shop->questions.count, 0);
        accepted++;
    }
    assert_in_range(accepted, SEEDS / 5, SEEDS - SEEDS / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(expansion_agrees_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
