#include "build/overhear.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "diagnose/diagnose.h"

enum {
    KEPT_BYTES = 32768,
    QUIET_MS = 200
};

/* A wrapper may start a server that keeps the pipe open, so its end is not waited for. */
static const char *pass_on(arena *a, int from, pid_t child)
{
    char *kept = arena_alloc(a, 2 * KEPT_BYTES + 1, 1);
    size_t size = 0;
    bool cut = false;
    for (bool ended = false;;) {
        if (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, ended ? 0 : QUIET_MS) <= 0) {
            if (ended) {
                break;
            }
            ended = process_has_ended(child);
            continue;
        }
        ssize_t got = TEMP_FAILURE_RETRY(read(from, kept + size, KEPT_BYTES));
        if (got <= 0) {
            break;
        }
        file_put(STDERR_FILENO, kept + size, (size_t)got);
        size += (size_t)got;
        if (size > KEPT_BYTES) {
            memmove(kept, kept + size - KEPT_BYTES, KEPT_BYTES);
            size = KEPT_BYTES;
            cut = true;
        }
    }
    kept[size] = '\0';
    /* Half a line may mean something else. */
    return cut ? strchrnul(kept, '\n') : kept;
}

int overhear_run(const char **said, arena *a, const text_list *argv)
{
    *said = "";
    /* On a terminal a person listens, and the compiler keeps its colours. */
    int ends[2] = {-1, -1};
    if (!isatty(STDERR_FILENO) && pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    pid_t child = process_start_attached(argv, ends[1]);
    int failure = child < 0 ? errno : 0;
    if (ends[0] >= 0) {
        close(ends[1]);
        *said = failure == 0 ? pass_on(a, ends[0], child) : "";
        close(ends[0]);
    }
    errno = failure;
    return child < 0 ? -1 : process_wait(child);
}

bool overhear_shortage(call *out, arena *a, const char *said)
{
    int text = *said ? memfd_create("said", MFD_CLOEXEC) : -1;
    if (text < 0) {
        return false;
    }
    diagnosis found;
    error ignored;
    bool short_of = file_put(text, said, strlen(said)) && lseek(text, 0, SEEK_SET) == 0 &&
                    diagnose_stream(&found, a, text, &(diagnose_hints){.failed = true}, &ignored) &&
                    (found.cause == CAUSE_OUT_OF_MEMORY || found.cause == CAUSE_DISK_FULL);
    close(text);
    if (short_of) {
        *out = (call){.kind = found.cause == CAUSE_DISK_FULL ? CALL_NO_ROOM : CALL_NO_MEMORY,
                      .detail = found.evidence};
    }
    return short_of;
}
