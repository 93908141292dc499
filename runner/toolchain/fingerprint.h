/* Telling whether a toolchain is still the same one. */
#ifndef CUSWEEP_TOOLCHAIN_FINGERPRINT_H
#define CUSWEEP_TOOLCHAIN_FINGERPRINT_H

#include "base/text.h"

/* A digest of what `stat` says of these files and all in these folders: cheap, and it changes when
 * any of them is touched. */
const char *fingerprint_stamp(arena *a, const text_list *paths);

/* A digest of their content. The files are read again only when the stamp changes. */
const char *fingerprint_content(arena *a, const text_list *paths);

#endif
