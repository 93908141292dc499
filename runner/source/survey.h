/* Reads a whole tree once, so that a damaged mirror or a crafted tree shows now, and not in every
 * build. */
#ifndef CUSWEEP_SOURCE_SURVEY_H
#define CUSWEEP_SOURCE_SURVEY_H

#include "source/snapshot.h"

typedef struct {
    gitlinks submodules;
    const char *gitmodules; /* that file's text, or NULL */
    text_list lfs_pointers;
    text_list leaving; /* the links that point out of the source */
    bool crafted;      /* it has an entry that git would never write */
} survey;

/* False for a .gitmodules with an include section, which git ignores but libgit2 would follow. */
bool survey_accepts_modules(const char *text);

/* `place` is the tree's path from the top of the source. False when an object is missing or
 * damaged, or the tree is crafted. */
bool survey_tree(survey *out, arena *a, const mirror *m, const git_oid *tree, const char *place,
                 error *err);

#endif
