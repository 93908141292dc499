/* The parts of another toolkit that a call takes, and those that the cell's lacks. */
#ifndef CUSWEEP_SHIM_TOOLKIT_PARTS_H
#define CUSWEEP_SHIM_TOOLKIT_PARTS_H

#include "shim/command_line.h"
#include "shim/shim.h"

/* What the machine lacks for a build that works elsewhere: a part of the toolkit that the probe's
 * empty kernel does without, or the right to run a program. */

/* The file that a whole toolkit has and this one lacks, if `said` is a complaint about it; or NULL.
 */
const char *lacking_part(arena *a, const toolset *tools, const char *said);

/* A program or library on a noexec mount that the log complains of from `first_line` on; or NULL.
 */
const char *lacking_right_to_run(arena *a, const char *log, long first_line);

/* By the line markers in its output. */
text_list headers_of_preprocessed(arena *a, const char *path);

/* By running a call of gcc again with -M. False where that could not be run to its end. */
bool headers_of_call(text_list *out, arena *a, const char *driver, const text_list *words);

/* `headers` are those that the preprocessor read. */
const char *other_toolkit_headers(const shim *s, const text_list *headers);

/* By the linker's search, for a call of `driver`. */
const char *other_toolkit_runtime(const shim *s, const char *driver, const gcc_line *line);

#endif
