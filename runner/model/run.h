/* A run, as the store fills it and as history/ completes it. */
#ifndef CUSWEEP_MODEL_RUN_H
#define CUSWEEP_MODEL_RUN_H

#include "base/map.h"
#include "model/result.h"

enum {
    AXIS_GCC,
    AXIS_CUDA,
    AXIS_GENCODE,
    FIXED_AXES
};

enum {
    RUN_MAX_SHARDS = 1000
};

typedef enum {
    SOURCE_FOLDER,
    SOURCE_WORKTREE,
    SOURCE_COMMIT,
    SOURCE_KINDS
} source_kind;

const char *source_kind_name(source_kind kind);

/* All that a build needs to get the same files, with no network and whatever the user does to the
 * original meanwhile. */
typedef struct {
    const char *url; /* without credentials */
    const char *ref; /* as asked for, or "HEAD" */
    source_kind kind;
    const char *commit;  /* NULL for a plain folder; for a worktree, its HEAD */
    const char *tree;    /* an id of the content, submodules included; not always git's */
    const char *subject; /* the first line of the commit's message, or NULL */
    const char *subdir;  /* where to build, below the top of a checkout; may be "" */
    const char *mirrors; /* checkouts borrow objects from below this folder */
    text_list checkouts; /* private to source/: the top and each submodule */
    text_list warnings;
} source;

extern const field source_fields[];

/* "main at 1a2b3c4d5e", or what stands for it without a commit. */
const char *source_revision(arena *a, const source *from);

/* The hosts that serve a repository over HTTPS, and show a commit at REPOSITORY/commit/ID. It ends
 * with NULL. */
extern const char *const source_forges[];

/* Lines of shell for a visitor of the page, who puts their own tools between the two texts. */
typedef struct {
    const char *recipe;
    const char *source;  /* gets it, and enters the folder; NULL in a run before format 6 */
    const char *build;   /* with ${matrix.AXIS} in it */
    bool forced;         /* the project's own targets are to be replaced */
    text_list packages;  /* that it needs */
    text_list variables; /* that the visitor must set */
} build_guide;

/* What tells two projects apart whose matrix files have no name. Runs before format 6 have none. */
typedef struct {
    const char *home, *root; /* as in a lineage */
    const char *stem;        /* the file's name without its ending; NULL when it has a `name` */
    const char *place;       /* the file's folder within the source; NULL when it lies outside */
    const char *folder;      /* the file's folder; NULL for another machine's */
    const char *near;        /* the same from the state's parent, with which it moves; or NULL */
} project_identity;

typedef struct {
    long id, run;
    text_list targets;
    const char *log;
    usage usage;
} run_build;

typedef struct {
    run_build *items;
    size_t count;
} run_builds;

extern const field run_build_fields[];

typedef struct {
    const char *commit, *subject;
} first_bad;

typedef struct {
    const char *id, *text;
} nearest_pass;

/* A cell's latest verdict but `pending` and `error` as of an earlier run; `pending` without one. */
typedef struct {
    verdict verdict;
    cause cause;
    long run;
    const char *commit;
    const char *kernels; /* only at the base of --against */
} earlier_verdict;

/* A kernel that began to spill or lost occupancy. */
typedef struct {
    const char *name, *target;
    const char *text; /* "began to spill: 96 bytes" */
} heavier_kernel;

typedef struct {
    heavier_kernel *items; /* the first few */
    size_t count;
    long total;
} heavier_kernels;

typedef enum {
    CHANGE_NONE,
    CHANGE_REGRESSED,
    CHANGE_FIXED,
    CHANGE_VERDICT,
    CHANGE_ERROR,
    CHANGE_RECOVERED,
    CHANGE_ADDED, /* from here on, they are no cell's `change` */
    CHANGE_GONE,
    CHANGE_FLAKY,
    CHANGE_HEAVIER,
    CHANGE_KINDS
} change_kind;

typedef struct run_record run_record;

typedef struct {
    long run, position;
    const char *id;
    pairs axes;
    need need;
    bool selected;
    bool elsewhere; /* it belongs to a shard that the run does not hold */

    result result;
    pairs resolved; /* the exact version of each tool */
    pairs fingerprints;
    const char *log, *decided_at;
    long reused_from;       /* a run, or 0 */
    long build_id;          /* or 0 */
    const run_build *build; /* or NULL */
    const char *pack;       /* the kept build that awaits `check.gpu`, or NULL */

    /* What the verdict depends on, as in a decision. */
    const char *recipe, *inputs, *reading, *git;
    long proof;

    /* From other runs. */
    bool flaky;
    heavier_kernels heavier;
    first_bad first_bad;
    earlier_verdict was;
    verdict last;  /* as `was`, but `error` counts */
    bool compared; /* these two are set, since the verdict may not be what it was */

    /* Set by history_derive. */
    change_kind change;
    bool added;
    cause cause_in_log; /* where its neighbours have corrected the cause */
    nearest_pass nearest_pass;
    text_list varies_with;
    size_t finding; /* counted from 1; 0: none */
} run_cell;

