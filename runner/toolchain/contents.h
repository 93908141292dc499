/* The files of an installed toolchain, so that one which has lost some is noticed. */
#ifndef CUSWEEP_TOOLCHAIN_CONTENTS_H
#define CUSWEEP_TOOLCHAIN_CONTENTS_H

#include "base/arena.h"
#include "base/error.h"

/* Lists the files of a conda prefix as they are now, in the prefix. */
bool contents_record(const char *prefix, error *err);

/* The first listed file that is missing, has another size or was overwritten, as a phrase; or NULL.
 * Without a whole list, the packages' own records serve, and a new list is made. */
const char *contents_damage(arena *a, const char *prefix);

/* The same for a new prefix. Its files are hard links into the installer's cache, and so have all
 * the damage that was done to them through any earlier prefix. */
const char *contents_inherited_damage(arena *a, const char *prefix);

#endif
