#include "history/history.h"

/* What changed between two runs. */

/* None for a change that nobody needs to hear of, such as a first verdict that is harmless. */
static change_kind kind_of(verdict was, verdict last, verdict now)
{
    if (now == VERDICT_ERROR) {
        return last == VERDICT_ERROR ? CHANGE_NONE : CHANGE_ERROR;
    }
    if (was != VERDICT_PENDING && (was == VERDICT_PASS) != (now == VERDICT_PASS)) {
        return now == VERDICT_PASS ? CHANGE_FIXED : CHANGE_REGRESSED;
    }
    if (was != VERDICT_PENDING && was != now) {
        return CHANGE_VERDICT;
    }
    if (last == VERDICT_ERROR) {
        return CHANGE_RECOVERED;
    }
    return was == VERDICT_PENDING && (now == VERDICT_FAIL || now == VERDICT_UNPROVEN)
               ? CHANGE_VERDICT
               : CHANGE_NONE;
}

static const char *tool_sentence(arena *a, const tool_change *tool)
{
    if (!tool->was || !tool->now) {
        return "The conda packages changed.";
    }
    const char *label =
        tool->value ? table_label(a, tool->kind, compiler_version(tool->value)) : tool->kind;
    return text_equal(tool->was, tool->now)
               ? text_format(a, "%s is still %s, but its files changed.", label, tool->now)
               : text_format(a, "%s moved from %s to %s.", label, tool->was, tool->now);
}

static text_list differences(arena *a, const run_record *run)
{
    const source *was = &run->changes.old->source;
    const source *now = &run->source;
    text_list said = {0};
    if (!text_equal(was->url, now->url)) {
        text_list_add(a, &said,
                      text_format(a, "The source was %s, and is %s.", was->url, now->url));
    }
    if (!text_equal(was->tree, now->tree) || !text_equal(was->commit, now->commit)) {
        text_list_add(a, &said,
                      text_format(a, "The source moved from %s to %s.", source_revision(a, was),
                                  source_revision(a, now)));
    }
    EACH(tool, &run->changes.tools) {
        text_list_add_once(a, &said, tool_sentence(a, tool));
    }
    if (run->changes.recipe || !text_equal(was->subdir, now->subdir)) {
        text_list_add(a, &said, "The recipe changed.");
    }
    return said;
}

static const char *count_changes(arena *a, const comparison *with)
{
    static const struct {
        const char *one, *several;
    } words[CHANGE_FLAKY] = {
        [CHANGE_REGRESSED] = {"regressed", "regressed"},
        [CHANGE_FIXED] = {"was fixed", "were fixed"},
        [CHANGE_VERDICT] = {"has another verdict", "have another verdict"},
        [CHANGE_ERROR] = {"has no answer now", "have no answer now"},
        [CHANGE_RECOVERED] = {"has an answer again", "have an answer again"},
        [CHANGE_ADDED] = {"is new", "are new"},
        [CHANGE_GONE] = {"is gone", "are gone"},
    };
    text_list parts = {0};
    for (change_kind kind = CHANGE_REGRESSED; kind < CHANGE_FLAKY; kind++) {
        size_t count = with->cells[kind].count;
        if (count > 0) {
            text_list_add(a, &parts,
                          text_format(a, "%s %s",
                                      parts.count > 0 ? text_format(a, "%zu", count)
                                                      : text_amount(a, count, "cell"),
                                      count == 1 ? words[kind].one : words[kind].several));
        }
    }
    const char *verdicts = parts.count > 0 ? text_format(a, "%s.", text_list_join(a, &parts, ", "))
                                           : "No cell changed.";
    size_t heavier = with->cells[CHANGE_HEAVIER].count;
    return heavier > 0 ? text_format(a, "%s Kernels became heavier in %s.", verdicts,
                                     text_amount(a, heavier, "cell"))
                       : verdicts;
}

