#include "job/pack.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/masker.h"
#include "matrix/conceal.h"
#include "proof/device_code.h"
#include "sandbox/secrets.h"

enum {
    LARGEST_TEXT = 1 << 20 /* in which paths are corrected */
};

typedef struct {
    zipfile *from;
    const manifest *about;
    const workspace *w;
    bool trusted;
    stand_ins stand_ins;
    text_list *missing;
    const char *second; /* the folder that it may fill beside the checkout */
} unpacker;

static const field manifest_fields[] = {
    FIELD(manifest, root, TEXT),
    FIELD(manifest, machine, TEXT),
    FIELD(manifest, fatbins, TEXTS),
    FIELD(manifest, folders, TEXTS),
    FIELD(manifest, libraries, TEXTS),
    FIELD_STRUCT(manifest, order, RECORD, build_order_fields),
    {0},
};

static bool is_sound(const manifest *about)
{
    const build_order *order = &about->order;
    const toolchain *torch = &order->tools.torch;
    bool sound = about->root && about->root[0] == '/' && about->machine &&
                 about->fatbins.count > 0 && order->source.subdir &&
                 (!*order->source.subdir || path_is_inside(order->source.subdir)) &&
                 order->build.check_gpu && order->tools.gcc.version && order->tools.cuda.version &&
                 (!torch->kind || (torch->version && torch->python && torch->cuda));
    for (size_t i = 0; i < about->folders.count; i++) {
        sound &= path_is_inside(about->folders.items[i]);
    }
    for (size_t i = 0; i < about->libraries.count; i++) {
        sound &= path_is_inside(path_name(about->libraries.items[i]));
    }
    return sound;
}

zipfile *pack_open(manifest *out, arena *a, const char *path, error *err)
{
    zipfile *from = zipfile_open(a, path, "pack", err);
    const json_t *first = from ? zipfile_next(a, from, err) : NULL;
    if (!first) {
        return NULL;
    }
    record_from_json(out, a, first, manifest_fields);

    return is_sound(out) || zipfile_damaged(from, "its manifest is incomplete", err) ? from : NULL;
}

