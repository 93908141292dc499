/* The shim: cusweep in the place of nvcc, gcc and g++. It runs the cell's compilers, adds the
 * cell's target to a call that names none, and records what came of each call. */
#ifndef CUSWEEP_SHIM_SHIM_H
#define CUSWEEP_SHIM_SHIM_H

#include "sandbox/workspace.h"
#include "shim/calls.h"

/* Names the file in which a call's inner calls are to be recorded, instead of the build's. */
#define SHIM_CALLS_VARIABLE "CUSWEEP_CALLS"

/* Set within a call that is to share no work. */
#define SHIM_ALONE_VARIABLE "CUSWEEP_ALONE"

/* How the names of the shim's own files in WORK_TMP begin. */
#define SHIM_SCRATCH "cusweep-"

/* The arguments are the set-up's path, the role, and the compiler's own. Returns its exit code. */
int shim_main(const text_list *arguments);

/* The rest is for the roles. */

typedef struct {
    arena *a;
    shim_setup setup;
    text_list words;    /* the compiler's arguments */
    const char *said;   /* the last errors of the program that it ran last, or NULL */
    const char *held;   /* all of them, where they have not been passed on; or NULL */
    arena *slot;        /* holds its compile slot, or is NULL */
    int depth;          /* how many pieces of work it is within */
    bool traced;        /* the build is, so shim/footprint.h knows what its programs use */
    bool unrecorded;    /* a call could not be recorded, so this one must not succeed */
    bool headers_noted; /* what this call reads is recorded */
} shim;

int shim_nvcc(shim *s);
int shim_gcc(shim *s);
int shim_gxx(shim *s);
int shim_as(shim *s);

/* Runs a program with this process's descriptors and variables, and returns its exit code. */
int shim_run(shim *s, const char *program, const text_list *words);

enum {
    SHIM_OUT_OF_PATIENCE = -1
};

/* The same, but its errors are held. One that prints anything else, or very much, is run again as
 * it is. With `patience_s` above 0, it is ended after that time. */
int shim_run_held(shim *s, const char *program, const text_list *words, double patience_s);

/* Passes on what is held, and returns `code`. */
int shim_release(shim *s, int code);

/* Records a compiler that SIGKILL ended, or with -1 and errno one that could not be started.
 * Returns the shim's exit code. */
int shim_note_end(shim *s, const char *program, int code);

/* Waits for a compile slot, unless an outer call holds one. */
void shim_take_slot(shim *s);

/* Takes a slot and then, until `turn` is freed, the right to make the memo of this key. Where
 * another process has that, it gives up the slot and waits for the other to end. The slot comes
 * first, so that no build waits for one that waits for a slot. Accepts NULL for the key. */
void shim_take_turn(shim *s, arena *turn, const char *key);

/* Records what an earlier call recorded. */
void shim_record_again(shim *s, const char *lines);

/* `made.source` is a path as the compiler was given it. */
void shim_record(shim *s, call made);

/* Records the file that a call which succeeded has made. */
void shim_record_made(shim *s, const char *kind, const char *path);

/* Records an input of a failed link, if it is a CUDA source or an object with device code. */
void shim_record_unlinked(shim *s, const char *input, bool is_cuda);

/* `output`, or else the name that a compiler gives to what it makes of `input`. */
const char *shim_output(const shim *s, const char *output, const char *input, const char *ending);

const char *shim_path(const shim *s, const char *relative);

/* A name for a file that is this process's alone. */
const char *shim_scratch(const shim *s, const char *ending);

/* Takes a folder of the workspace out of the list in a variable. */
void shim_leave_folder(const shim *s, const char *variable, const char *ours);

/* Takes the shim's folders out of PATH and COMPILER_PATH, so that what is started next finds the
 * real tools. */
void shim_leave_path(const shim *s);

#endif
