#include "plan/fit.h"

#include "matrix/target.h"

/* Tegra parts take no cubin of a lower minor version. */
static bool is_tegra(int gpu)
{
    static const int tegra[] = {32, 53, 62, 72, 87, 88, 101, 110};
    for (size_t i = 0; i < COUNT_OF(tegra); i++) {
        if (tegra[i] == gpu) {
            return true;
        }
    }
    return false;
}

static bool runs(target_part part, int gpu)
{
    if (part.number >= gpu || part.suffix == 'a') {
        return part.number == gpu;
    }
    return (part.ptx && !part.suffix) ||
           (part.number / 10 == gpu / 10 && !is_tegra(gpu) && !is_tegra(part.number));
}

text_list fit_parts(arena *a, const char *target_id, int gpu)
{
    target parts = target_parse(a, target_id);
    text_list fitting = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (runs(parts.items[i], gpu)) {
            text_list_add(a, &fitting, target_part_id(a, parts.items[i]));
        }
    }
    return fitting;
}

/* Whether the driver is sure to prefer one part to another: a cubin to PTX that is no newer, and of
 * two of a kind the newer. */
static bool outranks(target_part one, target_part other)
{
    if (one.ptx != other.ptx) {
        return !one.ptx && one.number >= other.number;
    }
    return one.number > other.number && !other.suffix;
}

/* Whether the driver might take it, which is more than may be relied on. */
static bool may_run(target_part part, int gpu)
{
    return runs(part, gpu) ||
           (part.suffix != 'a' && part.number < gpu && part.number / 10 == gpu / 10);
}

text_list fit_choice(arena *a, const text_list *parts, int gpu)
{
    target all = {0};
    for (size_t i = 0; i < parts->count; i++) {
        target one = target_parse(a, parts->items[i]);
        if (one.count == 1 && may_run(one.items[0], gpu)) {
            LIST_ADD(a, &all, one.items[0]);
        }
    }
    text_list chosen = {0};
    for (size_t i = 0; i < all.count; i++) {
        bool beaten = false;
        for (size_t j = 0; j < all.count; j++) {
            beaten |= runs(all.items[j], gpu) && outranks(all.items[j], all.items[i]);
        }
        if (!beaten) {
            text_list_add_once(a, &chosen, target_part_id(a, all.items[i]));
        }
    }
    return chosen;
}

/* If any GPU could run both parts, then the one of the higher number does. */
static bool share_a_gpu(const target *ours, const target *theirs)
{
    for (size_t i = 0; i < ours->count; i++) {
        for (size_t j = 0; j < theirs->count; j++) {
            target_part one = ours->items[i];
            target_part other = theirs->items[j];
            int gpu = one.number > other.number ? one.number : other.number;
            if (may_run(one, gpu) && may_run(other, gpu)) {
                return true;
            }
        }
    }
    return false;
}

void fit_keep_apart(const char **keys, arena *a, const plan_setup *setup, const cell_list *cells)
{
    if (!setup->matrix->build.check_gpu) {
        return;
    }
    target *targets = arena_alloc(a, cells->count, sizeof *targets);
    size_t *groups = arena_alloc(a, cells->count, sizeof *groups);
    for (size_t i = 0; i < cells->count; i++) {
        SCOPED_ARENA(scratch);
        targets[i] = target_parse(a, setup->grid->items[cells->items[i]].values[AXIS_GENCODE]);
        bool *taken = arena_alloc(scratch, i + 1, sizeof *taken);
        for (size_t j = 0; j < i; j++) {
            taken[groups[j]] |=
                text_equal(keys[i], keys[j]) && share_a_gpu(&targets[i], &targets[j]);
        }
        while (taken[groups[i]]) {
            groups[i]++;
        }
    }
    for (size_t i = 0; i < cells->count; i++) {
        keys[i] = text_format(a, "%zu %s", groups[i], keys[i]);
    }
}
