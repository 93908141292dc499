/* What lies in a state folder, how much room it takes, and which of it is to go. */
#ifndef CUSWEEP_PRUNE_STOCK_H
#define CUSWEEP_PRUNE_STOCK_H

#include "base/arena.h"
#include "base/error.h"

/* Ends the name of a mirror while it is being removed. */
#define STOCK_ASIDE ".removed"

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

extern const char *const area_names[AREA_COUNT];

typedef struct {
    const char *path; /* from the state folder */
    area area;
    double bytes;  /* on the disk */
    double idle_s; /* since it was last read or written */
    long parent;   /* its folder's position, or -1 */
    bool opened;   /* a folder whose content is listed too; any other item goes as a whole */
    bool ours;     /* cusweep wrote it; nothing else is ever doomed. The site sees to its own. */
    bool doomed;   /* a doomed folder stays for as long as something in it does */
} stock_item;

typedef struct {
    const char *state;
    stock_item *items; /* a folder before its content */
    size_t count;
} stock;

stock stock_take(arena *a, const char *state);

/* Of the items that stay. */
double stock_bytes(const stock *s, area which);

/* Dooms cusweep's files of an area, those idle for longest first, until it takes at most `room`. */
void stock_evict(stock *s, area which, double room);

/* Removes the others, but for the site's, and goes on after a failure. */
bool stock_remove(const stock *s, error *err);

#endif
