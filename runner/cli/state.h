/* The state folder, which one process at a time may change. */
#ifndef CUSWEEP_CLI_STATE_H
#define CUSWEEP_CLI_STATE_H

#include "cli/cli.h"

/* Makes the folder if need be, and locks it until the invocation's arena is freed. With --wait it
 * waits for whoever holds it. */
bool state_claim(const invocation *asked, error *err);

/* For a command that fetches into the state folder without claiming it: makes the folder, and marks
 * it as cusweep's. */
bool state_prepare(const invocation *asked, error *err);

#endif
