/* The files of an installed toolchain, so that one which has lost some is noticed. */
#ifndef CUSWEEP_TOOLCHAIN_CONTENTS_H
#define CUSWEEP_TOOLCHAIN_CONTENTS_H

#include "base/error.h"
#include "base/text.h"

/* Lists the files of a conda prefix as they are now, in the prefix. */
bool contents_record(const char *prefix, error *err);

/* The first listed file that is missing or has another size, as a phrase; or NULL. Without a whole
 * list, the packages' own records say which files there must be, and a new list is made. */
const char *contents_damage(arena *a, const char *prefix);

#endif
