/* A reading: what one build read of the machine, and the state in which it found each part. Its
 * verdict holds while all of that is the same. It is a JSON object, so that it can be stored. */
#ifndef CUSWEEP_TOOLCHAIN_READING_H
#define CUSWEEP_TOOLCHAIN_READING_H

#include <jansson.h>
#include <stdbool.h>
#include <time.h>

#include "base/arena.h"

typedef enum {
    READING_LOOKED = 'l',   /* a path that was asked about */
    READING_OPENED = 'o',   /* a file that was read or run, or a folder that was listed */
    READING_TREE = 't',     /* a file or folder, with all below it */
    READING_PROGRAM = 'p',  /* a name, for what it leads to on PATH */
    READING_VARIABLE = 'v', /* one of cusweep's own environment */
    READING_GAP = '?'       /* the build may have read more; the name says why that is not known */
} reading_kind;

/* Cheap, and different after any change. A file may get another with the same content. */
const char *reading_stamp(arena *a, reading_kind kind, const char *name);

/* `stamp` is from before the build's first use of it; NULL: it is taken now. */
void reading_add(json_t *reading, reading_kind kind, const char *name, const char *stamp);

/* Whether it has no gap. */
bool reading_is_whole(const json_t *reading);

/* What this machine is like. It looks at each part once, however many readings have it. */
typedef struct present present;

present *present_new(arena *a);

/* Names one part that is no longer as the reading has it; NULL when there is none. */
const char *reading_change(arena *a, present *now, const json_t *reading);

/* Makes a cluster node's reading one of this machine, whose system folders may always have differed
 * from the node's. What has changed here since the build `began` stays as the node saw it. */
void reading_adopt(json_t *reading, present *now, time_t began);

#endif
