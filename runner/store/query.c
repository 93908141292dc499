#include "store/query.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "store/masked.h"

static const char *remedy(int code)
{
    switch (code) {
    case SQLITE_FULL:
        return "; free some space, then run the command again";
    case SQLITE_BUSY:
        return "; another program is writing to it: run the command again when that has ended";
    default:
        return "";
    }
}

/* SQLite calls a page that the disk would not give it malformed. Only the file knows better. */
static bool was_unreadable(const store *s)
{
    static const int files[] = {SQLITE_FCNTL_FILE_POINTER, SQLITE_FCNTL_JOURNAL_POINTER};
    int reason = 0;
    for (size_t i = 0; reason != EIO && i < COUNT_OF(files); i++) {
        sqlite3_file *file = NULL;
        if (sqlite3_file_control(s->db, "main", files[i], (void *)&file) == SQLITE_OK && file &&
            file->pMethods) {
            file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &reason);
        }
    }
    return reason == EIO;
}

bool query_undisturbed(const store *s, error *err)
{
    struct stat now;
    return !s->unlocked ||
           (stat(s->path, &now) == 0 && now.st_mtim.tv_sec == s->changed.tv_sec &&
            now.st_mtim.tv_nsec == s->changed.tv_nsec) ||
           error_set(err, STATUS_NO_ANSWER, "%s changed while it was read; run the command again",
                     s->path);
}

bool query_attach(store *s, const char *name, int flags, error *err)
{
    sqlite3_close(s->db);
    return sqlite3_open_v2(name, &s->db, flags, NULL) == SQLITE_OK || query_failed(s, err);
}

bool query_damaged(const store *s, const char *how, error *err)
{
    if (!query_undisturbed(s, err)) {
        return false;
    }
    if (was_unreadable(s)) {
        errno = EIO;
        return error_system(err, "cannot read %s", s->path);
    }
    return error_set(err, STATUS_NO_ANSWER,
                     "%s is damaged (%s); it was left as it is: move it aside to start afresh",
                     s->path, how);
}

bool query_failed(const store *s, error *err)
{
    SCOPED_ARENA(a);
    int code = sqlite3_errcode(s->db) & 0xff;
    const char *words = text_copy(a, sqlite3_errmsg(s->db));
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        return query_damaged(s, words, err);
    }
    /* SQLite has the same words for a full disk, a broken one and a missing permission. */
    int reason = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(s->db) : 0;
    /* When it cannot create a file it tries to read it, and remembers only that it is not there. */
    reason = code == SQLITE_CANTOPEN && reason == ENOENT ? file_try_room(s->path, 0) : reason;
    error_describe(err, STATUS_NO_ANSWER, "%s: %s%s%s", s->path, words,
                   reason ? text_format(a, " (%s)", strerror(reason)) : "",
                   remedy(reason == ENOSPC || reason == EDQUOT ? SQLITE_FULL : code));
    err->system_code = code == SQLITE_FULL ? ENOSPC : reason;
    return false;
}

static bool statement_failed(store *s, error *err)
{
    query_failed(s, err);
    s->failure = *err;
    return false;
}

/* After some failures, even of a read whose caller does not care, SQLite has rolled the transaction
 * back. The statements that follow would then each be committed alone. */
static bool may_go_on(const store *s, error *err)
{
    if (s->writing && sqlite3_get_autocommit(s->db)) {
        *err = s->failure;
        return false;
    }
    return true;
}

static int bind_value(arena *a, sqlite3_stmt *statement, int index, const json_t *value)
{
    if (!value || json_is_null(value)) {
        return sqlite3_bind_null(statement, index);
    }
    if (json_is_integer(value) || json_is_boolean(value)) {
        return sqlite3_bind_int64(statement, index,
                                  json_integer_value(value) + json_is_true(value));
    }
    if (json_is_real(value)) {
        return sqlite3_bind_double(statement, index, json_real_value(value));
    }
    const char *text = json_is_string(value) ? json_string_value(value) : document_dump(a, value);
    return sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC);
}

