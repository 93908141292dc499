/* The state folder, which one process at a time may change. */
#ifndef CUSWEEP_CLI_STATE_H
#define CUSWEEP_CLI_STATE_H

#include "base/error.h"
#include "cli/request.h"

/* Makes the folder if need be, and locks it until the options' arena is freed. With --wait it
 * waits for whoever holds it. */
bool state_claim(const run_options *asked, error *err);

/* For a command that fetches into the state folder without claiming it: makes the folder, and marks
 * it as cusweep's. */
bool state_prepare(const run_options *asked, error *err);

#endif
