/* Whether the user trusts a repository that belongs to someone else. */
#ifndef CUSWEEP_SOURCE_TRUST_H
#define CUSWEEP_SOURCE_TRUST_H

#include <stdbool.h>

/* By safe.directory, in the forms that today's git knows and libgit2 1.5 does not; or because a CI
 * service has made that checkout for this job. `path` has no links. */
bool trust_covers(const char *path);

#endif
