/* What only the tracer of a build can see, as records among those of the shim. */
#ifndef CUSWEEP_BUILD_OBSERVED_H
#define CUSWEEP_BUILD_OBSERVED_H

#include <sys/types.h>

/* A process of the build is about to open `path`. `outside` and `inside` are the workspace's. */
void observed_open(const char *outside, const char *inside, pid_t process, const char *path);

/* A process of the build is about to read a file of the checkout, by its path in the workspace. */
void observed_read(const char *outside, const char *path);

/* A process of the build is about to get a signal. */
void observed_signal(const char *outside, int number);

#endif
