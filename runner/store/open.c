/* Opening the database, and migrating it. Its user_version is the number of the last migration. */
#include <errno.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "store/query.h"
#include "store/sharing.h"

/* Opening the database so that nothing in the state folder is made or changed. Private to store/.
 */

enum {
    HEADER_WRITE_VERSION = 18, /* the place of a byte in SQLite's file format */
    VERSION_WAL = 2
};

static bool attach_with(store *s, const char *parameter, error *err)
{
    SCOPED_ARENA(a);
    static const char *const escapes[][2] = {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}};
    const char *path = path_absolute(a, NULL, s->path);
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        path = text_replace(a, path, escapes[i][0], escapes[i][1]);
    }
    if (!query_attach(s, text_format(a, "file://%s?%s", path, parameter),
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, err)) {
        return false;
    }
    sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

/* Through SQLite, since closing a descriptor of our own would drop this process's locks. */
static bool is_in_wal_mode(const store *s)
{
    sqlite3_file *file = NULL;
    unsigned char version = 0;
    sqlite3_file_control(s->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file && file->pMethods &&
           file->pMethods->xRead(file, &version, 1, HEADER_WRITE_VERSION) == SQLITE_OK &&
           version == VERSION_WAL;
}

/* Left to itself, SQLite makes -wal and -shm even for a reader. They would be that user's, and keep
 * the owner from writing; and a full disk has no room for them. */
static bool reading_attach(store *s, error *err)
{
    SCOPED_ARENA(a);
    if (!attach_with(s, "readonly_shm=1", err)) {
        return false;
    }
    struct stat before;
    if (stat(s->path, &before) != 0) {
        return error_system(err, "cannot read %s", s->path);
    }
    bool has_wal = path_exists(text_format(a, "%s-wal", s->path));
    if (has_wal ? path_exists(text_format(a, "%s-shm", s->path)) : !is_in_wal_mode(s)) {
        return true;
    }
    /* Nobody has it open. Without locks, a writer that comes later can only be noticed. */
    s->unlocked = true;
    s->changed = before.st_mtim;
    return has_wal ? attach_with(s, "vfs=unix-none", err) &&
                         query_script(s, "PRAGMA locking_mode = EXCLUSIVE", err)
                   : attach_with(s, "immutable=1", err);
}

/* From here on `s` is a private copy in memory. */
static bool reading_move_to_copy(store *s, error *err)
{
    sqlite3 *original = s->db;
    s->db = NULL;
    bool opened = query_attach(s, ":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    sqlite3_backup *copying = opened ? sqlite3_backup_init(s->db, "main", original, "main") : NULL;
    bool whole = copying && sqlite3_backup_step(copying, -1) == SQLITE_DONE;
    sqlite3_backup_finish(copying);
    sqlite3_close(original);
    whole = (whole || query_failed(s, err)) && query_undisturbed(s, err);
    s->unlocked = false;
    return whole;
}

static bool is_barred(const char *path)
{
    return access(path, W_OK) != 0 && errno == EACCES;
}

/* Removes the -wal and -shm that another user's reader has left, if they hold nothing. */
static void reading_clear_leftovers(const store *s)
{
    SCOPED_ARENA(a);
    const char *wal = text_format(a, "%s-wal", s->path);
    const char *shm = text_format(a, "%s-shm", s->path);
    struct stat info;
    if (!is_barred(s->path) && is_barred(wal) && stat(wal, &info) == 0 && info.st_size == 0) {
        unlink(shm);
        unlink(wal);
    }
}

/* Sorting must not fail for a reader because the disk is full. */
#define NO_SCRATCH_FILES "PRAGMA temp_store = MEMORY"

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
    long version = 0;
    if (!query_number(&version, s,
                      "SELECT iif(user_version = 0 AND EXISTS (SELECT 1 FROM sqlite_master), -1, "
                      "user_version) FROM pragma_user_version",
                      NULL, err)) {
        return false;
    }
    if (version < 0) {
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
    text_list said;
    return query_texts(&said, a, s, "PRAGMA quick_check(1)", NULL, err) &&
           (text_list_has(&said, "ok") || query_damaged(s, "it fails SQLite's check", err));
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
    reading_clear_leftovers(s);
    if (!query_attach(s, s->path, SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), err)) {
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

static bool open_to_read(store *s, const text_list *scripts, error *err)
{
    if (!reading_attach(s, err)) {
        return false;
    }
    sqlite3_busy_timeout(s->db, BUSY_WAIT_MS);
    size_t format = 0;
    if (!read_format(&format, s, scripts->count, err) || (is_small(s) && !check_whole(s, err))) {
        return false;
    }
    return format == scripts->count ||
           (reading_move_to_copy(s, err) && query_script(s, NO_SCRATCH_FILES, err) &&
            migrate(s, scripts, err) && query_script(s, "PRAGMA query_only = ON", err));
}

/* Whatever the permissions allow, another user's reader leaves no file and does not migrate. */
static bool is_ours_to_change(const store *s, const char *state)
{
    struct stat info;
    return stat(s->path, &info) == 0 && info.st_uid == geteuid() && access(state, W_OK) == 0 &&
           access(s->path, W_OK) == 0 && !sharing_is_leased_away(state);
}

static bool open_for_reader(store *s, const text_list *scripts, const char *state, error *err)
{
    if (!is_ours_to_change(s, state)) {
        return open_to_read(s, scripts, err);
    }
    error why;
    if (open_to_write(s, scripts, sharing_is_networked(state), false, &why)) {
        return true;
    }
    if (why.system_code != ENOSPC && why.system_code != EDQUOT) {
        *err = why;
        return false;
    }
    return open_to_read(s, scripts, err);
}

store *store_open(arena *a, const char *state, bool create, error *err)
{
    store *s = arena_alloc(a, 1, sizeof *s);
    s->a = a;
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
    bool ready =
        create ? open_to_write(s, &scripts, sharing_is_networked(state), true, err)
               : open_for_reader(s, &scripts, state, err) && query_script(s, NO_SCRATCH_FILES, err);
    return ready ? s : NULL;
}
