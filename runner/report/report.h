/* Results for people and for scripts. Each function takes a run as the store returns it. */
#ifndef CUSWEEP_REPORT_REPORT_H
#define CUSWEEP_REPORT_REPORT_H

#include <stdio.h>

#include "base/document.h"

/* Adds what follows from the cells together: which are required, the summary, each failure's
 * nearest passing cell, the findings, and what is supported. The functions below expect this to
 * have been done. */
void report_derive(json_t *run);

/* The exit code that the required cells give. */
status report_status(const json_t *run);

typedef struct {
    bool colour;
    size_t width;
} terminal;

typedef void report_format(FILE *to, const json_t *run, terminal screen);

/* The grid and the findings, for a terminal. */
report_format report_print;

/* These hold the run's record too. docs/formats.md describes them. */
report_format report_csv, report_markdown, report_junit;

/* `text` in the colour of a verdict, or as it is. */
const char *report_paint(arena *a, terminal screen, const char *verdict_text, const char *text);

/* "main at 1a2b3c4d5e", or what stands for it without a commit. */
const char *report_revision(arena *a, const json_t *run);

/* Where the time went and what was saved, in a line or two. */
const char *report_effort(arena *a, const json_t *run);

/* "18 pass, 6 fail, 12 unsupported". */
const char *report_counts(arena *a, const json_t *run);

#endif
