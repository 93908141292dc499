/* Tells a file that is no log from one in which nothing failed. */
#ifndef CUSWEEP_DIAGNOSE_FORMAT_H
#define CUSWEEP_DIAGNOSE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>

/* For a file that starts with these bytes: what it is and what to do, or NULL. */
const char *format_refusal(const unsigned char *head, size_t size);

/* The same for one that may yet hold readable lines, such as a tar archive. */
const char *format_doubt(const unsigned char *head, size_t size);

/* Whether there is more than white space and a byte order mark. */
bool format_has_words(const unsigned char *text, size_t size);

#endif
