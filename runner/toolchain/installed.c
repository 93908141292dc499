#include "toolchain/installed.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"

/* What the packages of a conda prefix say of their own files. */

/* A package's time stamp may be that of the start of its build. */
#define BUILD_S 86400.0

/* Later than this, a time stamp counts milliseconds. */
#define LAST_SECOND 1e11

typedef struct {
    const char *prefix;
    text_list files; /* relative to it; none where the records are lost */
    json_t *known;   /* for records_altered */
} records;

/* Several packages may bring one path, and any of them may have won. */
static void add_file(json_t *known, const json_t *file, double made)
{
    SCOPED_ARENA(a);
    const char *path = document_text(file, "_path");
    const char *installed = document_text(file, "sha256_in_prefix");
    const char *digest = installed ? installed : document_text(file, "sha256");
    if (path && digest) {
        const char *others = document_text(json_object_get(known, path), "digests");
        json_object_set_new(known, path,
                            json_pack("{ss sf}", "digests",
                                      text_format(a, "%s %s", digest, others ? others : ""), "made",
                                      made));
    }
}

static records records_read(arena *a, const char *prefix)
{
    records r = {.prefix = prefix, .known = document_own(a, json_object())};
    const char *folder = path_join(a, prefix, "conda-meta");
    text_list names = folder_list(a, folder);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED_ARENA(one_package);
        error ignored;
        const json_t *record =
            document_read(one_package, path_join(one_package, folder, names.items[i]), &ignored);
        text_list files = document_texts(one_package, record, "files");
        for (size_t j = 0; j < files.count; j++) {
            text_list_add(a, &r.files, text_copy(a, files.items[j]));
        }
        double stamp = document_number(record, "timestamp");
        const json_t *paths = json_object_get(json_object_get(record, "paths_data"), "paths");
        for (size_t j = 0; j < json_array_size(paths); j++) {
            add_file(r.known, json_array_get(paths, j), stamp > LAST_SECOND ? stamp / 1000 : stamp);
        }
    }
    return r;
}

/* Whether a file, which `info` describes, has content that no package gave it. It is read only if
 * it was written after its package was made. */
static bool records_altered(const records *r, const char *relative, const struct stat *info)
{
    const json_t *entry = json_object_get(r->known, relative);
    if (!entry || !S_ISREG(info->st_mode) ||
        (double)info->st_mtime <= document_number(entry, "made") + BUILD_S) {
        return false;
    }
    SCOPED_ARENA(a);
    const char *digest = digest_file(a, path_join(a, r->prefix, relative));
    return digest && !strstr(document_text(entry, "digests"), digest);
}

/* The files of an installed toolchain, so that one which has lost some is noticed. */

/* Lines of "SIZE PATH", and then LAST_LINE. */
#define LIST ".cusweep-files"
#define LAST_LINE "end\n"

typedef struct {
    arena *a;
    buffer lines;
} listing;

/* Python makes its compiled files again, and an installer adds to its history. */
static bool must_stay(const char *relative)
{
    return !text_ends(relative, ".pyc") && !text_starts(relative, ".") &&
           !text_equal(relative, "conda-meta/history") && !strchr(relative, '\n');
}

static bool add_line(void *context, const char *relative, const struct stat *info)
{
    listing *l = context;
    if (!S_ISDIR(info->st_mode) && must_stay(relative)) {
        buffer_print(l->a, &l->lines, "%lld %s\n", (long long)info->st_size, relative);
    }
    return true;
}

/* Lists the files of a conda prefix as they are now, in the prefix. */
static bool contents_record(const char *prefix, error *err)
{
    SCOPED_ARENA(a);
    listing l = {.a = a};
    folder_walk(prefix, add_line, &l);
    buffer_print(a, &l.lines, LAST_LINE);
    return file_write(path_join(a, prefix, LIST), l.lines.data, l.lines.size, err);
}

