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

#endif
