/* The site's logs: each as plain text, and in pieces that a page loads as they are needed. */
#ifndef CUSWEEP_SITE_LOGS_H
#define CUSWEEP_SITE_LOGS_H

#include "site/draft.h"

typedef struct {
    draft *d;
    const char *state;
    const json_t *old; /* the index of the present site */
    json_t *index;     /* by the path in the state folder: name, size, stamp, starts */
    text_list secrets;
} site_logs;

site_logs logs_open(arena *a, draft *d, const char *state);

/* Adds a log of the state folder, unless it is gone. With `room`, only if it fits into that many
 * bytes, which it then uses up. */
void logs_add(site_logs *logs, const char *log, long long *room);

/* Writes the index. */
void logs_close(site_logs *logs);

/* The address of a log's plain text, or NULL when it is not in the site or `logs` is NULL. */
const char *logs_href(arena *a, const site_logs *logs, const char *root, const char *log);

#endif
