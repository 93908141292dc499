/* A build whose toolchain lives in an image. Each step runs in a container, which stands in for the
 * sandbox. The checkout, the log and the proof stay on the machine. */
#ifndef CUSWEEP_JOB_CONTAINED_H
#define CUSWEEP_JOB_CONTAINED_H

#include "job/supervise.h"

#define INSIDE_KIT "kit"

/* Makes the toolkit folder, which only a container can. Otherwise it sets `*failure`. */
bool contained_furnish(result *failure, const workspace *w);

/* Turns the `argv` and `env` of a program that the user talks to into the engine's, with all the
 * variables that the engine is to have. It sees what a step would. */
bool contained_shell(process_spec *shell, const workspace *w, bool terminal, error *err);

/* Runs the `argv` and `env` of a step under the supervisor, sets `*code` as supervise_run would,
 * and adds to `used`. Where it could not be run it sets `*failure` instead. */
bool contained_run(int *code, result *failure, usage *used, supervisor *boss, const workspace *w,
                   const process_spec *step);

/* The arguments are a task's name, and its question. */
int inside_main(const text_list *arguments);

#endif
