/* One download from a remote into a mirror. */
#ifndef CUSWEEP_SOURCE_TRANSFER_H
#define CUSWEEP_SOURCE_TRANSFER_H

#include "base/text.h"
#include "source/mirror.h"
#include "source/watch.h"

typedef struct {
    const mirror *m;
    const fetch_request *request;
    text_list refspecs;
} transfer_order;

/* Takes a transfer_order. The error's text has no secret, and does not name the remote. */
watched_work transfer_run;

#endif
