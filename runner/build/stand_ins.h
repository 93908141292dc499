/* A pack may leave the machine, yet a check needs the program into which a token was compiled. So
 * a pack's files have a stand-in of the same size for each credential, until they are unpacked. */
#ifndef CUSWEEP_BUILD_STAND_INS_H
#define CUSWEEP_BUILD_STAND_INS_H

#include "matrix/matrix.h"

typedef struct {
    text_list names, values, stand_ins; /* side by side; a name comes once for each of its forms */
} stand_ins;

/* For the credentials of a concealed build whose values are here. Those of `pass-env` are looked
 * for under their own names only if the build is `trusted`. */
stand_ins stand_ins_for(arena *a, const matrix_build *concealed, bool trusted);

/* These change the file in place, and add to `names` those that they replaced. */
bool stand_ins_put(text_list *names, arena *a, const stand_ins *s, const char *path, error *err);
bool stand_ins_undo(text_list *names, arena *a, const stand_ins *s, const char *path, error *err);

#endif
