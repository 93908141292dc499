/* `build.secrets`, and the credentials that matrix/conceal.h takes out of a file. Only their names
 * travel in orders. The values are in this process's environment, go into a build, and are masked
 * in all that comes back. */
#ifndef CUSWEEP_SANDBOX_SECRETS_H
#define CUSWEEP_SANDBOX_SECRETS_H

#include "matrix/matrix.h"

/* The variable with the value of ${secret.NAME} is this and NAME. */
#define SECRETS_PREFIX "CUSWEEP_SECRET_"

/* Conceals a file's credentials, and leaves their values for this process and its jobs. */
bool secrets_take(arena *a, matrix *m, error *err);

/* The value of ${secret.NAME}, or NULL. */
const char *secrets_lookup(const char *name);

/* `build` as it was written. A value that is not here is ***, and its name is added to `missing`.
 */
matrix_build secrets_reveal(arena *a, const matrix_build *build, text_list *missing);

/* Refuses a secret that is too short, and adds a warning for each that is not set. */
bool secrets_check(text_list *warnings, arena *a, const matrix_build *build, error *err);

/* The variables that hold secrets. For an environment alone: never for a command line or a file. */
text_list secrets_environment(arena *a, const matrix_build *build);

/* What a masker must know for this build: `build.secrets`, and the credentials in its recipe, in
 * the values of `pass-env` and in its proxies. */
text_list secrets_values(arena *a, const matrix_build *build);

/* Of those, `build.secrets` and the proxies'. */
text_list secrets_listed(arena *a, const matrix_build *build);

void secrets_mask_result(result *r, arena *a, const text_list *values);

bool secrets_in_file(const text_list *values, const char *path);

/* Inside a build: whether it has secrets, and whether these bytes hold one. */
bool secrets_are_about(void);
bool secrets_in_compile(const char *data, size_t size);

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
