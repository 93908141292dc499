/* What is hidden, and what the matrix file has shown again. */
#include "build/view.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "build/named.h"
#include "build/view_marks.h"

static void hide_home(machine_view *v, const char *home)
{
    static const char *const key_stores[] = {".ssh",    ".gnupg",  ".aws",
                                             ".azure",  ".kube",   ".docker",
                                             ".config", ".netrc",  ".git-credentials",
                                             ".npmrc",  ".pypirc", ".local/share/keyrings"};
    const char *real = home && *home == '/' ? path_real(v->a, home) : NULL;
    if (!real || text_list_has(&v->shared, real)) {
        return;
    }
    view_hide(v, real, RANK_PRIVATE);
    text_list_add_all(v->a, &v->shared, real, path_real(v->a, path_join(v->a, real, ".local")),
                      NULL);
    /* A cluster keeps its homes in a place such as /nfs/home. */
    const char *all = path_parent(v->a, real);
    if (text_equal(path_name(all), "home") || text_equal(path_name(all), "users")) {
        view_hide(v, all, RANK_PRIVATE);
    }
    for (size_t i = 0; i < COUNT_OF(key_stores); i++) {
        view_hide(v, path_join(v->a, real, key_stores[i]), RANK_KEYS);
    }
}

static void hide_private(machine_view *v, const build_order *order)
{
    static const char *const folders[] = {"/home", "/root", "/run", "/var/run", "/dev/shm"};
    /* Root reads these as their owner, without any capability. */
    static const char *const roots[] = {"/etc/shadow",      "/etc/shadow-", "/etc/gshadow",
                                        "/etc/gshadow-",    "/etc/ssh",     "/etc/ssl/private",
                                        "/etc/krb5.keytab", "/etc/munge"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        view_hide(v, folders[i], RANK_PRIVATE);
    }
    view_hide(v, "/tmp", RANK_TEMPORARY);
    view_hide(v, "/var/tmp", RANK_TEMPORARY);
    for (size_t i = 0; geteuid() == 0 && i < COUNT_OF(roots); i++) {
        view_hide(v, roots[i], RANK_KEYS);
    }
    const struct passwd *account = getpwuid(geteuid());
    hide_home(v, getenv("HOME"));
    hide_home(v, account ? account->pw_dir : NULL);
    view_hide(v, getenv("XDG_RUNTIME_DIR"), RANK_PRIVATE);
    /* On a cluster's node it holds the other builds. */
    view_hide(v, getenv("TMPDIR"), RANK_PRIVATE);
    view_hide(v, order->state, RANK_STATE);
    view_hide(v, order->source.url, RANK_SOURCE);
}

/* A read-only mount does not keep a process from connecting to a socket in it. */
static void hide_sockets(machine_view *v)
{
    SCOPED_ARENA(a);
    error absent;
    const char *table = file_read(a, NULL, "/proc/net/unix", &absent);
    text_list lines = text_split(a, table ? table : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *address = strstr(lines.items[i], " /");
        const char *real =
            address && !text_starts(address, " /proc/") && !view_hides(v, address + 1)
                ? path_real(a, address + 1)
                : NULL;
        struct stat info;
        if (real && !view_hides(v, real) && stat(real, &info) == 0 && S_ISSOCK(info.st_mode)) {
            view_hide(v, real, RANK_KEYS);
        }
    }
}

/* Returns those that it had to show. A mention opens neither the state, nor keys, nor a socket; and
 * one of /tmp/x means the build's own, to which it may want to write. */
static text_list show_named(machine_view *v, const matrix_build *build)
{
    text_list named = named_paths(v->a, build, false);
    text_list shown = {0};
    for (size_t i = 0; i < named.count; i++) {
        const char *path = named.items[i];
        const char *real = path_real(v->a, path);
        const view_mark *around = real ? view_mark_of(v, real) : NULL;
        struct stat info;
        if (real && view_lacks(v, path) &&
            (!around || around->kind == MARK_SHOWN || around->rank < RANK_KEYS) &&
            stat(real, &info) == 0 && (S_ISREG(info.st_mode) || S_ISDIR(info.st_mode))) {
            view_show_program(v, path);
            text_list_add_all(v->a, &shown, view_lacks(v, path) ? NULL : path, NULL);
        }
    }
    return shown;
}

static machine_view *without_named(const workspace *w)
{
    machine_view *v = arena_alloc(w->a, 1, sizeof *v);
    v->a = w->a;
    hide_private(v, w->order);
    view_show_needs(v, w);
    for (size_t i = 0; i < w->order->build.show.count; i++) {
        view_show(v, w->order->build.show.items[i], RANK_ASKED);
    }
    return v;
}

const machine_view *view_of(const workspace *w)
{
    machine_view *v = without_named(w);
    show_named(v, &w->order->build);
    hide_sockets(v);
    return v;
}

text_list view_named(const workspace *w)
{
    return named_paths(w->a, &w->order->build, false).count > 0
               ? show_named(without_named(w), &w->order->build)
               : (text_list){0};
}
