/* What a run comes to. */
#include "report/changes.h"
#include "report/derive.h"
#include "report/report.h"

static bool is_required(const json_t *row, verdict v)
{
    const char *needed = document_text(row, "need");
    return verdict_is_required(v, text_equal(needed, "named")     ? NEED_NAMED
                                  : text_equal(needed, "default") ? NEED_DEFAULT
                                                                  : NEED_NONE);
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
    return broken ? text_format(a, "%zu of %zu required cells %s not pass.", broken, required,
                                broken == 1 ? "does" : "do")
           : open ? text_format(a, "No answer for %zu of %zu required cells.", open, required)
                  : text_format(a, "All %zu required cells pass.", required);
}

static json_t *summarise(const table *t)
{
    SCOPED_ARENA(a);
    size_t all[VERDICT_COUNT] = {0};
    size_t wanted[VERDICT_COUNT] = {0};
    size_t required = 0;
    for (size_t i = 0; i < t->count; i++) {
        bool counts = document_flag(t->items[i].cell, "required");
        all[t->items[i].verdict]++;
        wanted[t->items[i].verdict] += counts;
        required += counts;
    }
    size_t broken = wanted[VERDICT_FAIL] + wanted[VERDICT_UNPROVEN] + wanted[VERDICT_UNSUPPORTED];
    size_t open = wanted[VERDICT_ERROR] + wanted[VERDICT_PENDING];
    status code = broken ? STATUS_FAILED : open || !required ? STATUS_NO_ANSWER : STATUS_OK;
    const char *text = sentence(a, required, broken, open);
    json_t *counts = json_object();
    for (verdict v = 0; v < VERDICT_COUNT; v++) {
        json_object_set_new(counts, verdict_name(v), json_integer((json_int_t)all[v]));
    }
    return json_pack("{si ss sI so}", "status", (int)code, "text", text, "required",
                     (json_int_t)required, "counts", counts);
}

void report_derive(json_t *run)
{
    SCOPED_ARENA(a);
    const json_t *cells = json_object_get(run, "cells");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        json_t *row = json_array_get(cells, i);
        bool required = is_required(row, verdict_parse(document_text(row, "verdict")));
        json_object_del(row, "need");
        json_object_update_new(row, json_pack("{sb sn s[] sn}", "required", required,
                                              "nearest_pass", "varies_with", "finding"));
    }
    table t = table_of(a, run);
    json_object_set_new(run, "summary", summarise(&t));
    derive_effort(run);
    derive_neighbours(&t);
    derive_findings(run, &t);
    derive_support(run, &t);
    report_changes(run);
}

status report_status(const json_t *run)
{
    return (status)document_number(json_object_get(run, "summary"), "status");
}

const char *report_revision(arena *a, const json_t *run)
{
    const json_t *from = json_object_get(run, "source");
    const char *commit = document_text(from, "commit");
    if (text_equal(document_text(from, "kind"), "commit")) {
        const char *ref = document_text(from, "ref");
        return text_starts(commit, ref) ? text_format(a, "commit %.10s", commit)
                                        : text_format(a, "%s at %.10s", ref, commit);
    }
    return commit ? text_format(a, "working tree on %.10s", commit)
                  : text_format(a, "folder content %.10s", document_text(from, "tree"));
}

const char *report_counts(arena *a, const json_t *run)
{
    static const verdict order[] = {VERDICT_PASS,  VERDICT_FAIL,        VERDICT_UNPROVEN,
                                    VERDICT_ERROR, VERDICT_UNSUPPORTED, VERDICT_PENDING};
    const json_t *counts = json_object_get(json_object_get(run, "summary"), "counts");
    text_list parts = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        double count = document_number(counts, verdict_name(order[i]));
        if (count > 0) {
            text_list_add(a, &parts, text_format(a, "%.0f %s", count, verdict_name(order[i])));
        }
    }
    return text_list_join(a, &parts, ", ");
}
