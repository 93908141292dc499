/* From a matrix file's path to its cells. */
#ifndef CUSWEEP_CLI_LOAD_H
#define CUSWEEP_CLI_LOAD_H

#include "cli/request.h"
#include "matrix/matrix.h"
#include "model/run.h"

typedef struct {
    matrix matrix;
    grid grid;
} loaded;

/* Reads and expands the file, applies --only and --shard, and prints the warnings. With `install`,
 * toolkits are installed where `gencode: all` has to ask them. */
bool load_matrix(loaded *out, const run_options *asked, const char *path, bool install, error *err);

/* Pins the matrix's source as the options ask, and fills in the recipe where the file has none. */
bool load_source(source *out, const run_options *asked, matrix *m, error *err);

void load_warn(const text_list *warnings);

#endif
