/* The files that the preprocessor read for a source. */
#ifndef CUSWEEP_BUILD_HEADERS_H
#define CUSWEEP_BUILD_HEADERS_H

#include "base/text.h"

/* By the line markers in its output. */
text_list headers_of_preprocessed(arena *a, const char *path);

/* By running a call of gcc again with -M. False where that could not be run to its end. */
bool headers_of_call(text_list *out, arena *a, const char *driver, const text_list *words);

#endif
