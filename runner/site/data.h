/* What the page's script is told. web/script/0-types.js describes each shape. */
#ifndef CUSWEEP_SITE_DATA_H
#define CUSWEEP_SITE_DATA_H

#include "history/table.h"

/* The axes, and each cell's place on them. A new reference. */
json_t *data_grid(const table *t);

/* What the grid and the answer need, in few bytes: it is part of the page. A new reference. */
json_t *data_run(const run_record *run, const table *t);

/* The rest of what a cell's view shows. It belongs to the arena. */
json_t *data_details(arena *a, const run_record *run);

#endif
