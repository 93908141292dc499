#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

char *path_join(arena *a, const char *folder, const char *name)
{
    if (name[0] == '/' || !*folder) {
        return text_copy(a, name);
    }
    return text_format(a, "%s%s%s", folder, text_ends(folder, "/") || !*name ? "" : "/", name);
}

char *path_parent(arena *a, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return text_copy(a, ".");
    }
    return text_slice(a, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_relative(arena *a, const char *from, const char *to)
{
    text_list steps = {0};
    for (; !path_below(to, from); from = path_parent(a, from)) {
        text_list_add(a, &steps, "..");
    }
    if (steps.count > 0 && text_equal(from, "/")) {
        return to;
    }
    text_list_add_all(a, &steps, *path_below(to, from) ? path_below(to, from) : NULL, NULL);
    return steps.count > 0 ? text_list_join(a, &steps, "/") : ".";
}

char *path_absolute(arena *a, const char *base, const char *path)
{
    char here[PATH_MAX];
    const char *whole = path_join(a, base ? base : "", path);
    if (whole[0] != '/' && getcwd(here, sizeof here)) {
        whole = path_join(a, here, whole);
    }
    text_list parts = text_split(a, whole, "/");
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..")) {
            kept -= kept > 0;
        } else if (!text_equal(parts.items[i], ".")) {
            parts.items[kept++] = parts.items[i];
        }
    }
    parts.count = kept;
    return text_format(a, "/%s", text_list_join(a, &parts, "/"));
}

char *path_real(arena *a, const char *path)
{
    char resolved[PATH_MAX];
    return text_copy(a, realpath(path, resolved));
}

char *path_link(arena *a, const char *path)
{
    char text[PATH_MAX];
    ssize_t size = readlink(path, text, sizeof text);
    return size > 0 ? text_slice(a, text, (size_t)size) : NULL;
}

const char *path_below(const char *path, const char *folder)
{
    if (!text_starts(path, folder)) {
        return NULL;
    }
    const char *rest = path + strlen(folder);
    if (*rest == '/') {
        return rest + 1;
    }
    return !*rest || text_ends(folder, "/") ? rest : NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool path_is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

char *path_find_program(arena *a, const char *name, const char *search)
{
    if (strchr(name, '/')) {
        return path_is_program(name) ? path_absolute(a, NULL, name) : NULL;
    }
    search = search ? search : getenv("PATH");
    text_list folders = text_split(a, search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(a, folders.items[i], name);
        if (path_is_program(path)) {
            return path_absolute(a, NULL, path);
        }
    }
    return NULL;
}

text_list path_glob(arena *a, const char *pattern)
{
    text_list paths = {0};
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            text_list_add(a, &paths, text_copy(a, found.gl_pathv[i]));
        }
        globfree(&found);
    }
    return paths;
}

bool path_is_inside(const char *path)
{
    SCOPED_ARENA(a);
    return path && *path && strlen(path) <= 4000 &&
           text_equal(path_absolute(a, "/", path) + 1, path);
}

enum {
    CHUNK = 65536
};

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

/* The descriptor is closed together with the arena. */
static int open_in(arena *a, const char *path, int flags)
{
    int *descriptor = arena_alloc(a, 1, sizeof *descriptor);
    *descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (*descriptor >= 0) {
        arena_defer(a, close_descriptor, descriptor);
    }
    return *descriptor;
}

char *file_read(arena *a, size_t *size, const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    int from = open_in(scratch, path, O_RDONLY);
    buffer content = {0};
    struct stat info;
    buffer_reserve(
        a, &content,
        from >= 0 && fstat(from, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0);
    char chunk[CHUNK];
    ssize_t got = -1;
    while (from >= 0 && (got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk))) > 0) {
        buffer_add(a, &content, chunk, (size_t)got);
    }
    if (got < 0) {
        error_describe_system(err, "cannot read %s", path);
        return NULL;
    }
    if (size) {
        *size = content.size;
    }
    return content.data;
}

