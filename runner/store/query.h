/* Statements with named arguments, whose rows fill structs. Private to store/. */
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

typedef struct {
    const char *name; /* "" for all the members of an object */
    json_t *value;
} query_argument;

json_t *query_arguments(const query_argument *given);

/* The arguments of one statement, for each :name in it. */
#define WITH(...) query_arguments((const query_argument[]){__VA_ARGS__, {0}})
#define ARG(name, value)                                                                                                          \
    {                                                                                                                             \
#name, _Generic((value), const char *: document_string, char *: document_string, double: json_real, default: json_integer)(value) \
    }
#define ARGS_OF(record, fields)                                                                    \
    {                                                                                              \
        "", record_to_json(record, fields)                                                         \
    }

/* These take the reference to `arguments`, which may be NULL. Each column of a row sets the field
 * of its name. Rows may share a list: replace it, and never change it in place. */
bool query_list(void *list, size_t item_size, const field *fields, arena *a, store *s,
                const char *sql, json_t *arguments, error *err);
#define QUERY_ROWS(list, ...) query_list((list), sizeof *(list)->items, __VA_ARGS__)

/* For a statement with one row at most. Without one, `record` stays as it is. */
bool query_row(void *record, const field *fields, arena *a, store *s, const char *sql,
               json_t *arguments, error *err);

/* The first column of all rows, and of the one row or else 0. */
bool query_texts(text_list *out, arena *a, store *s, const char *sql, json_t *arguments,
                 error *err);
bool query_number(long *out, store *s, const char *sql, json_t *arguments, error *err);

bool query_do(store *s, const char *sql, json_t *arguments, error *err);

/* Calls `visit` for each row, until that fails. */
typedef bool row_visitor(void *context, sqlite3_stmt *row, error *err);
bool query_each(row_visitor *visit, void *context, store *s, const char *sql, json_t *arguments,
                error *err);

/* Several statements, without parameters. */
bool query_script(store *s, const char *sql, error *err);

/* Describes the connection's last failure, and returns false. */
bool query_failed(const store *s, error *err);

/* The same for content that makes no sense, unless it was the disk that failed to give it. */
bool query_damaged(const store *s, const char *how, error *err);

/* Fills the run's cells and builds. */
bool store_read_cells(run_record *run, arena *a, store *s, error *err);

/* What store_compare does for a run with --against. */
void store_compare_against(run_record *run, arena *a);

#define TAGS_OF_RUN                                                                                \
    "(SELECT json_group_array(tag) FROM (SELECT tag FROM tags WHERE tags.name = runs.name AND "    \
    "commit_id = json_extract(source, '$.commit') AND json_extract(source, '$.kind') = 'commit' "  \
    "ORDER BY tag)) AS tags"

#endif
