/* What changed between two runs. */
#ifndef CUSWEEP_REPORT_CHANGES_H
#define CUSWEEP_REPORT_CHANGES_H

#include "report/report.h"

/* Turns the `compared` of store_compare into `changes`. The last part of report_derive. */
void report_changes(json_t *run);

/* A run's changes as a document of their own, which schemas/diff.schema.json describes. */
json_t *changes_document(arena *a, const json_t *run);

/* Whether it tells of any cell whose verdict moved, or that came or went. */
bool changes_any(const json_t *diff);

/* That document for people. */
const char *changes_subject(arena *a, const json_t *diff);
const char *changes_text(arena *a, const json_t *diff, bool markdown);

#endif
