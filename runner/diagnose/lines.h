/* Cuts a log into lines with plain characters and single spaces. */
#ifndef CUSWEEP_DIAGNOSE_LINES_H
#define CUSWEEP_DIAGNOSE_LINES_H

#include "diagnose/input.h"

enum {
    PIECE_LONGEST = 16 * 1024
};

/* A line, or a part of one that is too long to hold. */
typedef struct {
    const char *text; /* lasts until the next call; not terminated */
    size_t size;
    long line; /* in the file, from 1 */
    bool starts, ends;
} piece;

typedef struct lines lines;

lines *lines_open(arena *a, input *in);

/* False at the end of the log. */
bool lines_next(lines *from, piece *out);

#endif
