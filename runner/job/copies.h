/* A project may ship copies of headers of an older toolkit, which break those of the cell's. */
#ifndef CUSWEEP_JOB_COPIES_H
#define CUSWEEP_JOB_COPIES_H

#include "sandbox/workspace.h"

/* Names such a copy in a note, where the build has failed inside one of the toolkit's headers. */
void copies_note(result *r, const workspace *w);

#endif
