/* What the commands that show a run have in common. */
#ifndef CUSWEEP_CLI_SHOW_H
#define CUSWEEP_CLI_SHOW_H

#include "cli/cli.h"
#include "report/report.h"
#include "store/store.h"

/* Colour only on a terminal, and never with NO_COLOR. */
terminal show_terminal(FILE *stream);
bool show_is_live(FILE *stream); /* whether a line can be redrawn there */

/* A run with all that is derived from it; run 0 is the latest. NULL on failure. */
json_t *show_read_since(arena *a, store *s, long run, baseline since, error *err);

/* The same, compared with the run before it. */
json_t *show_read(arena *a, store *s, long run, error *err);

/* The run that --run or --name asks for, else the latest. 0 on failure. */
long show_run_asked(const invocation *asked, store *s, error *err);

/* That run of --state. */
json_t *show_read_asked(const invocation *asked, error *err);

/* The cell that the first operand names, with nothing derived. Without --run it is of the latest
 * run that decided it. NULL on failure. */
const json_t *show_cell_asked(const json_t **run, const invocation *asked, error *err);

/* Writes STATE/site, with the run that stands for the latest matrix on its first page. `fresh` is a
 * run that was just swept, which takes that place if it is of its file's own ref; or NULL. */
bool show_site(store *s, const json_t *fresh, const char *state, error *err);

/* What show_run can print. */
extern const char *const show_formats[];

/* Prints it in the format that was asked for. */
void show_run(const invocation *asked, const json_t *run);

#endif
