#include "prune/prune.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "base/layout.h"
#include "repro/repro.h"

/* What lies in a state folder, how much room it takes, and which of it is to go. */

enum {
    BLOCK = 512
};

const char *const area_names[AREA_COUNT] = {
    [AREA_DATABASE] = "results.db", [AREA_LOGS] = "logs",       [AREA_ARTIFACTS] = "artifacts",
    [AREA_CACHE] = "cache",         [AREA_MIRRORS] = "mirrors", [AREA_SITE] = "site",
    [AREA_WORK] = "work",           [AREA_OTHER] = "other"};

typedef struct {
    arena *a;
    state_files *s;
    const char *top; /* an entry of the state folder */
    area area;
    long last;
    time_t now;
} lister;

static area area_of(const char *name)
{
    area found = 0;
    while (found < AREA_OTHER && !text_equal(name, area_names[found])) {
        found++;
    }
    return text_equal(name, "results.db-wal") ? AREA_DATABASE : found;
}

/* Hard links share their size, but for the site's links to logs and kept files, which come and go
 * with those. */
static double bytes_of(const struct stat *info, area which)
{
    double bytes = (double)info->st_blocks * BLOCK;
    if (S_ISDIR(info->st_mode) || info->st_nlink < 2 || which == AREA_LOGS ||
        which == AREA_ARTIFACTS) {
        return bytes;
    }
    return which == AREA_SITE ? 0 : bytes / (double)info->st_nlink;
}

static bool take_item(void *context, const char *relative, const struct stat *info)
{
    lister *t = context;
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
             (state_file){path, which, bytes_of(info, t->area), difftime(t->now, used), parent,
                          by_file && S_ISDIR(info->st_mode), ours, false});
    return true;
}

