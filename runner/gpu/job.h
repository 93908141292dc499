/* The process that checks cells on the GPUs of whichever machine it is started on. */
#ifndef CUSWEEP_GPU_JOB_H
#define CUSWEEP_GPU_JOB_H

#include "gpu/staging.h"

#define GPU_JOB_COMMAND "__check"

/* The job writes each result to `answers`, named by its check's index, as soon as it is known. A
 * job that is started again repeats all but the passes. Its answer is {"results": [RESULT or
 * null]}. Takes the reference to `checks`, and returns a new one. */
json_t *gpu_job_describe(const check_host *here, json_t *checks, const char *answers);

/* `pending`, without notes, while there is none. */
result gpu_job_result(arena *a, const char *answers, size_t index);

int gpu_job_main(const text_list *arguments);

#endif
