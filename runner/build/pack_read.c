#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "build/pack.h"
#include "build/stand_ins.h"
#include "matrix/conceal.h"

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
} unpacker;

const field manifest_fields[] = {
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
    if (!path_is_inside(path) || !(path_below(path, WORK_SOURCE) || path_below(path, WORK_SITE)) ||
        (end && !strchr(path, '/'))) {
        return zipfile_damaged(u->from, "a path in it leads outside the build's folders", err);
    }
    text_list parts = text_split(a, path, "/");
    int parent = open_parent(u->w->outside, &parts);
    if (parent < 0) {
        return zipfile_damaged(u->from, "a path in it leads through something that is not a folder",
                               err);
    }
    bool made = json_object_get(record, "size")
                    ? make_file(u, parent, record, err)
                    : (end ? make_link(parent, &parts, end, u->trusted)
                           : mkdirat(parent, path_name(path), 0777) == 0) ||
                          errno == EEXIST || error_system(err, "cannot make %s", path);
    close(parent);
    return made;
}

bool pack_unpack(text_list *missing, zipfile *from, const manifest *about, const workspace *w,
                 bool trusted, error *err)
{
    const unpacker u = {
        from, about, w, trusted, stand_ins_for(w->a, &about->order.build, trusted), missing};
    bool fine = folder_make(w->outside, err);
    while (fine && zipfile_left(from).records > 0) {
        SCOPED_ARENA(a);
        const json_t *record = zipfile_next(a, from, err);
        fine = record && make_entry(&u, record, err);
    }
    return fine && zipfile_end(from, err);
}

bool pack_is_revealing(const char *path)
{
    SCOPED_ARENA(a);
    manifest about = {0};
    error told_by_the_check;
    return pack_open(&about, a, path, &told_by_the_check) &&
           json_object_size(conceal_build(a, &about.order.build)) > 0;
}
