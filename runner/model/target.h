/* Targets: what the gencode axis holds, and which GPU runs which. A GPU is named by its compute
 * capability, such as 86 for 8.6. */
#ifndef CUSWEEP_MODEL_TARGET_H
#define CUSWEEP_MODEL_TARGET_H

#include "base/text.h"

/* One piece of device code: sm_90a is {90, 'a', false}, and compute_80 is {80, 0, true}. */
typedef struct {
    int number;
    char suffix; /* 'a', 'f' or 0 */
    bool ptx;
} target_part;

/* Ordered by number, then suffix, a cubin before its PTX; no part is repeated. */
typedef struct {
    target_part *items;
    size_t count;
} target;

/* Reads a normalised target such as "sm_75+sm_86+compute_86". It has no parts if `id` is not one.
 */
target target_parse(arena *a, const char *id);

char *target_part_id(arena *a, target_part part);

/* The normalised form of these parts, which may be in any order and may repeat. */
char *target_id(arena *a, target parts);

/* Orders normalised targets for display, by their numbers. */
int target_compare(const char *left, const char *right);

/* The parts of a target that this GPU can run. */
text_list target_runnable_parts(arena *a, const char *target_id, int gpu);

/* What the driver takes from a fat binary with these parts: none, or several where its choice
 * among them is not documented. */
text_list target_driver_choice(arena *a, const text_list *parts, int gpu);

/* The nvcc flags for a normalised target. */
text_list target_flags(arena *a, const char *target_id);

/* The names that target_spelling knows. It ends with NULL. */
extern const char *const target_spellings[];

/* A target as projects want it: number, dotted, cmake or flags. */
const char *target_spelling(arena *a, const char *target_id, const char *spelling);

/* Whether a text has this GPU's number by itself, as 80 or 8.0. */
bool target_is_mentioned(const char *text, int number);

#endif
