/* Kept files on their way out of the state folder. Nothing that cusweep did not write is replaced,
 * and nothing is removed. */
#ifndef CUSWEEP_SHIP_SHIP_H
#define CUSWEEP_SHIP_SHIP_H

#include "model/run.h"

typedef struct {
    cell_refs cells; /* the passing cells whose files were written */
    text_list lacks; /* a sentence for each file that a passing cell should have, and has not */
} shipment;

/* Writes the files of the run's selected cells to OUT/CELL/, with their digests there and in OUT.
 */
bool ship_files(shipment *out, arena *a, const run_record *run, const char *state,
                const char *folder, error *err);

/* Writes PEP 503 indexes of their wheels below OUT/index, and adds each one's folder to `made`. */
bool ship_indexes(text_list *made, arena *a, const cell_refs *cells, const char *folder,
                  error *err);

#endif
