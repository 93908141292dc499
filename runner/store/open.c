/* Opening the database, and migrating it. Its user_version is the number of the last migration. */
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "store/query.h"
#include "store/sharing.h"

enum {
    BUSY_WAIT_MS = 10000,
    NETWORKED_WAIT_MS = 120000, /* without WAL, a slow reader holds the writer up */
    ALWAYS_CHECKED_BYTES = 64 << 20
};

static text_list migrations(arena *a)
{
    text_list scripts = {0};
    for (const asset *row = asset_table; row->name; row++) {
        if (text_starts(row->name, "schemas/migrations/")) {
            text_list_add(a, &scripts, row->text);
        }
    }
    return scripts;
}

static bool read_format(size_t *format, store *s, size_t newest, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows = query(a, s,
                               "SELECT user_version, (SELECT count(*) FROM sqlite_master) AS "
                               "objects FROM pragma_user_version",
                               NULL, err);
    if (!rows) {
        return false;
    }
    double version = document_number(json_array_get(rows, 0), "user_version");
    if (version < 0 || (version == 0 && document_number(json_array_get(rows, 0), "objects") > 0)) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s is not a database of cusweep's; choose another --state", s->path);
    }
    *format = (size_t)version;
    return *format <= newest ||
           error_set(err, STATUS_NO_ANSWER,
                     "%s has format %zu, and this cusweep knows up to %zu; use a newer cusweep",
                     s->path, *format, newest);
}

static bool migrate(store *s, const text_list *scripts, error *err)
{
    SCOPED_ARENA(a);
    /* Read again under the lock: another process may have been first. */
    size_t format = 0;
    bool fine = store_begin(s, err) && read_format(&format, s, scripts->count, err);
    for (; fine && format < scripts->count; format++) {
        fine = query_script(s, scripts->items[format], err) &&
               query_script(s, text_format(a, "PRAGMA user_version = %zu", format + 1), err);
    }
    return store_end(s, fine, err);
}

static void close_store(void *s)
{
    sqlite3_close(((store *)s)->db);
}

static bool attach(store *s, const char *name, int flags, const char *vfs, error *err)
{
    sqlite3_close(s->db);
    return sqlite3_open_v2(name, &s->db, flags, vfs) == SQLITE_OK || query_failed(s, err);
}

static bool has_wal(const store *s)
{
    SCOPED_ARENA(a);
    return path_exists(text_format(a, "%s-wal", s->path));
}

/* The check reads the whole file, which is too much to ask of one who wants a single log. */
static bool is_small(const store *s)
{
    struct stat info;
    return stat(s->path, &info) != 0 || info.st_size <= ALWAYS_CHECKED_BYTES;
}

static bool check_whole(store *s, error *err)
{
    SCOPED_ARENA(a);
    const json_t *rows = query(a, s, "PRAGMA quick_check(1)", NULL, err);
    return rows && (text_equal(document_text(json_array_get(rows, 0), "quick_check"), "ok") ||
                    query_damaged(s, "it fails SQLite's check", err));
}

/* WAL needs memory that all who open the file share, and machines share none. */
static bool choose_journal(store *s, bool networked, bool create, error *err)
{
    /* The lock that was held for this goes with the next read. */
    return networked ? query_script(s,
                                    "PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL; "
                                    "PRAGMA schema_version",
                                    err)
                     : !create || query_script(s, "PRAGMA journal_mode = WAL", err);
}

static bool open_to_write(store *s, const text_list *scripts, bool networked, bool create,
                          error *err)
{
    if (!attach(s, s->path, SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), NULL, err)) {
        return false;
    }
    sqlite3_busy_timeout(s->db, networked ? NETWORKED_WAIT_MS : BUSY_WAIT_MS);
    /* Merely closing it would write what a crash left in the WAL into the file. */
    sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, (int)has_wal(s), NULL);
    size_t format = 0;
    /* Alone with it, SQLite can read a WAL that was brought here without sharing memory. */
    if ((networked && !query_script(s, "PRAGMA locking_mode = EXCLUSIVE", err)) ||
        !read_format(&format, s, scripts->count, err)) {
        return false;
    }
    if (create || format < scripts->count || is_small(s)) {
        if (!check_whole(s, err)) {
            return false;
        }
        sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    }
    return choose_journal(s, networked, create, err) &&
           query_script(s, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", err) &&
           (format == scripts->count || migrate(s, scripts, err));
}

static const char *immutable_uri(arena *a, const char *path)
{
    static const char *const escapes[][2] = {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}};
    path = path_absolute(a, NULL, path);
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        path = text_replace(a, path, escapes[i][0], escapes[i][1]);
    }
    return text_format(a, "file://%s?immutable=1", path);
}

/* Even a reader of a WAL database makes files beside it. Where it cannot and they are not there,
 * nobody has it open, and it is read without locks. */
static bool attach_unlocked(store *s, error *err)
{
    SCOPED_ARENA(a);
    return has_wal(s) ? attach(s, s->path, SQLITE_OPEN_READONLY, "unix-none", err) &&
                            query_script(s, "PRAGMA locking_mode = EXCLUSIVE", err)
                      : attach(s, immutable_uri(a, s->path), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
                               NULL, err);
}

static bool lacks_wal_files(const store *s)
{
    int code = sqlite3_extended_errcode(s->db);
    return (code & 0xff) == SQLITE_CANTOPEN ||
           ((code & 0xff) == SQLITE_READONLY && code != SQLITE_READONLY_ROLLBACK);
}

/* From here on `s` is a private copy, which SQLite removes. */
static bool move_to_copy(store *s, error *err)
{
    sqlite3 *original = s->db;
    s->db = NULL;
    bool opened = attach(s, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL, err);
    sqlite3_backup *copying = opened ? sqlite3_backup_init(s->db, "main", original, "main") : NULL;
    bool whole = copying && sqlite3_backup_step(copying, -1) == SQLITE_DONE;
    sqlite3_backup_finish(copying);
    sqlite3_close(original);
    return whole || query_failed(s, err);
}

static bool open_to_read(store *s, const text_list *scripts, error *err)
{
    if (!attach(s, s->path, SQLITE_OPEN_READONLY, NULL, err)) {
        return false;
    }
    sqlite3_busy_timeout(s->db, BUSY_WAIT_MS);
    size_t format = 0;
    error first;
    if (!read_format(&format, s, scripts->count, &first)) {
        if (!lacks_wal_files(s)) {
            *err = first;
            return false;
        }
        if (!attach_unlocked(s, err) || !read_format(&format, s, scripts->count, err)) {
            return false;
        }
    }
    return (!is_small(s) || check_whole(s, err)) &&
           (format == scripts->count || (move_to_copy(s, err) && migrate(s, scripts, err) &&
                                         query_script(s, "PRAGMA query_only = ON", err)));
}

store *store_open(arena *a, const char *state, bool create, error *err)
{
    store *s = arena_alloc(a, 1, sizeof *s);
    s->path = path_join(a, state, "results.db");
    if (!create && !path_exists(s->path)) {
        error_describe(err, STATUS_NO_ANSWER,
                       "there are no results in %s; `cusweep run MATRIX` makes some, and --state "
                       "names another folder",
                       state);
        return NULL;
    }
    arena_defer(a, close_store, s);
    text_list scripts = migrations(a);
    bool may_write = create || (access(state, W_OK) == 0 && access(s->path, W_OK) == 0 &&
                                !sharing_is_leased_away(state));
    bool ready = may_write ? open_to_write(s, &scripts, sharing_is_networked(state), create, err)
                           : open_to_read(s, &scripts, err);
    return ready ? s : NULL;
}
