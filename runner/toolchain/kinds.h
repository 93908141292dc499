/* The kinds of toolchain: where each is looked for, and how it is asked what it is. `path` is its
 * program, a name on PATH, or the folder of its installation; `files` gets what its fingerprint
 * must cover. */
#ifndef CUSWEEP_TOOLCHAIN_KINDS_H
#define CUSWEEP_TOOLCHAIN_KINDS_H

#include "base/process.h"
#include "model/toolchain.h"

typedef bool identifier(toolchain *out, text_list *files, arena *a, const char *path, error *err);

identifier identify_gcc, identify_clang, identify_cuda, identify_torch, identify_packages;

/* A new kind of compiler is a row in the table of these. */
typedef struct {
    const char *name;
    identifier *identify;
    const char *places[4]; /* patterns of its program on a machine; a relative one applies to each
                              folder of PATH */
    const char *package;   /* whose versions conda-forge offers; PROCESSOR stands for this one */
} toolchain_kind;

/* NULL for a name that is none. */
const toolchain_kind *toolchain_kind_named(const char *name);

/* Any of them, by its kind. */
bool identify(toolchain *out, text_list *files, arena *a, const char *kind, const char *path,
              error *err);

/* A process with none of the variables that would change a compiler's behaviour. `tool` is
 * the toolchain that it is for, where that is known already. */
process_spec identify_process(arena *a, const toolchain *tool);

/* The trimmed output of `program` for the words of `question`, whatever its exit code. Never NULL.
 * Answers are remembered for as long as the program is known to be unchanged. */
const char *identify_ask(arena *a, const char *program, const char *question);

/* `path` itself, or the first of the patterns that matches a program below it; else NULL. */
const char *identify_program(arena *a, const char *path, const char *const *patterns);

#endif
