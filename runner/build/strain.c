#include "build/strain.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/machine.h"

enum {
    FULL_KB = 64,
    FULL_FILES = 4,
    /* What one compiler can take and give back between two samples. */
    COMPILER_KB = 32 * 1024,
    COMPILER_FILES = 100
};

static long least(long so_far, double now)
{
    return now < (double)so_far ? (long)now : so_far;
}

static long kills_for_memory(void)
{
    SCOPED_ARENA(a);
    error absent;
    const char *counts = file_read(a, NULL, "/proc/vmstat", &absent);
    const char *count = counts ? text_after(a, counts, "\noom_kill ", "\n") : NULL;
    return count ? strtol(count, NULL, 10) : 0;
}

void strain_sample(strain *s, const char *workspace)
{
    long kills = kills_for_memory();
    if (!s->sampled) {
        *s = (strain){true,     LONG_MAX, LONG_MAX, kills, kills, machine_refused_processes("/"),
                      workspace};
    }
    s->kills = kills;
    /* A file system that does not count blocks or files says that it has none. */
    struct statvfs disk;
    if (workspace && statvfs(workspace, &disk) == 0 && disk.f_blocks > 0) {
        s->free_kb = least(s->free_kb, (double)disk.f_bavail * (double)disk.f_frsize / 1024);
        s->free_files = disk.f_files ? least(s->free_files, (double)disk.f_favail) : s->free_files;
    }
}

static const char *disk_shortage(arena *a, const strain *s, const call_list *calls)
{
    const call *said = calls_find(calls, CALL_NO_ROOM, NULL);
    if (said) {
        return said->detail;
    }
    bool compiler_failed = calls_find(calls, CALL_FAILED, NULL);
    long needed_kb = compiler_failed ? COMPILER_KB : FULL_KB;
    if (s->free_kb < needed_kb) {
        return text_format(a, "the disk of the build was down to %ld KiB of free space",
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

static const char *memory_shortage(arena *a, const strain *s, const call_list *calls, cause why)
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

static const char *refusal(const strain *s, const call_list *calls)
{
    const call *said = calls_find(calls, CALL_NO_MEMORY, NULL);
    if (said) {
        return said->detail;
    }
    return machine_refused_processes("/") > s->refused_before
               ? "a cgroup's limit on processes, pids.max, was reached during the build"
               : NULL;
}

void strain_excuse(result *r, arena *a, const strain *s, const call_list *calls)
{
    /* To nvcc, a host compiler that has no room to write is as good as missing. */
    bool in_doubt = r->verdict == VERDICT_FAIL || r->verdict == VERDICT_UNPROVEN ||
                    r->cause == CAUSE_TOOL_MISSING;
    if (!s->sampled || !in_doubt) {
        return;
    }
    const char *stage = r->stage;
    const char *disk = disk_shortage(a, s, calls);
    const char *memory = memory_shortage(a, s, calls, r->cause);
    const char *refused = refusal(s, calls);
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
    }
    r->stage = stage;
}
