/* The project's source: mirrored, pinned once for a run, and checked out for each build. */
#ifndef CUSWEEP_SOURCE_SOURCE_H
#define CUSWEEP_SOURCE_SOURCE_H

#include "model/run.h"

#define SOURCE_TOKEN_VARIABLE "CUSWEEP_GIT_TOKEN"

typedef struct {
    const char *url;     /* a URL, or the absolute path of a repository or plain folder */
    const char *ref;     /* a branch, tag or commit; NULL: HEAD */
    const char *subdir;  /* must exist in the source; may be "" */
    bool worktree;       /* take a local repository's files as they are */
    const char *mirrors; /* the folder that holds the mirrors; made when missing */
    const char *state;   /* a folder that is never part of the source, even if it lies inside */
    bool progress;       /* standard error is a terminal that may show the transfer */
    const char *token;   /* TOKEN or USER:TOKEN, for the source's own host; or NULL */
    text_list skip_submodules; /* paths or shell patterns, from the top */
    const char *matrix; /* the file that names the source, which need not be committed; or NULL */
    text_list *unreachable; /* gets the submodules that cannot be had, which are then left empty; or
                               NULL */
} source_request;

/* Fetches what is new and pins the source, nested submodules too. Never writes to the original.
 * An unknown ref, subdir or local path is STATUS_USAGE; a failed fetch is STATUS_NO_ANSWER. */
bool source_resolve(source *out, arena *a, const source_request *request, error *err);

/* Whether the error is that of SIGINT or SIGTERM during a fetch, which no fallback may swallow. */
static inline bool source_was_stopped(const error *err)
{
    return err->status > STATUS_SIGNAL;
}

/* Makes `folder` a clean checkout, in which `git describe` works unless the source is a plain
 * folder. Whatever `folder` held is removed. Only reads the mirrors, so any number of processes
 * may do this at once. The checkout may be moved, but needs `mirrors` at the same path. */
bool source_checkout(const source *pinned, const char *folder, error *err);

#endif
