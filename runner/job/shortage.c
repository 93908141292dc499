#include "job/shortage.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "job/supervise.h"

/* The user's limit on processes and threads, `ulimit -u`. The kernel does not count what it
 * refuses, and a crowd may come and go between two looks. But there were never more than at the
 * last count, plus all that the machine has started since. */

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

static task_limit task_limit_start(void)
{
    struct rlimit set;
    if (getrlimit(RLIMIT_NPROC, &set) != 0 || set.rlim_cur >= LONG_MAX || is_exempt()) {
        return (task_limit){0};
    }
    task_limit t = {.limit = (long)set.rlim_cur, .started = tasks_started()};
    t.counted = count_tasks(t.limit);
    return t;
}

static void task_limit_sample(task_limit *t)
{
    long started = t->limit > 0 && !t->reached ? tasks_started() : t->started;
    long more = started - t->started;
    t->reached |= t->limit > 0 && t->counted + more >= t->limit;
    if (more > (t->limit - t->counted) / RECOUNT_PART && more > 0) {
        long counted = count_tasks(t->limit);
        /* A crowd may reach the limit and go while it is counted. */
        t->reached |= t->counted + tasks_started() - t->started >= t->limit;
        t->started = started;
        t->counted = counted;
    }
}

enum {
    FULL_KB = 64,
    FULL_FILES = 4,
    /* What one compiler can take and give back between two samples. */
    COMPILER_KB = 32 * 1024,
    COMPILER_FILES = 100,
    BLOCK_KB = 4,
    /* Several times what a busy build takes. */
    KB_PER_MS = 16 * 1024,
    FILES_PER_MS = 200,
    TASKS_PER_MS = 16,
    SHORTEST_PAUSE_MS = 4,
    USUAL_STACK = 8 << 20
};

static long least(long so_far, double now)
{
    return now < (double)so_far ? (long)now : so_far;
}

static long kills_for_memory(void)
{
    return machine_number("/proc/vmstat", "\noom_kill ");
}

/* Between two samples, the disk lost no more room than was written. Nothing counts the files that
 * are made, so the next interval is taken to make as many as the last. */
static void sample_disk(shortage *s, const struct statvfs *disk)
{
    long free_kb = least(LONG_MAX, (double)disk->f_bavail * (double)disk->f_frsize / 1024);
    long written = descendants_written_kb(BLOCK_KB);
    /* The sum misses a process that ends while it is taken. */
    written = written > s->written_kb ? written : s->written_kb;
    s->free_kb = least(s->free_kb, (double)free_kb);
    s->free_kb = least(s->free_kb, (double)(s->last_kb - (written - s->written_kb)));
    s->free_kb = s->free_kb < 0 ? 0 : s->free_kb;
    s->last_kb = free_kb;
    s->written_kb = written;
    if (disk->f_files > 0) {
        long files = least(LONG_MAX, (double)disk->f_favail);
        long made = s->last_files != LONG_MAX && s->last_files > files ? s->last_files - files : 0;
        s->free_files = least(s->free_files, (double)(files > made ? files - made : 0));
        s->last_files = files;
    }
}

void shortage_sample(shortage *s, const char *folder)
{
    long kills = kills_for_memory();
    if (!s->sampled) {
        *s = (shortage){.sampled = true,
                        .free_kb = LONG_MAX,
                        .free_files = LONG_MAX,
                        .last_kb = LONG_MAX,
                        .last_files = LONG_MAX,
                        .tasks = task_limit_start(),
                        .kills_before = kills,
                        .refused_before = machine_refused_processes("/"),
                        .workspace = folder};
    }
    s->kills = kills;
    task_limit_sample(&s->tasks);
    /* A file system that does not count blocks or files says that it has none. */
    struct statvfs disk;
    if (folder && statvfs(folder, &disk) == 0 && disk.f_blocks > 0) {
        sample_disk(s, &disk);
    }
}

int shortage_pause_ms(const shortage *s, int usual_ms)
{
    long pause = least(usual_ms, (double)s->last_kb / KB_PER_MS);
    pause = least(pause, (double)s->last_files / FILES_PER_MS);
    if (s->tasks.limit > 0) {
        pause = least(pause, (double)(s->tasks.limit - s->tasks.counted) / TASKS_PER_MS);
    }
    return pause > SHORTEST_PAUSE_MS ? (int)pause : SHORTEST_PAUSE_MS;
}

