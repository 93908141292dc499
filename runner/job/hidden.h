/* What a project asks for, and the machine has, but the sandbox hides. */
#ifndef CUSWEEP_JOB_HIDDEN_H
#define CUSWEEP_JOB_HIDDEN_H

#include "sandbox/view.h"

/* Starts with `w` and `view` alone. */
typedef struct {
    const workspace *w;
    const machine_view *view;
    text_list paths; /* the first few that were named */
} hidden_paths;

/* Whether the machine has this path, and the build could not see it. */
bool hidden_from_build(const hidden_paths *h, const char *path);

/* Adds the hidden paths that a text names. Returns the first, or NULL. */
const char *hidden_add_named(hidden_paths *h, const char *text);

/* The hidden path that holds the header, library or program that `complaint` misses; or NULL. It is
 * one of those added, or one that the checkout's build scripts and links name. */
const char *hidden_find_holder(hidden_paths *h, const char *complaint);

#endif
