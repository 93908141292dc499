/* Makes a file's bytes fit for libyaml, with its lines as they were. Private to matrix/. */
#ifndef CUSWEEP_MATRIX_DECODE_H
#define CUSWEEP_MATRIX_DECODE_H

#include "base/text.h"

/* UTF-16 with a mark becomes UTF-8, and JSON is respelt where YAML 1.1 is no superset of it. What
 * cannot be decoded stays as it is, for libyaml to refuse. */
buffer decode_for_yaml(arena *a, const char *text, size_t size);

#endif