typedef struct {
    run_cell *items;
    size_t count;
} run_cells;

typedef struct {
    run_cell **items;
    size_t count;
} cell_refs;

extern const field run_cell_fields[];

bool cell_is_required(const run_cell *c);

/* Whether its verdict makes the run exit with 1. */
bool cell_breaks(const run_record *run, const run_cell *c);

/* Whether the run's exit code waits for an answer about it, here or at the base of --against. */
bool cell_is_open(const run_record *run, const run_cell *c);

/* Whether it has a pass that `check.gpu` has not yet confirmed or refuted. */
bool cell_awaits_check(const run_cell *c);

/* Gives the cell the result of its `check.gpu`. Where that is `pending` it was not run, and its
 * notes say why. */
void cell_note_check(run_cell *c, arena *a, const result *check);

text_list cell_ids(arena *a, const cell_refs *cells);

/* A cell's axes as the matrix file has them, where clang is an axis of its own. */
pairs cell_written_axes(arena *a, const pairs *axes);

/* Cells that fail for one reason. */
typedef struct {
    const run_cell *first; /* speaks for them all */
    cell_refs cells;
    const char *extent; /* in words; NULL for a part of a finding */
} finding;

typedef struct {
    finding *items;
    size_t count;
} finding_list;

const char *finding_title(const finding *f);

/* Of the selected cells. */
typedef struct {
    status status;
    const char *text;
    size_t required, counts[VERDICT_COUNT];
} summary;

/* Where a run's time went, and what its shortcuts saved. */
typedef struct {
    usage own; /* the sums over its own builds, but for memory */
    double reused_cpu_s;
    long builds, reused, probed, grouped, groups;
} effort;

/* A toolchain that is not the one of an earlier run. The versions are NULL for packages. */
typedef struct {
    const char *kind, *value, *was, *now;
} tool_change;

/* A run beside an earlier one. */
typedef struct {
    const run_record *old; /* without its cells; NULL where there is none */
    text_list added, gone;
    struct {
        tool_change *items;
        size_t count;
    } tools;
    bool recipe; /* a cell's `build` or `check` keys differ */

    /* Set by history_compare. */
    cell_refs cells[CHANGE_KINDS];
    text_list differences;
    const char *text;
} comparison;

typedef enum {
    RUN_SWEEP,
    RUN_BISECT, /* or the base of --against: evidence, but no part of the matrix's history */
    RUN_PRUNED, /* only the cells that later runs reuse are left */
    RUN_PURPOSES
} run_purpose;

/* One sweep of those that a run consists of. */
typedef struct {
    const char *origin;
    long shard;
    const char *finished_at;
} run_part;

struct run_record {
    long number;
    const char *name;
    const char *branch; /* whose history it is part of; NULL for the matrix file's own ref */
    source source;
    source against; /* the base of --against; without it, its `url` is NULL */
    project_identity project;
    build_guide guide;
    text_list axes, tags;
    run_purpose purpose;
    coverage coverage; /* {0} without a budget or a sample */
    bool isolated, imported;
    const char *version, *started_at, *finished_at;
    double wall_s;
    run_cells cells;
    run_builds builds; /* its own, and those that it reuses */
    comparison changes;

    /* As it travels in a bundle. */
    const char *outline; /* a digest of the matrix's cells and recipe, the same on any machine */
    long shards, cell_count;
    struct {
        run_part *items;
        size_t count;
    } parts;

    /* Set by history_derive. */
    summary summary;
    effort effort;
    finding_list findings;
    text_list support; /* the passing cells in a few true sentences */
};

typedef struct {
    run_record *items;
    size_t count;
} run_list;

/* All of a run but its cells, its builds and what is derived. */
extern const field run_fields[];

/* A cell of any run at one source, for `gate`. It stands for all its equals. */
typedef struct {
    run_cell cell;
    const char *name; /* of its matrix */
    bool isolated, imported;
} stored_verdict;

typedef struct {
    stored_verdict *items;
    size_t count;
} stored_verdicts;

/* The names that cell_written_axes gives for any of its cells. */
text_list run_written_axes(arena *a, const run_record *run);

#endif
