#include "store/query.h"

#include <assert.h>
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
    if (json_is_null(value)) {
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
    return sqlite3_bind_text(statement, index, text,
                             json_is_string(value) ? (int)json_string_length(value) : -1,
                             SQLITE_STATIC);
}

json_t *query_arguments(const query_argument *given)
{
    json_t *all = json_object();
    for (; given->name; given++) {
        if (*given->name) {
            json_object_set_new(all, given->name, given->value);
        } else {
            json_object_update_new(all, given->value);
        }
    }
    return all;
}

bool query_each(row_visitor *visit, void *context, store *s, const char *sql, json_t *arguments,
                error *err)
{
    SCOPED_ARENA(scratch);
    document_own(scratch, arguments);
    if (!may_go_on(s, err)) {
        return false;
    }
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(s->db, sql, -1, &statement, NULL);
    for (int i = 1; code == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++) {
        const json_t *value =
            json_object_get(arguments, sqlite3_bind_parameter_name(statement, i) + 1);
        assert(value);
        code = bind_value(scratch, statement, i, value);
    }
    bool fine = true;
    while (fine && (code == SQLITE_OK || code == SQLITE_ROW) &&
           (code = sqlite3_step(statement)) == SQLITE_ROW) {
        fine = !visit || visit(context, statement, err);
    }
    fine = fine && (code == SQLITE_DONE ? query_undisturbed(s, err) : statement_failed(s, err));
    sqlite3_finalize(statement);
    return fine;
}

bool query_do(store *s, const char *sql, json_t *arguments, error *err)
{
    return query_each(NULL, NULL, s, sql, arguments, err);
}

typedef struct {
    field f;
    buffer text; /* that it had in the row before */
} column;

typedef struct {
    arena *a, *scratch;
    store *store;
    const field *fields;
    void *into; /* a list or, without `item_size`, one record */
    size_t item_size;
    column *columns;
} row_reader;

static json_t *masked(store *s, json_t *value)
{
    if (!s->secrets) {
        text_list *known = arena_alloc(s->a, 1, sizeof *known);
        *known = masked_known(s->a, path_parent(s->a, s->path));
        s->secrets = known;
    }
    return masked_value(s->secrets, value);
}

static json_t *text_value(store *s, const field *f, const char *text)
{
    static const char *const quoting[] = {"evidence", "advice", "notes", NULL};
    json_t *value = f->type == FIELD_TEXT || f->type == FIELD_NAME ? document_string(text)
                                                                   : json_loads(text, 0, NULL);
    return text_among(f->key, quoting) ? masked(s, value) : value;
}

/* Neighbouring cells mostly have the same tools and the same outcome, and then share them. */
static bool read_column(const row_reader *r, char *record, sqlite3_stmt *row, int index)
{
    column *c = &r->columns[index];
    int type = sqlite3_column_type(row, index);
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_column_text(row, index) : NULL;
    if (text && r->item_size && c->text.size > 0 && text_equal(text, c->text.data)) {
        memcpy(record + c->f.offset, record - r->item_size + c->f.offset, c->f.size);
        return true;
    }
    c->text.size = 0;
    if (text) {
        buffer_add(r->scratch, &c->text, text, strlen(text));
    }
    json_t *value = text                     ? text_value(r->store, &c->f, text)
                    : type == SQLITE_INTEGER ? json_integer(sqlite3_column_int64(row, index))
                    : type == SQLITE_FLOAT   ? json_real(sqlite3_column_double(row, index))
                                             : NULL;
    record_set(record, r->a, &c->f, value);
    json_decref(value);
    return text || type != SQLITE_TEXT;
}

static bool read_row(void *context, sqlite3_stmt *row, error *err)
{
    row_reader *r = context;
    int count = sqlite3_column_count(row);
    r->columns =
        r->columns ? r->columns : arena_alloc(r->scratch, (size_t)count, sizeof *r->columns);
    void *record = r->item_size ? record_append(r->into, r->a, r->item_size) : r->into;
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(row, i);
        field *f = &r->columns[i].f;
        *f = f->key || !name ? *f : record_field(r->fields, name);
        if (name && !f->key) {
            return query_damaged(r->store,
                                 text_format(r->scratch, "it has an unknown column %s", name), err);
        }
        if (!name || !read_column(r, record, row, i)) {
            return statement_failed(r->store, err);
        }
    }
    return true;
}

bool query_list(void *list, size_t item_size, const field *fields, arena *a, store *s,
                const char *sql, json_t *arguments, error *err)
{
    SCOPED_ARENA(scratch);
    return query_each(read_row, &(row_reader){a, scratch, s, fields, list, item_size, NULL}, s, sql,
                      arguments, err);
}

bool query_row(void *record, const field *fields, arena *a, store *s, const char *sql,
               json_t *arguments, error *err)
{
    return query_list(record, 0, fields, a, s, sql, arguments, err);
}

static bool read_text(void *context, sqlite3_stmt *row, error *err)
{
    const row_reader *r = context;
    const char *text = (const char *)sqlite3_column_text(row, 0);
    text_list_add_all(r->a, r->into, text_copy(r->a, text), NULL);
    return text || sqlite3_errcode(r->store->db) != SQLITE_NOMEM || statement_failed(r->store, err);
}

bool query_texts(text_list *out, arena *a, store *s, const char *sql, json_t *arguments, error *err)
{
    *out = (text_list){0};
    return query_each(read_text, &(row_reader){.a = a, .store = s, .into = out}, s, sql, arguments,
                      err);
}

static bool read_number(void *out, sqlite3_stmt *row, error *err)
{
    (void)err;
    *(long *)out = (long)sqlite3_column_int64(row, 0);
    return true;
}

bool query_number(long *out, store *s, const char *sql, json_t *arguments, error *err)
{
    *out = 0;
    return query_each(read_number, out, s, sql, arguments, err);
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
