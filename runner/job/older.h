/* Packages whose newest version breaks much that was written for earlier ones. */
#ifndef CUSWEEP_JOB_OLDER_H
#define CUSWEEP_JOB_OLDER_H

#include "base/text.h"

typedef struct {
    const char *package, *version;
    /* Expressions, or NULL: for what the build files have, and for what a failed build says. */
    const char *scripts, *complaint;
} older_package;

/* The first row that fits counts. An empty one ends them. */
extern const older_package older_packages[];

/* Whether the row is for this complaint. */
bool older_fits(const older_package *row, const char *complaint);

/* The row for one of `listed` that `complaint` fits, unless that version is listed; or NULL. */
const older_package *older_for_complaint(const text_list *listed, const char *complaint);

#endif
