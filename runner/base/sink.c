#include "base/sink.h"

void sink_put(const sink *to, const char *data, size_t size)
{
    if (to->put && size > 0) {
        to->put(to->context, data, size);
    }
}

static void collect(void *context, const char *data, size_t size)
{
    capture *into = context;
    buffer_add(into->a, &into->text, data, size);
}

sink capture_sink(capture *into)
{
    return (sink){collect, into};
}
