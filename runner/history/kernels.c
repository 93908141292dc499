#include "history/kernels.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_NAMED = 20
};

static bool has_one_target(const kernel_list *all)
{
    EACH(k, all) {
        if (!text_equal(k->target, all->items[0].target)) {
            return false;
        }
    }
    return true;
}

/* CUB and Thrust put their version and the targets into a namespace, and nvcc a hash of the file.
 */
static bool starts_passing_scope(const char *at)
{
    return (text_starts(at, "CUB_") && isdigit((unsigned char)at[strlen("CUB_")])) ||
           (text_starts(at, "THRUST_") && isdigit((unsigned char)at[strlen("THRUST_")])) ||
           text_starts(at, "_INTERNAL_") || text_starts(at, "_V_");
}

/* Static kernels of several files may have one name, so `seen` numbers them. */
static const char *key_of(arena *a, text_map *seen, const kernel *k, bool by_target)
{
    buffer key = {0};
    for (const char *at = k->name; *at;) {
        size_t word = strcspn(at, ":<>(), ");
        bool passing = starts_passing_scope(at) && text_starts(at + word, "::");
        size_t size = passing ? word + strlen("::") : word + (at[word] != '\0');
        buffer_add(a, &key, at, passing ? 0 : size);
        at += size;
    }
    buffer_print(a, &key, "\t%s\t", by_target ? k->target : "");
    while (!map_add(seen, key.data)) {
        buffer_print(a, &key, "'");
    }
    return key.data;
}

kernel_pairs kernels_pair(arena *a, const kernel_list *before, const kernel_list *after)
{
    SCOPED_ARENA(scratch);
    bool by_target = !has_one_target(before) || !has_one_target(after);
    kernel_pairs all = {0};
    text_map *positions = map_new(scratch);
    EACH(k, after) {
        key_of(scratch, positions, k, by_target);
        LIST_ADD(a, &all, (kernel_pair){NULL, k});
    }
    text_map *seen = map_new(scratch);
    EACH(k, before) {
        long at = map_find(positions, key_of(scratch, seen, k, by_target));
        if (at >= 0 && all.items) {
            all.items[at].old = k;
        } else {
            LIST_ADD(a, &all, (kernel_pair){k, NULL});
        }
    }
    return all;
}

bool kernels_differ(kernel_pair both)
{
    const kernel *old = both.old;
    const kernel *new = both.new;
    return !old || !new || old->registers != new->registers ||
           old->spill_bytes != new->spill_bytes || old->stack_bytes != new->stack_bytes ||
           old->shared_bytes != new->shared_bytes || old->code_bytes != new->code_bytes;
}

static const char *how_it_spills(arena *a, const kernel *old, const kernel *new)
{
    if (old->spill_bytes == 0 && new->spill_bytes > 0) {
        return text_format(a, "began to spill %ld bytes", new->spill_bytes);
    }
    /* An array that no longer fits the registers is as slow as a spill. */
    if (old->stack_bytes == 0 && new->stack_bytes > 0) {
        return text_format(a, "began to spill to a stack of %ld bytes", new->stack_bytes);
    }
    return old->spill_bytes == 0 &&
                   new->spill_bytes == SPILL_UNKNOWN &&new->stack_bytes > old->stack_bytes
               ? text_format(a, "may have begun to spill: its stack grew from %ld to %ld bytes",
                             old->stack_bytes, new->stack_bytes)
               : NULL;
}

const char *kernels_how_heavier(arena *a, kernel_pair both)
{
    const kernel *old = both.old;
    const kernel *new = both.new;
    if (!old || !new) {
        return NULL;
    }
    text_list ways = {0};
    text_list_add_all(a, &ways, how_it_spills(a, old, new), NULL);
    /* Other launch bounds, or another GPU, are no growth of the kernel's. */
    kernel as_before = *old;
    as_before.target = new->target;
    as_before.threads = new->threads;
    long had = kernel_occupancy(&as_before);
    if (kernel_occupancy(new) < had) {
        as_before.registers = new->registers;
        bool by_registers = kernel_occupancy(&as_before) < had;
        text_list_add(
            a, &ways,
            text_format(a, "lost occupancy, from %ld%% to %ld%%, with %ld %s instead of %ld", had,
                        kernel_occupancy(new), by_registers ? new->registers : new->shared_bytes,
                        by_registers ? "registers" : "bytes of shared memory",
                        by_registers ? old->registers : old->shared_bytes));
    }
    return ways.count > 0 ? text_list_join(a, &ways, " and ") : NULL;
}

heavier_kernels kernels_heavier(arena *a, const kernel_list *before, const kernel_list *after)
{
    SCOPED_ARENA(scratch);
    const kernel_pairs all = kernels_pair(scratch, before, after);
    heavier_kernels found = {0};
    EACH(both, &all) {
        const char *how = kernels_how_heavier(scratch, *both);
        if (how && both->new &&found.total++ < MOST_NAMED) {
            LIST_ADD(a, &found,
                     (heavier_kernel){text_copy(a, both->new->name),
                                      text_copy(a, both->new->target), text_copy(a, how)});
        }
    }
    return found;
}
