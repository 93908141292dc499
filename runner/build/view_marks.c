#include "build/view_marks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum {
    MOST_LINKS = 40
};

static void put(machine_view *v, view_mark fresh)
{
    for (view_mark *m = v->marks.items; m && m < v->marks.items + v->marks.count; m++) {
        if (text_equal(m->path, fresh.path)) {
            *m = fresh.rank > m->rank ? fresh : *m;
            return;
        }
    }
    LIST_ADD(v->a, &v->marks, fresh);
}

/* The mark that holds for a path or, with `above`, for the folder that it lies in. */
static const view_mark *nearest(const view_marks *marks, const char *path, bool above)
{
    const view_mark *found = NULL;
    for (size_t i = 0; i < marks->count; i++) {
        const view_mark *m = &marks->items[i];
        const char *rest = path_below(path, m->path);
        if (rest && (*rest || !above) && (!found || strlen(m->path) > strlen(found->path))) {
            found = m;
        }
    }
    return found;
}

const view_mark *view_mark_of(const machine_view *v, const char *path)
{
    return nearest(&v->marks, path, false);
}

const char *view_temporary(const machine_view *v, const char *path)
{
    for (size_t i = 0; i < v->marks.count; i++) {
        const char *below = path_below(path, v->marks.items[i].path);
        if (below && v->marks.items[i].rank == RANK_TEMPORARY) {
            return below;
        }
    }
    return NULL;
}

bool view_hides(const machine_view *v, const char *path)
{
    const view_mark *m = view_mark_of(v, path);
    return m && m->kind == MARK_HIDDEN;
}

bool view_would_hide(const machine_view *v, const char *path)
{
    for (size_t i = 0; i < v->marks.count; i++) {
        const view_mark *m = &v->marks.items[i];
        if (m->kind == MARK_HIDDEN && path_below(path, m->path)) {
            return true;
        }
    }
    return false;
}

bool view_holds_hidden(const machine_view *v, const char *path)
{
    for (size_t i = 0; i < v->marks.count; i++) {
        if (v->marks.items[i].kind == MARK_HIDDEN && path_below(v->marks.items[i].path, path)) {
            return true;
        }
    }
    return false;
}

/* Follows an absolute path as the kernel does. The marks are each link on the way, then the place
 * where it ends; none if it leads nowhere. */
static view_marks follow(arena *a, const char *path, int rank)
{
    view_marks way = {0};
    const char *reached = "/";
    while (*(path += strspn(path, "/"))) {
        size_t size = strcspn(path, "/");
        const char *next = path_absolute(a, reached, text_slice(a, path, size));
        path += size;
        char text[PATH_MAX] = {0};
        if (readlink(next, text, sizeof text - 1) <= 0) {
            reached = next;
        } else if (way.count < MOST_LINKS) {
            LIST_ADD(a, &way, (view_mark){next, MARK_SHOWN, text_copy(a, text), rank});
            reached = text[0] == '/' ? "/" : reached;
            path = text_format(a, "%s%s", text, path);
        } else {
            return (view_marks){0};
        }
    }
    LIST_ADD(a, &way, (view_mark){reached, MARK_SHOWN, NULL, rank});
    return path_exists(reached) ? way : (view_marks){0};
}

void view_show(machine_view *v, const char *path, int rank)
{
    view_marks way = path && *path == '/' ? follow(v->a, path, rank) : (view_marks){0};
    for (size_t i = 0; i < way.count; i++) {
        if (view_would_hide(v, way.items[i].path)) {
            put(v, way.items[i]);
        }
    }
}

void view_hide(machine_view *v, const char *path, int rank)
{
    /* Accounts without a home of their own have one of these. */
    static const char *const system[] = {"/",         "/usr",       "/bin", "/sbin", "/usr/bin",
                                         "/usr/sbin", "/usr/local", "/etc", "/var",  "/dev",
                                         "/dev/null", "/proc",      NULL};
    const char *real = path && *path == '/' ? path_real(v->a, path) : NULL;
    if (real && !text_among(real, system)) {
        put(v, (view_mark){real, MARK_HIDDEN, NULL, rank});
    }
}

bool view_lacks(const machine_view *v, const char *path)
{
    SCOPED_ARENA(a);
    view_marks way = follow(a, path, 0);
    for (size_t i = 0; i < way.count; i++) {
        if (view_hides(v, way.items[i].path)) {
            return true;
        }
    }
    return false;
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const view_mark *)left)->path, ((const view_mark *)right)->path);
}

view_marks view_changes(const machine_view *v)
{
    view_marks changes = {0};
    for (size_t i = 0; i < v->marks.count; i++) {
        const view_mark *m = &v->marks.items[i];
        const view_mark *around = nearest(&v->marks, m->path, true);
        /* The sandbox has a /dev of its own, in which /dev/shm may hold a state or a home. */
        bool hidden = around ? around->kind == MARK_HIDDEN : path_below(m->path, "/dev") != NULL;
        if (hidden != (m->kind == MARK_HIDDEN)) {
            LIST_ADD(v->a, &changes, *m);
        }
    }
    if (changes.count > 0) {
        qsort(changes.items, changes.count, sizeof *changes.items, by_path);
    }
    return changes;
}
