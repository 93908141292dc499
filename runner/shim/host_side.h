/* The host compiler's part in a call of nvcc whose steps are shared. It is mostly the same for
 * every target. */
#ifndef CUSWEEP_SHIM_HOST_SIDE_H
#define CUSWEEP_SHIM_HOST_SIDE_H

#include "shim/command_line.h"
#include "shim/piece.h"

/* Whether the call is the preprocessor's pass for the host. If so, `work` is described for it. */
bool host_side_preprocesses(piece *work, const shim *s, const gcc_line *line);

/* Whether the call compiles what cudafe++ has written, in a way that is understood. If so it is
 * done, with its exit code in `*code`. The object may be that of another target, with this one's
 * device code put in. */
bool host_side_compile(int *code, shim *s, piece *work, const gcc_line *line);

#endif
