/* ccache behind the shim. Only its depend mode is safe with nvcc: otherwise it looks at one of the
 * several ways in which a source is preprocessed, and misses edits in the others. That mode checks
 * the files that a compile read, but not those that it looked for in vain, so the key also holds
 * the source as every pass of the preprocessor leaves it. */
#ifndef CUSWEEP_SHIM_CACHE_H
#define CUSWEEP_SHIM_CACHE_H

#include "shim/command_line.h"
#include "shim/shim.h"

/* A call that compiles one source into one object. */
typedef struct {
    const char *program;
    bool is_nvcc;
    text_list words;
    const char *source;
    const char *output; /* NULL where the compiler chooses the name */
} compile;

/* Runs it through the cache where there is one and the call suits it, else as it is. */
int cache_compile(shim *s, const compile *c);

/* For the shim as nvcc's host compiler, after a call that succeeded. */
void cache_note_preprocessed(const shim *s, const gcc_line *line);

/* All that decides what the compilers do, beside their arguments and the files that they read. */
const char *cache_key(const shim *s);

/* Counts the lines of ccache's log of a build. */
void cache_count(long *hits, long *misses, const char *stats_log);

/* Whether a call with these inputs is one of them, and there is a cache to keep it in. */
bool detection_applies(const shim *s, const text_list *inputs);

/* Runs the call, or repeats what it did the first time. Failures are not remembered. */
int detection_run(shim *s, const char *program, const text_list *words, const text_list *inputs,
                  const char *output);

#endif
