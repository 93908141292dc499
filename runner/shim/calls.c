#include "shim/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

/* Keeps the machine's troubles from passing for the project's. A build may hide a compiler's exit
 * code and output, so the shim tells the build's process directly, through a named pipe in the
 * workspace. That needs no room on the disk. */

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

static const field call_fields[] = {
    FIELD(call, kind, TEXT),
    FIELD(call, source, TEXT),
    FIELD(call, folder, TEXT),
    FIELD(call, detail, TEXT),
    {0},
};

static const field image_fields[] = {
    FIELD(image, target, TEXT),
    FIELD(image, digest, TEXT),
    FIELD(image, relocatable, FLAG),
    FIELD(image, has_code, FLAG),
    FIELD(image, unreadable, FLAG),
    FIELD(image, kernels, TEXTS),
    {0},
};

const char *calls_line(arena *a, const call *made)
{
    json_t *object = document_own(a, record_to_json(made, call_fields));
    json_t *images = json_array();
    for (size_t i = 0; i < made->images.count; i++) {
        json_array_append_new(images, record_to_json(&made->images.items[i], image_fields));
    }
    json_object_set_new(object, "images", images);
    return text_format(a, "%s\n", document_dump(a, object));
}

bool calls_append(const char *path, const call *made, error *err)
{
    SCOPED_ARENA(a);
    return calls_append_lines(path, calls_line(a, made), err);
}

bool calls_append_lines(const char *path, const char *lines, error *err)
{
    int to = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    bool written = (to >= 0 && flock(to, LOCK_EX) == 0 && file_put(to, lines, strlen(lines))) ||
                   error_system(err, "cannot write %s", path);
    if (to >= 0) {
        close(to);
    }
    return written;
}

static call call_from_json(arena *a, const json_t *object)
{
    call made = {0};
    record_from_json(&made, a, object, call_fields);
    const json_t *images = json_object_get(object, "images");
    for (size_t i = 0; i < json_array_size(images); i++) {
        image one = {0};
        record_from_json(&one, a, json_array_get(images, i), image_fields);
        if (one.target && one.digest) {
            LIST_ADD(a, &made.images, one);
        }
    }
    made.source = made.source ? made.source : "";
    made.folder = made.folder ? made.folder : "";
    made.detail = made.detail ? made.detail : "";
    return made;
}

static void add_lines(call_list *calls, arena *a, const char *text)
{
    SCOPED_ARENA(scratch);
    text_list lines = text_split(scratch, text, "\n");
    const char *step = calls->count > 0 ? calls->items[calls->count - 1].step : NULL;
    EACH(line, &lines) {
        SCOPED_ARENA(one_line);
        call made = call_from_json(a, document_parse(one_line, *line));
        step = text_equal(made.kind, CALL_STEP) ? made.detail : step;
        made.step = step;
        LIST_ADD(a, calls, made);
    }
}

call_list calls_read(arena *a, const char *path)
{
    SCOPED_ARENA(scratch);
    error none_yet;
    const char *text = file_read(scratch, NULL, path, &none_yet);
    call_list calls = {0};
    add_lines(&calls, a, text ? text : "");
    return calls;
}

void calls_read_on(call_list *calls, size_t *offset, arena *a, const char *path)
{
    enum {
        MOST_AT_ONCE = 16 << 20,
        MOST_IN_ALL = 256 << 20
    };
    int from = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (from < 0) {
        return;
    }
    struct stat info;
    if (fstat(from, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size > *offset &&
        *offset < MOST_IN_ALL) {
        SCOPED_ARENA(scratch);
        size_t size = (size_t)info.st_size - *offset < MOST_AT_ONCE ? (size_t)info.st_size - *offset
                                                                    : MOST_AT_ONCE;
        char *text = arena_alloc(scratch, size + 1, 1);
        char *end = pread(from, text, size, (off_t)*offset) > 0 ? strrchr(text, '\n') : NULL;
        if (end) {
            *end = '\0';
            *offset += (size_t)(end - text) + 1;
            add_lines(calls, a, text);
        }
    }
    close(from);
}

const call *calls_find(const call_list *calls, const char *kind, const char *step)
{
    for (size_t i = 0; i < calls->count; i++) {
        if (text_equal(calls->items[i].kind, kind) &&
            (!step || text_equal(calls->items[i].step, step))) {
            return &calls->items[i];
        }
    }
    return NULL;
}

bool calls_is_configure_test(const char *path)
{
    static const char *const patterns[] = {"*/CMakeFiles/[0-9].[0-9]*",
                                           "*/CMakeTmp*",
                                           "*/CMakeScratch*",
                                           "*/CMakeFiles/CheckCUDA*",
                                           "*/CMakeFiles/_CMakeLTOTest*",
                                           "*/CMakeFiles/FindOpenMP*",
                                           "*/CMakeFiles/FortranCInterface*",
                                           "*/detect_cuda_*",
                                           "*/eval_gpu_archs*",
                                           "*/conftest*",
                                           "*/meson-private*",
                                           "*/.sconf_temp*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], path, 0) == 0) {
            return true;
        }
    }
    return false;
}
