/* Opening the database, and migrating it. Its user_version is the number of the last migration. */
#include <errno.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "store/query.h"
#include "store/reading.h"
#include "store/sharing.h"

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
