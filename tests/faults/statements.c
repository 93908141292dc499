/* For LD_PRELOAD: shows the saboteur each SQL statement as a system call, and has SQLite abandon
 * the statement when that call is failed. */
#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

#include "watch.h"

static int announce(unsigned event, void *db, void *statement, void *sql)
{
    (void)event;
    (void)statement;
    if (syscall(WATCH_STATEMENT, sql) != 0 && errno != ENOSYS) {
        sqlite3_interrupt(db);
    }
    return 0;
}

static int follow(sqlite3 *db)
{
    return sqlite3_trace_v2(db, SQLITE_TRACE_STMT, announce, db);
}

__attribute__((constructor)) static void follow_every_connection(void)
{
    sqlite3_auto_extension((void (*)(void))follow);
}
