/* What a project's files say about how to sweep it. */
#ifndef CUSWEEP_CLI_SURVEY_H
#define CUSWEEP_CLI_SURVEY_H

#include "base/error.h"
#include "cli/request.h"

typedef struct {
    const char *subdir; /* where the build files are; "" for the top */
    const char *recipe; /* NULL when none fits */
    bool has_cuda;
    const char *fixed_targets; /* a build file that names targets of its own, or NULL */
    text_list packages;        /* for the CUDA libraries whose headers it includes */
} project_survey;

project_survey survey_project(arena *a, const char *checkout);

/* The text of a matrix file in `folder` for the repository, URL or folder `given`. */
bool init_compose(const char **text, const run_options *asked, const char *given,
                  const char *folder, error *err);

#endif
