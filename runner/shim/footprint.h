/* The paths that a piece of compiler work has used, found or not, and whether they are still as
 * they were. A path that it looked for in vain counts, so a new file undoes exactly the work that
 * would now find it. */
#ifndef CUSWEEP_SHIM_FOOTPRINT_H
#define CUSWEEP_SHIM_FOOTPRINT_H

#include <sys/resource.h>
#include <time.h>

#include "shim/shim.h"

/* A shim that wants to know what its programs use sets this limit, which Linux no longer applies
 * and which they inherit, to a number of its own. Afterwards it opens the file of that name and
 * number in the workspace, and the build's tracer writes it just in time. */
#define FOOTPRINT_MARK RLIMIT_LOCKS
#define FOOTPRINT_FILE "footprint-"
#define FOOTPRINT_OFFER                                                                            \
    FOOTPRINT_FILE "offer" /* the same for whoever asks whether it is traced                       \
                            */
#define FOOTPRINT_FIRST_MARK (1UL << 40)

/* A use is one of these letters and then a path. */
#define FOOTPRINT_LOOKED 'l'
#define FOOTPRINT_READ 'r'
#define FOOTPRINT_WRITTEN 'w'

typedef struct {
    struct rlimit outer;
    rlim_t mark;
    struct timespec began;
} footprint_watch;

footprint_watch footprint_begin(const shim *s);

/* Adds the uses since then. False where the build is traced, and they are not known. */
bool footprint_end(text_list *uses, const shim *s, const footprint_watch *watch);

/* Of the uses, those that the work depends on; `written` gets the files that it has left. */
text_list footprint_inputs(text_list *written, const shim *s, const text_list *uses);

/* Whether the build can change the file. */
bool footprint_is_the_builds(const shim *s, const char *path);

/* The inputs with their present states, as one text. NULL where one has changed since the watch
 * began. */
const char *footprint_describe(const shim *s, const text_list *inputs,
                               const footprint_watch *watch);

/* Whether all is as such a text says. If so, its inputs are added to `uses`. */
bool footprint_holds(text_list *uses, const shim *s, const char *description);

#endif
