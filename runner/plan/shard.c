#include "plan/shard.h"

#include <stdlib.h>

#include "model/run.h"

typedef struct {
    size_t first; /* its number in the grid's order */
    size_t cells;
} group;

bool shard_parse(shard *out, const char *text, error *err)
{
    char *end = NULL;
    *out = (shard){.number = strtol(text ? text : "1/1", &end, 10)};
    out->count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    return (!*end && out->number >= 1 && out->number <= out->count &&
            out->count <= RUN_MAX_SHARDS) ||
           error_set(
               err, STATUS_USAGE,
               "--shard takes K/N, such as 2/3, with K from 1 to N and N up to %d; not \"%s\"",
               RUN_MAX_SHARDS, text);
}

static int largest_first(const void *left, const void *right)
{
    const group *one = left;
    const group *other = right;
    return one->cells != other->cells ? (one->cells < other->cells) - (one->cells > other->cells)
                                      : (one->first > other->first) - (one->first < other->first);
}

static size_t group_number(text_map *numbers, const grid *g, const cell *c)
{
    SCOPED_ARENA(a);
    buffer key = {0};
    for (size_t axis = 0; axis < g->axes.count; axis++) {
        buffer_print(a, &key, "%s ", axis == AXIS_GENCODE ? "" : c->values[axis]);
    }
    return map_position(numbers, buffer_text(&key));
}

size_t *shard_groups(size_t *count, arena *a, const grid *g)
{
    SCOPED_ARENA(scratch);
    text_map *numbers = map_new(scratch);
    size_t *of_cell = arena_alloc(a, g->count, sizeof *of_cell);
    group *groups = arena_alloc(scratch, g->count, sizeof *groups);
    for (size_t i = 0; i < g->count; i++) {
        if (g->items[i].selected) {
            size_t at = of_cell[i] = group_number(numbers, g, &g->items[i]);
            groups[at] = (group){at, groups[at].cells + 1};
        }
    }
    *count = numbers->keys.count;
    qsort(groups, *count, sizeof *groups, largest_first);
    size_t *ranks = arena_alloc(scratch, *count + 1, sizeof *ranks);
    for (size_t rank = 0; rank < *count; rank++) {
        ranks[groups[rank].first] = rank;
    }
    for (size_t i = 0; i < g->count; i++) {
        of_cell[i] = ranks[of_cell[i]];
    }
    return of_cell;
}

void shard_select(grid *g, shard part)
{
    SCOPED_ARENA(a);
    if (part.count == 1) {
        return;
    }
    size_t count = 0;
    const size_t *ranks = shard_groups(&count, a, g);
    for (size_t i = 0; i < g->count; i++) {
        cell *c = &g->items[i];
        c->elsewhere = c->selected && (long)ranks[i] % part.count + 1 != part.number;
        c->selected &= !c->elsewhere;
    }
    if ((size_t)part.number > count) {
        fprintf(stderr,
                "cusweep: warning: shard %ld/%ld has no cell, because the matrix has only %zu %s "
                "of cells that differ only in target\n",
                part.number, part.count, count, count == 1 ? "group" : "groups");
    }
}
