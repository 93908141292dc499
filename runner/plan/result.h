/* What is known of a cell, and what a build hands back. */
#ifndef CUSWEEP_PLAN_RESULT_H
#define CUSWEEP_PLAN_RESULT_H

#include "base/document.h"
#include "diagnose/cause.h"
#include "matrix/matrix.h"

/* Raise it with any change that could give a build another verdict or cause. Verdicts of a lower
 * one are not reused, and are stale to `gate`. tests/e2e/test_proof_version.py notices such
 * changes. */
#define PROOF_VERSION 4

typedef enum {
    VERDICT_PENDING,
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_UNSUPPORTED,
    VERDICT_UNPROVEN,
    VERDICT_ERROR,
    VERDICT_COUNT
} verdict;

const char *verdict_name(verdict v);
verdict verdict_parse(const char *name); /* anything else is pending */

/* Whether a cell with this verdict is required, and whether it then makes a run fail. */
bool verdict_is_required(verdict v, need needed);
bool verdict_breaks(verdict v, need needed);

typedef struct {
    verdict verdict;
    cause cause;
    const char *basis; /* built or probed, and grouped in stored runs; NULL when neither decided */
    const char *stage; /* build, load or gpu; NULL without a build */
    const char *evidence, *advice;
    long line; /* of the evidence in the log; 0 when it is not there */
    text_list also, notes;
    text_list artifacts; /* the files that hold the proven code */
    json_t *files;       /* a record of each, as build/record.h makes it; or NULL */
} result;

/* The result that a cause's family implies. */
result result_from_cause(cause why, const char *evidence, const char *advice);

/* `error`, for a failure of cusweep's own: a full disk or a lack of memory where the system says
 * so, else `otherwise`. */
result result_from_error(arena *a, const error *err, cause otherwise);

json_t *result_to_json(const result *r); /* a new reference */
result result_from_json(arena *a, const json_t *object);

typedef struct {
    double wall_s, cpu_s;
    long peak_kb;    /* the most that all its processes held at once */
    long largest_kb; /* the most that one of them held */
    double configure_s, build_s,
        load_s;       /* parts of the wall time; the rest is checkout and proof */
    double starved_s; /* spent waiting for a compile slot, within those */
    long cache_hits, cache_misses;
} usage;

extern const field usage_fields[];

typedef struct {
    result result;
    usage usage;
    bool gcc_accepted; /* nvcc took this gcc, or was told to */
    json_t *reading;   /* as toolchain/reading.h has it; or NULL */
    bool asked_git;
    long began; /* in seconds since 1970 */
} outcome;

json_t *outcome_to_json(const outcome *o); /* a new reference */
outcome outcome_from_json(arena *a, const json_t *object);

#endif
