#include "build/trouble.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define PIPE_NAME "trouble.pipe"

struct trouble {
    int pipe;
};

static void stop_listening(void *t)
{
    close(((trouble *)t)->pipe);
}

trouble *trouble_listen(arena *a, const char *workspace, error *err)
{
    const char *path = path_join(a, workspace, PIPE_NAME);
    trouble *t = arena_alloc(a, 1, sizeof *t);
    /* Some file systems have no named pipes. The shim's exit code is all there is then. */
    bool made = mkfifo(path, 0666) == 0;
    t->pipe = made ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (t->pipe >= 0) {
        arena_defer(a, stop_listening, t);
    } else if (error_is_transient(errno)) {
        error_describe_system(err, "cannot make %s", path);
        return NULL;
    }
    return t;
}

void trouble_tell(const char *workspace, const error *err)
{
    SCOPED_ARENA(a);
    const char *line = text_format(a, "%d %s\n", err->system_code, err->text);
    int to = open(path_join(a, workspace, PIPE_NAME), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (to >= 0) {
        file_put(to, line, strlen(line));
        close(to);
    }
}

static bool was_told(const trouble *t, error *why)
{
    char line[sizeof why->text] = "";
    if (t->pipe < 0 || read(t->pipe, line, sizeof line - 1) <= 0) {
        return false;
    }
    char *text = NULL;
    long code = strtol(line, &text, 10);
    text += strspn(text, " ");
    error_describe(why, STATUS_NO_ANSWER, "%.*s", (int)strcspn(text, "\n"), text);
    why->system_code = (int)code;
    return true;
}

void trouble_judge(result *r, arena *a, const trouble *t)
{
    error why;
    if (t && was_told(t, &why)) {
        *r = result_from_error(a, &why, CAUSE_WORKER_LOST);
    }
}
