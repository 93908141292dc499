/* Whether stored evidence lets a release through. Nothing is read or built here. */
#ifndef CUSWEEP_PLAN_GATE_H
#define CUSWEEP_PLAN_GATE_H

#include "model/run.h"

typedef enum {
    BLOCK_NONE,
    BLOCK_FAIL,
    BLOCK_UNPROVEN,
    BLOCK_UNSUPPORTED,
    BLOCK_ERROR,
    BLOCK_MISSING, /* nothing was decided at this source */
    BLOCK_STALE, /* only with another recipe, toolchain or proof, or before a change to what it read
                  */
    BLOCK_STAGE,
    BLOCK_GONE,    /* the earlier release passed it, and the matrix has it no more */
    BLOCK_EARLIER, /* the earlier release has no answer for it */
    BLOCK_COUNT
} block;

typedef struct {
    block why;
    const char *text;
    const stored_verdict *row; /* of the evidence; or NULL */
} ruling;

/* What a cell's evidence has to be about, and to show. */
typedef struct {
    const char *recipe;   /* as plan_recipe gives it */
    const toolset *tools; /* on this machine; one that is not here has no fingerprint */
    bool on_gpu;
    /* What else has changed since the row was decided, or NULL. */
    const char *(*change)(void *context, const run_cell *c);
    void *context;
} demand;

const char *block_name(block why);
status block_status(block why);

/* `rows` are the cell's, newest first. */
ruling gate_rule(arena *a, const stored_verdicts *rows, const demand *wanted);

/* The verdict that a cell has in the runs of one matrix, whatever their recipe and toolchain: its
 * latest but `error` and `pending`, else `error`; `pending` where that matrix lacks the cell. */
verdict gate_verdict(const stored_verdicts *rows, const char *name);

#endif
