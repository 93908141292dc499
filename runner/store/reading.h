/* Opening the database so that nothing in the state folder is made or changed. Private to store/.
 */
#ifndef CUSWEEP_STORE_READING_H
#define CUSWEEP_STORE_READING_H

#include "store/store.h"

/* Left to itself, SQLite makes -wal and -shm even for a reader. They would be that user's, and keep
 * the owner from writing; and a full disk has no room for them. */
bool reading_attach(store *s, error *err);

/* From here on `s` is a private copy in memory. */
bool reading_move_to_copy(store *s, error *err);

/* Removes the -wal and -shm that another user's reader has left, if they hold nothing. */
void reading_clear_leftovers(const store *s);

#endif
