/* The files of the compiler cache. Losing one costs only time, so nothing here fails. */
#ifndef CUSWEEP_SHIM_MEMO_H
#define CUSWEEP_SHIM_MEMO_H

#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    char *data; /* with a NUL after it, once it was read */
    size_t size;
} memo_part;

typedef struct {
    memo_part *items;
    size_t count;
} memo;

void memo_add_text(arena *a, memo *to, const char *text);

/* A key is a digest. One that is absent or damaged has no parts. */
memo memo_read(arena *a, const char *folder, const char *key);

void memo_write(const char *folder, const char *key, const memo *kept);

/* The same for one text; NULL where there is none. */
const char *memo_read_text(arena *a, const char *folder, const char *key);
void memo_write_text(const char *folder, const char *key, const char *text);

/* Takes the right to make a memo, until the arena is freed or the process dies. False when another
 * process has it. */
bool memo_claim(arena *a, const char *folder, const char *key);

/* Waits until no other process has that right. */
void memo_await(const char *folder, const char *key);

/* Removes the memos that were used longest ago, until the rest fit. Builds may be running. */
void memo_trim(const char *folder, long long most_bytes);

#endif
