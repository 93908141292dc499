#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/document.h"
#include "base/file.h"
#include "cli/state.h"
#include "prune/prune.h"
#include "report/escape.h"
#include "site/site.h"

#define DAY (24 * 3600.0)
#define KB 1024.0

typedef struct {
    const char *names; /* separated by spaces */
    double factor;
} unit;

/* No `m`, and no bare number: whoever meant months or gigabytes would lose every run. */
static const unit ages[] = {{"s second seconds", 1},     {"min minute minutes", 60},
                            {"h hour hours", 3600},      {"d day days", DAY},
                            {"w week weeks", 7 * DAY},   {"mo month months", 30 * DAY},
                            {"y year years", 365 * DAY}, {0}};

static const unit sizes[] = {{"B", 1},
                             {"K KB KiB", KB},
                             {"M MB MiB", KB *KB},
                             {"G GB GiB", KB *KB *KB},
                             {"T TB TiB", KB *KB *KB *KB},
                             {0}};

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

static bool read_limits(prune_limits *out, const invocation *asked, error *err)
{
    const char *age = option_text(asked, OPTION_OLDER_THAN);
    const char *size = option_text(asked, OPTION_MAX_SIZE);
    *out = (prune_limits){.name = option_text(asked, OPTION_NAME),
                          .age_s = age ? amount_of(asked->a, age, ages) : -1,
                          .keep = option_number(asked, OPTION_KEEP, -1),
                          .bytes = size ? amount_of(asked->a, size, sizes) : -1,
                          .dry = option_text(asked, OPTION_DRY_RUN)};
    if (age && out->age_s < 0) {
        return error_set(err, STATUS_USAGE,
                         "--older-than takes a number and s, min, h, d, w, mo or y, such as 90d; "
                         "not \"%s\"",
                         age);
    }
    return !size || out->bytes >= 0 ||
           error_set(err, STATUS_USAGE,
                     "--max-size takes a number and B, K, M, G or T, such as 10G; not \"%s\"",
                     size);
}

static const char *size_text(arena *a, double bytes)
{
    const unit *u = &sizes[1];
    while (u[1].names && bytes >= u[1].factor) {
        u++;
    }
    return text_format(a, "%.1f%c", bytes / u->factor, *u->names);
}

static void print_runs(arena *a, const aged_runs *runs, const char *verb, const char *before_why)
{
    EACH(old, runs) {
        printf("%s %srun %ld of %s, from %.10s: %s%s\n", verb,
               old->run.purpose == RUN_BISECT ? "bisect " : "", old->run.number,
               escape_line(a, old->run.name), old->run.started_at, before_why,
               escape_line(a, old->kept));
    }
}

static void print_table(arena *a, const pruning *p, bool dry)
{
    print_runs(a, &p->removed, dry ? "would remove" : "removed", "by ");
    print_runs(a, &p->kept, dry ? "would keep" : "kept", "");
    size_t removed = p->removed.count;
    printf("%s%-12s %8s %8s\n", removed + p->kept.count ? "\n" : "", "", "before", "after");
    for (area which = 0; which < AREA_COUNT; which++) {
        if (p->before[which] > 0) {
            printf("%-12s %8s %8s\n", area_names[which], size_text(a, p->before[which]),
                   size_text(a, p->after[which]));
        }
    }
    printf("%-12s %8s %8s\n\n%s %zu %s.%s\n", "all", size_text(a, prune_total(p->before)),
           size_text(a, prune_total(p->after)), dry ? "Would remove" : "Removed", removed,
           removed == 1 ? "run" : "runs", dry ? " Nothing was changed." : "");
}

static json_t *sizes_json(const double *bytes)
{
    json_t *object = json_pack("{sI}", "all", (json_int_t)prune_total(bytes));
    for (area which = 0; which < AREA_COUNT; which++) {
        json_object_set_new(object, area_names[which], json_integer((json_int_t)bytes[which]));
    }
    return object;
}

