/* Statements whose parameters and rows are JSON objects. */
#ifndef CUSWEEP_STORE_QUERY_H
#define CUSWEEP_STORE_QUERY_H

#include <sqlite3.h>
#include <time.h>

#include "store/store.h"

struct store {
    sqlite3 *db;
    const char *path;
    bool writing;  /* between store_begin and store_end */
    error failure; /* the last one while writing */
    bool unlocked; /* it is read without locks, which is right only while the file stays as it is */
    struct timespec changed; /* when that was last written */
    arena *a;
    const text_list *secrets; /* of masked_known, once a text has needed them */
};

/* Replaces the connection. */
bool query_attach(store *s, const char *name, int flags, error *err);

/* False when the file was written while it was read without locks. */
bool query_undisturbed(const store *s, error *err);

/* Runs one statement, binding each :name to that member of `parameters`, whose reference it takes.
 * Returns the rows, which belong to the arena; NULL on failure. Rows may share a value: replace
 * it, and never change it in place. */
json_t *query(arena *a, store *s, const char *sql, json_t *parameters, error *err);

/* The same without rows. */
bool query_do(store *s, const char *sql, json_t *parameters, error *err);

/* Several statements, without parameters. */
bool query_script(store *s, const char *sql, error *err);

/* Describes the connection's last failure, and returns false. */
bool query_failed(const store *s, error *err);

/* The same for content that makes no sense, unless it was the disk that failed to give it. */
bool query_damaged(const store *s, const char *how, error *err);

#endif