/* Goes by descriptors and follows no link, so that an earlier entry cannot lead a later one out. */
static int open_parent(const char *top, const text_list *parts)
{
    int folder = open(top, O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; folder >= 0 && i + 1 < parts->count; i++) {
        int inner = openat(folder, parts->items[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close(folder);
        folder = inner;
    }
    return folder;
}

/* CTest's lists of tests, and the scripts that a build writes, name files by absolute paths. */
static bool correct_paths(const char *path, const manifest *about, const workspace *w, error *err)
{
    static const char *const folders[] = {WORK_SOURCE, WORK_SITE};
    SCOPED_ARENA(a);
    size_t size = 0;
    const char *old = file_read(a, &size, path, err);
    const char *text = old;
    for (size_t i = 0; old && strlen(old) == size && i < COUNT_OF(folders); i++) {
        text = text_replace(a, text, path_join(a, about->root, folders[i]),
                            path_join(a, w->inside, folders[i]));
    }
    struct stat info;
    return old && (text_equal(text, old) ||
                   (stat(path, &info) == 0 && file_write(path, text, strlen(text), err) &&
                    chmod(path, info.st_mode) == 0) ||
                   error_system(err, "cannot write %s", path));
}

static bool restore_credentials(const unpacker *u, const json_t *record, const char *path,
                                error *err)
{
    SCOPED_ARENA(a);
    text_list wanted = document_texts(a, record, "stand_ins");
    text_list restored = {0};
    if (wanted.count > 0 && !stand_ins_undo(&restored, a, &u->stand_ins, path, err)) {
        return false;
    }
    for (size_t i = 0; i < wanted.count && u->missing->count < CONCEAL_MOST; i++) {
        if (!text_list_has(&restored, wanted.items[i]) &&
            !text_list_has(u->missing, wanted.items[i])) {
            text_list_add(u->w->a, u->missing, text_copy(u->w->a, wanted.items[i]));
        }
    }
    return true;
}

static bool make_file(const unpacker *u, int parent, const json_t *record, error *err)
{
    SCOPED_ARENA(a);
    const manifest *about = u->about;
    const workspace *w = u->w;
    const char *path = document_text(record, "path");
    bool moved =
        !text_equal(about->root, w->inside) && document_number(record, "size") <= LARGEST_TEXT;
    if (!zipfile_extract(u->from, parent, path_name(path),
                         document_flag(record, "program") ? 0777 : 0666, err) ||
        !restore_credentials(u, record, path_join(a, w->outside, path), err) ||
        (moved && !correct_paths(path_join(a, w->outside, path), about, w, err))) {
        return false;
    }
    const struct timespec changed = {json_integer_value(json_object_get(record, "s")),
                                     json_integer_value(json_object_get(record, "ns"))};
    utimensat(parent, path_name(path), (struct timespec[]){changed, changed}, AT_SYMLINK_NOFOLLOW);
    return true;
}

/* Up to the top of the workspace and down again, which no other link can lead astray. */
static bool make_link(int parent, const text_list *parts, const char *end, bool trusted)
{
    SCOPED_ARENA(a);
    buffer way = {0};
    bool inside = path_is_inside(end);
    for (size_t i = 1; inside && i < parts->count; i++) {
        buffer_print(a, &way, "../");
    }
    buffer_print(a, &way, "%s", end);
    return (!inside && !trusted) ||
           symlinkat(way.data, parent, parts->items[parts->count - 1]) == 0;
}

static bool make_entry(const unpacker *u, const json_t *record, error *err)
{
    SCOPED_ARENA(a);
    const char *path = document_text(record, "path");
    const char *end = document_text(record, "link");
    /* The top folders are mounted and searched by name, so they are never links. */
    if (!path_is_inside(path) || !(path_below(path, WORK_SOURCE) || path_below(path, u->second)) ||
        (end && !strchr(path, '/'))) {
        return zipfile_damaged(u->from, "a path in it leads outside the build's folders", err);
    }
    text_list parts = text_split(a, path, "/");
    int parent = open_parent(u->w->outside, &parts);
    if (parent < 0) {
        return zipfile_damaged(u->from, "a path in it leads through something that is not a folder",
                               err);
    }
    bool gone = document_flag(record, "gone");
    if (gone || end || json_object_get(record, "size")) {
        unlinkat(parent, path_name(path), 0);
    }
    bool made = json_object_get(record, "size")
                    ? make_file(u, parent, record, err)
                    : gone ||
                          (end ? make_link(parent, &parts, end, u->trusted)
                               : mkdirat(parent, path_name(path), 0777) == 0) ||
                          errno == EEXIST || error_system(err, "cannot make %s", path);
    close(parent);
    return made;
}

static bool unpack_all(const unpacker *u, error *err)
{
    bool fine = folder_make(u->w->outside, err);
    while (fine && zipfile_left(u->from).records > 0) {
        SCOPED_ARENA(a);
        const json_t *record = zipfile_next(a, u->from, err);
        fine = record && make_entry(u, record, err);
    }
    return fine && zipfile_end(u->from, err);
}

bool pack_unpack(text_list *missing, zipfile *from, const manifest *about, const workspace *w,
                 bool trusted, error *err)
{
    const unpacker u = {
        from,    about,    w, trusted, stand_ins_for(w->a, &about->order.build, trusted),
        missing, WORK_SITE};
    return unpack_all(&u, err);
}

bool pack_is_revealing(const char *path)
{
    SCOPED_ARENA(a);
    manifest about = {0};
    error told_by_the_check;
    return pack_open(&about, a, path, &told_by_the_check) &&
           json_object_size(conceal_build(a, &about.order.build)) > 0;
}

typedef struct {
    arena *a;
    const workspace *w;
    const char *folder;
    text_list secrets, listed;
    stand_ins stand_ins;
    bool concealing; /* the recipe has credentials */
    bool failed;
    error *err;
    text_list *withheld;
    zipfile_draft draft;
    const json_t *before; /* files that are as here are left out; or NULL */
    buffer content;       /* with `before`: what the digest is taken of */
} packer;

const char *pack_path(arena *a, long run, const char *cell_id)
{
    return text_format(a, "artifacts/%ld/%s.pack", run, cell_id);
}

const char *pack_library_path(arena *a, const char *library)
{
    return text_format(a, "libraries/%.12s/%s", digest_text(a, library), path_name(library));
}

/* One that stays in the workspace names its end from the top of it, wherever that may be later. */
static const char *link_end(arena *a, const workspace *w, const char *name, const char *destination)
{
    const char *end = path_absolute(a, path_parent(a, path_join(a, w->inside, name)), destination);
    const char *below = path_below(end, w->inside);
    return below && *below ? below : end;
}

/* The file to pack for `path`: itself, or a copy with stand-ins. A hard link may share its content.
 */
static const char *content_of(packer *p, json_t *record, const char *path)
{
    if (p->failed || !secrets_in_file(&p->stand_ins.values, path)) {
        return text_copy(p->a, path);
    }
    char *copy = path_join(p->a, p->w->outside, "packed-XXXXXX");
    int file = mkostemp(copy, O_CLOEXEC);
    text_list names = {0};
    p->failed = !(file >= 0 || error_system(p->err, "cannot make %s", copy)) ||
                !file_send(file, path, p->err) ||
                !stand_ins_put(&names, p->a, &p->stand_ins, copy, p->err);
    if (file >= 0) {
        close(file);
    }
    json_object_set_new(record, "stand_ins", document_strings(&names));
    return copy;
}

/* A project often has its matrix file committed, which no check needs. */
static bool is_revealing_matrix(const char *path, const struct stat *info)
{
    SCOPED_ARENA(a);
    error none;
    size_t size = 0;
    matrix m;
    bool may_be = S_ISREG(info->st_mode) && info->st_size <= MATRIX_MAX_BYTES &&
                  fnmatch("*.@(yaml|yml|json)", path, FNM_EXTMATCH) == 0;
    const char *text = may_be ? file_read(a, &size, path, &none) : NULL;
    return text && matrix_parse(&m, a, path, text, size, &none) &&
           json_object_size(conceal_build(a, &m.build)) > 0;
}

static bool add_entry(void *context, const char *relative, const struct stat *info)
{
    packer *p = context;
    SCOPED_ARENA(a);
    const char *name = path_join(a, p->folder, relative);
    const char *path = path_join(a, p->w->outside, name);
    char destination[PATH_MAX] = {0};
    bool is_link =
        S_ISLNK(info->st_mode) && readlink(path, destination, sizeof destination - 1) > 0;
    bool skipped = p->before ? text_equal(name, WORK_SOURCE "/.git") ||
                                   artifacts_unchanged(p->before, name, info)
                             : text_equal(path_name(name), ".git");
    if (skipped || !path_is_inside(name) ||
        !(is_link || S_ISREG(info->st_mode) || S_ISDIR(info->st_mode)) ||
        (p->concealing && is_revealing_matrix(path, info))) {
        return false;
    }
    const char *named = text_format(a, "%s %s", name, destination);
    if (!text_equal(masker_text(a, &p->secrets, named), named) ||
        (S_ISREG(info->st_mode) && secrets_in_file(&p->listed, path))) {
        text_list_add(p->w->a, p->withheld,
                      masker_text(p->w->a, &p->secrets, text_copy(p->w->a, name)));
        return false;
    }
    if (p->before && !S_ISDIR(info->st_mode) && !strstr(name, "/.git/")) {
        buffer_print(p->a, &p->content, "%s %d %s\n", named, (info->st_mode & S_IXUSR) != 0,
                     is_link ? "" : digest_file(a, path));
    }
    json_t *record = document_own(a, json_pack("{so}", "path", document_string(name)));
    if (S_ISREG(info->st_mode)) {
        /* make must not find anything out of date. */
        json_object_update_new(record,
                               json_pack("{sb sI sI}", "program", (info->st_mode & S_IXUSR) != 0,
                                         "s", (json_int_t)info->st_mtim.tv_sec, "ns",
                                         (json_int_t)info->st_mtim.tv_nsec));
        zipfile_add_file(p->a, &p->draft, json_incref(record), content_of(p, record, path),
                         info->st_size);
        return false;
    }
    if (is_link) {
        document_set_text(record, "link", link_end(a, p->w, name, destination));
    }
    zipfile_add(p->a, &p->draft, record);
    return true;
}

static packer packer_for(arena *a, const workspace *w, text_list *withheld, error *err)
{
    const matrix_build *concealed = &w->order->concealed;
    return (packer){.a = a,
                    .w = w,
                    .secrets = secrets_values(a, &w->order->build),
                    .listed = secrets_listed(a, &w->order->build),
                    .stand_ins = stand_ins_for(a, concealed, true),
                    .concealing = conceal_names(a, concealed).count > 0,
                    .err = err,
                    .withheld = withheld};
}

static void add_folder(packer *p, const char *folder)
{
    /* The build could have put a link to any folder in its place. */
    struct stat info;
    p->folder = folder;
    const char *top = workspace_outside(p->w, folder);
    if (lstat(top, &info) == 0 && S_ISDIR(info.st_mode) && add_entry(p, "", &info)) {
        folder_walk(top, add_entry, p);
    }
}

/* Packs the checkout and what was installed, but for .git. A file that holds one of
 * `build.secrets` is added to `withheld` instead; other credentials get stand-ins. */
static bool pack_write(text_list *withheld, const char *path, const workspace *w,
                       const manifest *about, error *err)
{
    SCOPED_ARENA(a);
    packer p = packer_for(a, w, withheld, err);
    zipfile_add(a, &p.draft, document_own(a, record_to_json(about, manifest_fields)));
    add_folder(&p, WORK_SOURCE);
    add_folder(&p, WORK_SITE);
    return !p.failed && zipfile_write(&p.draft, path, "pack", err);
}

/* Keeps what a build made, for `check.gpu` to run later or elsewhere. */

const char *pack_write_changes(const char *path, const workspace *w, const json_t *before,
                               error *err)
{
    SCOPED_ARENA(a);
    text_list withheld = {0};
    packer p = packer_for(a, w, &withheld, err);
    p.before = before;
    zipfile_add(a, &p.draft,
                document_own(a, json_pack("{so}", "root", document_string(w->inside))));
    json_t *files = (json_t *)before;
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const char *name = json_object_iter_key(at);
        struct stat info;
        if (lstat(path_join(a, w->outside, name), &info) != 0 || S_ISDIR(info.st_mode)) {
            zipfile_add(
                a, &p.draft,
                document_own(a, json_pack("{so sb}", "path", document_string(name), "gone", true)));
            buffer_print(a, &p.content, "%s gone\n", name);
        }
    }
    add_folder(&p, WORK_SOURCE);
    add_folder(&p, WORK_HOME);
    return !p.failed && zipfile_write(&p.draft, path, "download", err)
               ? digest_text(w->a, buffer_text(&p.content))
               : NULL;
}

bool pack_apply_changes(const char *path, const workspace *w, error *err)
{
    SCOPED_ARENA(a);
    zipfile *from = zipfile_open(a, path, "download", err);
    const json_t *first = from ? zipfile_next(a, from, err) : NULL;
    const manifest about = {.root = document_text(first, "root")};
    text_list missing = {0};
    return first && (about.root || zipfile_damaged(from, "its manifest is incomplete", err)) &&
           unpack_all(&(unpacker){from, &about, w, true,
                                  stand_ins_for(a, &w->order->concealed, true), &missing,
                                  WORK_HOME},
                      err);
}

static manifest describe(const workspace *w, const evidence *seen)
{
    arena *a = w->a;
    const build_order *order = w->order;
    struct utsname host = {0};
    uname(&host);
    /* A pack may leave the machine, so it has no more of the order than a check needs. */
    manifest about = {.order = {.source.subdir = order->source.subdir,
                                .tools = order->tools,
                                .build = order->concealed},
                      .root = w->inside,
                      .machine = text_copy(a, host.machine),
                      .libraries = needed_libraries(w, &seen->artifacts)};
    toolset *tools = &about.order.tools;
    tools->gcc.variables = tools->cuda.variables = tools->torch.variables = (text_list){0};
    code_trace t = trace_device_code(a, seen);
    for (size_t i = 0; i < t.sources.count; i++) {
        text_list_add_once(a, &about.fatbins, text_list_join(a, &t.sources.items[i].targets, "+"));
    }
    for (size_t i = 0; i < seen->artifacts.count; i++) {
        if (seen->artifacts.items[i].content.kind == BINARY_LIBRARY) {
            text_list_add_once(a, &about.folders, path_parent(a, seen->artifacts.items[i].path));
        }
    }
    return about;
}

void keep_for_gpu(result *r, const workspace *w, const evidence *seen)
{
    arena *a = w->a;
    const build_order *order = w->order;
    if (!order->build.check_gpu || r->verdict != VERDICT_PASS) {
        return;
    }
    /* Every executor has the log in the folder of its run. */
    long run = strtol(path_name(path_parent(a, order->log)), NULL, 10);
    const char *path = path_join(a, order->state, pack_path(a, run, order->cell));
    const manifest about = describe(w, seen);
    text_list withheld = {0};
    error err;
    if (!folder_make(path_parent(a, path), &err) || !pack_write(&withheld, path, w, &about, &err)) {
        stage reached = r->stage;
        *r = result_from_error(a, &err, CAUSE_WORKER_LOST);
        r->stage = reached;
        return;
    }
    r->unchecked = true;
    text_list_add(a, &r->notes, UNCHECKED_NOTE);
    if (withheld.count > 0) {
        text_list_add(a, &r->notes,
                      text_format(a, "%s%s was not kept for check.gpu: it holds a secret",
                                  proof_shown_path(withheld.items[0]),
                                  withheld.count > 1 ? ", with others," : ""));
    }
}
