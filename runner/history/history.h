/* What follows from a run's cells together, and from the run before it. */
#ifndef CUSWEEP_HISTORY_HISTORY_H
#define CUSWEEP_HISTORY_HISTORY_H

#include "history/table.h"

/* Sets the summary, the effort, the findings with each failure's nearest pass, what is supported,
 * and what history_compare sets. */
void history_derive(run_record *run, arena *a);

/* Sorts the cells into the kinds of change, after store_compare. */
void history_compare(run_record *run, arena *a);

/* Whether any cell's verdict moved, or a cell came or went. */
bool history_has_news(const run_record *run);

/* The findings, each with only those of its cells that are news. */
finding_list history_news(arena *a, const run_record *run);

/* The parts of history_derive, in their order. */
void derive_neighbours(arena *a, const table *t);
void derive_findings(run_record *run, arena *a, const table *t);
void derive_support(run_record *run, arena *lasting, const table *t);

#endif
