/* Which runs and files `gc` removes. */
#ifndef CUSWEEP_PRUNE_PRUNE_H
#define CUSWEEP_PRUNE_PRUNE_H

#include "store/prune.h"

/* A limit that is negative is not set. */
typedef struct {
    const char *name; /* only runs of this matrix may go; or NULL */
    double age_s;
    long keep;
    double bytes;
    bool dry; /* the database is left as it is */
} prune_limits;

typedef enum {
    AREA_DATABASE,
    AREA_LOGS,
    AREA_ARTIFACTS,
    AREA_CACHE,
    AREA_MIRRORS,
    AREA_SITE,
    AREA_WORK,
    AREA_OTHER,
    AREA_COUNT
} area;

typedef struct {
    const char *path; /* from the state folder */
    area area;
    double bytes;  /* on the disk */
    double idle_s; /* since it was last read or written */
    long parent;   /* its folder's position, or -1 */
    bool opened;   /* a folder whose content is listed too; any other item goes as a whole */
    bool ours;     /* cusweep wrote it; nothing else is ever doomed. The site sees to its own. */
    bool doomed;   /* a doomed folder stays for as long as something in it does */
} state_file;

typedef struct {
    const char *state;
    state_file *items; /* a folder before its content */
    size_t count;
} state_files;

typedef struct {
    aged_runs removed; /* their `kept` names the limit instead */
    aged_runs kept;    /* those that a limit would have removed */
    state_files files; /* the doomed ones are still there */
    double before[AREA_COUNT], after[AREA_COUNT];
} pruning;

/* Removes runs from the database in one transaction, and dooms the files that nothing needs any
 * more. So whenever the process dies, no row lacks its files, and the next call finds the rest. */
bool prune_runs(pruning *out, arena *a, store *s, const char *state, const prune_limits *limits,
                error *err);

/* Sets `sizes` to what each area takes. */
void prune_measure(double *sizes, const state_files *files);

double prune_total(const double *sizes);

/* Ends the name of a mirror while it is being removed. */
#define MIRROR_ASIDE ".removed"

extern const char *const area_names[AREA_COUNT];

state_files state_files_list(arena *a, const char *state);

/* Of the items that stay. */
double state_files_bytes(const state_files *s, area which);

/* Dooms cusweep's files of an area, those idle for longest first, until it takes at most `room`. */
void state_files_evict(state_files *s, area which, double room);

/* Removes the others, but for the site's, and goes on after a failure. */
bool state_files_remove(const state_files *s, error *err);

#endif