void history_compare(run_record *run, arena *a)
{
    SCOPED_ARENA(scratch);
    comparison *with = &run->changes;
    text_map *added = map_new(scratch);
    EACH(id, &with->added) {
        map_add(added, *id);
    }
    EACH(c, &run->cells) {
        c->change = c->compared ? kind_of(c->was.verdict, c->last, c->result.verdict) : CHANGE_NONE;
        c->added = map_has(added, c->id);
        if (c->change) {
            LIST_ADD(a, &with->cells[c->change], c);
        }
        if (c->added) {
            LIST_ADD(a, &with->cells[CHANGE_ADDED], c);
        }
        if (c->heavier.count > 0) {
            LIST_ADD(a, &with->cells[CHANGE_HEAVIER], c);
        }
        if (c->flaky && with->old) {
            LIST_ADD(a, &with->cells[CHANGE_FLAKY], c);
        }
    }
    EACH(id, &with->gone) {
        run_cell *gone = arena_alloc(a, 1, sizeof *gone);
        gone->id = *id;
        LIST_ADD(a, &with->cells[CHANGE_GONE], gone);
    }
    with->differences = with->old ? differences(a, run) : (text_list){0};
    with->text = with->old ? count_changes(a, with) : "There is no earlier run to compare with.";
}

bool history_has_news(const run_record *run)
{
    size_t count = 0;
    for (change_kind kind = CHANGE_REGRESSED; kind < CHANGE_FLAKY; kind++) {
        count += run->changes.cells[kind].count;
    }
    return count > 0;
}

static bool is_news(const run_record *run, const run_cell *c)
{
    if (run->against.url) {
        return c->change == CHANGE_REGRESSED || cell_breaks(run, c) ||
               (c->result.verdict != VERDICT_UNSUPPORTED && !verdict_is_bad(c->was.verdict));
    }
    if (c->result.verdict == VERDICT_UNSUPPORTED) {
        return c->change && c->was.verdict != VERDICT_PENDING &&
               c->was.verdict != VERDICT_UNSUPPORTED;
    }
    return c->change || c->added || !run->changes.old;
}

finding_list history_news(arena *a, const run_record *run)
{
    finding_list news = {0};
    EACH(whole, &run->findings) {
        finding part = {.first = whole->first};
        EACH(c, &whole->cells) {
            if (is_news(run, *c)) {
                LIST_ADD(a, &part.cells, *c);
            }
        }
        if (part.cells.count > 0) {
            LIST_ADD(a, &news, part);
        }
    }
    return news;
}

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
    if (broken && open) {
        return text_format(a,
                           "%zu of %zu required cells do not pass: %zu %s, and %zu %s no answer.",
                           broken + open, required, broken, broken == 1 ? "fails" : "fail", open,
                           open == 1 ? "has" : "have");
    }
    return broken ? text_format(a, "%zu of %zu required cells %s not pass.", broken, required,
                                broken == 1 ? "does" : "do")
           : open ? text_format(a, "No answer for %zu of %zu required cells.", open, required)
                  : text_format(a, "All %zu required cells pass.", required);
}

static const char *sentence_against(arena *a, const run_record *run, size_t broken, size_t open)
{
    const char *base = source_revision(a, &run->against);
    return broken ? text_format(a, "This breaks %s, compared with %s.",
                                text_amount(a, broken, "required cell"), base)
           : open ? text_format(a, "No answer for %s, here or in %s.",
                                text_amount(a, open, "required cell"), base)
                  : text_format(a, "This breaks no required cell, compared with %s.", base);
}

static summary summarise(arena *a, const run_record *run, const table *t)
{
    summary all = {0};
    size_t broken = 0;
    size_t open = 0;
    EACH(e, t) {
        all.counts[e->verdict]++;
        all.required += cell_is_required(e->cell);
        broken += cell_breaks(run, e->cell);
        open += cell_is_open(run, e->cell);
    }
    all.status = broken ? STATUS_FAILED : open || !all.required ? STATUS_NO_ANSWER : STATUS_OK;
    all.text = run->against.url && (broken || all.required)
                   ? sentence_against(a, run, broken, open)
                   : sentence(a, all.required, broken, open);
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
    run->effort = measure_effort(run);
    derive_neighbours(a, &t);
    derive_findings(run, a, &t);
    derive_support(run, a, &t);
    history_compare(run, a);
    run->summary = summarise(a, run, &t);
}
