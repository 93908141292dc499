#include "report/changes.h"

#include "report/table.h"

/* The lists of cells, with what a sentence says of one and of several. */
static const struct {
    const char *key, *one, *several;
} kinds[] = {
    {"regressed", "regressed", "regressed"},
    {"fixed", "was fixed", "were fixed"},
    {"changed", "has another verdict", "have another verdict"},
    {"errors", "has no answer now", "have no answer now"},
    {"recovered", "has an answer again", "have an answer again"},
    {"added", "is new", "are new"},
    {"gone", "is gone", "are gone"},
};

static void list_cell(json_t *changes, const char *kind, const char *id)
{
    json_array_append_new(json_object_get(changes, kind), json_string(id));
}

static json_t *pick(const json_t *from, const char *const *keys)
{
    json_t *picked = json_object();
    for (; *keys; keys++) {
        json_t *value = json_object_get(from, *keys);
        json_object_set(picked, *keys, value ? value : json_null());
    }
    return picked;
}

static json_t *side_of(const json_t *run)
{
    return pick(run, (const char *const[]){"run", "source", "started_at", NULL});
}

/* NULL for a change that nobody needs to hear of, such as a first verdict that is harmless. */
static const char *kind_of(verdict was, verdict last, verdict now)
{
    if (now == VERDICT_ERROR) {
        return last == VERDICT_ERROR ? NULL : "errors";
    }
    if (was != VERDICT_PENDING && (was == VERDICT_PASS) != (now == VERDICT_PASS)) {
        return now == VERDICT_PASS ? "fixed" : "regressed";
    }
    if (was != VERDICT_PENDING && was != now) {
        return "changed";
    }
    if (last == VERDICT_ERROR) {
        return "recovered";
    }
    return was == VERDICT_PENDING && (now == VERDICT_FAIL || now == VERDICT_UNPROVEN) ? "changed"
                                                                                      : NULL;
}

static void sort_cell(json_t *changes, const json_t *row, const json_t *now)
{
    verdict was = verdict_parse(document_text(row, "old_verdict"));
    const char *kind = kind_of(was, verdict_parse(document_text(row, "last")),
                               verdict_parse(document_text(now, "verdict")));
    if (!kind) {
        return;
    }
    json_t *old = was == VERDICT_PENDING
                      ? json_null()
                      : json_pack("{sO sO sO sO}", "run", json_object_get(row, "old_run"), "commit",
                                  json_object_get(row, "old_commit"), "verdict",
                                  json_object_get(row, "old_verdict"), "cause",
                                  json_object_get(row, "old_cause"));
    list_cell(changes, kind, document_text(now, "id"));
    json_object_set_new(
        json_object_get(changes, "cells"), document_text(now, "id"),
        json_pack("{so so}", "old", old, "new",
                  pick(now, (const char *const[]){"verdict", "cause", "first_bad", NULL})));
}

static const char *tool_sentence(arena *a, const json_t *tool)
{
    const char *kind = document_text(tool, "kind");
    const char *value = document_text(tool, "value");
    const char *was = document_text(tool, "old");
    const char *now = document_text(tool, "new");
    if (!was || !now) {
        return "The conda packages changed.";
    }
    const char *label = value ? table_label(a, kind, value) : kind;
    return text_equal(was, now)
               ? text_format(a, "%s is still %s, but its files changed.", label, now)
               : text_format(a, "%s moved from %s to %s.", label, was, now);
}

static json_t *differences(const json_t *run, const json_t *compared)
{
    SCOPED_ARENA(a);
    const json_t *old = json_object_get(compared, "old");
    const json_t *was = json_object_get(old, "source");
    const json_t *now = json_object_get(run, "source");
    text_list said = {0};
    if (!text_equal(document_text(was, "url"), document_text(now, "url"))) {
        text_list_add(a, &said,
                      text_format(a, "The source was %s, and is %s.", document_text(was, "url"),
                                  document_text(now, "url")));
    }
    if (!text_equal(document_text(was, "tree"), document_text(now, "tree")) ||
        !text_equal(document_text(was, "commit"), document_text(now, "commit"))) {
        text_list_add(a, &said,
                      text_format(a, "The source moved from %s to %s.", report_revision(a, old),
                                  report_revision(a, run)));
    }
    const json_t *tools = json_object_get(compared, "tools");
    for (size_t i = 0; i < json_array_size(tools); i++) {
        text_list_add_once(a, &said, tool_sentence(a, json_array_get(tools, i)));
    }
    if (document_flag(compared, "recipe") ||
        !text_equal(document_text(was, "subdir"), document_text(now, "subdir"))) {
        text_list_add(a, &said, "The recipe changed.");
    }
    return document_strings(&said);
}

