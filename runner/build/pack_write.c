#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"
#include "base/masker.h"
#include "build/pack.h"
#include "build/secrets.h"
#include "build/stand_ins.h"
#include "matrix/conceal.h"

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
    if (text_equal(path_name(name), ".git") || !path_is_inside(name) ||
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

bool pack_write(text_list *withheld, const char *path, const workspace *w, const manifest *about,
                error *err)
{
    static const char *const folders[] = {WORK_SOURCE, WORK_SITE};
    SCOPED_ARENA(a);
    packer p = {.a = a,
                .w = w,
                .secrets = secrets_values(a, &w->order->build),
                .listed = secrets_listed(a, &w->order->build),
                .stand_ins = stand_ins_for(a, &about->order.build, true),
                .concealing = conceal_names(a, &about->order.build).count > 0,
                .err = err,
                .withheld = withheld};
    json_t *first = document_own(a, record_to_json(about, manifest_fields));

    zipfile_add(a, &p.draft, first);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        /* The build could have put a link to any folder in its place. */
        struct stat info;
        p.folder = folders[i];
        const char *top = workspace_outside(w, p.folder);
        if (lstat(top, &info) == 0 && S_ISDIR(info.st_mode) && add_entry(&p, "", &info)) {
            folder_walk(top, add_entry, &p);
        }
    }
    return !p.failed && zipfile_write(&p.draft, path, "pack", err);
}
