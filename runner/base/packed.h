/* What is inside a zip or tar archive, or a compressed file. */
#ifndef CUSWEEP_BASE_PACKED_H
#define CUSWEEP_BASE_PACKED_H

#include <archive.h>
#include <stdbool.h>

/* Has a reader undo the usual compressions, and take what is no archive for one member. */
void packed_support(struct archive *reader);

/* `copy` is a file with the member's content, until the call returns. */
typedef void member_visitor(void *context, const char *name, const char *copy);

/* Visits each member, and the members of those, with its copy in the folder `scratch`. Any other
 * file has none. False if some could not be unpacked, or lie too deep. */
bool packed_visit(const char *path, const char *scratch, member_visitor *visit, void *context);

#endif
