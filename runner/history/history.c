#include "history/history.h"

static const char *sentence(arena *a, size_t required, size_t broken, size_t open)
{
    if (required == 0) {
        return "No answer: no cell is required.";
    }
    if (required == 1) {
        return broken ? "The one required cell does not pass."
               : open ? "No answer for the one required cell."
                      : "The one required cell passes.";
    }
    return broken ? text_format(a, "%zu of %zu required cells %s not pass.", broken, required,
                                broken == 1 ? "does" : "do")
           : open ? text_format(a, "No answer for %zu of %zu required cells.", open, required)
                  : text_format(a, "All %zu required cells pass.", required);
}

static summary summarise(arena *a, const table *t)
{
    summary all = {0};
    size_t broken = 0;
    size_t open = 0;
    EACH(e, t) {
        bool required = cell_is_required(e->cell);
        all.counts[e->verdict]++;
        all.required += required;
        broken += required && verdict_is_bad(e->verdict);
        open += required && !verdict_is_decided(e->verdict);
    }
    all.status = broken ? STATUS_FAILED : open || !all.required ? STATUS_NO_ANSWER : STATUS_OK;
    all.text = sentence(a, all.required, broken, open);
    return all;
}

static void add_usage(usage *sum, const usage *more)
{
    sum->wall_s += more->wall_s;
    sum->cpu_s += more->cpu_s;
    sum->configure_s += more->configure_s;
    sum->build_s += more->build_s;
    sum->load_s += more->load_s;
    sum->starved_s += more->starved_s;
    sum->cache_hits += more->cache_hits;
    sum->cache_misses += more->cache_misses;
}

static effort measure_effort(const run_record *run)
{
    SCOPED_ARENA(a);
    effort spent = {0};
    EACH(build, &run->builds) {
        if (build->run == run->number) {
            add_usage(&spent.own, &build->usage);
            spent.builds++;
        } else {
            spent.reused_cpu_s += build->usage.cpu_s;
        }
    }
    text_map *groups = map_new(a);
    EACH(c, &run->cells) {
        if (c->reused_from) {
            spent.reused++;
        } else if (c->result.basis == BASIS_PROBED && !c->build_id) {
            spent.probed++;
        } else if (c->result.basis == BASIS_GROUPED) {
            spent.grouped++;
            spent.groups += map_add(groups, text_format(a, "%ld", c->build_id));
        }
    }
    return spent;
}

void history_derive(run_record *run, arena *a)
{
    SCOPED_ARENA(scratch);
    const table t = table_of(scratch, run);
    run->summary = summarise(a, &t);
    run->effort = measure_effort(run);
    derive_neighbours(a, &t);
    derive_findings(run, a, &t);
    derive_support(run, a, &t);
    history_compare(run, a);
}
