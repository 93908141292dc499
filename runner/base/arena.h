/* Memory with one owner. Whatever a function allocates for its caller goes into the arena that it
 * is given, and is released with it. Running out of memory ends the process. */
#ifndef CUSWEEP_BASE_ARENA_H
#define CUSWEEP_BASE_ARENA_H

#include <stddef.h>

typedef struct arena arena;

arena *arena_new(void) __attribute__((returns_nonnull));

/* Runs the deferred calls, newest first, then releases the memory. Accepts NULL. */
void arena_free(arena *a);

/* Zeroed memory for `count` items. */
void *arena_alloc(arena *a, size_t count, size_t size) __attribute__((returns_nonnull));

/* Has `release(object)` called when the arena is freed: for what libraries allocate. */
void arena_defer(arena *a, void (*release)(void *), void *object);

/* Returns `items` with room for one more after its `count`. The array must have been grown from
 * NULL by this function alone, because its capacity is derived from `count`. */
void *arena_extend(arena *a, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

void arena_free_at_exit_of_scope(arena **a);

/* Declares an arena that is freed on every way out of the enclosing block. */
#define SCOPED_ARENA(name)                                                                         \
    arena *name __attribute__((cleanup(arena_free_at_exit_of_scope))) = arena_new() /* NOLINT */

/* Appends to any struct with `items` and `count`. Pointers into it do not survive this. */
#define LIST_ADD(a, list, ...)                                                                     \
    do {                                                                                           \
        (list)->items = arena_extend((a), (list)->items, (list)->count, sizeof *(list)->items);    \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A loop over such a list, in which `item` points at each of its items. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH(item, list)                                                                           \
    for (__typeof__(*(list)->items) *item = (list)->items,                                         \
                                    *item##_end = item ? item + (list)->count : item;              \
         item < item##_end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
