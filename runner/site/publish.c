/* Claiming the site's folder, and putting a draft in its place. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "site/draft.h"

/* It is also the lock, so it stays the same file from one site to the next. */
#define MARKER ".cusweep-site"
#define DRAFT ".cusweep-draft"

/* All that a site has at its top. One whose marker is empty has only the first three. */
static const char *const entries[] = {"index.html", "results.json", "logs",
                                      "badge.svg",  "grid.svg",     "projects.html",
                                      "projects",   "cusweep",      NULL};
enum {
    FIRST_ENTRIES = 3
};

static bool check_unclaimed(arena *a, const char *folder, error *err)
{
    struct stat marker;
    bool marked = stat(path_join(a, folder, MARKER), &marker) == 0;
    if (marked && marker.st_size > 0) {
        return true;
    }
    for (size_t i = marked ? FIRST_ENTRIES : 0; entries[i]; i++) {
        struct stat info;
        if (lstat(path_join(a, folder, entries[i]), &info) == 0) {
            return error_set(
                err, STATUS_USAGE,
                "%s has its own %s, which the site would replace; choose another folder", folder,
                entries[i]);
        }
    }
    return true;
}

static bool mark(const char *marker, error *err)
{
    static const char text[] = "cusweep replaces its site in this folder.\n";
    int to = open(marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool written = (to >= 0 && file_put(to, text, strlen(text))) ||
                   error_system(err, "cannot write %s", marker);
    if (to >= 0) {
        close(to);
    }
    return written;
}

/* Where the draft waits for the exchange, and the old site for its removal. */
static const char *beside(arena *a, const char *folder)
{
    return text_format(a, "%s/.%s" DRAFT, path_parent(a, folder), path_name(folder));
}

static void remove_leftovers(void *folder)
{
    SCOPED_ARENA(a);
    error ignored;
    folder_remove(path_join(a, folder, DRAFT), &ignored);
    folder_remove(beside(a, folder), &ignored);
}

/* Another build of cusweep may draw the same run differently. */
static const char *edition(arena *a)
{
    struct stat info = {0};
    stat(process_own_path(a), &info);
    return text_format(a, "%s %lld %lld", CUSWEEP_VERSION, (long long)info.st_size,
                       (long long)info.st_mtime);
}

bool draft_open(draft *out, arena *a, const char *folder, error *err)
{
    const char *marker = path_join(a, folder, MARKER);
    if (!check_unclaimed(a, folder, err) || !folder_make(folder, err) || !mark(marker, err) ||
        !file_lock(a, marker, true, err)) {
        return false;
    }
    char *real = path_real(a, folder);
    if (!real) {
        return error_system(err, "cannot find %s", folder);
    }
    remove_leftovers(real);
    arena_defer(a, remove_leftovers, real);
    error ignored;
    json_t *old = document_read(a, path_join(a, real, DRAFT_STAMPS), &ignored);
    *out = (draft){.folder = real,
                   .path = path_join(a, real, DRAFT),
                   .old_stamps = text_equal(document_text(old, "edition"), edition(a)) ? old : NULL,
                   .stamps = document_own(a, json_pack("{ss}", "edition", edition(a))),
                   .err = err};
    return folder_make(out->path, err);
}

/* Not when the folder holds more than the site, is somebody else's, or is where the user stands. */
static bool may_exchange(arena *a, const draft *d)
{
    text_list names = folder_list(a, d->folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!text_among(name, entries) && !text_equal(name, MARKER) && !text_equal(name, DRAFT)) {
            return false;
        }
    }
    const char *here = path_real(a, ".");
    struct stat info;
    return !(here && path_below(here, d->folder)) && stat(d->folder, &info) == 0 &&
           info.st_uid == geteuid() && chown(d->path, info.st_uid, info.st_gid) == 0 &&
           chmod(d->path, info.st_mode) == 0;
}

/* It fails on NFS, on a mount point, and below a folder that is not writable. */
static bool exchange(arena *a, draft *d)
{
    const char *outside = beside(a, d->folder);
    if (!may_exchange(a, d) ||
        link(path_join(a, d->folder, MARKER), path_join(a, d->path, MARKER)) != 0 ||
        rename(d->path, outside) != 0) {
        return false;
    }
    d->path = outside;
    return renameat2(AT_FDCWD, outside, AT_FDCWD, d->folder, RENAME_EXCHANGE) == 0;
}

/* What a file refers to goes first. */
static int turn_of(const char *name)
{
    return text_equal(name, "index.html") || text_equal(name, DRAFT_STAMPS) ? 2
           : text_ends(name, ".html") || text_equal(name, DRAFT_LOG_INDEX)  ? 1
                                                                            : 0;
}

typedef struct {
    draft *d;
    int turn;
    json_t *moved; /* the names of the new site */
} merger;

static bool move_in(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    merger *m = context;
    const char *to = path_join(a, m->d->folder, name);
    json_object_set_new(m->moved, name, json_true());
    if (!m->d->failed && S_ISDIR(info->st_mode)) {
        m->d->failed = !folder_make(to, m->d->err);
    } else if (!m->d->failed && turn_of(name) == m->turn) {
        m->d->failed = rename(path_join(a, m->d->path, name), to) != 0 &&
                       !error_system(m->d->err, "cannot write %s", to);
    }
    return true;
}

static bool remove_stale(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    (void)info;
    const merger *m = context;
    bool ours = strchr(name, '/') || text_among(name, entries);
    bool stays = json_object_get(m->moved, name);
    if (ours && !stays) {
        error ignored;
        folder_remove(path_join(a, m->d->folder, name), &ignored);
    }
    return ours && stays;
}

static bool merge(arena *a, draft *d)
{
    merger m = {.d = d, .moved = document_own(a, json_object())};
    for (; m.turn <= turn_of("index.html"); m.turn++) {
        folder_walk(d->path, move_in, &m);
    }
    if (!d->failed) {
        folder_walk(d->folder, remove_stale, &m);
    }
    return !d->failed;
}

bool draft_publish(draft *d)
{
    SCOPED_ARENA(a);
    draft_put(d, DRAFT_STAMPS, document_dump(a, d->stamps));
    draft moving = *d;
    return !d->failed && (exchange(a, &moving) || merge(a, &moving));
}