static json_t *column_value(sqlite3_stmt *statement, int index)
{
    const char *declared = sqlite3_column_decltype(statement, index);
    int type = sqlite3_column_type(statement, index);
    if (type == SQLITE_INTEGER) {
        sqlite3_int64 number = sqlite3_column_int64(statement, index);
        return text_equal(declared, "BOOLEAN") ? json_boolean(number) : json_integer(number);
    }
    if (type == SQLITE_FLOAT) {
        return json_real(sqlite3_column_double(statement, index));
    }
    const char *text = (const char *)sqlite3_column_text(statement, index);
    json_t *parsed = text && text_equal(declared, "JSON_TEXT") ? json_loads(text, 0, NULL) : NULL;
    return parsed ? parsed : document_string(text);
}

static json_t *public_value(store *s, sqlite3_stmt *statement, int index)
{
    static const char *const quoting[] = {"evidence", "advice", "notes", NULL};
    json_t *value = column_value(statement, index);
    if (!text_among(sqlite3_column_name(statement, index), quoting)) {
        return value;
    }
    if (!s->secrets) {
        text_list *known = arena_alloc(s->a, 1, sizeof *known);
        *known = masked_known(s->a, path_parent(s->a, s->path));
        s->secrets = known;
    }
    return masked_value(s->secrets, value);
}

/* A column's latest text, and its value, which a row owns. */
typedef struct {
    buffer text;
    json_t *value;
} latest;

/* Neighbouring cells mostly have the same tools and the same outcome. */
static json_t *shared_value(arena *a, store *s, latest *above, sqlite3_stmt *statement, int index)
{
    const char *text = sqlite3_column_type(statement, index) == SQLITE_TEXT
                           ? (const char *)sqlite3_column_text(statement, index)
                           : NULL;
    if (!text) {
        return column_value(statement, index);
    }
    if (above->value && text_equal(text, buffer_text(&above->text))) {
        return json_incref(above->value);
    }
    above->text.size = 0;
    buffer_add(a, &above->text, text, strlen(text));
    above->value = public_value(s, statement, index);
    return above->value;
}

static json_t *read_row(arena *a, store *s, latest *above, sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        json_object_set_new(row, sqlite3_column_name(statement, i),
                            shared_value(a, s, &above[i], statement, i));
    }
    return row;
}

json_t *query(arena *a, store *s, const char *sql, json_t *parameters, error *err)
{
    SCOPED_ARENA(scratch);
    document_own(scratch, parameters);
    if (!may_go_on(s, err)) {
        return NULL;
    }
    json_t *rows = document_own(a, json_array());
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(s->db, sql, -1, &statement, NULL);
    for (int i = 1; code == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i) + 1;
        code = bind_value(scratch, statement, i, json_object_get(parameters, name));
    }
    latest *above = arena_alloc(scratch, (size_t)sqlite3_column_count(statement), sizeof *above);
    while ((code == SQLITE_OK || code == SQLITE_ROW) &&
           (code = sqlite3_step(statement)) == SQLITE_ROW) {
        json_array_append_new(rows, read_row(scratch, s, above, statement));
    }
    bool done = code == SQLITE_DONE ? query_undisturbed(s, err) : statement_failed(s, err);
    sqlite3_finalize(statement);
    return done ? rows : NULL;
}

bool query_do(store *s, const char *sql, json_t *parameters, error *err)
{
    SCOPED_ARENA(scratch);
    return query(scratch, s, sql, parameters, err);
}

bool query_script(store *s, const char *sql, error *err)
{
    return may_go_on(s, err) &&
           (sqlite3_exec(s->db, sql, NULL, NULL, NULL) == SQLITE_OK || statement_failed(s, err));
}

bool store_begin(store *s, error *err)
{
    if (!query_script(s, "BEGIN IMMEDIATE", err)) {
        return false;
    }
    s->writing = true;
    return true;
}

bool store_end(store *s, bool keep, error *err)
{
    bool kept = keep && query_script(s, "COMMIT", err);
    s->writing = false;
    if (kept) {
        return true;
    }
    /* It fails when SQLite has rolled back already, which is as good. */
    error ignored;
    query_script(s, "ROLLBACK", &ignored);
    return false;
}
