/* What the packages of a conda prefix say of their own files. */
#ifndef CUSWEEP_TOOLCHAIN_RECORDS_H
#define CUSWEEP_TOOLCHAIN_RECORDS_H

#include <jansson.h>
#include <sys/stat.h>

#include "base/text.h"

typedef struct {
    const char *prefix;
    text_list files; /* relative to it; none where the records are lost */
    json_t *known;   /* for records_altered */
} records;

records records_read(arena *a, const char *prefix);

/* Whether a file, which `info` describes, has content that no package gave it. It is read only if
 * it was written after its package was made. */
bool records_altered(const records *r, const char *relative, const struct stat *info);

#endif
