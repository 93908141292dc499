/* What a checkout needs of the mirrors. */
#ifndef CUSWEEP_SOURCE_BORROWED_H
#define CUSWEEP_SOURCE_BORROWED_H

#include "model/run.h"

/* The folders of objects that its checkouts borrow: the top's and each submodule's. */
text_list source_borrowed(arena *a, const source *pinned);

#endif
