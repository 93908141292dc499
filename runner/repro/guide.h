/* How a visitor of the page builds the project, with their own tools and without cusweep. */
#ifndef CUSWEEP_REPRO_GUIDE_H
#define CUSWEEP_REPRO_GUIDE_H

#include "matrix/matrix.h"

build_guide guide_of(arena *a, const matrix *m, const source *pinned);

#endif
