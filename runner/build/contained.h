/* A build whose toolchain lives in an image. Each step runs in a container, which stands in for the
 * sandbox. The checkout, the log and the proof stay on the machine. */
#ifndef CUSWEEP_BUILD_CONTAINED_H
#define CUSWEEP_BUILD_CONTAINED_H

#include "build/shim.h"
#include "build/supervise.h"

#define INSIDE_KIT "kit"

/* In the workspace: the image's toolkit, with a copy of its nvcc. The shim is mounted on the real
 * one, since many projects call it by its path. */
#define CONTAINED_TOOLKIT WORK_KIT "/real"

/* In the workspace: a script that starts the machine's ccache, where that can be carried. */
#define CONTAINED_CCACHE WORK_KIT "/ccache"

/* Makes the toolkit folder, which only a container can. Otherwise it sets `*failure`. */
bool contained_furnish(result *failure, const workspace *w);

/* The part of that which runs in the container. NULL on failure. */
const json_t *contained_make_kit(arena *a, const json_t *question, error *err);

/* Gives the shim's set-up the paths that a container has. */
void contained_brief(shim_setup *setup, const workspace *w);

/* Turns the `argv` and `env` of a program that the user talks to into the engine's, with all the
 * variables that the engine is to have. It sees what a step would. */
bool contained_shell(process_spec *shell, const workspace *w, bool terminal, error *err);

/* Runs the `argv` and `env` of a step under the supervisor, sets `*code` as supervise_run would,
 * and adds to `used`. Where it could not be run it sets `*failure` instead. */
bool contained_run(int *code, result *failure, usage *used, supervisor *boss, const workspace *w,
                   const process_spec *step);

#endif