static json_t *runs_json(const aged_runs *runs)
{
    json_t *list = json_array();
    EACH(old, runs) {
        json_t *object = record_pick(&old->run, run_fields, "run name purpose started_at");
        document_set_text(object, "why", old->kept);
        json_array_append_new(list, object);
    }
    return list;
}

static void print_outcome(const invocation *asked, const pruning *p, const prune_limits *limits)
{
    arena *a = asked->a;
    bool fits = limits->bytes < 0 || prune_total(p->after) <= limits->bytes;
    if (option_wants_json(asked)) {
        document_print(
            stdout, document_own(a, json_pack("{sb so so so so sb}", "dry_run", limits->dry,
                                              "removed", runs_json(&p->removed), "kept",
                                              runs_json(&p->kept), "before", sizes_json(p->before),
                                              "after", sizes_json(p->after), "fits", fits)));
    } else {
        print_table(a, p, limits->dry);
    }
    if (!fits) {
        fflush(stdout);
        fprintf(stderr,
                "cusweep: warning: %s is left, more than --max-size %s, and removing more runs "
                "would not reach that\n",
                size_text(a, prune_total(p->after)), option_text(asked, OPTION_MAX_SIZE));
    }
}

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
    if (!stock_remove(&p->files, err) || !renew_site(s, state, err) || !store_compact(s, err)) {
        return false;
    }
    stock left = stock_take(a, state);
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
    stock files = stock_take(a, state);
    double bytes = stock_bytes(&files, AREA_CACHE) + stock_bytes(&files, AREA_WORK);
    stock_evict(&files, AREA_CACHE, -1);
    stock_evict(&files, AREA_WORK, -1);
    error ignored;
    stock_remove(&files, &ignored);
    if (bytes > 0) {
        fprintf(stderr,
                "cusweep: the disk is full, so the cache and work folders went first (%s)\n",
                size_text(a, bytes));
    }
    return bytes > 0;
}

static status collect(const invocation *asked, error *err)
{
    arena *a = asked->a;
    const char *state = option_state(asked);
    prune_limits limits;
    /* Opened without `create`, a missing database gives the usual advice, and no folder is made. */
    bool present = path_exists(path_join(a, state, area_names[AREA_DATABASE]));
    if (!read_limits(&limits, asked, err) || (!present && !store_open(a, state, false, err)) ||
        !state_claim(asked, err)) {
        return err->status;
    }
    pruning p;
    arena *attempt = arena_new();
    store *s = remove_rows(&p, attempt, state, &limits, err);
    if (!s && !limits.dry && make_room(state, err)) {
        arena_free(attempt);
        attempt = arena_new();
        *err = (error){0};
        s = remove_rows(&p, attempt, state, &limits, err);
    }
    status code = !s                                        ? err->status
                  : limits.dry || tidy(&p, attempt, s, err) ? STATUS_OK
                                                            : STATUS_NO_ANSWER;
    if (s) {
        print_outcome(asked, &p, &limits);
    }
    arena_free(attempt);
    return code;
}

const command gc_command = {
    .name = "gc",
    .operands = "",
    .summary = "remove old runs and leftovers from the state folder",
    .details =
        "Removes the runs that any of the limits names, and the files that no run needs.\n"
        "Without a limit it removes no result. The evidence of tags, the latest run of each "
        "matrix\n"
        "and the verdicts that they reuse always stay. With --name, only that matrix loses runs.",
    .examples = "  cusweep gc --older-than 90d --dry-run\n"
                "  cusweep gc --keep 30 --max-size 10G --wait\n",
    .options = TAKES(OLDER_THAN) | TAKES(KEEP) | TAKES(MAX_SIZE) | TAKES(DRY_RUN) | TAKES(NAME) |
               TAKES(WAIT) | TAKES(FORMAT),
    .helps = {[OPTION_NAME] = "remove runs of this matrix only (default: of all)"},
    .run = collect,
};