static const char *sentence(arena *a, const json_t *changes)
{
    text_list parts = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t count = json_array_size(json_object_get(changes, kinds[i].key));
        if (count > 0) {
            const char *noun = parts.count > 0 ? "" : count == 1 ? " cell" : " cells";
            text_list_add(a, &parts,
                          text_format(a, "%zu%s %s", count, noun,
                                      count == 1 ? kinds[i].one : kinds[i].several));
        }
    }
    return parts.count > 0 ? text_format(a, "%s.", text_list_join(a, &parts, ", "))
                           : "No cell changed.";
}

static json_t *no_changes(const json_t *run)
{
    json_t *changes = json_pack("{sn so}", "old", "new", side_of(run));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        json_object_set_new(changes, kinds[i].key, json_array());
    }
    json_object_update_new(changes, json_pack("{s[] s{} s[] ss}", "flaky", "cells", "differences",
                                              "text", "There is no earlier run to compare with."));
    return changes;
}

static void list_rows(json_t *changes, const json_t *compared, const char *kind)
{
    const json_t *rows = json_object_get(compared, kind);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        list_cell(changes, kind, document_text(json_array_get(rows, i), "id"));
    }
}

static json_t *derive(const json_t *run, const json_t *compared)
{
    SCOPED_ARENA(a);
    json_t *changes = no_changes(run);
    const json_t *cells = json_object_get(run, "cells");
    const json_t *rows = json_object_get(compared, "cells");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        sort_cell(changes, row, json_array_get(cells, (size_t)document_number(row, "position")));
    }
    list_rows(changes, compared, "added");
    list_rows(changes, compared, "gone");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        if (document_flag(json_array_get(cells, i), "flaky")) {
            list_cell(changes, "flaky", document_text(json_array_get(cells, i), "id"));
        }
    }
    json_object_set_new(changes, "old", side_of(json_object_get(compared, "old")));
    json_object_set_new(changes, "differences", differences(run, compared));
    document_set_text(changes, "text", sentence(a, changes));
    return changes;
}

void report_changes(json_t *run)
{
    const json_t *compared = json_object_get(run, "compared");
    json_object_set_new(run, "changes",
                        json_is_object(compared) ? derive(run, compared) : json_null());
    json_object_del(run, "compared");
}

/* The finding with only those of its cells that are news; NULL when none is. */
static json_t *news_in(json_t *finding, const json_t *diff)
{
    SCOPED_ARENA(a);
    bool first_run = !json_is_object(json_object_get(diff, "old"));
    text_list added = document_texts(a, diff, "added");
    text_list ids = document_texts(a, finding, "cells");
    text_list news = {0};
    bool refusal = verdict_parse(document_text(finding, "verdict")) == VERDICT_UNSUPPORTED;
    for (size_t i = 0; i < ids.count; i++) {
        const json_t *moved = json_object_get(json_object_get(diff, "cells"), ids.items[i]);
        const char *was = document_text(json_object_get(moved, "old"), "verdict");
        bool accepted = was && verdict_parse(was) != VERDICT_UNSUPPORTED;
        if (refusal ? accepted : moved || first_run || text_list_has(&added, ids.items[i])) {
            text_list_add(a, &news, ids.items[i]);
        }
    }
    if (news.count == 0) {
        return NULL;
    }
    json_t *part = json_copy(finding);
    json_object_set_new(part, "cells", document_strings(&news));
    json_object_del(part, "extent");
    return part;
}

json_t *changes_document(arena *a, const json_t *run)
{
    json_t *changes = json_object_get(run, "changes");
    json_t *diff = document_own(a, pick(run, (const char *const[]){"name", NULL}));
    json_object_update_new(diff, json_is_object(changes) ? json_incref(changes) : no_changes(run));
    const json_t *findings = json_object_get(run, "findings");
    json_t *news = json_array();
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *part = news_in(json_array_get(findings, i), diff);
        if (part) {
            json_array_append_new(news, part);
        }
    }
    json_object_set_new(diff, "findings", news);
    json_object_set(diff, "summary", json_object_get(run, "summary"));
    return diff;
}

bool changes_any(const json_t *diff)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        count += json_array_size(json_object_get(diff, kinds[i].key));
    }
    return count > 0;
}
