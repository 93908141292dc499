/* What is hidden, and what the matrix file has shown again. */
#include "sandbox/view.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "sandbox/bubblewrap.h"
#include "source/checkout.h"
#include "toolchain/installed.h"

/* How the marks of a view are made. Private to view*.c. */

enum {
    MOST_LINKS = 40
};

enum {
    RANK_SOURCE,   /* hidden: the original of a local source */
    RANK_NEEDED,   /* shown: what builds are likely to need */
    RANK_PRIVATE,  /* hidden: homes, /run */
    RANK_KEYS,     /* hidden: credentials and sockets */
    RANK_ASKED,    /* shown: `build.show` */
    RANK_STATE,    /* hidden */
    RANK_TEMPORARY /* hidden, and replaced: /tmp and /var/tmp */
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

/* The mark that holds for a path, or NULL. */
static const view_mark *view_mark_of(const machine_view *v, const char *path)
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

/* Whether a path lies in what is hidden, be it shown again or not. */
static bool view_would_hide(const machine_view *v, const char *path)
{
    for (size_t i = 0; i < v->marks.count; i++) {
        const view_mark *m = &v->marks.items[i];
        if (m->kind == MARK_HIDDEN && path_below(path, m->path)) {
            return true;
        }
    }
    return false;
}

/* Whether a hidden mark is on the path or below it. */
static bool view_holds_hidden(const machine_view *v, const char *path)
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

/* Both do nothing for NULL and for what does not exist. To show a path shows each link on its way.
 */
static void view_show(machine_view *v, const char *path, int rank)
{
    view_marks way = path && *path == '/' ? follow(v->a, path, rank) : (view_marks){0};
    for (size_t i = 0; i < way.count; i++) {
        if (view_would_hide(v, way.items[i].path)) {
            put(v, way.items[i]);
        }
    }
}

/* Both do nothing for NULL and for what does not exist. To show a path shows each link on its way.
 */
static void view_hide(machine_view *v, const char *path, int rank)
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

/* What a build needs, wherever it lies. */

static void show(machine_view *v, const char *path)
{
    view_show(v, path, RANK_NEEDED);
}

/* Software that was installed into a home, or beside a project, is shown without its neighbours. */
static void show_prefix(machine_view *v, const char *prefix)
{
    static const char *const parts[] = {"bin",     "lib",          "lib64",           "libexec",
                                        "include", "share/cmake*", "share/pkgconfig", "*-linux-gnu",
                                        "nvvm",    "targets",      "pyvenv.cfg"};
    const char *real = prefix && *prefix == '/' ? path_real(v->a, prefix) : NULL;
    if (!real || !(text_list_has(&v->shared, real) || view_holds_hidden(v, real))) {
        show(v, prefix);
        return;
    }
    for (size_t i = 0; view_would_hide(v, real) && i < COUNT_OF(parts); i++) {
        text_list found = path_glob(v->a, path_join(v->a, prefix, parts[i]));
        for (size_t j = 0; j < found.count; j++) {
            show(v, found.items[j]);
        }
    }
}

/* ~/.cargo has a bin, but nothing else that its programs need, and holds credentials. */
static bool is_installation(arena *a, const char *prefix)
{
    static const char *const signs[] = {"lib", "lib64", "libexec", "share", "versions", "installs"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (path_is_folder(path_join(a, prefix, signs[i]))) {
            return true;
        }
    }
    return false;
}

static void show_installation(machine_view *v, const char *folder)
{
    static const char *const names[] = {"bin", "sbin", "shims", "condabin", NULL};
    const char *prefix = path_parent(v->a, folder);
    if (view_would_hide(v, prefix) && text_among(path_name(folder), names) &&
        is_installation(v->a, prefix)) {
        show_prefix(v, prefix);
    }
}

/* The interpreter that a script names, or NULL. */
static const char *interpreter_of(arena *a, const char *program)
{
    char start[256] = {0};
    int from = open(program, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (from < 0) {
        return NULL;
    }
    bool script = read(from, start, sizeof start - 1) > 2 && text_starts(start, "#!");
    close(from);
    text_list words = text_split(a, script ? start + 2 : "", " \t\n");
    return words.count > 0 ? words.items[0] : NULL;
}

/* A virtual environment's python is a link into the installation that it was made from. */
static void show_with_installations(machine_view *v, const char *path)
{
    const char *real = path && *path == '/' ? path_real(v->a, path) : NULL;
    if (!real) {
        return;
    }
    show(v, path);
    const char *const places[] = {path_absolute(v->a, NULL, path), real};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        show_installation(v, path_is_folder(real) ? places[i] : path_parent(v->a, places[i]));
    }
}

/* Shows a program, or a folder of programs, together with the installation that it is part of. */
static void view_show_program(machine_view *v, const char *path)
{
    show_with_installations(v, path);
    if (path && view_would_hide(v, path) && path_is_program(path)) {
        show_with_installations(v, interpreter_of(v->a, path));
    }
}

/* pipx, uv and their like put only a link on PATH. */
static void show_linked_programs(machine_view *v, const char *folder)
{
    SCOPED_ARENA(a);
    text_list names = folder_list(a, folder);
    for (size_t i = 0; i < names.count; i++) {
        char text[PATH_MAX];
        ssize_t size = readlink(path_join(a, folder, names.items[i]), text, sizeof text);
        const char *program =
            size > 0 ? path_absolute(a, folder, text_slice(a, text, (size_t)size)) : NULL;
        if (program && view_hides(v, program) && path_is_program(program)) {
            view_show_program(v, program);
        }
    }
}

static void show_path(machine_view *v, const char *search)
{
    static const char *const system[] = {"/usr/bin", "/bin", "/usr/sbin", "/sbin", NULL};
    text_list folders = text_split(v->a, search ? search : "", ":");
    for (size_t i = 0; i < folders.count; i++) {
        if (folders.items[i][0] == '/' && !text_among(folders.items[i], system)) {
            show_with_installations(v, folders.items[i]);
            show_linked_programs(v, folders.items[i]);
        }
    }
    /* Installed with pip, these are scripts of a Python that may lie anywhere. */
    static const char *const tools[] = {"cmake", "ninja", "meson"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        view_show_program(v, path_find_program(v->a, tools[i], search));
    }
}

static void show_variables(machine_view *v, const workspace *w)
{
    static const char *const others[] = {"PYTHONUSERBASE",
                                         "SSL_CERT_FILE",
                                         "SSL_CERT_DIR",
                                         "GIT_SSL_CAINFO",
                                         "CURL_CA_BUNDLE",
                                         "REQUESTS_CA_BUNDLE",
                                         NULL};
    const char *const *lists[] = {workspace_search_variables, others};
    text_list env = workspace_environment(w, false);
    show_path(v, workspace_variable(&env, "PATH"));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *const *name = lists[i]; *name; name++) {
            const char *value = workspace_variable(&env, *name);
            text_list paths = text_split(v->a, value ? value : "", ":");
            for (size_t j = 0; j < paths.count; j++) {
                /* A .pc file in PREFIX/lib/pkgconfig leads to the rest of PREFIX. */
                bool leads_on =
                    paths.items[j][0] == '/' && text_equal(path_name(paths.items[j]), "pkgconfig");
                show_prefix(v, paths.items[j]);
                show_prefix(v, leads_on ? path_absolute(v->a, paths.items[j], "../..") : NULL);
            }
        }
    }
}

