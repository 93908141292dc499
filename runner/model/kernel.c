#include "model/kernel.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 8,
    WARP = 32,
    USUAL_THREADS = 256,
    SCHEDULERS = 4,
    SCHEDULER_REGISTERS = 16384,
    REGISTER_STEP = 8,
    RESERVED_SHARED = 1024, /* for each block from 8.0 on; from 9.0 the cubin's figure has it */
    LARGEST_FIGURE = 1 << 30
};

/* From the CUDA programming guide. A GPU has the last row that is not above its number. */
static const struct {
    long number, warps, shared_kb;
} multiprocessors[] = {{0, 64, 48},    {50, 64, 64},  {52, 64, 96},  {53, 64, 64},   {61, 64, 96},
                       {62, 64, 64},   {70, 64, 96},  {75, 32, 64},  {80, 64, 164},  {86, 48, 100},
                       {87, 48, 164},  {88, 48, 100}, {90, 64, 228}, {101, 48, 228}, {103, 64, 228},
                       {110, 48, 228}, {120, 48, 100}};

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *kernels_to_table(arena *a, const kernel_list *all)
{
    SCOPED_ARENA(scratch);
    text_list lines = {0};
    EACH(k, all) {
        text_list_add(scratch, &lines,
                      text_format(scratch, "%s\t%s\t%ld\t%ld\t%ld\t%ld\t%ld\t%ld\n", k->name,
                                  k->target, k->registers, k->spill_bytes, k->stack_bytes,
                                  k->shared_bytes, k->code_bytes, k->threads));
    }
    if (lines.count > 1) {
        qsort(lines.items, lines.count, sizeof *lines.items, by_text);
    }
    buffer table = {0};
    EACH(line, &lines) {
        if (line == lines.items || !text_equal(*line, line[-1])) {
            buffer_add(a, &table, *line, strlen(*line));
        }
    }
    return buffer_text(&table);
}

/* A table may come from a bundle. */
static long figure(const char *text, long least)
{
    long value = strtol(text, NULL, 10);
    return value < least ? least : value > LARGEST_FIGURE ? LARGEST_FIGURE : value;
}

kernel_list kernels_from_table(arena *a, const char *table)
{
    kernel_list all = {0};
    char *rest = text_copy(a, table);
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *cells[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++) {
            cells[i] = strsep(&line, "\t");
        }
        if (cells[COLUMNS - 1]) {
            LIST_ADD(a, &all,
                     (kernel){cells[0], cells[1], figure(cells[2], 0),
                              figure(cells[3], SPILL_UNKNOWN), figure(cells[4], 0),
                              figure(cells[5], 0), figure(cells[6], 0), figure(cells[7], 0)});
        }
    }
    return all;
}

static long lesser(long one, long other)
{
    return one < other ? one : other;
}

static long steps_in(long amount, long step)
{
    return (amount + step - 1) / step;
}

/* Without launch bounds, registers are counted by the warp, and shared memory for a usual block. */
long kernel_occupancy(const kernel *k)
{
    long number = strtol(k->target + strcspn(k->target, "0123456789"), NULL, 10);
    size_t row = COUNT_OF(multiprocessors) - 1;
    while (multiprocessors[row].number > number) {
        row--;
    }
    long most = multiprocessors[row].warps;
    long warps = most;
    if (k->registers > 0) {
        long each = steps_in(k->registers, REGISTER_STEP) * REGISTER_STEP * WARP;
        warps = lesser(warps, SCHEDULER_REGISTERS / each * SCHEDULERS);
    }
    long block = steps_in(k->threads > 0 ? k->threads : USUAL_THREADS, WARP);
    warps -= k->threads > 0 ? warps % block : 0;
    if (k->shared_bytes > 0) {
        long taken = k->shared_bytes + (number / 10 == 8 ? RESERVED_SHARED : 0);
        warps = lesser(warps, multiprocessors[row].shared_kb * 1024 / taken * block);
    }
    return 100 * warps / most;
}

json_t *kernel_to_json(const kernel *k)
{
    static const field fields[] = {FIELD(kernel, name, TEXT),
                                   FIELD(kernel, target, TEXT),
                                   FIELD(kernel, registers, LONG),
                                   FIELD(kernel, spill_bytes, LONG),
                                   FIELD(kernel, stack_bytes, LONG),
                                   FIELD(kernel, shared_bytes, LONG),
                                   FIELD(kernel, code_bytes, LONG),
                                   FIELD(kernel, threads, ID),
                                   {0}};
    if (!k) {
        return json_null();
    }
    json_t *object = record_to_json(k, fields);
    json_object_set_new(object, "occupancy", json_integer(kernel_occupancy(k)));
    if (k->spill_bytes == SPILL_UNKNOWN) {
        json_object_set_new(object, "spill_bytes", json_null());
    }
    return object;
}
