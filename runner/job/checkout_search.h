/* Looks through a build's checkout for a file, or for a text in its code. */
#ifndef CUSWEEP_JOB_CHECKOUT_SEARCH_H
#define CUSWEEP_JOB_CHECKOUT_SEARCH_H

#include "sandbox/workspace.h"

typedef struct {
    const char *paths;  /* a shell pattern, in any case */
    const char *folder; /* a part of a path, or NULL */
    text_list traces;   /* texts in sources and build files */
    const char *within; /* a shell pattern for the files with a trace, or NULL */
    size_t least_depth; /* of the folder of a file with a trace */
} checkout_search;

/* The path of a file that has any of these, or NULL. */
const char *checkout_shows(const workspace *w, checkout_search wanted);

#endif