bool file_put(int descriptor, const void *data, size_t size)
{
    for (const char *at = data; size > 0;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(descriptor, at, size));
        if (put < 0) {
            return false;
        }
        at += put;
        size -= (size_t)put;
    }
    return true;
}

bool file_send(int descriptor, const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    int from = open_in(scratch, path, O_RDONLY);
    char chunk[CHUNK];
    ssize_t got = -1;
    while (from >= 0 && (got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk))) > 0) {
        if (!file_put(descriptor, chunk, (size_t)got)) {
            return error_system(err, "cannot copy %s", path);
        }
    }
    return got == 0 || error_system(err, "cannot read %s", path);
}

/* A process's id would not do: sandboxes and machines that share a folder have the same ones. */
char *file_draft_name(arena *a, const char *path)
{
    unsigned mark = 0;
    if (getrandom(&mark, sizeof mark, GRND_NONBLOCK) != sizeof mark) {
        mark = (unsigned)getpid();
    }
    return text_format(a, "%s.%08x.tmp", path, mark);
}

bool file_write(const char *path, const void *data, size_t size, error *err)
{
    SCOPED_ARENA(scratch);
    const char *draft = file_draft_name(scratch, path);
    int to = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (to < 0) {
        return error_system(err, "cannot write %s", path);
    }
    bool whole = file_put(to, data, size);
    /* NFS may tell of a full disk only when the file is closed. */
    if (close(to) == 0 && whole && rename(draft, path) == 0) {
        return true;
    }
    error_describe_system(err, "cannot write %s", path);
    unlink(draft);
    return false;
}

int file_try_room(const char *path, off_t size)
{
    SCOPED_ARENA(scratch);
    /* Going past this limit would be answered with a signal. */
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && most.rlim_cur < (rlim_t)size) {
        size = (off_t)most.rlim_cur;
    }
    const char *trial = file_draft_name(scratch, path);
    int to = open(trial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (to < 0) {
        return errno;
    }
    int failure = size > 0 ? posix_fallocate(to, 0, size) : 0;
    failure = close(to) != 0 && !failure ? errno : failure;
    unlink(trial);
    return failure;
}

static bool take_lock(arena *a, const char *path, int operation, error *err)
{
    int lock = open_in(a, path, O_RDWR | O_CREAT);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, operation)) != 0) {
        return error_system(err, "cannot lock %s", path);
    }
    return true;
}

bool file_lock(arena *a, const char *path, bool wait, error *err)
{
    return take_lock(a, path, LOCK_EX | (wait ? 0 : LOCK_NB), err);
}

bool file_lock_shared(arena *a, const char *path, error *err)
{
    return take_lock(a, path, LOCK_SH, err);
}

enum {
    DEEPEST = 64
};

bool folder_make(const char *path, error *err)
{
    SCOPED_ARENA(scratch);
    if (path_is_folder(path)) {
        return true;
    }
    const char *parent = path_parent(scratch, path);
    if (!text_equal(parent, path) && !folder_make(parent, err)) {
        return false;
    }
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && path_is_folder(path))) {
        return true;
    }
    return error_system(err, "cannot make the folder %s", path);
}

static bool is_dots(const char *name)
{
    return text_equal(name, ".") || text_equal(name, "..");
}

typedef struct {
    int top;     /* the folder that is being removed */
    bool lifted; /* it has new entries */
    int failure; /* the first errno: those after it only say that a folder is not empty */
} removal;

static void note_failure(removal *r, bool succeeded)
{
    r->failure = r->failure || succeeded ? r->failure : errno;
}

/* Each level holds a descriptor, so what lies deeper is moved to the top and removed from there. */
static void lift(removal *r, int parent, const struct dirent *entry)
{
    char name[32];
    snprintf(name, sizeof name, ".deep-%llx", (unsigned long long)entry->d_ino);
    bool moved = renameat(parent, entry->d_name, r->top, name) == 0;
    note_failure(r, moved);
    r->lifted |= moved;
}

