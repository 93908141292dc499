/* Where a stream of bytes goes next. */
#ifndef CUSWEEP_BASE_SINK_H
#define CUSWEEP_BASE_SINK_H

#include "base/text.h"

typedef struct {
    void (*put)(void *context, const char *data, size_t size);
    void *context;
} sink;

/* A sink is never given 0 bytes, and one without `put` discards all. */
void sink_put(const sink *to, const char *data, size_t size);

typedef struct {
    arena *a;
    buffer text;
} capture;

/* It adds what it gets to `into->text`. */
sink capture_sink(capture *into);

#endif
