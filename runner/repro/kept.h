/* What a run keeps beside its logs, so that any of its cells can be built again. Every run has its
 * own, so a reused or refused cell needs nothing of another. */
#ifndef CUSWEEP_REPRO_KEPT_H
#define CUSWEEP_REPRO_KEPT_H

#include "matrix/matrix.h"
#include "model/run.h"

/* No more of the matrix file than this: its URL and its notify command may hold credentials. */
typedef struct {
    source source;
    matrix_build build; /* with ${matrix.AXIS} and ${secret.NAME} in it */
    matrix_pins pins;
    text_list skip_submodules;
    bool sandboxed;
    const char *file; /* the matrix file, which has the credentials */
} kept_run;

kept_run kept_of(const source *pinned, const matrix *m, bool sandboxed);

bool kept_write(const kept_run *kept, const char *state, long run, error *err);

/* False for a run that has none: an imported one, or one of format 1. */
bool kept_read(kept_run *out, arena *a, const char *state, long run);

/* Makes the credentials of the recipe known to secrets_reveal, as far as the file still has them.
 */
void kept_recall_secrets(const kept_run *kept);

#endif
