/* Text from logs and repositories, made harmless for each format. In all of them a byte that is not
 * UTF-8 becomes '?', and a control character other than a tab or a line's end becomes U+FFFD.
 * NULL is "". */
#ifndef CUSWEEP_REPORT_ESCAPE_H
#define CUSWEEP_REPORT_ESCAPE_H

#include "base/arena.h"

/* On one line, and otherwise as it is: for a terminal. */
const char *escape_line(arena *a, const char *text);

/* A field, which a spreadsheet does not take for a formula. */
const char *escape_csv(arena *a, const char *text);

/* For an attribute in double quotes, or for content. */
const char *escape_xml(arena *a, const char *text);

/* A relative path, for an address. */
const char *escape_url(arena *a, const char *path);

/* Plain text within a line or a table's cell. It must not start the line. */
const char *escape_markdown(arena *a, const char *text);

/* A code span, outside tables. GitHub links no @name or #number in one. */
const char *escape_markdown_code(arena *a, const char *text);

#endif
