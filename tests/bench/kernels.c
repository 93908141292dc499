/* How much a year of kernels takes in the store. Each cell has 10,000 with figures of its own, and
 * 20 of them change each night. The kernels are made up, since only the store is measured.
 *
 *     cmake --build build-test --target bench_kernels && build-test/tests/bench_kernels */
#include "store/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "model/kernel.h"

enum {
    KERNELS = 10000,
    CHANGES = 20,
    NIGHTS = 365,
    CELLS = 4,
    WANTED_CELLS = 200
};

static long below(long limit)
{
    static unsigned short seed[3] = {1, 2, 3};
    return nrand48(seed) % limit;
}

static void reweigh(kernel *k)
{
    k->registers = 16 + below(240);
    k->spill_bytes = k->stack_bytes = below(10) == 0 ? 8 * below(100) : 0;
    k->shared_bytes = 1024 * below(48);
    k->code_bytes = 128 * below(1000);
}

static bool add_year(store *s, kernel_list *all, error *err)
{
    EACH(k, all) {
        reweigh(k);
    }
    for (int night = 0; night < NIGHTS; night++) {
        SCOPED_ARENA(a);
        const char *digest = NULL;
        for (int i = 0; i < CHANGES; i++) {
            reweigh(&all->items[below(KERNELS)]);
        }
        if (!store_add_kernels(&digest, a, s, "cell", kernels_to_table(a, all), err)) {
            return false;
        }
    }
    return true;
}

int main(void)
{
    SCOPED_ARENA(a);
    error err;
    kernel_list all = {0};
    for (long i = 0; i < KERNELS; i++) {
        const char *name = text_format(
            a,
            "void ops::stage%lx::multiply<ops::tile<%ld, %ld, %ld>, ops::layout<%ld, true>, "
            "__half, float, ops::epilogue<%ld>>(__half const*, __half const*, float*, int, int)",
            i / 50, 16 * below(16), 16 * below(16), 8 * below(8), below(4), i);
        LIST_ADD(a, &all, (kernel){.name = name, .target = "sm_80"});
    }
    const char *state = folder_temporary(a, &err);
    arena *open = arena_new();
    store *s = state ? store_open(open, state, true, &err) : NULL;
    bool added = s;
    for (int i = 0; added && i < CELLS; i++) {
        added = add_year(s, &all, &err);
    }
    arena_free(open);
    struct stat info;
    if (!added || stat(path_join(a, state, "results.db"), &info) != 0) {
        fprintf(stderr, "%s\n", added ? "there is no database" : err.text);
        return 1;
    }
    double each = (double)info.st_size / CELLS / 1e6;
    printf("%.2f MB for each of %d cells, so %.0f MB for %d\n", each, CELLS, each * WANTED_CELLS,
           WANTED_CELLS);
    return 0;
}