/* False where it cannot be looked at, which may be just now and is then no damage. */
static bool look_at(struct stat *info, const char **damage, arena *a, const char *prefix,
                    const char *relative)
{
    SCOPED_ARENA(scratch);
    if (lstat(path_join(scratch, prefix, relative), info) == 0) {
        return true;
    }
    *damage =
        errno == ENOENT || errno == ENOTDIR ? text_format(a, "%s is missing", relative) : NULL;
    return false;
}

static const char *changed(arena *a, const char *relative)
{
    return text_format(a, "%s has changed", relative);
}

/* With `linked`, only the files that are hard links count, and none needs to be there. */
static const char *damage_by_records(arena *a, const char *prefix, bool linked)
{
    SCOPED_ARENA(scratch);
    const records r = records_read(scratch, prefix);
    const char *damage = r.files.count > 0 || linked ? NULL : "conda-meta is missing";
    for (size_t i = 0; i < r.files.count && !damage; i++) {
        const char *relative = r.files.items[i];
        const char *ignored = NULL;
        struct stat info;
        if (must_stay(relative) &&
            look_at(&info, linked ? &ignored : &damage, a, prefix, relative) &&
            (!linked || info.st_nlink > 1) && records_altered(&r, relative, &info)) {
            damage = changed(a, relative);
        }
    }
    return damage;
}

/* The same for a new prefix. Its files are hard links into the installer's cache, and so have all
 * the damage that was done to them through any earlier prefix. */
static const char *contents_inherited_damage(arena *a, const char *prefix)
{
    return damage_by_records(a, prefix, true);
}

static bool is_later(struct timespec one, struct timespec other)
{
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

const char *contents_damage(arena *a, const char *prefix)
{
    SCOPED_ARENA(scratch);
    error ignored;
    struct stat listed;
    const char *path = path_join(scratch, prefix, LIST);
    const char *list = stat(path, &listed) == 0 ? file_read(scratch, NULL, path, &ignored) : NULL;
    if (!list || !text_ends(list, "\n" LAST_LINE)) {
        const char *damage = damage_by_records(a, prefix, false);
        if (!damage) {
            contents_record(prefix, &ignored);
        }
        return damage;
    }
    text_list lines = text_split(scratch, list, "\n");
    records r = {0};
    const char *damage = NULL;
    for (size_t i = 0; i + 1 < lines.count && !damage; i++) {
        char *rest = NULL;
        long long size = strtoll(lines.items[i], &rest, 10);
        struct stat info;
        if (*rest != ' ' || !look_at(&info, &damage, a, prefix, rest + 1)) {
            continue;
        }
        bool written = is_later(info.st_mtim, listed.st_mtim);
        if (written && !r.prefix) {
            r = records_read(scratch, prefix);
        }
        if (info.st_size != size || (written && records_altered(&r, rest + 1, &info))) {
            damage = changed(a, rest + 1);
        }
    }
    /* They were only touched or copied, and need not be read again. */
    if (r.prefix && !damage) {
        file_write(path, list, strlen(list), &ignored);
    }
    return damage;
}

typedef struct {
    long long size;
    struct timespec listed;
} listed_file;

void contents_add_listed(text_map *files, const char *prefix)
{
    arena *a = files->a;
    error absent;
    struct stat listed;
    const char *path = path_join(a, prefix, LIST);
    const char *list = stat(path, &listed) == 0 ? file_read(a, NULL, path, &absent) : NULL;
    const text_list lines =
        text_split(a, list && text_ends(list, "\n" LAST_LINE) ? list : "", "\n");
    EACH(line, &lines) {
        char *rest = NULL;
        listed_file *one = arena_alloc(a, 1, sizeof *one);
        *one = (listed_file){strtoll(*line, &rest, 10), listed.st_mtim};
        if (*rest == ' ') {
            map_set(files, path_join(a, prefix, rest + 1), one);
        }
    }
}

bool contents_are_as_listed(const text_map *files, const char *path)
{
    SCOPED_ARENA(a);
    const listed_file *then = map_get(files, path_absolute(a, "/", path));
    struct stat now;
    return then && lstat(path, &now) == 0 && now.st_size == then->size &&
           !is_later(now.st_mtim, then->listed);
}

/* A conda prefix cannot be moved, so it is built in place and this file is written last. */
#define COMPLETE ".cusweep-complete"

const char *installed_folder(arena *a)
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

static const char *installed_path(arena *a, const char *name)
{
    return path_join(a, installed_folder(a), name);
}

const char *installed_find(arena *a, const char *name)
{
    const char *folder = installed_path(a, name);
    return path_exists(path_join(a, folder, COMPLETE)) ? folder : NULL;
}

text_list installed_names(arena *a)
{
    text_list all = folder_list(a, installed_folder(a));
    text_list complete = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i][0] != '.' && installed_find(a, all.items[i])) {
            text_list_add(a, &complete, all.items[i]);
        }
    }
    return complete;
}

