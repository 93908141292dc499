/* Filling a draft. */
#include "site/draft.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"
#include "base/layout.h"
#include "base/process.h"

/* Which files and folders of a site cusweep wrote. The user's own may lie anywhere among them.
 *
 * A manifest is an object with a list for each name. At the top of the site, where the names are
 * ones that anybody might use, that has the digests that the file may have; elsewhere it is empty.
 */

typedef struct {
    json_t *manifest;
    const char *folder;
    const char *const *patterns; /* of the names to take, ended by NULL */
} lister;

/* A folder has a final slash, so that a file of its name is not taken for it. */
static const char *key_of(arena *a, const char *name, const struct stat *info)
{
    return S_ISDIR(info->st_mode) ? text_format(a, "%s/", name) : name;
}

static bool add_entry(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    const lister *l = context;
    const char *digest = S_ISREG(info->st_mode) && !strchr(name, '/')
                             ? digest_file(a, path_join(a, l->folder, name))
                             : NULL;
    json_object_set_new(l->manifest, key_of(a, name, info), json_pack("[s*]", digest));
    return true;
}

/* Of all that a draft holds, and of the manifest's own file. */
static json_t *manifest_of_draft(arena *a, const char *folder)
{
    lister l = {.manifest = document_own(a, json_pack("{s[]}", MANIFEST_FILE)), .folder = folder};
    folder_walk(folder, add_entry, &l);
    return l.manifest;
}

static bool is_published_log(arena *a, const char *name)
{
    if (!layout_matches(name, "logs/" LAYOUT_NUMBER "-*.@(txt|" LAYOUT_NUMBER ".js)")) {
        return false;
    }
    char *log = text_copy(a, strchr(name, '-') + 1);
    for (int endings = text_ends(name, ".js") ? 2 : 1; endings > 0; endings--) {
        *strrchr(log, '.') = '\0';
    }
    return layout_is_log(log);
}

static bool add_if_known(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    bool known = is_published_log(a, name);
    for (const char *const *at = ((const lister *)context)->patterns; !known && *at; at++) {
        known = layout_matches(key_of(a, name, info), *at);
    }
    return known && add_entry(context, name, info);
}

/* Earlier versions kept no manifest, so their files go by their names. The first had no stamps. */
static void list_earlier_site(json_t *manifest, arena *a, const char *folder)
{
    static const char *const first[] = {"@(index.html|results.json)", "logs/", NULL};
    static const char *const later[] = {
        "@(index.html|results.json|badge.svg|grid.svg|projects.html)",
        "@(logs|cusweep|projects)/",
        DRAFT_LOG_INDEX,
        "cusweep/@(site.css|site.js|stamps.json)",
        "projects/*/",
        "projects/*/@(index.html|results.json|badge.svg|grid.svg|history.html)",
        "projects/*/@(history.js|tags.js|wheels.js|wheels/|wheels/*/|wheels/*/*.whl)",
        "projects/*/@(tag-*.html|run-+([0-9]).html|run-+([0-9])?(.grid).js)",
        NULL};
    bool stamped = path_exists(path_join(a, folder, DRAFT_STAMPS));
    folder_walk(folder, add_if_known, &(lister){manifest, folder, stamped ? later : first});
}

/* Of the site in a folder. `marked` tells whether cusweep had claimed that. NULL on failure. */
static json_t *manifest_of_site(arena *a, const char *folder, bool marked, error *err)
{
    SCOPED_ARENA(scratch);
    error why;
    const char *text = file_read(scratch, NULL, path_join(scratch, folder, MANIFEST_FILE), &why);
    if (!text && why.system_code != ENOENT && why.system_code != ENOTDIR) {
        *err = why;
        return NULL;
    }
    json_t *manifest = text ? document_parse(a, text) : NULL;
    if (json_is_object(manifest)) {
        return manifest;
    }
    manifest = document_own(a, json_object());
    if (marked && path_exists(path_join(scratch, folder, "results.json"))) {
        list_earlier_site(manifest, scratch, folder);
    }
    return manifest;
}

/* Adds the names and digests of `more`. */
static void manifest_extend(json_t *manifest, json_t *more)
{
    for (void *at = json_object_iter(more); at; at = json_object_iter_next(more, at)) {
        if (!json_is_array(json_object_get(manifest, json_object_iter_key(at)))) {
            json_object_set_new(manifest, json_object_iter_key(at), json_array());
        }
        json_array_extend(json_object_get(manifest, json_object_iter_key(at)),
                          json_object_iter_value(at));
    }
}

/* Whether what lies under that name in the site is cusweep's. */
static bool manifest_covers(const json_t *manifest, const char *folder, const char *name,
                            const struct stat *info)
{
    SCOPED_ARENA(a);
    const char *key = key_of(a, name, info);
    if (!json_object_get(manifest, key) || !(S_ISREG(info->st_mode) || S_ISDIR(info->st_mode))) {
        return false;
    }
    text_list digests = document_texts(a, manifest, key);
    /* A power cut can leave a file that was renamed but never filled. */
    if (digests.count == 0 || info->st_size == 0) {
        return true;
    }
    const char *digest = digest_file(a, path_join(a, folder, name));
    return digest && text_list_has(&digests, digest);
}

