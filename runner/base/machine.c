#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* The number at a position in a file; 0 for "max", and for a file that is not there. */
static long long number_in(arena *a, const char *folder, const char *name, size_t position)
{
    error absent;
    const char *text = file_read(a, NULL, path_join(a, folder, name), &absent);
    text_list words = text_split(a, text ? text : "", " \n");
    return position < words.count ? strtoll(words.items[position], NULL, 10) : 0;
}

long machine_number(const char *path, const char *label)
{
    SCOPED_ARENA(a);
    error absent;
    const char *text = file_read(a, NULL, path, &absent);
    const char *at = text ? strstr(text, label) : NULL;
    return at ? strtol(at + strlen(label), NULL, 10) : 0;
}

static void lower(long *value, long long limit)
{
    if (limit > 0 && limit < *value) {
        *value = (long)limit;
    }
}

static void lower_cores(machine *m, long long quota, long long period)
{
    if (quota > 0 && period > 0) {
        lower(&m->cores, (quota + period - 1) / period);
    }
}

/* Every group up to the top applies. In a container the top is the container's own group. */
static text_list group_folders(arena *a, const char *root)
{
    error absent;
    const char *text = file_read(a, NULL, path_join(a, root, "proc/self/cgroup"), &absent);
    text_list lines = text_split(a, text ? text : "", "\n");
    text_list folders = {0};
    for (size_t i = 0; i < lines.count; i++) {
        /* NUMBER:CONTROLLERS:GROUP, with no controllers in version 2. */
        const char *controllers = text_after(a, lines.items[i], ":", ":");
        const char *group = strstr(lines.items[i], ":/");
        if (!controllers || !group) {
            continue;
        }
        const char *mount = path_join(a, path_join(a, root, "sys/fs/cgroup"), controllers);
        for (group++; strlen(group) > 1; group = path_parent(a, group)) {
            text_list_add(a, &folders, text_format(a, "%s%s", mount, group));
        }
        text_list_add(a, &folders, mount);
    }
    return folders;
}

machine machine_limit(machine whole, const char *root)
{
    SCOPED_ARENA(a);
    text_list folders = group_folders(a, root);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        lower_cores(&whole, number_in(a, folder, "cpu.max", 0), number_in(a, folder, "cpu.max", 1));
        lower_cores(&whole, number_in(a, folder, "cpu.cfs_quota_us", 0),
                    number_in(a, folder, "cpu.cfs_period_us", 0));
        lower(&whole.memory_kb, number_in(a, folder, "memory.max", 0) / 1024);
        lower(&whole.memory_kb, number_in(a, folder, "memory.limit_in_bytes", 0) / 1024);
    }
    return whole;
}

long long machine_refused_processes(const char *root)
{
    SCOPED_ARENA(a);
    text_list folders = group_folders(a, root);
    long long refused = 0;
    for (size_t i = 0; i < folders.count; i++) {
        /* Where both exist, pids.events also counts the limits of unrelated groups below. */
        bool split = path_exists(path_join(a, folders.items[i], "pids.events.local"));
        refused += number_in(a, folders.items[i], split ? "pids.events.local" : "pids.events", 1);
    }
    return refused;
}

machine machine_measure(void)
{
    SCOPED_ARENA(a);
    cpu_set_t allowed;
    error absent;
    const char *facts = file_read(a, NULL, "/proc/meminfo", &absent);
    const char *available = facts ? text_after(a, facts, "MemAvailable:", "\n") : NULL;
    machine whole = {sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1,
                     available ? strtol(available, NULL, 10) : LONG_MAX};
    return machine_limit(whole, "/");
}
