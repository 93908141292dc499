/* Tries a draft, mends it and tries again, until the project's CUDA sources compile. */
#ifndef CUSWEEP_INIT_SEARCH_H
#define CUSWEEP_INIT_SEARCH_H

#include "init/draft.h"
#include "init/survey.h"
#include "init/trial.h"

#define SEARCH_NEWER_GCC "14"
/* Takes the place of the file's oldest CUDA, where conda-forge lacks a library for that. */
#define SEARCH_OTHER_OLD_CUDA "12.8"

/* It lasts for all of a project's ways. */
typedef struct {
    run_options asked;     /* with the state folder of the trials */
    const char *url;       /* of the source, as the trials reach it */
    text_list gccs, cudas; /* of the file, the oldest first */
    text_list numbers;     /* of the file's targets */
    error *err;

    bool default_is_80;   /* the project was seen to build for that target alone */
    bool needs_newest;    /* of the file's CUDA versions */
    bool needs_newer_gcc; /* than the usual ones, so the file gets SEARCH_NEWER_GCC too */
    bool needs_other_old_cuda;
    text_list absent;           /* packages that could not be installed */
    text_list useless;          /* the lines of each mend that has changed nothing */
    text_list lacks;            /* the evidence of those that the trials at hand are to get past */
    text_list alike_when_older; /* the evidence that the oldest toolchain has not changed */
    size_t trials;
    size_t unbuilt;     /* of the trials, those that ended at the installer */
    double spent_s;     /* without installing */
    bool settled;       /* as the best attempt is */
    bool stopped;       /* by what `err` says */
    bool fault_is_sure; /* two files have come to one error in the code, so others would too */
} search;

typedef struct {
    draft draft;
    trial trial; /* `pending` where the draft downloads, which `init` does not let it */
    bool
        oldest; /* it has the file's oldest toolchain, since the project fails with the usual one */
    bool packages_tried;   /* those that might mend its lack, in vain */
    text_list also_absent; /* what it requires next, and conda-forge does not have either */
    const char
        *lack_ahead;  /* what a trial with stand-ins for its downloads still missed, or NULL */
    const char *with; /* the toolchain and target, in words */
} attempt;

/* The attempt that got furthest. */
attempt search_from(search *s, survey *project, draft first);

/* Higher is further. */
int attempt_rank(const attempt *made);

/* Whether it is of no use to look for another way. */
bool attempt_settles(const attempt *made);

/* It settles, but fails for a reason that need not be the cell's. */
bool attempt_is_in_doubt(const attempt *made);

/* Whether it fails before any CUDA source, and not over the toolchain. */
bool attempt_is_lost(const attempt *made);

/* A compiler or the linker has rejected the project's code. */
bool attempt_fails_in_code(const attempt *made);

#endif