static void show_toolchain(machine_view *v, const toolchain *t)
{
    const char *const folders[] = {t->root, t->bin, t->include, t->lib};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        show_prefix(v, folders[i]);
    }
    for (size_t i = 0; i < t->folders.count; i++) {
        show_prefix(v, t->folders.items[i]);
    }
    view_show_program(v, t->program);
    view_show_program(v, t->c_program);
}

static int show_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    machine_view *v = context;
    if (library->dlpi_name[0] == '/' && view_lacks(v, library->dlpi_name)) {
        /* One mount for a folder of libraries costs less than one for each. */
        const char *folder = path_parent(v->a, library->dlpi_name);
        show(v, strstr(folder, "/lib/") || text_ends(folder, "/lib") ? folder : NULL);
        show(v, library->dlpi_name);
    }
    return 0;
}

/* Shows the toolchains, cusweep itself, the mirrors, and what the build's variables lead to. */
static void view_show_needs(machine_view *v, const workspace *w)
{
    const build_order *order = w->order;
    const toolchain *const tools[] = {&order->tools.gcc, &order->tools.cuda, &order->tools.torch,
                                      &order->tools.packages};
    show(v, installed_folder(v->a));
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        show_toolchain(v, tools[i]);
    }
    show(v, process_own_path(v->a));
    dl_iterate_phdr(show_library, v);
    text_list mirrors = source_borrowed(v->a, &order->source);
    for (size_t i = 0; i < mirrors.count; i++) {
        show(v, mirrors.items[i]);
    }
    show_variables(v, w);
    /* With systemd-resolved or NetworkManager it is a link into /run. */
    show(v, order->build.network ? "/etc/resolv.conf" : NULL);
}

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
