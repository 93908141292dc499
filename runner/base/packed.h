/* What is inside a zip or tar archive, or a compressed file. */
#ifndef CUSWEEP_BASE_PACKED_H
#define CUSWEEP_BASE_PACKED_H

#include <stdbool.h>

/* `copy` is a file with the member's content, until the call returns. */
typedef void member_visitor(void *context, const char *name, const char *copy);

/* Visits each member, with its copy in the folder `scratch`. Any other file has none. False if some
 * could not be unpacked. */
bool packed_visit(const char *path, const char *scratch, member_visitor *visit, void *context);

#endif
