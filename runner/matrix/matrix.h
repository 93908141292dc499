/* The matrix file: read, checked, and expanded into cells. Nothing here touches the machine. */
#ifndef CUSWEEP_MATRIX_MATRIX_H
#define CUSWEEP_MATRIX_MATRIX_H

#include "model/result.h"
#include "model/run.h"

/* Past these a file is refused. docs/matrix.md lists them. */
enum {
    MATRIX_MAX_BYTES = 1 << 20,
    MATRIX_MAX_DEPTH = 32,
    MATRIX_MAX_NODES = 100000,           /* keys, values, lists and mappings, aliases expanded */
    MATRIX_MAX_EXPANDED_BYTES = 4 << 20, /* their text, aliases expanded */
    MATRIX_MAX_KEYS = 1000,              /* in one mapping */
    MATRIX_MAX_ANCHORS = 1000,
    MATRIX_MAX_AXES = 16,
    MATRIX_MAX_SELECTORS = 1000,  /* in one list */
    MATRIX_MAX_CHOICES = 100,     /* for one key of a selector */
    MATRIX_MAX_VALUES = 100000,   /* of all axes and selectors together */
    MATRIX_MAX_VALUE_TEXT = 1000, /* the characters of one item of an axis or selector */
    MATRIX_MAX_ID = 200,
    MATRIX_MAX_CELLS = 1000000 /* before `exclude`, and with `include` */
};

#define KEEP_WHEEL "wheel"

/* In `args` and `env`: where the recipe runs, and the prefix of `build.packages`. */
#define FOLDER_PROJECT "${folder.project}"
#define FOLDER_PACKAGES "${folder.packages}"

/* The `build` and `check` keys. Absent texts are NULL. */
typedef struct {
    const char *recipe; /* "command" when only a command is given */
    const char *fetch, *prepare, *command;
    text_list args;
    text_list env; /* NAME=VALUE */
    text_list
        fetch_env; /* the names of those that are the same in all cells, if there is a `fetch` */
    text_list pass_env, secrets; /* names only: whoever builds reads the values */
    text_list show;              /* absolute paths that the sandbox is not to hide */
    text_list packages, pip, artifacts;
    text_list keep; /* patterns, or KEEP_WHEEL */
    bool force_targets, network;
    bool draft; /* no build has borne these keys out */
    long timeout_s;
    const char *check_load, *check_gpu;
} matrix_build;

extern const field matrix_build_fields[];

#define PIN_TORCH_INDEX "torch-index"

/* One entry under `toolchains`. It has a path or an image. */
typedef struct {
    const char *axis;    /* gcc, clang, cuda or torch; or PIN_TORCH_INDEX, whose path is a URL */
    const char *version; /* normalised */
    const char *path;    /* absolute, or a bare program name to find on PATH */
    const char *image;
} matrix_pin;

typedef struct {
    matrix_pin *items;
    size_t count;
} matrix_pins;

/* The `notify` key. */
typedef struct {
    const char *command; /* a shell script, or NULL */
    bool always;         /* after every run, not only on a change */
    long timeout_s;
} matrix_notify;

typedef struct {
    const char *name;   /* the `name` key, else the file's name without its ending */
    const char *file;   /* without that key, the file's own name; else NULL */
    const char *digest; /* of what the file means: comments and layout do not change it */
    const char *url;    /* a URL, or an absolute path */
    const char *ref;    /* NULL when absent */
    const char *subdir; /* relative, inside the source; "" when absent */
    text_list skip_submodules;
    matrix_build build;
    matrix_pins pins;
    const char *path;   /* of the file, absolute */
    const char *folder; /* that holds the file */
    matrix_notify notify;
    const struct matrix_slurm *slurm; /* as it is below */
    const struct matrix_rules *rules; /* the axes and selectors, for matrix_expand */
    text_list warnings;
} matrix;

/* Reads the text of the file at `path`. A mistake is STATUS_USAGE, as "path:line:column: ...". */
bool matrix_parse(matrix *out, arena *a, const char *path, const char *text, size_t size,
                  error *err);

/* A version of `axis` as people write it ("gcc-12", "v12.4", "cu124"), normalised; or NULL.
 * "latest" is one, except for Python. CUDA keeps two numbers: nvcc does not report the third. */
const char *matrix_version(arena *a, const char *axis, const char *written);

typedef struct {
    const char *id;
    const char **values; /* one for each axis of its grid, normalised */
    need need;
    bool selected;  /* true until grid_select narrows the grid */
    bool elsewhere; /* --shard gave it to another part, which is why it is not selected */
} cell;

typedef struct {
    text_list axes; /* gcc, cuda, gencode, then torch if present, then the rest alphabetically */
    cell *items;
    size_t count;
    text_list warnings;
    struct grid_domain *domain; /* private to matrix/ */
} grid;

/* What only the machine knows. It is asked no more than the file makes necessary. */
typedef struct {
    /* The values that `all` stands for. For the gencode axis, `cudas` holds the CUDA axis. */
    bool (*all)(text_list *out, void *context, const char *axis, const text_list *cudas,
                error *err);
    /* The version that `latest`, or a value less precise than a selector, stands for; or NULL. */
    const char *(*exact)(void *context, const char *axis, const char *value);
    void *context;
} matrix_offer;

/* The cells in the file's order, the last axis turning fastest; then those that `include` adds.
 * A selector that matches no cell, and a matrix without cells, are STATUS_USAGE. */
bool matrix_expand(grid *out, arena *a, const matrix *m, const matrix_offer *offer, error *err);

/* The cells of a stored run, for grid_select. */
grid grid_of_run(arena *a, const run_record *run);

/* Keeps selected only the cells that match one of `only`: each is a selector such as
 * "gcc=13,cuda=12.9" or a glob of ids. One that matches nothing is STATUS_USAGE.
 * `g` comes from matrix_expand, and may gain warnings. An empty `only` changes nothing. */
bool grid_select(grid *g, const text_list *only, const matrix_offer *offer, error *err);

/* The value of the cell on an axis, or NULL when the grid has no such axis. */
const char *grid_value(const grid *g, const cell *c, const char *axis);

/* `m->build` for one cell: each ${matrix.AXIS} in it is replaced by the cell's value. */
matrix_build matrix_build_for(arena *a, const matrix *m, const grid *g, const cell *c);

/* The request for an axis value, with the entry of `pins` that serves it. */
toolchain_request toolchain_request_for(const matrix_pins *pins, const char *kind,
                                        const char *version);

/* The same for a value of the axis of host compilers. */
toolchain_request compiler_request_for(const matrix_pins *pins, const char *value);

/* The `slurm` key: what to ask of a cluster. It changes no verdict, and is in no digest. */

/* What one kind of job asks for. Whatever the file leaves open is NULL or 0. */
typedef struct {
    const char *partition, *account;
    const char *gres;
    long time_s, memory_mb, cores;
    text_list args; /* more options of sbatch */
} matrix_slurm_request;

typedef struct matrix_slurm {
    matrix_slurm_request *items; /* that of builds, then one for each kind of GPU */
    size_t count;
    long jobs; /* builds in the queue at once */
    long attempts;
    long poll_s;
    const char *scratch; /* may name variables of the node; or NULL */
} matrix_slurm;

/* The seconds of "90", "45s", "1.5h" or "1h 30m"; 0 for anything else. */
double matrix_duration(arena *a, const char *at);

#endif