#define SCRIPT_START "receive("
#define SCRIPT_END ");\n"

enum {
    LONGEST_SLUG = 120
};

/* NULL when the draft has failed. */
static const char *prepare(arena *a, draft *d, const char *name)
{
    const char *path = path_join(a, d->path, name);
    d->failed = d->failed || !folder_make(path_parent(a, path), d->err);
    return d->failed ? NULL : path;
}

/* Writes `text`, or else the content of the file `from`. */
static bool create(const char *path, const char *text, const char *from, error *err)
{
    int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (to < 0) {
        return error_system(err, "cannot write %s", path);
    }
    bool written =
        text ? file_put(to, text, strlen(text)) || error_system(err, "cannot write %s", path)
             : file_send(to, from, err);
    bool closed = close(to) == 0;
    return written && (closed || error_system(err, "cannot write %s", path));
}

void draft_put(draft *d, const char *name, const char *text)
{
    SCOPED_ARENA(a);
    const char *path = prepare(a, d, name);
    d->failed = !path || !create(path, text, NULL, d->err);
}

void draft_copy(draft *d, const char *name, const char *path)
{
    SCOPED_ARENA(a);
    const char *to = prepare(a, d, name);
    d->failed = !to || !(linkat(AT_FDCWD, path, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0 ||
                         create(to, NULL, path, d->err));
}

void draft_alias(draft *d, const char *name, const char *same)
{
    SCOPED_ARENA(a);
    draft_copy(d, name, path_join(a, d->path, same));
}

void draft_put_script(draft *d, const char *name, const char *literal)
{
    SCOPED_ARENA(a);
    buffer script = {0};
    buffer_add(a, &script, SCRIPT_START, strlen(SCRIPT_START));
    buffer_add(a, &script, literal, strlen(literal));
    buffer_add(a, &script, SCRIPT_END, strlen(SCRIPT_END));
    draft_put(d, name, script.data);
}

json_t *draft_recall(arena *a, const draft *d, const char *name)
{
    SCOPED_ARENA(scratch);
    error ignored;
    const char *script =
        d->old_stamps ? file_read(scratch, NULL, path_join(scratch, d->folder, name), &ignored)
                      : NULL;
    return script && text_starts(script, SCRIPT_START)
               ? document_own(
                     a, json_loads(script + strlen(SCRIPT_START), JSON_DISABLE_EOF_CHECK, NULL))
               : NULL;
}

bool draft_keep(draft *d, const text_list *names)
{
    SCOPED_ARENA(a);
    for (size_t i = 0; i < names->count; i++) {
        /* A power cut can leave a file that was renamed but never filled. */
        struct stat info;
        if (stat(path_join(a, d->folder, names->items[i]), &info) != 0 || info.st_size == 0) {
            return false;
        }
    }
    for (size_t i = 0; i < names->count; i++) {
        draft_copy(d, names->items[i], path_join(a, d->folder, names->items[i]));
    }
    return true;
}

bool draft_keep_stamped(draft *d, const text_list *names, const char *stamp, bool allowed)
{
    document_set_text(d->stamps, names->items[0], stamp);
    return allowed && stamp && text_equal(stamp, document_text(d->old_stamps, names->items[0])) &&
           draft_keep(d, names);
}

const char *draft_slug(arena *a, const char *text)
{
    char *slug = text_slice(a, text, strnlen(text, LONGEST_SLUG));
    for (char *at = slug; *at; at++) {
        /* GitHub Pages hides a name that starts with a dot or an underscore. */
        if (!isalnum((unsigned char)*at) && (at == slug || !strchr("._+=-", *at))) {
            *at = '-';
        }
    }
    return *slug && text_equal(slug, text) ? slug
                                           : text_format(a, "%s-%.10s", slug, digest_text(a, text));
}

/* Claiming the site's folder, and putting a draft in its place. */

/* It is also the lock, so it stays the same file from one site to the next. */
#define MARKER ".cusweep-site"
#define DRAFT ".cusweep-draft"

static bool refuse(const char *folder, const char *name, error *err)
{
    return error_set(
        err, STATUS_USAGE,
        "%s has its own %s, which the site would replace; move that, or choose another folder",
        folder, name);
}

/* Before the folder is marked, so that one which is given by mistake gains no file. */
static bool check_unclaimed(arena *a, const char *folder, error *err)
{
    static const char *const files[] = {"index.html", "results.json",  "badge.svg",
                                        "grid.svg",   "projects.html", MANIFEST_FILE};
    static const char *const folders[] = {"logs", "projects", "cusweep"};
    struct stat info;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (lstat(path_join(a, folder, files[i]), &info) == 0) {
            return refuse(folder, files[i], err);
        }
    }
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (lstat(path_join(a, folder, folders[i]), &info) == 0 && !S_ISDIR(info.st_mode)) {
            return refuse(folder, folders[i], err);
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
    bool marked = path_exists(marker);
    /* Another report may mark and fill it between the two looks. */
    if ((!marked && !check_unclaimed(a, folder, err) && !path_exists(marker)) ||
        !folder_make(folder, err) || !mark(marker, err) || !file_lock(a, marker, true, err)) {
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
                   .written = manifest_of_site(a, real, marked, err),
                   .err = err};
    return out->written && folder_make(out->path, err);
}

typedef struct {
    draft *d;
    json_t *fresh; /* the draft's manifest */
    bool shared;   /* the folder holds more than the site */
    int turn;
} publisher;

static bool is_machinery(const char *name)
{
    return text_equal(name, MARKER) || text_equal(name, DRAFT);
}

/* The site may move into a folder of the user's, but takes the place of nothing else. */
static bool look_for_theirs(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    publisher *p = context;
    draft *d = p->d;
    if (is_machinery(name) || d->failed) {
        return false;
    }
    if (manifest_covers(d->written, d->folder, name, info)) {
        return true;
    }
    p->shared = true;
    bool wanted_as_folder = json_object_get(p->fresh, text_format(a, "%s/", name));
    if (json_object_get(p->fresh, name) || (wanted_as_folder && !S_ISDIR(info->st_mode))) {
        d->failed = !refuse(d->folder, name, d->err);
    }
    return wanted_as_folder;
}

/* Not when the folder is somebody else's, or is where the user stands. */
static bool may_exchange(arena *a, const draft *d)
{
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

enum {
    TURNS = 3
};

/* What a file refers to goes first. The manifest goes after all turns. */
static int turn_of(const char *name)
{
    return text_equal(name, MANIFEST_FILE) || text_equal(name, MARKER)        ? TURNS
           : text_equal(name, "index.html") || text_equal(name, DRAFT_STAMPS) ? 2
           : text_ends(name, ".html") || text_equal(name, DRAFT_LOG_INDEX)    ? 1
                                                                              : 0;
}

static void move_file(draft *d, const char *from, const char *name)
{
    SCOPED_ARENA(a);
    const char *to = path_join(a, d->folder, name);
    d->failed = d->failed || (rename(path_join(a, d->path, from), to) != 0 &&
                              !error_system(d->err, "cannot write %s", to));
}

static bool move_in(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    const publisher *p = context;
    if (S_ISDIR(info->st_mode)) {
        p->d->failed = p->d->failed || !folder_make(path_join(a, p->d->folder, name), p->d->err);
    } else if (turn_of(name) == p->turn) {
        move_file(p->d, name, name);
    }
    return true;
}

/* A folder goes only once it is empty.  */
static void remove_stale(const publisher *p, const char *folder)
{
    SCOPED_ARENA(a);
    draft *d = p->d;
    text_list names = folder_list(a, path_join(a, d->folder, folder));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = path_join(a, folder, names.items[i]);
        const char *path = path_join(a, d->folder, name);
        struct stat info;
        if (json_object_get(p->fresh, name) || lstat(path, &info) != 0 ||
            !manifest_covers(d->written, d->folder, name, &info)) {
            continue;
        }
        if (!S_ISDIR(info.st_mode)) {
            d->failed |= unlink(path) != 0 && !error_system(d->err, "cannot remove %s", path);
            continue;
        }
        remove_stale(p, name);
        if (!json_object_get(p->fresh, text_format(a, "%s/", name))) {
            rmdir(path);
        }
    }
}

/* Until the end the manifest has the files of both sites, so that a kill disowns none. */
static bool merge(arena *a, publisher *p)
{
    static const char both[] = "both.json";
    draft *d = p->d;
    manifest_extend(d->written, p->fresh);
    draft_put(d, both, document_dump(a, d->written));
    d->failed =
        d->failed || !folder_make(path_parent(a, path_join(a, d->folder, MANIFEST_FILE)), d->err);
    move_file(d, both, MANIFEST_FILE);
    for (; p->turn < TURNS; p->turn++) {
        folder_walk(d->path, move_in, p);
    }
    if (!d->failed) {
        remove_stale(p, "");
    }
    move_file(d, MANIFEST_FILE, MANIFEST_FILE);
    return !d->failed;
}

bool draft_publish(draft *d)
{
    SCOPED_ARENA(a);
    draft_put(d, DRAFT_STAMPS, document_dump(a, d->stamps));
    draft moving = *d;
    publisher p = {.d = &moving, .fresh = manifest_of_draft(a, d->path)};
    draft_put(&moving, MANIFEST_FILE, document_dump(a, p.fresh));
    folder_walk(d->folder, look_for_theirs, &p);
    return !moving.failed && ((!p.shared && exchange(a, &moving)) || merge(a, &p));
}
