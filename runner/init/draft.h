/* A matrix file while `init` works on it: each line with its reason. */
#ifndef CUSWEEP_INIT_DRAFT_H
#define CUSWEEP_INIT_DRAFT_H

#include "base/text.h"

/* The keys under `build`, in the order in which they are written. */
typedef enum {
    LINE_COMMAND,
    LINE_PACKAGE,
    LINE_PIP,
    LINE_FETCH,
    LINE_PREPARE,
    LINE_ARG,
    LINE_ENV,
    LINE_FORCE_TARGETS,
    LINE_KINDS
} line_kind;

typedef struct {
    line_kind kind;
    const char *text; /* for a variable, NAME=VALUE */
    const char *reason;
    bool sets_target;
    bool for_trials; /* it only lets them get past a download */
    bool supplies;   /* what the last trial missed */
} draft_line;

typedef struct {
    const char *name, *url, *ref, *subdir;
    text_list unreachable; /* submodules */
    const char *recipe;    /* NULL where none fits */
    draft_line *items;
    size_t count;
    bool second_best;       /* only of use where the draft offered before it changed nothing */
    bool may_fetch;         /* its trials run build.fetch */
    bool unproved;          /* no trial of it has passed */
    bool torch;             /* it has that axis */
    bool ptx;               /* the project makes nothing else */
    bool keeps_targets;     /* the project's own list has all of the axis */
    text_list sole_targets; /* the `a` and `f` targets that it is written for, if no other */
    draft_line python;      /* the one value of that axis, if it has a text */
} draft;

typedef struct {
    const char *gcc, *cuda; /* lists, as they are written */
    text_list numbers;      /* of the targets */
} draft_axes;

/* A copy with one more line. */
draft draft_with(arena *a, const draft *d, draft_line line);

/* A copy with `line` in the place of `old`, which is one of its own. */
draft draft_replacing(arena *a, const draft *d, const draft_line *old, draft_line line);

/* Whether a line has this text anywhere in it. */
bool draft_has(const draft *d, const char *text);

bool draft_sets_target(const draft *d);

/* The texts of one kind. */
text_list draft_texts(arena *a, const draft *d, line_kind kind);

/* A line of a log without the folder of the toolchains, which as a rule names the user's home. */
const char *draft_quote(arena *a, const char *said);

/* `heading` is a comment for the top, or NULL. */
const char *draft_print(arena *a, const draft *d, const draft_axes *axes, const char *heading);

#endif
