#include "prune/prune.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "repro/kept.h"
#include "store/prune.h"

typedef struct {
    pruning *out;
    store *store;
    const prune_limits *limits;
    const json_t *runs; /* as store_list_runs gives them */
    error *err;
} pruner;

void prune_measure(double *sizes, const stock *files)
{
    for (area which = 0; which < AREA_COUNT; which++) {
        sizes[which] = stock_bytes(files, which);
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

/* The limit that removes a run, where the size claims the `*for_size` oldest of the others. */
static const char *limit_of(const pruner *p, const json_t *run, size_t *for_size)
{
    const prune_limits *limits = p->limits;
    if (limits->name && !text_equal(limits->name, document_text(run, "name"))) {
        return NULL;
    }
    if (limits->age_s >= 0 && document_number(run, "age_s") >= limits->age_s) {
        return "age";
    }
    if (limits->keep >= 0 && document_number(run, "newer") >= (double)limits->keep) {
        return "count";
    }
    if (*for_size == 0) {
        return NULL;
    }
    *for_size -= !document_text(run, "kept");
    return "size";
}

/* Fills in the lists of runs, and returns the numbers of the removed ones. */
static json_t *choose(arena *a, const pruner *p, size_t for_size)
{
    json_t *numbers = document_own(a, json_array());
    json_array_clear(p->out->removed);
    json_array_clear(p->out->kept);
    for (size_t i = 0; i < json_array_size(p->runs); i++) {
        json_t *run = json_array_get(p->runs, i);
        const char *limit = limit_of(p, run, &for_size);
        const char *kept = document_text(run, "kept");
        if (!limit) {
            continue;
        }
        json_array_append_new(kept ? p->out->kept : p->out->removed,
                              json_pack("{sO sO sO sO ss}", "run", json_object_get(run, "run"),
                                        "name", json_object_get(run, "name"), "purpose",
                                        json_object_get(run, "purpose"), "started_at",
                                        json_object_get(run, "started_at"), "why",
                                        kept ? kept : limit));
        if (!kept) {
            json_array_append(numbers, json_object_get(run, "run"));
        }
    }
    return numbers;
}

/* A text that names every mirror of the remaining runs; NULL when one of them does not tell. */
static const char *mirrors_in_use(arena *a, const pruner *p, const json_t *paths)
{
    text_list parts = {0};
    for (size_t i = 0; i < json_array_size(p->runs); i++) {
        const json_t *run = json_array_get(p->runs, i);
        long number = (long)document_number(run, "run");
        kept_run kept;
        if (document_flag(run, "imported") ||
            !json_object_get(paths, text_format(a, "logs/%ld", number))) {
            continue;
        }
        if (!kept_read(&kept, a, p->out->files.state, number)) {
            return NULL;
        }
        text_list_merge(a, &parts, &kept.source.checkouts);
    }
    return text_list_join(a, &parts, "\n");
}

static bool matches(const stock_item *item, const char *pattern)
{
    return fnmatch(pattern, item->path, FNM_EXTMATCH | FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

/* The site drops these itself. They are doomed only so that its size can be foreseen. */
static bool is_of_removed_run(const stock_item *item, const json_t *paths)
{
    SCOPED_ARENA(a);
    bool page = matches(item, "site/projects/*/run-+([0-9]).*");
    const char *run = page ? text_after(a, path_name(item->path), "run-", ".")
                      : matches(item, "site/logs/+([0-9])-*")
                          ? text_after(a, item->path, "logs/", "-")
                          : NULL;
    return run && !json_object_get(paths, text_format(a, "logs/%s%s", run, page ? "" : "/"));
}

static bool is_garbage(const pruner *p, const stock_item *item, const json_t *paths,
                       const char *mirrors)
{
    const prune_limits *limits = p->limits;
    switch (item->area) {
    case AREA_LOGS:
    case AREA_ARTIFACTS:
        return !json_object_get(paths, item->path) &&
               (item->parent >= 0 ? p->out->files.items[item->parent].doomed
                                  : item->opened && matches(item, "*/+([0-9])"));
    case AREA_CACHE:
        /* These three are from before each matrix had a cache of its own. */
        return matches(item, "cache/@(ccache|records|detection)") ||
               (limits->age_s >= 0 && !limits->name &&
                (item->opened || item->idle_s >= limits->age_s));
    case AREA_MIRRORS:
        return text_ends(item->path, STOCK_ASIDE) || (mirrors && text_ends(item->path, ".git") &&
                                                      !strstr(mirrors, path_name(item->path)));
    case AREA_SITE:
        return is_of_removed_run(item, paths);
    default:
        return item->area == AREA_WORK;
    }
}

/* In a transaction that the caller ends. */
static bool apply(const pruner *p, size_t for_size)
{
    SCOPED_ARENA(a);
    const json_t *paths = store_prune(p->store, choose(a, p, for_size), p->err)
                              ? store_paths_in_use(a, p->store, p->err)
                              : NULL;
    if (!paths) {
        return false;
    }
    const char *mirrors = mirrors_in_use(a, p, paths);
    stock *files = &p->out->files;
    for (size_t i = 0; i < files->count; i++) {
        files->items[i].doomed = is_garbage(p, &files->items[i], paths, mirrors);
    }
    prune_measure(p->out->after, files);
    p->out->after[AREA_DATABASE] = store_bytes_in_use(p->store);
    return true;
}

/* What can be made again costs only time, so no run goes for its sake. The first goes first. */
static const area dispensable[] = {AREA_CACHE, AREA_ARTIFACTS};

static bool try_size(bool *fits, const pruner *p, size_t for_size)
{
    bool tried = store_begin(p->store, p->err) && apply(p, for_size);
    store_end(p->store, false, p->err);
    double needed = prune_total(p->out->after);
    for (size_t i = 0; i < COUNT_OF(dispensable); i++) {
        needed -= p->out->after[dispensable[i]];
    }
    *fits = needed <= p->limits->bytes;
    return tried;
}

/* The fewest runs whose removal makes the state fit, or all. Runs share logs and rows, so what each
 * number frees is found by trying it. */
static bool count_for_size(size_t *fewest, const pruner *p)
{
    size_t most = p->limits->bytes >= 0 ? json_array_size(p->runs) : 0;
    for (size_t tried = 0; *fewest < most; tried = (*fewest + most) / 2) {
        bool fits = false;
        if (!try_size(&fits, p, tried)) {
            return false;
        }
        most = fits ? tried : most;
        *fewest = fits ? *fewest : tried + 1;
    }
    return true;
}

static void evict(const pruner *p)
{
    double *sizes = p->out->after;
    for (size_t i = 0; i < COUNT_OF(dispensable) && p->limits->bytes >= 0; i++) {
        area which = dispensable[i];
        stock_evict(&p->out->files, which, p->limits->bytes - (prune_total(sizes) - sizes[which]));
        sizes[which] = stock_bytes(&p->out->files, which);
    }
}

bool prune_runs(pruning *out, arena *a, store *s, const char *state, const prune_limits *limits,
                error *err)
{
    *out = (pruning){.removed = document_own(a, json_array()),
                     .kept = document_own(a, json_array()),
                     .files = stock_take(a, state)};
    prune_measure(out->before, &out->files);
    const pruner p = {out, s, limits, store_list_runs(a, s, err), err};
    size_t for_size = 0;
    if (!p.runs || !count_for_size(&for_size, &p) || !store_begin(s, err)) {
        return false;
    }
    bool applied = apply(&p, for_size);
    bool committed = store_end(s, applied && !limits->dry, err);
    evict(&p);
    return limits->dry ? applied : committed;
}
