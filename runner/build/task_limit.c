#include "build/task_limit.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

enum {
    /* Counting is costly, so it waits until this part of the room may have been taken. */
    RECOUNT_PART = 8
};

/* Only the machine's own root is exempt, not that of a user's container. */
static bool is_exempt(void)
{
    SCOPED_ARENA(a);
    error absent;
    const char *map = file_read(a, NULL, "/proc/self/uid_map", &absent);
    text_list numbers = text_split(a, map ? map : "0 0", " \n");
    return getuid() == 0 && numbers.count > 1 && text_equal(numbers.items[1], "0");
}

static long count_tasks(long limit)
{
    long everyones = machine_number("/proc/loadavg", "/");
    if (everyones < limit / 2) {
        return everyones;
    }
    SCOPED_ARENA(a);
    text_list ids = folder_list(a, "/proc");
    long tasks = 0;
    for (size_t i = 0; i < ids.count; i++) {
        const char *path = text_format(a, "/proc/%s/status", ids.items[i]);
        if (isdigit((unsigned char)ids.items[i][0]) && machine_number(path, "\nUid:") == getuid()) {
            tasks += machine_number(path, "\nThreads:");
        }
    }
    return tasks;
}

static long tasks_started(void)
{
    return machine_number("/proc/stat", "\nprocesses ");
}

task_limit task_limit_start(void)
{
    struct rlimit set;
    if (getrlimit(RLIMIT_NPROC, &set) != 0 || set.rlim_cur >= LONG_MAX || is_exempt()) {
        return (task_limit){0};
    }
    task_limit t = {.limit = (long)set.rlim_cur, .started = tasks_started()};
    t.counted = count_tasks(t.limit);
    return t;
}

void task_limit_sample(task_limit *t)
{
    long started = t->limit > 0 && !t->reached ? tasks_started() : t->started;
    long more = started - t->started;
    t->reached |= t->limit > 0 && t->counted + more >= t->limit;
    if (more > (t->limit - t->counted) / RECOUNT_PART && more > 0) {
        t->started = started;
        t->counted = count_tasks(t->limit);
    }
}
