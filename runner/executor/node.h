/* A cluster's node may be unlike the scheduler's host, where the toolchains were found and probed.
 * A build then fails through no fault of its own. */
#ifndef CUSWEEP_EXECUTOR_NODE_H
#define CUSWEEP_EXECUTOR_NODE_H

#include "build/build.h"

/* Set to true in the description of a build that runs on such a node. */
#define NODE_FLAG "on_node"

/* A job's answer that blames this machine. */
json_t *node_failure(arena *a, cause why, const char *what, const char *advice);

/* Such an answer where the build did not pass and its toolchains do not work here, else NULL. */
json_t *node_doubt(arena *a, const build_order *order, const result *r, const char *scratch);

#endif
