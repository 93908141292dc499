/* What the terminal and Markdown say alike. None of it is escaped. */
#ifndef CUSWEEP_REPORT_WORDS_H
#define CUSWEEP_REPORT_WORDS_H

#include "model/run.h"

/* "fast-ops: run 12, main at 1a2b3c4d5e". */
const char *words_title(arena *a, const run_record *run);

/* A cell in a grid; "" for NULL. */
const char *words_mark(const run_cell *c);

/* What changed since the run before, and which cells are flaky. Each line starts with a word. */
text_list words_news(arena *a, const run_record *run);

/* The first bad commit of a finding's cells with its subject, or NULL. */
const char *words_first_bad(arena *a, const finding *f);

/* The command that prints a cell's log. */
const char *words_log_command(arena *a, const run_record *run, const run_cell *c);

/* "src/kernel.cu:12", or NULL. */
const char *words_place(arena *a, const result *r);

/* A kernel that became heavier, with the cells in which it did. */
typedef struct {
    const heavier_kernel *kernel; /* in the first of them */
    cell_refs cells;
} heavier_group;

typedef struct {
    heavier_group *items;
    size_t count;
} heavier_groups;

heavier_groups words_heavier(arena *a, const run_record *run);

/* A kernel's name, cut where a template has made it long. */
const char *words_kernel(arena *a, const char *name);

/* "gcc 12, 13; CUDA 12.4; sm_80": the values that any of these cells has. */
const char *words_toolchains(arena *a, const run_record *run, const cell_refs *cells);

#endif
