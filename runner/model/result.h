/* What is known of a cell, and what a job hands back. */
#ifndef CUSWEEP_MODEL_RESULT_H
#define CUSWEEP_MODEL_RESULT_H

#include "model/cause.h"
#include "model/toolchain.h"

typedef enum {
    NEED_NONE,    /* left out of `require`, or in `allow-failure` */
    NEED_DEFAULT, /* there is no `require`: it must pass unless it is unsupported */
    NEED_NAMED,   /* named by `require`: it must pass */
    NEED_COUNT
} need;

/* Raise it with any change that could give a build another verdict or cause. Verdicts of a lower
 * one are not reused, and are stale to `gate`. tests/e2e/test_proof_version.py notices such
 * changes. */
#define PROOF_VERSION 10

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

const char *need_name(need n);

/* Neither `pending` nor `error`: something was learned about the project. */
bool verdict_is_decided(verdict v);

/* Decided, and no pass. */
bool verdict_is_bad(verdict v);

/* Whether a cell with this verdict is required, and whether it then makes a run fail. */
bool verdict_is_required(verdict v, need needed);

bool verdict_breaks(verdict v, need needed);

typedef enum {
    BASIS_NONE,
    BASIS_BUILT,
    BASIS_GROUPED, /* by one build for several cells, in runs of 0.1 */
    BASIS_PROBED,
    BASIS_COUNT
} basis;

/* How far a cell got. */
typedef enum {
    STAGE_NONE,
    STAGE_BUILD,
    STAGE_LOAD,
    STAGE_GPU,
    STAGE_COUNT
} stage;

/* These are NULL for none. */
const char *basis_name(basis b);
const char *stage_name(stage s);
const char *cause_name(cause c);

/* A file that holds proven code, with the newest versions of symbols that it needs. */
typedef struct {
    const char *path;
    long size;
    const char *sha256, *glibc, *glibcxx, *cxxabi;
} proven_file;

typedef struct {
    proven_file *items;
    size_t count;
} proven_files;

/* A file of `build.keep`. */
typedef struct {
    const char *path; /* from the project's folder */
    long size;
    const char *sha256;
    bool program;
} kept_file;

typedef struct {
    kept_file *items;
    size_t count;
} kept_files;

enum {
    KEPT_MAX_FILES = 1000 /* of one cell */
};

#define KEPT_SUMS "SHA256SUMS"
#define UNKEPT_NOTE "not kept: " /* starts a note on what `build.keep` did not get */

/* Where its content is, from the state folder. */
const char *kept_file_place(arena *a, const kept_file *file);

/* Whether a path can be written below a cell's folder, and listed in KEPT_SUMS. */
bool kept_path_is_fit(const char *path);

typedef struct {
    verdict verdict;
    cause cause;
    basis basis;
    stage stage;
    const char *evidence, *advice;
    long line; /* of the evidence in the log; 0 when it is not there */
    text_list also, notes;
    text_list artifacts; /* the paths of `files`, which runs of format 1 have alone */
    proven_files files;
    kept_files kept;
    const char *kernels; /* the digest of its table of kernels, or NULL */
    const char *file;    /* that the evidence names, from the top of the source; or NULL */
    long file_line;      /* or 0 */
    bool unchecked;      /* a pass whose `check.gpu` has not run */
} result;

extern const field result_fields[];

#define UNCHECKED_NOTE "built, not run"

/* The result that a cause's family implies. */
result result_from_cause(cause why, const char *evidence, const char *advice);

/* `error`, for a failure of cusweep's own: a full disk or a lack of memory where the system says
 * so, else `otherwise`. */
result result_from_error(arena *a, const error *err, cause otherwise);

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

/* For something that the machine lacks. */
typedef struct {
    text_list packages;  /* that may have it, best first; commas join those that go together */
    text_list further;   /* what the build would miss next, by its own names for them */
    const char *by_hand; /* the advice for when none of them helps, or NULL */
    bool samples;        /* it is a helper of NVIDIA's samples, which no package has */
} remedies;

/* What `init` learns from a trial, beside its result. */
typedef struct {
    bool compiled;         /* one of the project's CUDA sources */
    bool planned;          /* its configure step has written calls of nvcc */
    bool unprepared;       /* build.prepare has failed */
    bool cut_short;        /* its result is that of the part that was built */
    text_list held;        /* the targets of the last such source */
    text_list own_targets; /* that the project named, where there are others than the cell's */
    text_list
        sole_targets; /* the `a` and `f` targets of all its CUDA sources so far, if no other */
    double glanced_s; /* until a glance at the rest met this result; else 0 */
    remedies remedies;
    const char *log_end;
    text_list frames;     /* FILE:LINE of a CMake error and of its callers, the innermost first */
    const char *settings; /* the text of CMake's cache, or NULL */
} trial_notes;

typedef struct {
    result result;
    usage usage;
    bool gcc_accepted; /* nvcc took this gcc, or was told to */
    json_t *reading;   /* as toolchain/reading.h stores it; or NULL */
    bool asked_git;
    const char *kernel_table; /* of a pass */
    trial_notes trial;
    long began; /* in seconds since 1970 */
} outcome;

/* What does not work with a set of tools. It is a refusal unless its cause is of the machine's
 * family. */
typedef struct {
    cause cause;
    const char *target; /* NULL where it is about the gcc */
    const char *evidence, *advice;
} refusal;

typedef struct {
    refusal *items;
    size_t count;
} refusal_list;

/* The one for a target or, for NULL, for the gcc; else NULL. */
const refusal *refusal_for(const refusal_list *list, const char *target_id);

/* What a job hands back: its failure, or else the member for its kind. */
typedef struct {
    result failure;
    toolchain toolchain;
    refusal_list refusals;
    outcome outcome;
} task_answer;

/* It belongs to the arena. */
json_t *answer_to_json(arena *a, const task_answer *made);
task_answer answer_from_json(arena *a, const json_t *object);

extern const field answer_fields[];

typedef struct {
    size_t cell;
    result result;
    const toolset *tools; /* as far as they were found */
    const char *log;      /* that explains it */
    long build_id;        /* or 0 */
    const char
        *inputs; /* a digest of all that it is known to depend on; NULL: it may not be reused */
    long reused_from;   /* a run, or 0 */
    const char *recipe; /* a digest of the cell's `build` and `check` keys */
    /* For whoever stores it to fill in: what else its build was seen to depend on. */
    const char *reading, *git;
} decision;

/* What earlier runs tell of a cell. */
typedef struct {
    bool failed;
    bool accepted;  /* its toolchain did not refuse it */
    long run;       /* that last decided it; 0 where no recent one did */
    double cpu_s;   /* of its last build */
    bool under_way; /* its build outlived an earlier scheduler */
} past;

/* What a run with a budget or a sample has decided. */
typedef struct {
    long cells, left_out;
    long pairs;   /* of axis values, in the cells that the toolchains do not refuse */
    long covered; /* those of them that are in a cell with a verdict */
} coverage;

extern const field coverage_fields[];

/* A build that `init` makes in order to learn from it. */
typedef struct {
    bool on;
    bool hasty;      /* it ends at the first sign that the target or the CUDA switch is not set */
    double seconds;  /* for which it goes on, once it has reached a CUDA source */
    double glance_s; /* for which it then goes through the rest without compiling */
} trial_order;

#endif
