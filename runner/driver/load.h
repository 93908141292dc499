/* From a matrix file's path to its cells. */
#ifndef CUSWEEP_DRIVER_LOAD_H
#define CUSWEEP_DRIVER_LOAD_H

#include "driver/options.h"
#include "matrix/matrix.h"
#include "model/run.h"

typedef struct {
    matrix matrix;
    grid grid;
} loaded;

/* Reads and expands the file, applies --only and --shard, and prints the warnings. With `install`,
 * toolkits are installed where `gencode: all` has to ask them. */
bool load_matrix(loaded *out, const run_options *asked, const char *path, bool install, error *err);

/* The same for another version of the file at `known_as`, from which its paths start. */
bool load_matrix_as(loaded *out, const run_options *asked, const char *path, const char *known_as,
                    bool install, error *err);

/* Pins the matrix's source as the options ask. */
bool load_pinned(source *out, const run_options *asked, const matrix *m, error *err);

/* The same, and fills in the recipe where the file has none. */
bool load_source(source *out, const run_options *asked, matrix *m, error *err);

enum {
    MOST_FORESEEN_CELLS = 20000
};

/* Refuses --budget and --sample for more selected cells than that. */
bool load_may_choose(const run_options *asked, const grid *g, error *err);

void load_warn(const text_list *warnings);

/* Makes the folder if need be, and locks it until the options' arena is freed. With --wait it
 * waits for whoever holds it. */
bool state_claim(const run_options *asked, error *err);

/* For a command that fetches into the state folder without claiming it: makes the folder, and marks
 * it as cusweep's. */
bool state_prepare(const run_options *asked, error *err);

#endif
