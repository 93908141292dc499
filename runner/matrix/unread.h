/* An axis that no build reads gives equal builds different names, and each would be published as
 * supported. These refuse one, as STATUS_USAGE at its place in the file. */
#ifndef CUSWEEP_MATRIX_UNREAD_H
#define CUSWEEP_MATRIX_UNREAD_H

#include "matrix/matrix.h"

/* All that the file alone shows. */
bool unread_check_file(const matrix *m, error *err);

/* The `torch` and `python` axes, once the recipe has been detected. `project_uses_torch` is asked
 * only where the answer depends on it. */
bool unread_check_project(const matrix *m, bool (*project_uses_torch)(void *context), void *context,
                          error *err);

/* Whether a script or source names torch, or one of the libraries that come with it. */
bool unread_names_torch(const char *text);

/* The script with each comment replaced by spaces. What may not be a comment stays. */
char *script_without_comments(arena *a, const char *script);

#endif
