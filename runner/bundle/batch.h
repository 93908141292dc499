/* The bundles of one import, and whether they belong together. */
#ifndef CUSWEEP_BUNDLE_BATCH_H
#define CUSWEEP_BUNDLE_BATCH_H

#include "bundle/bundle.h"

typedef struct {
    const char *path;
    const char *digest; /* of the file */
    json_t *header;
} batch_file;

typedef struct {
    batch_file *items;
    size_t count;
    size_t cells;
    size_t *holders;  /* for each cell: the first file that has it, counted from 1; or 0 */
    json_t *versions; /* what each value of an axis was resolved to, and in which file */
} batch;

/* Reads each file whole, and writes nothing. One that is damaged, and files that are not parts of
 * one run, are STATUS_USAGE. */
bool batch_survey(batch *out, arena *a, const text_list *paths, error *err);

/* The shards that no header of the batch names, such as "2/3". */
text_list batch_missing(arena *a, const batch *b);

/* Whether the batch can join the run with this header and these decided cells. */
bool batch_fits(const batch *b, const json_t *header, const json_t *decided, error *err);

#endif
