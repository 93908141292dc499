/* What process_capture does, as a child of the loop. */
#ifndef CUSWEEP_EXECUTOR_CAPTURE_H
#define CUSWEEP_EXECUTOR_CAPTURE_H

#include <uv.h>

#include "base/process.h"

typedef struct capture capture;

/* `code` is -1 when the program could not be run or was given up. `output` lasts for the call. */
typedef void capture_done(void *context, int code, const char *output);

/* Uses the spec's words and time-out, and its variables as the whole environment. `done` is always
 * called, later, and the capture is gone after that. The program outlives this process. */
capture *capture_start(uv_loop_t *loop, const process_spec *spec, capture_done *done,
                       void *context);

/* Kills the program. `done` still follows. */
void capture_give_up(capture *c);

#endif
