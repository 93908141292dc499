/* The files that have a CI service sweep a project, from packaging/scheduling. */
#ifndef CUSWEEP_INIT_WORKFLOW_H
#define CUSWEEP_INIT_WORKFLOW_H

#include "base/error.h"
#include "base/map.h"

bool workflow_knows(const char *service);

/* The path and text of each file for the matrix file at `path`, in its repository. One that is
 * there already with another text is refused. */
bool workflow_compose(pairs *files, arena *a, const char *service, const char *path, error *err);

#endif
