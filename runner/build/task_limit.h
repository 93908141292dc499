/* The user's limit on processes and threads, `ulimit -u`. The kernel does not count what it
 * refuses, and a crowd may come and go between two looks. But there were never more than at the
 * last count, plus all that the machine has started since. */
#ifndef CUSWEEP_BUILD_TASK_LIMIT_H
#define CUSWEEP_BUILD_TASK_LIMIT_H

#include <stdbool.h>

typedef struct {
    long limit;   /* 0: none applies */
    long counted; /* the user's tasks */
    long started; /* by the machine, when those were counted */
    bool reached; /* for all that can be known */
} task_limit;

task_limit task_limit_start(void);

void task_limit_sample(task_limit *t);

#endif
