/* What the terminal and Markdown say alike. None of it is escaped. */
#ifndef CUSWEEP_REPORT_WORDS_H
#define CUSWEEP_REPORT_WORDS_H

#include "report/table.h"

/* "fast-ops: run 12, main at 1a2b3c4d5e". */
const char *words_title(arena *a, const json_t *run);

/* A cell in a grid; "" for NULL. */
const char *words_mark(const json_t *row);

/* What changed since the run before, and which cells are flaky. Each line starts with a word. */
text_list words_news(arena *a, const json_t *run, const table *t);

/* For each finding: the first bad commit of its cells with its subject, or NULL. */
const char **words_first_bad(arena *a, const json_t *run, const table *t);

#endif
