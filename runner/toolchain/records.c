#include "toolchain/records.h"

#include <string.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"

/* A package's time stamp may be that of the start of its build. */
#define BUILD_S 86400.0

/* Later than this, a time stamp counts milliseconds. */
#define LAST_SECOND 1e11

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

records records_read(arena *a, const char *prefix)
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

bool records_altered(const records *r, const char *relative, const struct stat *info)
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
