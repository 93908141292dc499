#ifndef CUSWEEP_TOOLCHAIN_OFFER_H
#define CUSWEEP_TOOLCHAIN_OFFER_H

#include "base/text.h"

/* The newest version of a series that conda-forge or the shelf has, or NULL. */
const char *offer_newest_from_conda(arena *a, const char *kind, const char *series,
                                    text_list *notes);

#endif
