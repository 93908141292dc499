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
