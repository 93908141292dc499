/* The ids of a run's cells alone, which is cheap enough for the shell's completion. */
#ifndef CUSWEEP_STORE_IDS_H
#define CUSWEEP_STORE_IDS_H

#include "store/store.h"

/* Run 0 is the latest. A failure gives none. */
text_list store_cell_ids(arena *a, store *s, long run);

#endif
