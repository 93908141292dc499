/* Runs a program that the user talks to. */
#ifndef CUSWEEP_REPRO_TERMINAL_H
#define CUSWEEP_REPRO_TERMINAL_H

#include "base/error.h"
#include "base/process.h"

/* Whether terminal_run will give the program a terminal. */
bool terminal_is_present(void);

/* Runs it with exactly the variables of `spec`, and gives its code as process_code does. Where we
 * have a terminal it gets another one, so that it has job control and yet cannot type into ours. A
 * signal that would end us ends it instead. */
bool terminal_run(int *code, const process_spec *spec, error *err);

#endif
