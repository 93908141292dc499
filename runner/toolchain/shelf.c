#include "toolchain/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "toolchain/contents.h"

/* A conda prefix cannot be moved, so it is built in place and this file is written last. */
#define COMPLETE ".cusweep-complete"

const char *shelf_folder(arena *a)
{
    static const struct {
        const char *variable, *below;
    } places[] = {
        {"CUSWEEP_TOOLCHAINS", ""},
        {"XDG_CACHE_HOME", "cusweep/toolchains"},
        {"HOME", ".cache/cusweep/toolchains"},
    };
    const char *folder = ".cusweep/toolchains";
    for (size_t i = COUNT_OF(places); i-- > 0;) {
        const char *base = getenv(places[i].variable);
        if (base && *base) {
            folder = path_join(a, base, places[i].below);
        }
    }
    const char *real = path_real(a, folder);
    return real ? real : path_absolute(a, NULL, folder);
}

static const char *shelf_path(arena *a, const char *name)
{
    return path_join(a, shelf_folder(a), name);
}

const char *shelf_find(arena *a, const char *name)
{
    const char *folder = shelf_path(a, name);
    return path_exists(path_join(a, folder, COMPLETE)) ? folder : NULL;
}

text_list shelf_names(arena *a)
{
    text_list all = folder_list(a, shelf_folder(a));
    text_list complete = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (shelf_find(a, all.items[i])) {
            text_list_add(a, &complete, all.items[i]);
        }
    }
    return complete;
}

const char *shelf_edition(arena *a, const char *folder)
{
    struct stat info = {0};
    stat(path_join(a, folder, COMPLETE), &info);
    return text_format(a, "%lld.%ld", (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
}

/* An installer that fills the disk takes the sweep's database and other programs down with it. */
static bool has_room(const char *shelf, const conda_order *order, error *err)
{
    struct statvfs disk;
    /* Some file systems report no size at all. */
    if (statvfs(shelf, &disk) != 0 || disk.f_blocks == 0) {
        return true;
    }
    double free_gb = (double)disk.f_bavail * (double)disk.f_frsize / 1e9;
    if (free_gb >= (double)order->space_gb) {
        return true;
    }
    error_describe(err, STATUS_NO_ANSWER,
                   "it needs about %ld GB, and %s has %.1f GB free (CUSWEEP_TOOLCHAINS chooses "
                   "another folder)",
                   order->space_gb, shelf, free_gb);
    err->system_code = ENOSPC;
    return false;
}

/* The mark goes first, so that what a kill leaves does not pass for an installation. */
static bool remove_entry(arena *a, const char *folder, error *err)
{
    return folder_remove(path_join(a, folder, COMPLETE), err) && folder_remove(folder, err);
}

static bool create_sound(arena *a, const char *folder, conda_order order, error *err)
{
    const char *damage = NULL;
    for (int attempt = 0; attempt < 2; attempt++) {
        if (!remove_entry(a, folder, err) || !has_room(shelf_folder(a), &order, err) ||
            !conda_create(folder, &order, err)) {
            return false;
        }
        damage = contents_inherited_damage(a, folder);
        if (!damage) {
            return true;
        }
        order.wary = true;
    }
    return error_set(err, STATUS_NO_ANSWER,
                     "the installer's package cache is damaged (%s); `%s clean --all` empties it",
                     damage, path_name(conda_program(a)));
}

/* After a power cut, the mark must not be there without the files. */
static bool flush(const char *folder, error *err)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        return error_system(err, "cannot open %s", folder);
    }
    bool flushed = syncfs(descriptor) == 0 ||
                   (errno != ENOSPC && errno != EDQUOT && errno != EIO) ||
                   error_system(err, "cannot write %s", folder);
    close(descriptor);
    return flushed;
}

static bool install(arena *a, const char *folder, const conda_order *order, error *err)
{
    const char *record = text_format(a, "%s\n", text_list_join(a, &order->packages, "\n"));
    if (create_sound(a, folder, *order, err) && contents_record(folder, err) &&
        flush(folder, err) &&
        file_write(path_join(a, folder, COMPLETE), record, strlen(record), err)) {
        return true;
    }
    error ignored;
    remove_entry(a, folder, &ignored);
    return false;
}

const char *shelf_install(arena *a, const char *name, const conda_order *order, error *err)
{
    SCOPED_ARENA(lock);
    /* One lock for all entries, because installers also share their package cache. */
    if (!folder_make(shelf_folder(a), err) ||
        !file_lock(lock, shelf_path(a, ".install.lock"), true, err)) {
        return NULL;
    }
    const char *folder = shelf_path(a, name);
    if (shelf_find(a, name)) {
        const char *damage = contents_damage(a, folder);
        if (!damage) {
            return folder;
        }
        fprintf(stderr, "cusweep: %s is damaged (%s); installing it again\n", name, damage);
    }
    return install(a, folder, order, err) ? folder : NULL;
}

void shelf_hold(arena *a)
{
    /* A shelf that cannot be written cannot lose entries to this user either. */
    error ignored;
    if (folder_make(shelf_folder(a), &ignored)) {
        file_lock_shared(a, shelf_path(a, ".use.lock"), &ignored);
    }
}

bool shelf_remove(const char *name, error *err)
{
    SCOPED_ARENA(a);
    if (!file_lock(a, shelf_path(a, ".use.lock"), false, err)) {
        return err->system_code == EWOULDBLOCK &&
               error_set(err, STATUS_NO_ANSWER,
                         "a sweep is using the toolchains; remove %s when it has ended", name);
    }
    return remove_entry(a, shelf_path(a, name), err);
}

/* A note is the digest of its text, a newline, and the text. */
static const char *note_path(arena *a, const char *key)
{
    return path_join(a, shelf_path(a, ".notes"), text_format(a, "%s.note", digest_text(a, key)));
}

const char *shelf_recall(arena *a, const char *key)
{
    error ignored;
    const char *note = file_read(a, NULL, note_path(a, key), &ignored);
    const char *newline = note ? strchr(note, '\n') : NULL;
    return newline && text_starts(note, digest_text(a, newline + 1)) ? newline + 1 : NULL;
}

void shelf_remember(const char *key, const char *text)
{
    SCOPED_ARENA(a);
    error ignored;
    const char *path = note_path(a, key);
    if (folder_make(path_parent(a, path), &ignored)) {
        const char *note = text_format(a, "%s\n%s", digest_text(a, text), text);
        file_write(path, note, strlen(note), &ignored);
    }
}
