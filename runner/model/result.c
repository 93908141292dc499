#include "model/result.h"
#include "base/file.h"

#include <errno.h>
#include <string.h>

static const field file_fields[] = {
    FIELD(proven_file, path, TEXT),
    FIELD(proven_file, size, LONG),
    FIELD(proven_file, sha256, TEXT),
    FIELD(proven_file, glibc, TEXT),
    FIELD(proven_file, glibcxx, TEXT),
    FIELD(proven_file, cxxabi, TEXT),
    {0},
};

static const field kept_fields[] = {
    FIELD(kept_file, path, TEXT),
    FIELD(kept_file, size, LONG),
    FIELD(kept_file, sha256, TEXT),
    FIELD(kept_file, program, FLAG),
    {0},
};

const field result_fields[] = {
    FIELD_ENUM(result, verdict, verdict_name, VERDICT_COUNT),
    FIELD_ENUM(result, cause, cause_name, CAUSE_COUNT),
    FIELD_ENUM(result, basis, basis_name, BASIS_COUNT),
    FIELD_ENUM(result, stage, stage_name, STAGE_COUNT),
    FIELD(result, evidence, TEXT),
    FIELD(result, advice, TEXT),
    FIELD(result, line, ID),
    FIELD(result, also, TEXTS),
    FIELD(result, notes, TEXTS),
    FIELD(result, artifacts, TEXTS),
    FIELD_STRUCTS(result, files, file_fields),
    FIELD_STRUCTS(result, kept, kept_fields),
    FIELD(result, kernels, TEXT),
    FIELD(result, file, TEXT),
    FIELD(result, file_line, ID),
    FIELD(result, unchecked, FLAG),
    {0},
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

static const field remedies_fields[] = {
    FIELD(remedies, packages, TEXTS),
    FIELD(remedies, further, TEXTS),
    FIELD(remedies, by_hand, TEXT),
    FIELD(remedies, samples, FLAG),
    {0},
};

static const field trial_fields[] = {
    FIELD(trial_notes, compiled, FLAG),
    FIELD(trial_notes, unprepared, FLAG),
    FIELD(trial_notes, cut_short, FLAG),
    FIELD(trial_notes, glanced_s, DOUBLE),
    FIELD(trial_notes, log_end, TEXT),
    FIELD(trial_notes, frames, TEXTS),
    FIELD(trial_notes, planned, FLAG),
    FIELD(trial_notes, sole_targets, TEXTS),
    FIELD(trial_notes, held, TEXTS),
    FIELD(trial_notes, own_targets, TEXTS),
    FIELD_STRUCT(trial_notes, remedies, RECORD, remedies_fields),
    FIELD(trial_notes, settings, TEXT),
    {0},
};

static const field outcome_fields[] = {
    FIELD_STRUCT(outcome, result, RECORD, result_fields),
    FIELD_STRUCT(outcome, usage, RECORD, usage_fields),
    FIELD(outcome, gcc_accepted, FLAG),
    FIELD(outcome, reading, JSON),
    FIELD(outcome, asked_git, FLAG),
    FIELD(outcome, kernel_table, TEXT),
    FIELD(outcome, began, LONG),
    FIELD_STRUCT(outcome, trial, RECORD, trial_fields),
    {0},
};

static const field refusal_fields[] = {
    FIELD_ENUM(refusal, cause, cause_name, CAUSE_COUNT),
    FIELD(refusal, target, TEXT),
    FIELD(refusal, evidence, TEXT),
    FIELD(refusal, advice, TEXT),
    {0},
};

const field answer_fields[] = {
    FIELD_STRUCT(task_answer, failure, OPTIONAL, result_fields),
    FIELD_STRUCT(task_answer, toolchain, OPTIONAL, toolchain_fields),
    FIELD_STRUCTS(task_answer, refusals, refusal_fields),
    FIELD_STRUCT(task_answer, outcome, INLINE, outcome_fields),
    {0},
};

const char *verdict_name(verdict v)
{
    static const char *const names[VERDICT_COUNT] = {"pending",     "pass",     "fail",
                                                     "unsupported", "unproven", "error"};
    return names[v];
}

const char *need_name(need n)
{
    static const char *const names[NEED_COUNT] = {"none", "default", "named"};
    return names[n];
}

const char *basis_name(basis b)
{
    static const char *const names[BASIS_COUNT] = {NULL, "built", "grouped", "probed"};
    return names[b];
}

const char *stage_name(stage s)
{
    static const char *const names[STAGE_COUNT] = {NULL, "build", "load", "gpu"};
    return names[s];
}

const char *cause_name(cause c)
{
    return c == CAUSE_NONE ? NULL : cause_id(c);
}

const char *kept_file_place(arena *a, const kept_file *file)
{
    return text_format(a, "artifacts/kept/%s", file->sha256);
}

bool kept_path_is_fit(const char *path)
{
    return path_is_inside(path) && !strpbrk(path, "\\\n\r") && !path_below(path, KEPT_SUMS);
}

bool verdict_is_decided(verdict v)
{
    return v != VERDICT_PENDING && v != VERDICT_ERROR;
}

bool verdict_is_bad(verdict v)
{
    return verdict_is_decided(v) && v != VERDICT_PASS;
}

bool verdict_is_required(verdict v, need needed)
{
    return needed == NEED_NAMED || (needed == NEED_DEFAULT && v != VERDICT_UNSUPPORTED);
}

bool verdict_breaks(verdict v, need needed)
{
    return verdict_is_required(v, needed) && verdict_is_bad(v);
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

const refusal *refusal_for(const refusal_list *list, const char *target_id)
{
    EACH(r, list) {
        if (text_equal(r->target, target_id)) {
            return r;
        }
    }
    return NULL;
}

json_t *answer_to_json(arena *a, const task_answer *made)
{
    return document_own(a, record_to_json(made, answer_fields));
}

task_answer answer_from_json(arena *a, const json_t *object)
{
    task_answer read;
    record_from_json(&read, a, object, answer_fields);
    return read;
}

const field coverage_fields[] = {
    FIELD(coverage, cells, LONG),
    FIELD(coverage, left_out, LONG),
    FIELD(coverage, pairs, LONG),
    FIELD(coverage, covered, LONG),
    {0},
};
