/* The shim: cusweep in the place of nvcc, gcc and g++. It runs the cell's compilers, adds the
 * cell's target to a call that names none, and records what came of each call. */
#ifndef CUSWEEP_SHIM_SHIM_H
#define CUSWEEP_SHIM_SHIM_H

#include "sandbox/workspace.h"
#include "shim/calls.h"

/* Names the file in which a call's inner calls are to be recorded, instead of the build's. */
#define SHIM_CALLS_VARIABLE "CUSWEEP_CALLS"

/* The arguments are the set-up's path, the role, and the compiler's own. Returns its exit code. */
int shim_main(const text_list *arguments);

/* The rest is for the roles. */

typedef struct {
    arena *a;
    shim_setup setup;
    text_list words;    /* the compiler's arguments */
    const char *said;   /* the last errors of the program that it ran last, or NULL */
    bool unrecorded;    /* a call could not be recorded, so this one must not succeed */
    bool headers_noted; /* shim_note_preprocessed has seen what this call reads */
} shim;

int shim_nvcc(shim *s);
int shim_gcc(shim *s);
int shim_gxx(shim *s);
int shim_as(shim *s);

/* Runs a program with this process's descriptors and variables, and returns its exit code. */
int shim_run(shim *s, const char *program, const text_list *words);

/* Records a compiler that SIGKILL ended, or with -1 and errno one that could not be started.
 * Returns the shim's exit code. */
int shim_note_end(shim *s, const char *program, int code);

/* Waits for a compile slot, unless an outer call holds one. */
void shim_take_slot(shim *s);

/* Records what an earlier call recorded. */
void shim_record_again(shim *s, const char *lines);

/* `made.source` is a path as the compiler was given it. */
void shim_record(shim *s, call made);

/* Records the file that a call which succeeded has made. */
void shim_record_made(shim *s, const char *kind, const char *path);

/* Records what matters among the files that the preprocessor read for its output `made`. */
void shim_note_preprocessed(shim *s, const char *input, const char *made);

/* Records an input of a failed link, if it is a CUDA source or an object with device code. */
void shim_record_unlinked(shim *s, const char *input, bool is_cuda);

/* `output`, or else the name that a compiler gives to what it makes of `input`. */
const char *shim_output(const shim *s, const char *output, const char *input, const char *ending);

const char *shim_path(const shim *s, const char *relative);

/* Takes the shim's folders out of PATH and COMPILER_PATH, so that what is started next finds the
 * real tools. */
void shim_leave_path(const shim *s);

#endif
