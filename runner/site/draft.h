/* The next site, made out of sight. A file is never changed once written, so the draft and the
 * present site can share files through hard links. */
#ifndef CUSWEEP_SITE_DRAFT_H
#define CUSWEEP_SITE_DRAFT_H

#include <jansson.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

#define DRAFT_STAMPS "cusweep/stamps.json"
#define DRAFT_LOG_INDEX "logs/index.js"

typedef struct {
    const char *folder; /* the present site */
    const char *path;   /* the draft */
    json_t *old_stamps; /* NULL when another build of cusweep made the present site */
    json_t *stamps;
    json_t *written; /* the manifest of the present site */
    bool failed;     /* once it is set, `err` says why, and nothing more is written */
    error *err;
} draft;

/* Claims and locks the folder. The draft is removed, and the lock released, with the arena. */
bool draft_open(draft *out, arena *a, const char *folder, error *err);

/* Puts the draft in the site's place: in one step where the system allows it, and otherwise file by
 * file, in an order that leaves no link dead. It refuses to replace a file of the user's. */
bool draft_publish(draft *d);

/* Names are relative to the top of the site. */
void draft_put(draft *d, const char *name, const char *text);
void draft_copy(draft *d, const char *name, const char *path);  /* of any file */
void draft_alias(draft *d, const char *name, const char *same); /* of a file of the draft */

/* A value as a classic script, which is all that a page may load from file://. */
void draft_put_script(draft *d, const char *name, const char *literal);

/* What the present site has from draft_put_script under that name, or NULL. */
json_t *draft_recall(arena *a, const draft *d, const char *name);

/* Takes these files over from the present site: all of them, or none. */
bool draft_keep(draft *d, const text_list *names);

/* The same, if `allowed` and they were made under this stamp, which stands for all that they depend
 * on. The next site will find it on them in either case. NULL never matches. */
bool draft_keep_stamped(draft *d, const text_list *names, const char *stamp, bool allowed);

/* `text` as a file name that needs no escape in a URL. Different texts get different names. */
const char *draft_slug(arena *a, const char *text);

#define MANIFEST_FILE "cusweep/files.json"

#endif
