#include "base/packed.h"

#include <archive_entry.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum {
    BLOCK = 1 << 16,
    DEEPEST = 4 /* an archive can hold itself */
};

void packed_support(struct archive *reader)
{
    static int (*const supported[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_zstd,
        archive_read_support_filter_lz4,  archive_read_support_filter_lzip,
        archive_read_support_format_raw,  archive_read_support_format_empty};
    for (size_t i = 0; i < COUNT_OF(supported); i++) {
        supported[i](reader);
    }
}

typedef struct {
    const char *scratch;
    member_visitor *visit;
    void *context;
} walk;

static bool visit_members(const walk *w, const char *path, int depth);

static bool visit_member(const walk *w, struct archive *from, struct archive_entry *entry,
                         int depth)
{
    SCOPED_ARENA(a);
    char *copy = path_join(a, w->scratch, "member-XXXXXX");
    int descriptor = mkostemp(copy, O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    bool whole = archive_read_data_into_fd(from, descriptor) == ARCHIVE_OK;
    whole = close(descriptor) == 0 && whole;
    const char *name = archive_entry_pathname(entry);
    w->visit(w->context, name ? name : "", copy);
    whole = whole && visit_members(w, copy, depth + 1);
    unlink(copy);
    return whole;
}

static bool visit_members(const walk *w, const char *path, int depth)
{
    struct archive *from = archive_read_new();
    packed_support(from);
    archive_read_support_format_zip(from);
    archive_read_support_format_tar(from);
    bool whole = archive_read_open_filename(from, path, BLOCK) == ARCHIVE_OK;
    struct archive_entry *entry = NULL;
    for (int code = 0; whole && (code = archive_read_next_header(from, &entry)) != ARCHIVE_EOF;) {
        if (archive_format(from) == ARCHIVE_FORMAT_RAW &&
            archive_filter_code(from, 0) == ARCHIVE_FILTER_NONE) {
            break;
        }
        whole = (code == ARCHIVE_OK || code == ARCHIVE_WARN) && depth < DEEPEST &&
                visit_member(w, from, entry, depth);
    }
    archive_read_free(from);
    return whole;
}

bool packed_visit(const char *path, const char *scratch, member_visitor *visit, void *context)
{
    return visit_members(&(walk){scratch, visit, context}, path, 0);
}
