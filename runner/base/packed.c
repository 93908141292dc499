#include "base/packed.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum {
    BLOCK = 1 << 16
};

static bool visit_member(struct archive *from, struct archive_entry *entry, const char *scratch,
                         member_visitor *visit, void *context)
{
    SCOPED_ARENA(a);
    char *copy = path_join(a, scratch, "member-XXXXXX");
    int descriptor = mkostemp(copy, O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    bool whole = archive_read_data_into_fd(from, descriptor) == ARCHIVE_OK;
    whole = close(descriptor) == 0 && whole;
    const char *name = archive_entry_pathname(entry);
    visit(context, name ? name : "", copy);
    unlink(copy);
    return whole;
}

bool packed_visit(const char *path, const char *scratch, member_visitor *visit, void *context)
{
    static int (*const supported[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_zstd,
        archive_read_support_format_zip,  archive_read_support_format_tar,
        archive_read_support_format_raw,  archive_read_support_format_empty};
    struct archive *from = archive_read_new();
    for (size_t i = 0; i < COUNT_OF(supported); i++) {
        supported[i](from);
    }
    bool whole = archive_read_open_filename(from, path, BLOCK) == ARCHIVE_OK;
    struct archive_entry *entry = NULL;
    for (int code = 0; whole && (code = archive_read_next_header(from, &entry)) != ARCHIVE_EOF;) {
        if (archive_format(from) == ARCHIVE_FORMAT_RAW &&
            archive_filter_code(from, 0) == ARCHIVE_FILTER_NONE) {
            break;
        }
        whole = (code == ARCHIVE_OK || code == ARCHIVE_WARN) &&
                visit_member(from, entry, scratch, visit, context);
    }
    archive_read_free(from);
    return whole;
}
