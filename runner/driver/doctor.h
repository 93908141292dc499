/* What this machine has and lacks. */
#ifndef CUSWEEP_DRIVER_DOCTOR_H
#define CUSWEEP_DRIVER_DOCTOR_H

#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    const char *name;
    bool ok;
    const char *detail;
} machine_check;

typedef struct {
    arena *a;
    machine_check *items;
    size_t count;
} examination;

/* What this machine has and lacks. */
examination doctor_examine(arena *a, const char *state);

#endif