const char *installed_edition(arena *a, const char *folder)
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
        if (!remove_entry(a, folder, err) || !has_room(installed_folder(a), &order, err) ||
            !(order.packages.count > 0 ? conda_create(folder, &order, err)
                                       : folder_make(folder, err))) {
            return false;
        }
        damage = contents_inherited_damage(a, folder);
        if (!damage) {
            return !order.complete || order.complete(folder, order.context, err);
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

const char *installed_add(arena *a, const char *name, const conda_order *order, error *err)
{
    SCOPED_ARENA(lock);
    /* One lock for all entries, because installers also share their package cache. */
    if (!folder_make(installed_folder(a), err) ||
        !file_lock(lock, installed_path(a, ".install.lock"), true, err)) {
        return NULL;
    }
    const char *folder = installed_path(a, name);
    if (installed_find(a, name)) {
        const char *damage = contents_damage(a, folder);
        if (!damage) {
            return folder;
        }
        fprintf(stderr, "cusweep: %s is damaged (%s); installing it again\n", name, damage);
    }
    return install(a, folder, order, err) ? folder : NULL;
}

void installed_discard(const char *name)
{
    SCOPED_ARENA(a);
    error ignored;
    remove_entry(a, installed_path(a, name), &ignored);
}

void installed_hold(arena *a)
{
    /* A folder that cannot be written cannot lose entries to this user either. */
    error ignored;
    if (folder_make(installed_folder(a), &ignored)) {
        file_lock_shared(a, installed_path(a, ".use.lock"), &ignored);
    }
}

bool installed_remove(const char *name, error *err)
{
    SCOPED_ARENA(a);
    if (!file_lock(a, installed_path(a, ".use.lock"), false, err)) {
        return err->system_code == EWOULDBLOCK &&
               error_set(err, STATUS_NO_ANSWER,
                         "a sweep is using the toolchains; remove %s when it has ended", name);
    }
    return remove_entry(a, installed_path(a, name), err);
}

/* A note is the digest of its text, a newline, and the text. */
static const char *note_path(arena *a, const char *key)
{
    return path_join(a, installed_path(a, ".notes"),
                     text_format(a, "%s.note", digest_text(a, key)));
}

const char *installed_recall(arena *a, const char *key)
{
    error ignored;
    const char *note = file_read(a, NULL, note_path(a, key), &ignored);
    const char *newline = note ? strchr(note, '\n') : NULL;
    return newline && text_starts(note, digest_text(a, newline + 1)) ? newline + 1 : NULL;
}

void installed_remember(const char *key, const char *text)
{
    SCOPED_ARENA(a);
    error ignored;
    const char *path = note_path(a, key);
    if (folder_make(path_parent(a, path), &ignored)) {
        const char *note = text_format(a, "%s\n%s", digest_text(a, text), text);
        file_write(path, note, strlen(note), &ignored);
    }
}
