/* The shell's completion and the man page, from the tables of commands and options. */
#ifndef CUSWEEP_CLI_COMPLETE_H
#define CUSWEEP_CLI_COMPLETE_H

#include "base/text.h"

/* Answers the shell's completion, from the tables of commands and options. */

#define COMPLETE_COMMAND "__complete"

/* The arguments are the command line up to the cursor, and the end of it that the shell will
 * replace. Prints what else the shell may offer ("files", "folders" or "nothing"), and then the
 * candidates, one to a line. */
int complete_main(const text_list *arguments);

#define MANUAL_COMMAND "__manual"

/* The arguments are the template, with @VERSION@ and @COMMANDS@, and the file to write. */
int manual_main(const text_list *arguments);

#endif
