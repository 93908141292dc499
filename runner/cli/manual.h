/* Writes the man page from the tables of commands and options, as a step of cusweep's own build. */
#ifndef CUSWEEP_CLI_MANUAL_H
#define CUSWEEP_CLI_MANUAL_H

#include "base/text.h"

#define MANUAL_COMMAND "__manual"

/* The arguments are the template, with @VERSION@ and @COMMANDS@, and the file to write. */
int manual_main(const text_list *arguments);

#endif
