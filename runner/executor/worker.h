/* The process that does one job, wherever an executor starts it. */
#ifndef CUSWEEP_EXECUTOR_WORKER_H
#define CUSWEEP_EXECUTOR_WORKER_H

#include <jansson.h>

#include "base/text.h"
#include "model/cause.h"

#define WORKER_COMMAND "__job"
#define WORKER_JOB "job.json"
#define WORKER_ANSWER "answer.json"

/* Returns the job's answer. What it writes into `folder` is removed afterwards. */
typedef json_t *worker_job(arena *a, const json_t *description, const char *folder);

/* The arguments are the job's folder and the id of the process with which it is to end. Without
 * `work`, it is one of the plan's jobs. */
int worker_serve(const text_list *arguments, worker_job *work);

/* What WORKER_COMMAND runs. */
int worker_main(const text_list *arguments);

/* Set to true in the description of a build that runs on such a node. */
#define NODE_FLAG "on_node"

/* A job's answer that blames this machine. */
json_t *node_failure(arena *a, cause why, const char *what, const char *advice);

#endif