state_files state_files_list(arena *a, const char *state)
{
    state_files s = {.state = state};
    text_list names = folder_list(a, state);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(a, state, names.items[i]);
        lister t = {a, &s, names.items[i], area_of(names.items[i]), -1, time(NULL)};
        struct stat info;
        /* SQLite's shared memory lasts only while we have the database open. */
        if (lstat(path, &info) != 0 || text_equal(t.top, "results.db-shm")) {
            continue;
        }
        LIST_ADD(a, &s,
                 (state_file){.path = t.top,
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
static bool *find_staying(arena *a, const state_files *s)
{
    bool *stays = arena_alloc(a, s->count, sizeof *stays);
    for (size_t i = s->count; i-- > 0;) {
        const state_file *item = &s->items[i];
        stays[i] |= !item->doomed;
        if (stays[i] && item->parent >= 0) {
            stays[item->parent] = true;
        }
    }
    return stays;
}

double state_files_bytes(const state_files *s, area which)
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
    const state_file *ours = *(state_file *const *)left;
    const state_file *theirs = *(state_file *const *)right;
    if (ours->opened != theirs->opened) {
        return ours->opened - theirs->opened;
    }
    return (ours->idle_s < theirs->idle_s) - (ours->idle_s > theirs->idle_s);
}

void state_files_evict(state_files *s, area which, double room)
{
    SCOPED_ARENA(a);
    state_file **order = arena_alloc(a, s->count, sizeof *order);
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (s->items[i].area == which && s->items[i].ours && !s->items[i].doomed) {
            order[count++] = &s->items[i];
        }
    }
    qsort(order, count, sizeof *order, idlest_first);
    double bytes = state_files_bytes(s, which);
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
    const char *aside = text_format(a, "%s" MIRROR_ASIDE, path);
    return file_lock(a, text_format(a, "%s.lock", path), true, err) && folder_remove(aside, err) &&
           (rename(path, aside) == 0 || error_system(err, "cannot remove %s", path)) &&
           folder_remove(aside, err);
}

bool state_files_remove(const state_files *s, error *err)
{
    SCOPED_ARENA(a);
    const bool *stays = find_staying(a, s);
    bool fine = true;
    for (size_t i = 0; i < s->count; i++) {
        const state_file *item = &s->items[i];
        if (!stays[i] && item->area != AREA_SITE && (item->parent < 0 || stays[item->parent])) {
            const char *path = path_join(a, s->state, item->path);
            fine &=
                item->area == AREA_MIRRORS ? remove_mirror(path, err) : folder_remove(path, err);
        }
    }
    return fine;
}

typedef struct {
    pruning *out;
    store *store;
    const prune_limits *limits;
    aged_runs runs;
    bool *for_size; /* for each of them: whether it is to go for the size */
    error *err;
} pruner;

void prune_measure(double *sizes, const state_files *files)
{
    for (area which = 0; which < AREA_COUNT; which++) {
        sizes[which] = state_files_bytes(files, which);
    }
}

double prune_total(const double *sizes)
{
    double total = 0;
    for (area which = 0; which < AREA_COUNT; which++) {
        total += sizes[which];
    }
    return total;
}

/* The limit that removes the run at this position, or NULL. */
static const char *limit_of(const pruner *p, size_t position)
{
    const prune_limits *limits = p->limits;
    const aged_run *old = &p->runs.items[position];
    if (limits->name && !text_equal(limits->name, old->run.name)) {
        return NULL;
    }
    if (limits->age_s >= 0 && old->age_s >= limits->age_s) {
        return "age";
    }
    if (limits->keep >= 0 && old->newer >= limits->keep) {
        return "count";
    }
    return p->for_size[position] ? "size" : NULL;
}

/* Fills in the lists of runs, and returns the removed ones. */
static const aged_runs *choose(const pruner *p)
{
    p->out->removed.count = p->out->kept.count = 0;
    for (size_t i = 0; i < p->runs.count; i++) {
        aged_run old = p->runs.items[i];
        const char *limit = limit_of(p, i);
        aged_runs *list = old.kept ? &p->out->kept : &p->out->removed;
        if (limit) {
            old.kept = old.kept ? old.kept : limit;
            list->items[list->count++] = old;
        }
    }
    return &p->out->removed;
}

/* A text that names every mirror of the remaining runs; NULL when one of them does not tell. */
static const char *mirrors_in_use(arena *a, const pruner *p, const text_map *paths)
{
    text_list parts = {0};
    EACH(old, &p->runs) {
        long number = old->run.number;
        kept_run kept;
        if (old->run.imported || !map_has(paths, text_format(a, "logs/%ld", number))) {
            continue;
        }
        if (!kept_read(&kept, a, p->out->files.state, number)) {
            return NULL;
        }
        text_list_merge(a, &parts, &kept.source.checkouts);
    }
    return text_list_join(a, &parts, "\n");
}

static bool matches(const state_file *item, const char *pattern)
{
    return fnmatch(pattern, item->path, FNM_EXTMATCH | FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

/* The site drops these itself. They are doomed only so that its size can be foreseen. */
static bool is_of_removed_run(const state_file *item, const text_map *paths)
{
    SCOPED_ARENA(a);
    bool page = matches(item, "site/projects/*/run-+([0-9]).*");
    const char *run = page ? text_after(a, path_name(item->path), "run-", ".")
                      : matches(item, "site/logs/+([0-9])-*")
                          ? text_after(a, item->path, "logs/", "-")
                          : NULL;
    return run && !map_has(paths, text_format(a, "logs/%s%s", run, page ? "" : "/"));
}

/* An import that was killed leaves logs under the number that is next. */
static bool may_be_a_run(const pruner *p, const char *number)
{
    long last = p->runs.count > 0 ? p->runs.items[p->runs.count - 1].run.number : 0;
    return strtod(number, NULL) <= (double)last + 1;
}

static bool is_garbage(const pruner *p, const state_file *item, const text_map *paths,
                       const char *mirrors)
{
    const prune_limits *limits = p->limits;
    switch (item->area) {
    case AREA_LOGS:
    case AREA_ARTIFACTS:
        return !map_has(paths, item->path) &&
               (item->parent >= 0 ? p->out->files.items[item->parent].doomed
                                  : item->opened && may_be_a_run(p, path_name(item->path)));
    case AREA_CACHE:
        return limits->age_s >= 0 && !limits->name &&
               (item->opened || item->idle_s >= limits->age_s);
    case AREA_MIRRORS:
        return text_ends(item->path, MIRROR_ASIDE) || (mirrors && text_ends(item->path, ".git") &&
                                                       !strstr(mirrors, path_name(item->path)));
    case AREA_SITE:
        return is_of_removed_run(item, paths);
    default:
        return item->area == AREA_WORK;
    }
}

/* In a transaction that the caller ends. */
static bool apply(const pruner *p)
{
    SCOPED_ARENA(a);
    const text_map *paths =
        store_prune(p->store, choose(p), p->err) ? store_paths_in_use(a, p->store, p->err) : NULL;
    if (!paths) {
        return false;
    }
    const char *mirrors = mirrors_in_use(a, p, paths);
    state_files *files = &p->out->files;
    for (size_t i = 0; i < files->count; i++) {
        files->items[i].doomed = is_garbage(p, &files->items[i], paths, mirrors);
    }
    prune_measure(p->out->after, files);
    p->out->after[AREA_DATABASE] = store_bytes_in_use(p->store);
    return true;
}

/* What can be made again costs only time, so no run goes for its sake. The first goes first. */
static const area dispensable[] = {AREA_CACHE, AREA_ARTIFACTS};

/* Sets how far below the size the state would be, with nothing dispensable left. */
static bool try_size(double *slack, const pruner *p)
{
    bool tried = store_begin(p->store, p->err) && apply(p);
    store_end(p->store, false, p->err);
    *slack = p->limits->bytes - prune_total(p->out->after);
    for (size_t i = 0; i < COUNT_OF(dispensable); i++) {
        *slack += p->out->after[dispensable[i]];
    }
    return tried;
}

static bool try_oldest(double *slack, const pruner *p, size_t count)
{
    for (size_t i = 0; i < p->runs.count; i++) {
        p->for_size[i] = i < count;
    }
    return try_size(slack, p);
}

/* The fewest of the oldest runs whose removal makes the state fit, or none where all are too few.
 * Runs share logs and rows, so what each number frees is found by trying it. */
static bool choose_oldest(double *slack, const pruner *p)
{
    size_t count = p->runs.count;
    size_t fewest = 0;
    size_t most = count + 1;
    for (size_t tried = 0; fewest < most; tried = (fewest + most) / 2) {
        if (!try_oldest(slack, p, tried)) {
            return false;
        }
        most = *slack >= 0 ? tried : most;
        fewest = *slack >= 0 ? fewest : tried + 1;
    }
    return fewest == 0 || try_oldest(slack, p, fewest <= count ? fewest : 0);
}

/* The bytes that go from a run's folder of logs. */
static double *doomed_logs(arena *a, const pruner *p)
{
    const state_files *files = &p->out->files;
    text_map *numbers = map_new(a);
    EACH(old, &p->runs) {
        map_add(numbers, text_format(a, "%ld", old->run.number));
    }
    double *bytes = arena_alloc(a, p->runs.count + 1, sizeof *bytes);
    EACH(item, files) {
        bool goes = item->area == AREA_LOGS && item->doomed && item->parent >= 0;
        long at = goes ? map_find(numbers, path_name(files->items[item->parent].path)) : -1;
        if (at >= 0) {
            bytes[at] += item->bytes;
        }
    }
    return bytes;
}

/* Takes back those of them that the size can do without, such as one whose logs a later run keeps.
 * Each try is a whole removal, so the search ends after a few in vain. */
static bool spare_the_needless(const pruner *p, double slack)
{
    SCOPED_ARENA(a);
    enum {
        MOST_IN_VAIN = 4
    };
    const double *logs = doomed_logs(a, p);
    for (size_t i = p->runs.count, in_vain = 0; i-- > 0 && in_vain < MOST_IN_VAIN;) {

        if (!text_equal(limit_of(p, i), "size") || p->runs.items[i].kept || logs[i] > slack) {
            continue;
        }
        double left = 0;
        p->for_size[i] = false;
        if (!try_size(&left, p)) {
            return false;
        }
        p->for_size[i] = left < 0;
        in_vain += left < 0;
        slack = left < 0 ? slack : left;
    }
    return true;
}

static bool choose_for_size(const pruner *p)
{
    double slack = 0;
    return p->limits->bytes < 0 || (choose_oldest(&slack, p) && spare_the_needless(p, slack));
}

static void evict(const pruner *p)
{
    double *sizes = p->out->after;
    for (size_t i = 0; i < COUNT_OF(dispensable) && p->limits->bytes >= 0; i++) {
        area which = dispensable[i];
        state_files_evict(&p->out->files, which,
                          p->limits->bytes - (prune_total(sizes) - sizes[which]));
        sizes[which] = state_files_bytes(&p->out->files, which);
    }
}

bool prune_runs(pruning *out, arena *a, store *s, const char *state, const prune_limits *limits,
                error *err)
{
    *out = (pruning){.files = state_files_list(a, state)};
    prune_measure(out->before, &out->files);
    pruner p = {.out = out, .store = s, .limits = limits, .err = err};
    if (!store_list_runs(&p.runs, a, s, err)) {
        return false;
    }
    p.for_size = arena_alloc(a, p.runs.count + 1, sizeof *p.for_size);
    out->removed.items = arena_alloc(a, p.runs.count + 1, sizeof *out->removed.items);
    out->kept.items = arena_alloc(a, p.runs.count + 1, sizeof *out->kept.items);
    if (!choose_for_size(&p) || !store_begin(s, err)) {
        return false;
    }
    bool applied = apply(&p);
    bool committed = store_end(s, applied && !limits->dry, err);
    evict(&p);
    return limits->dry ? applied : committed;
}
