/* Keeps a step's output within a size, and its cause in it. Of a long output it passes on the head
 * and the tail, and from between them the passages in which the rules of diagnosis find something.
 * So the log that is stored is the one that is diagnosed, and that line numbers refer to. */
#ifndef CUSWEEP_JOB_ABRIDGE_H
#define CUSWEEP_JOB_ABRIDGE_H

#include "base/text.h"

/* In bytes. Together they make the 16 MiB of docs/builds.md. */
enum {
    ABRIDGE_HEAD = 8 << 20,
    ABRIDGE_PASSAGES = 2 << 20,
    ABRIDGE_TAIL = 6 << 20 /* at least two thirds of it are used */
};

typedef struct abridger abridger;

abridger *abridger_new(arena *a, sink next);

/* What follows the head is passed on late. */
void abridger_add(abridger *b, const char *data, size_t size);
void abridger_end(abridger *b);

#endif
