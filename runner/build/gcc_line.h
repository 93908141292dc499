/* Reads a gcc command line. Nothing is run. */
#ifndef CUSWEEP_BUILD_GCC_LINE_H
#define CUSWEEP_BUILD_GCC_LINE_H

#include "base/text.h"

typedef struct {
    text_list inputs;
    text_list libraries; /* the folders of -L */
    text_list linked;    /* the names of -l */
    text_list reading;   /* its words, without those that say what to write and where */
    const char *output;
    bool links, compiles;
    bool preprocesses; /* -E */
    bool reads_source; /* to make more of it than a list of dependencies */
} gcc_line;

gcc_line gcc_line_parse(arena *a, const text_list *given);

#endif
