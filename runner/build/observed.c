#include "build/observed.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "build/calls.h"
#include "build/workspace.h"
#include "source/lfs_pointer.h"

/* The build still runs, so the file may be anything. The holder of its lock may wait for us. */
static void record(arena *a, const char *outside, const call *made)
{
    const char *line = calls_line(a, made);
    int to = open(path_join(a, outside, WORK_CALLS),
                  O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (to >= 0) {
        file_put(to, line, strlen(line));
        close(to);
    }
}

/* The runtime loads the driver at its first call, and the loader tries folder after folder. */
void observed_open(const char *outside, const char *inside, pid_t process, const char *path)
{
    if (!text_equal(path_name(path), "libcuda.so.1")) {
        return;
    }
    SCOPED_ARENA(a);
    const char *program = path_link(a, text_format(a, "/proc/%d/exe", process));
    const char *own = program ? path_below(program, inside) : NULL;
    if (own) {
        record(a, outside, &(call){.kind = CALL_SOUGHT_GPU, .source = own});
    }
}

void observed_read(const char *outside, const char *path)
{
    SCOPED_ARENA(a);
    if (lfs_file_is_pointer(path_join(a, outside, path))) {
        record(a, outside, &(call){.kind = CALL_POINTER, .source = path});
    }
}

void observed_signal(const char *outside, int number)
{
    static const struct {
        int signal, limit;
        call record;
    } limits[] = {
        {SIGXFSZ,
         RLIMIT_FSIZE,
         {.kind = CALL_NO_ROOM, .detail = "a file reached the limit on its size, ulimit -f"}},
        {SIGXCPU,
         RLIMIT_CPU,
         {.kind = CALL_NO_TIME, .detail = "a process reached the limit on CPU time, ulimit -t"}},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit ours;
        /* One that the build set for itself is its own affair. */
        if (number == limits[i].signal && getrlimit(limits[i].limit, &ours) == 0 &&
            ours.rlim_cur != RLIM_INFINITY) {
            SCOPED_ARENA(a);
            record(a, outside, &limits[i].record);
        }
    }
}