static const char *disk_shortage(arena *a, const shortage *s, const call_list *calls)
{
    const call *said = calls_find(calls, CALL_NO_ROOM, NULL);
    if (said) {
        return said->detail;
    }
    bool compiler_failed = calls_find(calls, CALL_FAILED, NULL);
    long needed_kb = compiler_failed ? COMPILER_KB : FULL_KB;
    if (s->free_kb < needed_kb) {
        return text_format(a, "the disk of the build may have been down to %ld KiB of free space",
                           s->free_kb);
    }
    if (s->workspace && file_try_room(s->workspace, needed_kb * 1024) == EDQUOT) {
        return text_format(a, "the disk quota has no room for another %ld KiB", needed_kb);
    }
    return s->free_files < (compiler_failed ? COMPILER_FILES : FULL_FILES)
               ? text_format(a, "the disk of the build had room for only %ld more files",
                             s->free_files)
               : NULL;
}

static const char *memory_shortage(arena *a, const shortage *s, const call_list *calls, cause why)
{
    /* In any step: a configure test that is killed turns a feature off. */
    const call *killed = calls_find(calls, CALL_KILLED, NULL);
    if (killed) {
        return text_format(a, "%s was ended by SIGKILL", killed->detail);
    }
    /* The kernel counts for the whole machine, so this yields to a cause that the log names. */
    bool vague = why == CAUSE_UNKNOWN || why == CAUSE_CHECK_FAILED ||
                 why == CAUSE_TOOLKIT_NOT_FOUND || why == CAUSE_NO_DEVICE_CODE;
    return vague && s->kills > s->kills_before
               ? "the kernel killed a process for lack of memory during the build"
               : NULL;
}

static const char *refused_words(arena *a, const shortage *s, const call_list *calls)
{
    const call *said = calls_find(calls, CALL_NO_MEMORY, NULL);
    if (said) {
        return said->detail;
    }
    if (s->tasks.reached) {
        return text_format(
            a, "the build came within reach of the user's limit of %ld processes, ulimit -u",
            s->tasks.limit);
    }
    return machine_refused_processes("/") > s->refused_before
               ? "a cgroup's limit on processes, pids.max, was reached during the build"
               : NULL;
}

static bool is_limited(int resource, rlim_t below)
{
    struct rlimit set;
    return getrlimit(resource, &set) == 0 && set.rlim_cur < below;
}

/* A program that meets these limits crashes, or cannot be loaded. */
static const char *crash_under_limit(arena *a, const char *said)
{
    static const char *const words[] = {"Segmentation fault", "signal 11", "failed to map segment",
                                        "Error 139", "exited with 139"};
    const char *limit = is_limited(RLIMIT_STACK, USUAL_STACK)    ? "-s"
                        : is_limited(RLIMIT_AS, RLIM_INFINITY)   ? "-v"
                        : is_limited(RLIMIT_DATA, RLIM_INFINITY) ? "-d"
                                                                 : NULL;
    for (size_t i = 0; limit && said && i < COUNT_OF(words); i++) {
        if (strstr(said, words[i])) {
            return text_format(a, "under a limit of ulimit %s: %s", limit, said);
        }
    }
    return NULL;
}

void shortage_excuse(result *r, arena *a, const shortage *s, const call_list *calls)
{
    /* To nvcc, a host compiler that has no room to write is as good as missing. */
    bool in_doubt = r->verdict == VERDICT_FAIL || r->verdict == VERDICT_UNPROVEN ||
                    r->cause == CAUSE_TOOL_MISSING;
    if (!s->sampled || !in_doubt) {
        return;
    }
    stage reached = r->stage;
    const char *disk = disk_shortage(a, s, calls);
    const char *memory = memory_shortage(a, s, calls, r->cause);
    const char *refused = refused_words(a, s, calls);
    refused = refused ? refused : crash_under_limit(a, r->evidence);
    const call *late = calls_find(calls, CALL_NO_TIME, NULL);
    if (disk) {
        *r = result_from_cause(CAUSE_DISK_FULL, disk,
                               "A build that fails on a full disk says nothing about the project. "
                               "Free some space, then run again.");
    } else if (memory) {
        *r = result_from_cause(
            CAUSE_OUT_OF_MEMORY, memory,
            "The kernel does that when memory runs out. Run fewer compilers at once with -j.");
    } else if (refused) {
        *r = result_from_cause(CAUSE_OUT_OF_MEMORY, refused,
                               "The build could not get memory or a process. Run fewer compilers "
                               "at once with -j, or raise the limits of the user or container.");
    } else if (late) {
        *r = result_from_cause(CAUSE_TIMEOUT, late->detail, "Raise the limit of the user or job.");
    }
    r->stage = reached;
}
