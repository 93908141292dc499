/* Reads a gcc command line. Nothing is run. */
#ifndef CUSWEEP_BUILD_GCC_LINE_H
#define CUSWEEP_BUILD_GCC_LINE_H

#include "base/text.h"

typedef struct {
    text_list inputs;
    text_list includes, system_includes, late_includes, libraries; /* the folders that it names */
    const char *output;
    bool links, compiles;
    bool reads_source; /* whatever it makes of it */
} gcc_line;

gcc_line gcc_line_parse(arena *a, const text_list *given);

#endif
