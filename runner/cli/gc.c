#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/cli.h"
#include "driver/gc.h"
#include "report/escape.h"

static bool read_limits(prune_limits *out, const invocation *asked, error *err)
{
    const char *age = option_text(asked, OPTION_OLDER_THAN);
    const char *size = option_text(asked, OPTION_MAX_SIZE);
    *out = (prune_limits){.name = option_text(asked, OPTION_NAME),
                          .age_s = age ? gc_parse_age(asked->a, age) : -1,
                          .keep = option_number(asked, OPTION_KEEP, -1),
                          .bytes = size ? gc_parse_size(asked->a, size) : -1,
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
            printf("%-12s %8s %8s\n", area_names[which], gc_size_text(a, p->before[which]),
                   gc_size_text(a, p->after[which]));
        }
    }
    printf("%-12s %8s %8s\n\n%s %zu %s.%s\n", "all", gc_size_text(a, prune_total(p->before)),
           gc_size_text(a, prune_total(p->after)), dry ? "Would remove" : "Removed", removed,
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
                gc_size_text(a, prune_total(p->after)), option_text(asked, OPTION_MAX_SIZE));
    }
}

static status collect(const invocation *asked, error *err)
{
    prune_limits limits;
    pruning p;
    bool pruned = false;
    status code = read_limits(&limits, asked, err)
                      ? gc_collect(&p, &pruned, &asked->options, &limits, err)
                      : err->status;
    if (pruned) {
        print_outcome(asked, &p, &limits);
    }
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
