#include "store/reading.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "store/query.h"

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

bool reading_attach(store *s, error *err)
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

bool reading_move_to_copy(store *s, error *err)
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

void reading_clear_leftovers(const store *s)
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
