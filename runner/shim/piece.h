/* A piece of compiler work, which is done once for all cells and nights: a whole call, or one of
 * nvcc's steps. The first build to need it runs it, and the others wait without a compile slot.
 * Failures are never kept. */
#ifndef CUSWEEP_SHIM_PIECE_H
#define CUSWEEP_SHIM_PIECE_H

#include "shim/memo.h"
#include "shim/shim.h"

typedef struct piece piece;

struct piece {
    const char *program;
    text_list words;

    /* What decides its outcome, beside the files that it is seen to use. */
    text_list facts;
    memo inputs; /* the content of nvcc's own files; it is changed */
    /* The words that define __CUDA_ARCH__ and __CUDA_ARCH_LIST__, where they are not in `facts`.
     * They count only if something that it reads asks for their values. */
    text_list targets;

    text_list outputs; /* in a traced build, the files that it was seen to leave are added */
    text_list reads;   /* where the build is not traced, the other files that count */

    bool is_call;      /* of the project's, and counted as such */
    bool in_steps;     /* it has pieces of its own, which take the slots and the turns */
    bool only_for_all; /* not worth keeping unless it serves all targets */

    /* Does it, with shim_run_held, and may set `unfit`. NULL: the program is run with the words. */
    int (*run)(shim *s, piece *work);
    void *context;

    /* Afterwards. */
    bool unfit;     /* for the cache */
    bool recalled;  /* from there */
    double seconds; /* of CPU, that it took when it was run */
};

/* Whether this build shares work. */
bool piece_can_share(const shim *s);

/* Returns its exit code, and leaves what it said for shim_release. */
int piece_do(shim *s, piece *work);

/* Adds a file to the inputs. False where it cannot be read. */
bool piece_add_input(const shim *s, piece *work, const char *path);

/* Whether the word is one for `targets`. */
bool piece_names_targets(const char *word);

/* Counts the lines of a build's WORK_CACHE_LOG. */
void piece_count(long *hits, long *misses, const char *log);

#endif
