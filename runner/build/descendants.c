#include "build/descendants.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

typedef struct {
    pid_t id, parent;
    long pages;
} process;

typedef struct {
    process *items;
    size_t count;
} process_list;

/* Positions in /proc/PID/stat, counted from the state. The name before it may hold anything. */
enum {
    STAT_PARENT = 1,
    STAT_PAGES = 21
};

static long stat_field(const char *fields, int position)
{
    for (int i = 0; fields && i <= position; i++) {
        fields = strchr(fields + 1, ' ');
    }
    return fields ? strtol(fields, NULL, 10) : 0;
}

static process_list read_processes(arena *a, const text_list *ids)
{
    process_list all = {0};
    for (size_t i = 0; i < ids->count; i++) {
        error gone;
        const char *id = ids->items[i];
        const char *line = isdigit((unsigned char)id[0])
                               ? file_read(a, NULL, text_format(a, "/proc/%s/stat", id), &gone)
                               : NULL;
        const char *fields = line ? strrchr(line, ')') : NULL;
        if (fields) {
            LIST_ADD(a, &all,
                     (process){(pid_t)strtol(id, NULL, 10), (pid_t)stat_field(fields, STAT_PARENT),
                               stat_field(fields, STAT_PAGES)});
        }
    }
    return all;
}

static process_list listed_children(arena *a, pid_t parent)
{
    const char *folder = text_format(a, "/proc/%d/task", parent);
    text_list threads = folder_list(a, folder);
    text_list ids = {0};
    for (size_t i = 0; i < threads.count; i++) {
        error gone;
        const char *line =
            file_read(a, NULL, text_format(a, "%s/%s/children", folder, threads.items[i]), &gone);
        text_list more = text_split(a, line ? line : "", " ");
        text_list_extend(a, &ids, &more);
    }
    return read_processes(a, &ids);
}

static process_list descendants(arena *a)
{
    /* Reading every process is costly on a busy machine, but some kernels list no children. */
    bool listed = path_exists("/proc/thread-self/children");
    text_list everyone = listed ? (text_list){0} : folder_list(a, "/proc");
    process_list all = read_processes(a, &everyone);
    process_list found = {0};
    for (size_t next = 0; next <= found.count && (listed || found.count < all.count); next++) {
        pid_t parent = next == 0 ? getpid() : found.items[next - 1].id;
        process_list candidates = listed ? listed_children(a, parent) : all;
        for (size_t i = 0; i < candidates.count; i++) {
            if (candidates.items[i].parent == parent) {
                LIST_ADD(a, &found, candidates.items[i]);
            }
        }
    }
    return found;
}

long descendants_memory_kb(void)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    long pages = 0;
    for (size_t i = 0; i < found.count; i++) {
        pages += found.items[i].pages;
    }
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

/* A process's figures take in those of the children that it has waited for. */
long descendants_written_kb(long block_kb)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    long written = 0;
    for (size_t i = 0; i <= found.count; i++) {
        const char *path = text_format(a, "/proc/%d/io", i == 0 ? getpid() : found.items[i - 1].id);
        written +=
            machine_number(path, "wchar:") / 1024 + machine_number(path, "syscw:") * block_kb;
    }
    return written;
}

bool descendants_hold(const char *path)
{
    SCOPED_ARENA(a);
    process_list found = descendants(a);
    for (size_t i = 0; i < found.count; i++) {
        const char *folder = text_format(a, "/proc/%d/fd", found.items[i].id);
        text_list descriptors = folder_list(a, folder);
        for (size_t j = 0; j < descriptors.count; j++) {
            if (text_equal(path_link(a, path_join(a, folder, descriptors.items[j])), path)) {
                return true;
            }
        }
    }
    return false;
}

void descendants_end(void)
{
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0 || errno == EINTR;) {
        if (ended != 0) {
            continue;
        }
        SCOPED_ARENA(a);
        process_list found = descendants(a);
        for (size_t i = 0; i < found.count; i++) {
            kill(found.items[i].id, SIGKILL);
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}
