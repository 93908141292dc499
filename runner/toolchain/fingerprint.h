/* Telling whether a toolchain is still the same one. */
#ifndef CUSWEEP_TOOLCHAIN_FINGERPRINT_H
#define CUSWEEP_TOOLCHAIN_FINGERPRINT_H

#include "base/map.h"
#include "model/toolchain.h"

/* A digest of what `stat` says of these files and all in these folders: cheap, and it changes when
 * any of them is touched. */
const char *fingerprint_stamp(arena *a, const text_list *paths);

/* A digest of their content. The files are read again only when the stamp changes. */
const char *fingerprint_content(arena *a, const text_list *paths);

/* What has become of the first one that is not, or NULL. An image cannot change. */
const char *intact_check(arena *a, const toolset *tools);

/* For contents_are_as_listed: the files of the compilers and the torch that cusweep has installed
 * from conda-forge. They need no watching, since a fingerprint names each package's build. */
text_map *fingerprint_pinned_files(arena *a, const toolset *tools);

#endif
