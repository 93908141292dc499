/* Reads a gcc command line. Nothing is run. */
#ifndef CUSWEEP_BUILD_GCC_LINE_H
#define CUSWEEP_BUILD_GCC_LINE_H

#include "base/text.h"

typedef struct {
    text_list inputs;
    text_list includes, libraries; /* the folders that it searches */
    const char *output;
    bool links, compiles;
} gcc_line;

gcc_line gcc_line_parse(arena *a, const text_list *given);

#endif
