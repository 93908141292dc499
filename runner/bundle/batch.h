/* The bundles of one import, and whether they belong together. */
#ifndef CUSWEEP_BUNDLE_BATCH_H
#define CUSWEEP_BUNDLE_BATCH_H

#include "model/run.h"

typedef struct {
    const char *path;
    const char *digest; /* of the file */
    const run_record *header;
} batch_file;

typedef struct {
    batch_file *items;
    size_t count;
    size_t cells;
    size_t *holders; /* for each cell: the first file that has it, counted from 1; or 0 */
    text_map
        *versions; /* for what each value of an axis was resolved to, a pair of its file and that */
} batch;

/* Reads each file whole, and writes nothing. One that is damaged, and files that are not parts of
 * one run, are STATUS_USAGE. */
bool batch_survey(batch *out, arena *a, const text_list *paths, error *err);

/* The shards that no header of the batch names, such as "2/3". */
text_list batch_missing(arena *a, const batch *b);

/* Whether the batch can join the run with this header and these decided cells. */
bool batch_fits(const batch *b, const run_record *header, const run_cells *decided, error *err);

#endif
