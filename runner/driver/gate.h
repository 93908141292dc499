/* Whether the stored evidence lets a release through. */
#ifndef CUSWEEP_DRIVER_GATE_H
#define CUSWEEP_DRIVER_GATE_H

#include "driver/load.h"
#include "plan/gate.h"
#include "store/verdicts.h"

typedef struct {
    const char *id;
    ruling ruling;
    const char *command; /* that settles it; NULL where it does not block */
} gate_entry;

typedef struct {
    arena *a;
    const run_options *asked;
    const char *path; /* of the matrix file, as it was typed */
    loaded file;
    source pinned;
    const text_map *evidence;
    standing *now;
    const text_map *earlier; /* that of --against */
    struct {
        gate_entry *items;
        size_t count;
    } cells;
    text_list blocked;
    status code;
} gate_report;

/* Rules on every required cell of a matrix file. It builds and installs nothing. */
bool gate_decide(gate_report *g, const run_options *asked, const char *path, error *err);

/* `cusweep run` for the release or, with `ref`, for another. */
const char *gate_run_line(const gate_report *g, const char *ref, const char *more);

#endif
