#include "driver/gc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "driver/load.h"
#include "site/site.h"

/* It is written afresh even when no run went, because an earlier gc may have been killed here. */
static bool renew_site(store *s, const char *state, error *err)
{
    SCOPED_ARENA(a);
    const char *site = path_join(a, state, area_names[AREA_SITE]);
    error none;
    return !path_is_folder(site) || !store_latest_run(s, NULL, &none) ||
           site_renew(s, NULL, state, err);
}

/* Files go first: on a full disk, the two other steps need the room. */
static bool tidy(pruning *p, arena *a, store *s, error *err)
{
    const char *state = p->files.state;
    if (!state_files_remove(&p->files, err) || !renew_site(s, state, err) ||
        !store_compact(s, err)) {
        return false;
    }
    state_files left = state_files_list(a, state);
    prune_measure(p->after, &left);
    return true;
}

/* Returns the store, which is open until `a` is freed; NULL on failure. */
static store *remove_rows(pruning *out, arena *a, const char *state, const prune_limits *limits,
                          error *err)
{
    store *s = store_open(a, state, true, err);
    return s && (!limits->name || store_latest_run(s, limits->name, err)) &&
                   prune_runs(out, a, s, state, limits, err)
               ? s
               : NULL;
}

/* Even removing rows takes room. False when nothing could be given up for it. */
static bool make_room(const char *state, const error *why)
{
    SCOPED_ARENA(a);
    if (why->system_code != ENOSPC && why->system_code != EDQUOT) {
        return false;
    }
    state_files files = state_files_list(a, state);
    double bytes = state_files_bytes(&files, AREA_CACHE) + state_files_bytes(&files, AREA_WORK);
    state_files_evict(&files, AREA_CACHE, -1);
    state_files_evict(&files, AREA_WORK, -1);
    error ignored;
    state_files_remove(&files, &ignored);
    if (bytes > 0) {
        fprintf(stderr,
                "cusweep: the disk is full, so the cache and work folders went first (%s)\n",
                gc_size_text(a, bytes));
    }
    return bytes > 0;
}

typedef struct {
    const char *names; /* separated by spaces */
    double factor;
} unit;

#define KB 1024.0

static const unit sizes[] = {{"B", 1},
                             {"K KB KiB", KB},
                             {"M MB MiB", KB *KB},
                             {"G GB GiB", KB *KB *KB},
                             {"T TB TiB", KB *KB *KB *KB},
                             {0}};

const char *gc_size_text(arena *a, double bytes)
{
    const unit *u = &sizes[1];
    while (u[1].names && bytes >= u[1].factor) {
        u++;
    }
    return text_format(a, "%.1f%c", bytes / u->factor, *u->names);
}

#define DAY (24 * 3600.0)

/* No `m`, and no bare number: whoever meant months or gigabytes would lose every run. */
static const unit ages[] = {{"s second seconds", 1},     {"min minute minutes", 60},
                            {"h hour hours", 3600},      {"d day days", DAY},
                            {"w week weeks", 7 * DAY},   {"mo month months", 30 * DAY},
                            {"y year years", 365 * DAY}, {0}};

/* Negative unless it is a number and one of the units. */
static double amount_of(arena *a, const char *text, const unit *units)
{
    const char *digits = text_slice(a, text, strspn(text, "0123456789."));
    char *end = NULL;
    double number = strtod(digits, &end);
    const char *typed = text_trim(a, text + strlen(digits));
    for (; *digits && !*end && units->names; units++) {
        text_list names = text_split(a, units->names, " ");
        for (size_t i = 0; i < names.count; i++) {
            if (strcasecmp(names.items[i], typed) == 0) {
                return number * units->factor;
            }
        }
    }
    return -1;
}

double gc_parse_age(arena *a, const char *text)
{
    return amount_of(a, text, ages);
}

double gc_parse_size(arena *a, const char *text)
{
    return amount_of(a, text, sizes);
}

static void free_attempt(void *attempt)
{
    arena_free(attempt);
}

status gc_collect(pruning *out, bool *pruned, const run_options *asked, const prune_limits *limits,
                  error *err)
{
    const char *state = asked->state;
    /* Opened without `create`, a missing database gives the usual advice, and no folder is made. */
    bool there = path_exists(path_join(asked->a, state, area_names[AREA_DATABASE]));
    if ((!there && !store_open(asked->a, state, false, err)) || !state_claim(asked, err)) {
        return err->status;
    }
    arena *attempt = arena_new();
    store *s = remove_rows(out, attempt, state, limits, err);
    if (!s && !limits->dry && make_room(state, err)) {
        arena_free(attempt);
        attempt = arena_new();
        *err = (error){0};
        s = remove_rows(out, attempt, state, limits, err);
    }
    arena_defer(asked->a, free_attempt, attempt);
    *pruned = s;
    return !s                                          ? err->status
           : limits->dry || tidy(out, attempt, s, err) ? STATUS_OK
                                                       : STATUS_NO_ANSWER;
}
