#include "plan/cover.h"

#include <stdint.h>
#include <string.h>

#include "base/map.h"

enum {
    MOST_TRIES = 200,
    MOST_LOOKS = 2000000 /* at cells, in all tries together */
};

/* Each pair that the cells have is a number below `count`. */
typedef struct {
    size_t *cells, cell_count;
    uint32_t *numbers; /* `each` for one cell after another */
    size_t each, count;
} pair_table;

static size_t *number_values(size_t *distinct, arena *a, const grid *g, const pair_table *t,
                             size_t axis)
{
    size_t *numbers = arena_alloc(a, t->cell_count, sizeof *numbers);
    text_map *values = map_new(a);
    for (size_t i = 0; i < t->cell_count; i++) {
        const char *value = g->items[t->cells[i]].values[axis];
        numbers[i] = map_position(values, value ? value : "");
    }
    *distinct = values->keys.count;
    return numbers;
}

static pair_table table_of(arena *a, const grid *g, const bool *cells)
{
    size_t axes = g->axes.count;
    pair_table t = {.cells = arena_alloc(a, g->count, sizeof *t.cells),
                    .each = axes * (axes - 1) / 2};
    for (size_t i = 0; i < g->count; i++) {
        t.cells[t.cell_count] = i;
        t.cell_count += cells[i];
    }
    t.numbers = arena_alloc(a, t.cell_count * t.each, sizeof *t.numbers);
    for (size_t one = 0, place = 0; one < axes; one++) {
        SCOPED_ARENA(outer);
        size_t rows = 0;
        const size_t *row = number_values(&rows, outer, g, &t, one);
        for (size_t other = one + 1; other < axes; other++, place++) {
            SCOPED_ARENA(inner);
            size_t columns = 0;
            const size_t *column = number_values(&columns, inner, g, &t, other);
            uint32_t *known = arena_alloc(inner, rows * columns, sizeof *known);
            for (size_t i = 0; i < t.cell_count; i++) {
                uint32_t *number = &known[row[i] * columns + column[i]];
                *number = *number ? *number : (uint32_t)++t.count;
                t.numbers[i * t.each + place] = *number - 1;
            }
        }
    }
    return t;
}

size_t cover_count_pairs(const grid *g, const bool *cells)
{
    SCOPED_ARENA(a);
    return table_of(a, g, cells).count;
}

static void shuffle(size_t *order, size_t count, uint64_t *state)
{
    for (size_t i = count; i > 1; i--) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        size_t other = (size_t)(*state >> 33) % i;
        size_t moved = order[i - 1];
        order[i - 1] = order[other];
        order[other] = moved;
    }
}

/* How many of a cell's pairs the chosen cells hold just so many times. */
static size_t held_times(const pair_table *t, const uint32_t *held, size_t row, uint32_t times)
{
    size_t count = 0;
    for (size_t i = 0; i < t->each; i++) {
        count += held[t->numbers[row * t->each + i]] == times;
    }
    return count;
}

static void hold(const pair_table *t, uint32_t *held, size_t row, bool taken)
{
    for (size_t i = 0; i < t->each; i++) {
        held[t->numbers[row * t->each + i]] += taken ? 1 : UINT32_MAX;
    }
}

/* Takes the cells that bring most first, and then drops those that later ones have made needless.
 */
static size_t try_order(bool *chosen, const pair_table *t, const size_t *order)
{
    SCOPED_ARENA(a);
    uint32_t *held = arena_alloc(a, t->count, sizeof *held);
    size_t count = 0;
    for (size_t wanted = t->each; wanted > 0; wanted--) {
        for (size_t i = 0; i < t->cell_count; i++) {
            if (held_times(t, held, order[i], 0) >= wanted) {
                hold(t, held, order[i], true);
                chosen[t->cells[order[i]]] = true;
                count++;
            }
        }
    }
    for (size_t i = 0; i < t->cell_count; i++) {
        if (chosen[t->cells[i]] && held_times(t, held, i, 1) == 0) {
            hold(t, held, i, false);
            chosen[t->cells[i]] = false;
            count--;
        }
    }
    return count;
}

bool *cover_choose(arena *a, const grid *g, const bool *candidates)
{
    SCOPED_ARENA(scratch);
    const pair_table t = table_of(scratch, g, candidates);
    bool *best = arena_alloc(a, g->count, sizeof *best);
    size_t *order = arena_alloc(scratch, t.cell_count, sizeof *order);
    for (size_t i = 0; i < t.cell_count; i++) {
        order[i] = i;
    }
    size_t fewest = SIZE_MAX;
    uint64_t state = 0;
    for (size_t tries = 0; tries < MOST_TRIES && tries * t.cell_count * t.each <= MOST_LOOKS;
         tries++) {
        SCOPED_ARENA(one_try);
        bool *chosen = arena_alloc(one_try, g->count, sizeof *chosen);
        shuffle(order, t.cell_count, &state);
        size_t count = try_order(chosen, &t, order);
        if (count < fewest) {
            fewest = count;
            memcpy(best, chosen, g->count * sizeof *best);
        }
    }
    return best;
}

bool cover_are_neighbours(const grid *g, size_t one, size_t other)
{
    size_t differences = 0;
    for (size_t i = 0; i < g->axes.count && differences < 2; i++) {
        differences += !text_equal(g->items[one].values[i], g->items[other].values[i]);
    }
    return differences == 1;
}
