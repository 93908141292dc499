/* What a build needs, wherever it lies. */
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "build/view_marks.h"
#include "source/borrowed.h"
#include "toolchain/shelf.h"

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

void view_show_program(machine_view *v, const char *path)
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

void view_show_needs(machine_view *v, const workspace *w)
{
    const build_order *order = w->order;
    const toolchain *const tools[] = {&order->tools.gcc, &order->tools.cuda, &order->tools.torch,
                                      &order->tools.packages};
    show(v, shelf_folder(v->a));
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
