#include "shim/slots.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"

#define SERVER "slots.socket"

/* The slots of one compile. Its end of the connection closes when it ends, however it does. */
typedef struct {
    int connection;
    arena *locks; /* NULL: this loan is free */
} loan;

struct slot_server {
    slots pool;
    const char *path;
    int listener, events;
    loan *loans; /* one for each slot */
    long lent;

    bool waiting;    /* a compile is, in the listener's backlog */
    arena *line;     /* holds the first place among the builds, or is NULL */
    arena *gathered; /* the slots that it has so far */
    long gathered_count;
    double rest_until;
};

long slots_weight(long count, long memory_kb, long compiler_kb)
{
    /* Room for the next compile to be a little larger than the largest so far. */
    long expected = compiler_kb + compiler_kb / 8;
    long fitting = expected > 0 ? memory_kb / expected : count;
    return fitting >= count ? 1 : fitting <= 1 ? count : count / (fitting + 1) + 1;
}

/* A socket that is bound or connected to the workspace's slot server; or -1. An address has room
 * for about a hundred characters, so it names the workspace by a descriptor. */
static int reach_server(const char *path, bool serving)
{
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int end = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | (serving ? SOCK_NONBLOCK : 0), 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SERVER, folder);
    const struct sockaddr *place = (const struct sockaddr *)&address;
    bool reached = folder >= 0 && end >= 0 &&
                   (serving ? bind(end, place, sizeof address) == 0 && listen(end, SOMAXCONN) == 0
                            : TEMP_FAILURE_RETRY(connect(end, place, sizeof address)) == 0);
    close(folder);
    if (!reached) {
        close(end);
    }
    return reached ? end : -1;
}

static void hang_up(void *connection)
{
    close(*(int *)connection);
}

void slots_ask(arena *a, const char *folder)
{
    int *connection = arena_alloc(a, 1, sizeof *connection);
    *connection = reach_server(folder, false);
    if (*connection < 0) {
        return;
    }
    arena_defer(a, hang_up, connection);
    char granted = 0;
    (void)!TEMP_FAILURE_RETRY(read(*connection, &granted, sizeof granted));
}

static void take_back(slot_server *d, loan *l)
{
    close(l->connection);
    arena_free(l->locks);
    l->locks = NULL;
    d->lent--;
}

static void slot_server_close(void *context)
{
    slot_server *d = context;
    for (loan *l = d->loans; l < d->loans + d->pool.count; l++) {
        if (l->locks) {
            take_back(d, l);
        }
    }
    arena_free(d->gathered);
    arena_free(d->line);
    close(d->events);
    close(d->listener);
    unlink(d->path);
}

slot_server *slot_server_open(arena *a, const slots *pool, const char *folder)
{
    if (pool->count < 1) {
        return NULL;
    }
    error ignored;
    slot_server *d = arena_alloc(a, 1, sizeof *d);
    *d = (slot_server){.pool = *pool,
                       .path = path_join(a, folder, SERVER),
                       .loans = arena_alloc(a, (size_t)pool->count, sizeof *d->loans)};
    folder_make(pool->folder, &ignored);
    folder_remove(d->path, &ignored);
    d->listener = reach_server(folder, true);
    d->events = epoll_create1(EPOLL_CLOEXEC);
    /* By edges, because the listener stays readable for as long as a compile waits. */
    struct epoll_event arrival = {.events = EPOLLIN | EPOLLET};
    if (epoll_ctl(d->events, EPOLL_CTL_ADD, d->listener, &arrival) != 0) {
        slot_server_close(d);
        return NULL;
    }
    arena_defer(a, slot_server_close, d);
    return d;
}

int slot_server_descriptor(const slot_server *d)
{
    return d ? d->events : -1;
}

static bool is_held(const char *path)
{
    SCOPED_ARENA(moment);
    error err;
    return !file_lock(moment, path, false, &err) && err.system_code == EWOULDBLOCK;
}

/* A file that cannot be locked at all must not stop the build. */
static bool take_lock(arena *a, const char *path)
{
    error err;
    return !is_held(path) && (file_lock(a, path, false, &err) || err.system_code != EWOULDBLOCK);
}

static const char *slot_path(arena *a, const slots *pool, long number)
{
    return text_format(a, "%s/%ld", pool->folder, number);
}

/* True once it has the slots of one compile. Only the first in line gathers, so two builds cannot
 * each hold half of what they need. */
static bool gather(slot_server *d)
{
    SCOPED_ARENA(scratch);
    if (!d->line) {
        d->line = arena_new();
        if (!take_lock(d->line, path_join(scratch, d->pool.folder, "line"))) {
            arena_free(d->line);
            d->line = NULL;
            return false;
        }
        d->gathered = arena_new();
    }
    for (long i = 0; i < d->pool.count && d->gathered_count < d->pool.weight; i++) {
        d->gathered_count += take_lock(d->gathered, slot_path(scratch, &d->pool, i));
    }
    return d->gathered_count >= d->pool.weight;
}

bool slots_have_spare(const slots *pool)
{
    SCOPED_ARENA(scratch);
    long spare = 0;
    for (long i = 0; i < pool->count; i++) {
        spare += !is_held(slot_path(scratch, pool, i));
    }
    return spare >= pool->weight;
}

/* Gives what was gathered to the compile that has waited longest. */
static void lend(slot_server *d)
{
    loan *l = d->loans;
    while (l->locks) {
        l++;
    }
    *l = (loan){accept4(d->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK), d->gathered};
    d->lent++;
    d->gathered = NULL;
    d->gathered_count = 0;
    arena_free(d->line);
    d->line = NULL;
    struct epoll_event departure = {.events = EPOLLRDHUP, .data.ptr = l};
    if (send(l->connection, "", 1, MSG_NOSIGNAL) < 0 ||
        epoll_ctl(d->events, EPOLL_CTL_ADD, l->connection, &departure) != 0) {
        take_back(d, l);
    }
    /* The other builds get a turn at the line, which this one would else take again at once. */
    d->rest_until = slots_have_spare(&d->pool) ? 0 : process_clock() + 2 * SLOTS_RETRY_MS / 1000.0;
}

static bool has_visitor(const slot_server *d)
{
    return poll(&(struct pollfd){.fd = d->listener, .events = POLLIN}, 1, 0) > 0;
}

bool slot_server_serve(slot_server *d)
{
    if (!d) {
        return false;
    }
    struct epoll_event events[64];
    for (int i = epoll_wait(d->events, events, COUNT_OF(events), 0); i-- > 0;) {
        if (events[i].data.ptr) {
            take_back(d, events[i].data.ptr);
        }
    }
    /* A bounded number, so that a flood of visitors cannot keep the supervisor from its clock. */
    d->waiting = has_visitor(d);
    for (long i = 0; i < d->pool.count && d->waiting && d->lent < d->pool.count &&
                     process_clock() >= d->rest_until && gather(d);
         i++) {
        lend(d);
        d->waiting = has_visitor(d);
    }
    return d->waiting;
}

bool slot_server_starved(const slot_server *d)
{
    return d && d->waiting && d->lent == 0 && process_clock() >= d->rest_until;
}
