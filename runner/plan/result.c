#include "plan/result.h"

#include <errno.h>

static const char *const verdict_names[VERDICT_COUNT] = {"pending",     "pass",     "fail",
                                                         "unsupported", "unproven", "error"};

static const field result_fields[] = {
    FIELD(result, basis, TEXT),  FIELD(result, stage, TEXT),      FIELD(result, evidence, TEXT),
    FIELD(result, advice, TEXT), FIELD(result, line, LONG),       FIELD(result, also, TEXTS),
    FIELD(result, notes, TEXTS), FIELD(result, artifacts, TEXTS), {0},
};

const field usage_fields[] = {
    FIELD(usage, wall_s, DOUBLE),
    FIELD(usage, cpu_s, DOUBLE),
    FIELD(usage, peak_kb, LONG),
    FIELD(usage, largest_kb, LONG),
    FIELD(usage, configure_s, DOUBLE),
    FIELD(usage, build_s, DOUBLE),
    FIELD(usage, load_s, DOUBLE),
    FIELD(usage, starved_s, DOUBLE),
    FIELD(usage, cache_hits, LONG),
    FIELD(usage, cache_misses, LONG),
    {0},
};

static const field outcome_fields[] = {
    FIELD(outcome, gcc_accepted, FLAG),
    FIELD(outcome, asked_git, FLAG),
    FIELD(outcome, began, LONG),
    {0},
};

const char *verdict_name(verdict v)
{
    return verdict_names[v];
}

verdict verdict_parse(const char *name)
{
    for (verdict v = VERDICT_PENDING; v < VERDICT_COUNT; v++) {
        if (text_equal(verdict_names[v], name)) {
            return v;
        }
    }
    return VERDICT_PENDING;
}

bool verdict_is_required(verdict v, need needed)
{
    return needed == NEED_NAMED || (needed == NEED_DEFAULT && v != VERDICT_UNSUPPORTED);
}

bool verdict_breaks(verdict v, need needed)
{
    return verdict_is_required(v, needed) &&
           (v == VERDICT_FAIL || v == VERDICT_UNPROVEN || v == VERDICT_UNSUPPORTED);
}

result result_from_cause(cause why, const char *evidence, const char *advice)
{
    cause_family family = cause_family_of(why);
    verdict v = family == FAMILY_MACHINE ? VERDICT_ERROR
                : family == FAMILY_PROOF ? VERDICT_UNPROVEN
                                         : VERDICT_FAIL;
    return (result){.verdict = v, .cause = why, .evidence = evidence, .advice = advice};
}

result result_from_error(arena *a, const error *err, cause otherwise)
{
    const char *evidence = text_copy(a, err->text);
    if (err->system_code == ENOSPC || err->system_code == EDQUOT) {
        return result_from_cause(CAUSE_DISK_FULL, evidence, "Free some space, then run again.");
    }
    if (err->system_code == ENOMEM || err->system_code == EAGAIN) {
        return result_from_cause(CAUSE_OUT_OF_MEMORY, evidence,
                                 "The machine ran out of memory or processes. Run fewer compilers "
                                 "at once with -j, or raise the limits of the user or container.");
    }
    return result_from_cause(otherwise, evidence,
                             "Nothing was learned about this cell. Mend this, then run again.");
}

json_t *result_to_json(const result *r)
{
    json_t *object = json_object();
    document_set_text(object, "verdict", verdict_name(r->verdict));
    document_set_text(object, "cause", r->cause == CAUSE_NONE ? NULL : cause_id(r->cause));
    json_object_update_new(object, document_from_record(r, result_fields));
    if (r->files) {
        json_object_set(object, "files", r->files);
    }
    if (r->line == 0) {
        json_object_set_new(object, "line", json_null());
    }
    return object;
}

result result_from_json(arena *a, const json_t *object)
{
    result r = {.verdict = verdict_parse(document_text(object, "verdict"))};
    cause_parse(&r.cause, document_text(object, "cause"));
    document_to_record(&r, a, object, result_fields);
    json_t *files = json_object_get(object, "files");
    r.files = json_is_array(files) ? document_own(a, json_incref(files)) : NULL;
    return r;
}

json_t *outcome_to_json(const outcome *o)
{
    json_t *object = document_from_record(o, outcome_fields);
    json_object_set_new(object, "result", result_to_json(&o->result));
    json_object_set(object, "reading", o->reading ? o->reading : json_null());
    json_object_set_new(object, "usage", document_from_record(&o->usage, usage_fields));
    return object;
}

outcome outcome_from_json(arena *a, const json_t *object)
{
    json_t *reading = json_object_get(object, "reading");
    outcome o = {.result = result_from_json(a, json_object_get(object, "result")),
                 .reading = json_is_object(reading) ? document_own(a, json_incref(reading)) : NULL};
    document_to_record(&o, a, object, outcome_fields);
    document_to_record(&o.usage, a, json_object_get(object, "usage"), usage_fields);
    return o;
}
