/* `build.secrets`. Only the names travel in orders; the values are read from this process's
 * environment, go into a build's environment, and are masked in all that comes back. */
#ifndef CUSWEEP_BUILD_SECRETS_H
#define CUSWEEP_BUILD_SECRETS_H

#include "build/sink.h"
#include "plan/result.h"

#define SECRET_MASK "***"

enum {
    SECRET_SHORTEST = 6 /* to mask less would garble the log, and give the value away */
};

/* Refuses a secret that is too short, and adds a warning for each that is not set. */
bool secrets_check(text_list *warnings, arena *a, const matrix_build *build, error *err);

/* NAME=VALUE for each that is set. For an environment alone: never for a command line or a file. */
text_list secrets_environment(arena *a, const matrix_build *build);

/* The texts to mask: each value, each of its lines, and the password of a proxy that builds get. */
text_list secrets_values(arena *a, const matrix_build *build);

/* NULL stays NULL. */
const char *secrets_mask(arena *a, const text_list *values, const char *text);
void secrets_mask_result(result *r, arena *a, const text_list *values);

bool secrets_in_file(const text_list *values, const char *path);

/* Masks a stream, however it is cut into pieces. It holds back an end that could begin a secret. */
typedef struct masker masker;

masker *masker_new(arena *a, const text_list *values, sink next);
void masker_add(masker *m, const char *data, size_t size);
void masker_end(masker *m);

#endif
