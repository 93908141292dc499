#include "prune/stock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/layout.h"

enum {
    BLOCK = 512
};

const char *const area_names[AREA_COUNT] = {
    [AREA_DATABASE] = "results.db", [AREA_LOGS] = "logs",       [AREA_ARTIFACTS] = "artifacts",
    [AREA_CACHE] = "cache",         [AREA_MIRRORS] = "mirrors", [AREA_SITE] = "site",
    [AREA_WORK] = "work",           [AREA_OTHER] = "other"};

typedef struct {
    arena *a;
    stock *s;
    const char *top; /* an entry of the state folder */
    area area;
    long last;
    time_t now;
} taker;

static area area_of(const char *name)
{
    area found = 0;
    while (found < AREA_OTHER && !text_equal(name, area_names[found])) {
        found++;
    }
    return text_equal(name, "results.db-wal") ? AREA_DATABASE : found;
}

/* Hard links share their size, but for the site's links to logs, which come and go with those. */
static double bytes_of(const struct stat *info, area which)
{
    double bytes = (double)info->st_blocks * BLOCK;
    if (S_ISDIR(info->st_mode) || info->st_nlink < 2 || which == AREA_LOGS) {
        return bytes;
    }
    return which == AREA_SITE ? 0 : bytes / (double)info->st_nlink;
}

static bool take_item(void *context, const char *relative, const struct stat *info)
{
    taker *t = context;
    bool by_file = t->area != AREA_MIRRORS && t->area != AREA_WORK && t->area != AREA_OTHER;
    if (!by_file && strchr(relative, '/')) {
        t->s->items[t->last].bytes += bytes_of(info, t->area);
        return true;
    }
    const char *path = path_join(t->a, t->top, relative);
    long parent = t->last;
    while (parent >= 0 && !path_below(path, t->s->items[parent].path)) {
        parent = t->s->items[parent].parent;
    }
    /* A cache has whatever its tools put there. */
    bool in_cache = t->area == AREA_CACHE && parent >= 0;
    bool ours = in_cache ? t->s->items[parent].ours
                         : (parent >= 0 ? S_ISREG(info->st_mode) : S_ISDIR(info->st_mode)) &&
                               layout_is_ours(path);
    area which = ours || t->area == AREA_SITE ? t->area : AREA_OTHER;
    /* A cache's records are only read when they are used. */
    time_t used = info->st_atime > info->st_mtime ? info->st_atime : info->st_mtime;
    t->last = (long)t->s->count;
    LIST_ADD(t->a, t->s,
             (stock_item){path, which, bytes_of(info, t->area), difftime(t->now, used), parent,
                          by_file && S_ISDIR(info->st_mode), ours, false});
    return true;
}

stock stock_take(arena *a, const char *state)
{
    stock s = {.state = state};
    text_list names = folder_list(a, state);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(a, state, names.items[i]);
        taker t = {a, &s, names.items[i], area_of(names.items[i]), -1, time(NULL)};
        struct stat info;
        /* SQLite's shared memory lasts only while we have the database open. */
        if (lstat(path, &info) != 0 || text_equal(t.top, "results.db-shm")) {
            continue;
        }
        LIST_ADD(a, &s,
                 (stock_item){.path = t.top,
                              .area = t.area == AREA_DATABASE ? t.area : AREA_OTHER,
                              .bytes = bytes_of(&info, t.area),
                              .parent = -1});
        /* An area may be a link to another disk. */
        if (S_ISDIR(info.st_mode) || t.area != AREA_OTHER) {
            folder_walk(path, take_item, &t);
        }
    }
    return s;
}

/* For each item, whether it stays. */
static bool *find_staying(arena *a, const stock *s)
{
    bool *stays = arena_alloc(a, s->count, sizeof *stays);
    for (size_t i = s->count; i-- > 0;) {
        const stock_item *item = &s->items[i];
        stays[i] |= !item->doomed;
        if (stays[i] && item->parent >= 0) {
            stays[item->parent] = true;
        }
    }
    return stays;
}

double stock_bytes(const stock *s, area which)
{
    SCOPED_ARENA(a);
    const bool *stays = find_staying(a, s);
    double bytes = 0;
    for (size_t i = 0; i < s->count; i++) {
        bytes += stays[i] && s->items[i].area == which ? s->items[i].bytes : 0;
    }
    return bytes;
}

static int idlest_first(const void *left, const void *right)
{
    const stock_item *ours = *(stock_item *const *)left;
    const stock_item *theirs = *(stock_item *const *)right;
    if (ours->opened != theirs->opened) {
        return ours->opened - theirs->opened;
    }
    return (ours->idle_s < theirs->idle_s) - (ours->idle_s > theirs->idle_s);
}

void stock_evict(stock *s, area which, double room)
{
    SCOPED_ARENA(a);
    stock_item **order = arena_alloc(a, s->count, sizeof *order);
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (s->items[i].area == which && s->items[i].ours && !s->items[i].doomed) {
            order[count++] = &s->items[i];
        }
    }
    qsort(order, count, sizeof *order, idlest_first);
    double bytes = stock_bytes(s, which);
    for (size_t i = 0; i < count && (bytes > room || (i > 0 && order[i]->opened)); i++) {
        order[i]->doomed = true;
        bytes -= order[i]->bytes;
    }
}

/* `plan` and `gate` use mirrors without the state's lock, and must never find half of one. */
static bool remove_mirror(const char *path, error *err)
{
    SCOPED_ARENA(a);
    if (!text_ends(path, ".git")) {
        return folder_remove(path, err);
    }
    const char *aside = text_format(a, "%s" STOCK_ASIDE, path);
    return file_lock(a, text_format(a, "%s.lock", path), true, err) && folder_remove(aside, err) &&
           (rename(path, aside) == 0 || error_system(err, "cannot remove %s", path)) &&
           folder_remove(aside, err);
}

bool stock_remove(const stock *s, error *err)
{
    SCOPED_ARENA(a);
    const bool *stays = find_staying(a, s);
    bool fine = true;
    for (size_t i = 0; i < s->count; i++) {
        const stock_item *item = &s->items[i];
        if (!stays[i] && item->area != AREA_SITE && (item->parent < 0 || stays[item->parent])) {
            const char *path = path_join(a, s->state, item->path);
            fine &=
                item->area == AREA_MIRRORS ? remove_mirror(path, err) : folder_remove(path, err);
        }
    }
    return fine;
}