/* True for a folder, which stays, and is made writable. */
static bool remove_unless_folder(removal *r, int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT) {
        return false;
    }
    bool is_folder = errno == EISDIR;
    note_failure(r, is_folder);
    if (is_folder) {
        /* If this fails, so does the removal of an entry, which is reported. */
        (void)!fchmodat(parent, name, 0700, 0);
    }
    return is_folder;
}

static void remove_folder(removal *r, int parent, const char *name, int depth);

static void remove_entries(removal *r, DIR *folder, int depth)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (is_dots(entry->d_name) || !remove_unless_folder(r, dirfd(folder), entry->d_name)) {
            continue;
        }
        if (depth < DEEPEST) {
            remove_folder(r, dirfd(folder), entry->d_name, depth + 1);
        } else {
            lift(r, dirfd(folder), entry);
        }
    }
}

/* Goes by descriptors, so that neither a link nor a path longer than PATH_MAX gets in the way. */
static void remove_folder(removal *r, int parent, const char *name, int depth)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        note_failure(r, errno == ENOENT);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return;
    }
    r->top = depth == 0 ? descriptor : r->top;
    remove_entries(r, folder, depth);
    while (depth == 0 && r->lifted && !r->failure) {
        r->lifted = false;
        rewinddir(folder);
        remove_entries(r, folder, depth);
    }
    closedir(folder);
    note_failure(r, unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT);
}

bool folder_remove(const char *path, error *err)
{
    removal r = {0};
    if (remove_unless_folder(&r, AT_FDCWD, path)) {
        remove_folder(&r, AT_FDCWD, path, 0);
    }
    errno = r.failure;
    return !r.failure || error_system(err, "cannot remove %s", path);
}

static void remove_temporary(void *path)
{
    error ignored;
    folder_remove(path, &ignored);
}

char *folder_temporary(arena *a, error *err)
{
    const char *parent = getenv("TMPDIR");
    char *path = path_absolute(a, parent && *parent ? parent : "/tmp", "cusweep-XXXXXX");
    if (!mkdtemp(path)) {
        error_describe_system(err, "cannot make a folder in %s", path_parent(a, path));
        return NULL;
    }
    arena_defer(a, remove_temporary, path);
    return path;
}

text_list folder_list(arena *a, const char *path)
{
    text_list names = {0};
    DIR *folder = opendir(path);
    if (!folder) {
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!is_dots(entry->d_name)) {
            text_list_add(a, &names, text_copy(a, entry->d_name));
        }
    }
    closedir(folder);
    text_list_sort(&names);
    return names;
}

static void walk_below(const char *root, const char *folder, folder_visitor *visit, void *context)
{
    SCOPED_ARENA(scratch);
    text_list names = folder_list(scratch, path_join(scratch, root, folder));
    for (size_t i = 0; i < names.count; i++) {
        const char *relative = path_join(scratch, folder, names.items[i]);
        struct stat info;
        if (lstat(path_join(scratch, root, relative), &info) == 0 &&
            visit(context, relative, &info) && S_ISDIR(info.st_mode)) {
            walk_below(root, relative, visit, context);
        }
    }
}

void folder_walk(const char *root, folder_visitor *visit, void *context)
{
    walk_below(root, "", visit, context);
}

bool file_copy(const char *from, const char *path, mode_t mode, error *err)
{
    SCOPED_ARENA(a);
    if (!folder_make(path_parent(a, path), err)) {
        return false;
    }
    const char *draft = file_draft_name(a, path);
    int to = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (to < 0) {
        return error_system(err, "cannot write %s", path);
    }
    bool sent = file_send(to, from, err) &&
                (fdatasync(to) == 0 || error_system(err, "cannot write %s", path));
    bool closed = close(to) == 0;
    if (sent &&
        ((closed && rename(draft, path) == 0) || error_system(err, "cannot write %s", path))) {
        return true;
    }
    unlink(draft);
    return false;
}
