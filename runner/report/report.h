/* Results for people and for scripts. Each function takes a run that history_derive has completed.
 */
#ifndef CUSWEEP_REPORT_REPORT_H
#define CUSWEEP_REPORT_REPORT_H

#include "model/run.h"

typedef struct {
    bool colour;
    size_t width;
} terminal;

/* Colour only on a terminal, and never with NO_COLOR. */
terminal terminal_of(FILE *stream);
bool terminal_is_live(FILE *stream); /* whether a line can be redrawn there */

/* The grid and the findings. All but the first hold the run's record too. */
void report_table(FILE *to, const run_record *run);
void report_json(FILE *to, const run_record *run);
void report_csv(FILE *to, const run_record *run);
void report_markdown(FILE *to, const run_record *run);
void report_junit(FILE *to, const run_record *run);

/* For a pull request: GitHub's workflow commands, and the Markdown of a run with --against. */
void report_github(FILE *to, const run_record *run);
void report_comment(FILE *to, const run_record *run);

/* The names of those, ended by NULL. The first is the default. */
extern const char *const report_formats[];
void report_print(FILE *to, const run_record *run, const char *format);

/* As schemas/results.schema.json and diff.schema.json describe them. They belong to the arena. */
json_t *report_document(arena *a, const run_record *run);
json_t *report_diff(arena *a, const run_record *run);

/* What changed, for a terminal, a mail or a chat. */
const char *changes_subject(arena *a, const run_record *run);
const char *changes_text(arena *a, const run_record *run, bool markdown);

/* `text` in the colour of a verdict, or as it is. */
const char *report_paint(arena *a, terminal screen, verdict v, const char *text);

/* Where the time went and what was saved, in a line or two. */
const char *report_effort(arena *a, const run_record *run);

/* "18 pass, 6 fail, 12 unsupported". */
const char *report_counts(arena *a, const run_record *run);

/* Verdicts in the order in which they are shown. */
extern const verdict report_verdicts[VERDICT_COUNT];

#endif
