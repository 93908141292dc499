#include "build/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "build/keeper.h"
#include "build/view.h"

static void add_isolation(arena *a, text_list *words, const char *program)
{
    text_list_add_all(a, words, program, "--die-with-parent", "--unshare-pid", "--unshare-ipc",
                      "--new-session", "--cap-drop", "ALL", NULL);
}

const char *sandbox_find(arena *a, error *err)
{
    const char *program = path_find_program(a, "bwrap", NULL);
    if (!program) {
        error_describe(err, STATUS_NO_ANSWER, "bubblewrap is not installed");
        return NULL;
    }
    /* Only a keeper can end the first process of a namespace, should this one die. */
    process_spec trial = {.timeout_s = 30, .start = keeper_start};
    add_isolation(a, &trial.argv, program);
    text_list_add_all(a, &trial.argv, "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc",
                      "--dev", "/dev", "true", NULL);
    const char *output = NULL;
    int code = process_capture(&output, a, &trial);
    /* A passing shortage is no reason to build without the sandbox. */
    bool killed = code == STATUS_SIGNAL + SIGKILL;
    if (code < 0 || killed || strstr(output, strerror(EAGAIN)) ||
        strstr(output, strerror(ENOMEM))) {
        error_describe(err, STATUS_NO_ANSWER, "cannot try bubblewrap: %s",
                       killed ? "it was ended by SIGKILL" : text_trim(a, output));
        err->system_code = EAGAIN;
        return NULL;
    }
    if (code != 0) {
        error_describe(err, STATUS_NO_ANSWER, "bubblewrap does not work here: %s",
                       *output ? text_trim(a, output) : text_format(a, "it exited with %d", code));
        return NULL;
    }
    return program;
}

const char sandbox_remedies[] =
    "\n  Install the package bubblewrap."
    "\n  On Ubuntu 24.04, AppArmor stops it until its profile is loaded:"
    "\n    sudo apt-get install apparmor-profiles"
    "\n    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/"
    "\n    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
    "\n  Elsewhere, the kernel must allow user namespaces: sysctl user.max_user_namespaces"
    "\n  A container must be started with --privileged, or as docs/security.md says."
    "\n  For code that you trust, or on a machine that is thrown away, give --no-sandbox.";

const char *sandbox_require(arena *a, error *err)
{
    error why = {0};
    const char *program = sandbox_find(a, &why);
    if (!program && why.system_code) {
        error_describe(err, STATUS_NO_ANSWER, "%s; run again", why.text);
    } else if (!program) {
        error_describe(err, STATUS_NO_ANSWER,
                       "%.1000s\nNothing was run: without the sandbox, a project's code has all "
                       "your rights.%s",
                       why.text, sandbox_remedies);
    }
    return program;
}

const char *sandbox_path(arena *a, const char *path)
{
    const char *below = path_below(path, SANDBOX_FIXED_TOOLKIT);
    return below ? path_join(a, SANDBOX_MOVED_TOOLKIT, below) : path;
}

/* Each mount makes all later ones slower. An automounter's folder has a device of its own. */
static bool needs_no_mount(const char *path, const char *parent)
{
    struct stat own;
    struct stat above;
    bool plain = stat(path, &own) == 0 && stat(parent, &above) == 0 && own.st_dev == above.st_dev;
    DIR *folder = plain ? opendir(path) : NULL;
    if (!folder) {
        return false;
    }
    const struct dirent *entry = NULL;
    do {
        errno = 0;
        entry = readdir(folder);
    } while (entry && (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")));
    bool empty = !entry && errno == 0;
    closedir(folder);
    return empty;
}

/* Shows what is in `folder`, so that the folder itself can take further entries. */
static void add_children(arena *a, text_list *words, const char *folder, const machine_view *v)
{
    static const char *const replaced[] = {"/proc", "/dev", SANDBOX_ROOT, SANDBOX_FIXED_TOOLKIT,
                                           NULL};
    text_list names = folder_list(a, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(a, folder, names.items[i]);
        char destination[PATH_MAX] = {0};
        if (text_among(path, replaced) || access(path, R_OK) != 0 || view_hides(v, path)) {
            continue;
        }
        if (readlink(path, destination, sizeof destination - 1) > 0) {
            text_list_add_all(a, words, "--symlink", text_copy(a, destination), path, NULL);
        } else if (needs_no_mount(path, folder)) {
            text_list_add_all(a, words, "--dir", path, NULL);
        } else {
            text_list_add_all(a, words, "--ro-bind-try", path, path, NULL);
        }
    }
}

/* What lies in /tmp is mounted in the build's own, where an earlier step could have left a link for
 * bubblewrap to follow while it still sees the machine. */
static void clear_way(const workspace *w, const char *below)
{
    text_list names = text_split(w->a, below ? below : "", "/");
    const char *place = workspace_outside(w, WORK_TMP);
    for (size_t i = 0; i < names.count; i++) {
        place = path_join(w->a, place, names.items[i]);
        struct stat info;
        if (lstat(place, &info) == 0 && !S_ISDIR(info.st_mode)) {
            unlink(place);
        }
    }
}

/* `sealed` gets the folders that are to be made read-only once all is mounted in them. */
static void add_mark(const workspace *w, text_list *words, text_list *sealed, const view_mark *m,
                     const char *temporary)
{
    arena *a = w->a;
    const char *parent = path_parent(a, m->path);
    if (m->kind != MARK_HIDDEN) {
        clear_way(w, temporary);
        text_list_add_all(a, words, m->link ? "--symlink" : "--ro-bind-try",
                          m->link ? m->link : m->path, m->path, NULL);
    } else if (text_equal(temporary, "")) {
        text_list_add_all(a, words, "--bind", workspace_outside(w, WORK_TMP), m->path, NULL);
    } else if (!path_is_folder(m->path)) {
        text_list_add_all(a, words, "--ro-bind", "/dev/null", m->path, NULL);
    } else if (text_equal(parent, "/") || text_equal(parent, "/usr/local")) {
        text_list_add_all(a, words, "--dir", m->path, NULL);
    } else {
        text_list_add_all(a, words, "--tmpfs", m->path, NULL);
        text_list_add(a, sealed, m->path);
    }
}

text_list sandbox_command(const workspace *w)
{
    arena *a = w->a;
    const machine_view *v = view_of(w);
    text_list words = {0};
    text_list sealed = {0};
    add_isolation(a, &words, w->order->sandbox);
    if (!w->order->build.network) {
        text_list_add(a, &words, "--unshare-net");
    }
    add_children(a, &words, "/", v);
    text_list_add_all(a, &words, "--proc", "/proc", "--dev", "/dev", "--bind", w->outside,
                      SANDBOX_ROOT, NULL);
    if (w->order->cache) {
        text_list_add_all(a, &words, "--bind", w->order->cache, workspace_inside(w, WORK_CACHE),
                          NULL);
    }
    /* Nothing can be mounted on a link, and /usr/local/cuda usually is one. */
    if (path_is_folder("/usr/local")) {
        text_list_add_all(a, &words, "--tmpfs", "/usr/local", NULL);
        add_children(a, &words, "/usr/local", v);
        text_list_add_all(a, &words, "--ro-bind-try", SANDBOX_FIXED_TOOLKIT, SANDBOX_MOVED_TOOLKIT,
                          "--symlink", SANDBOX_ROOT "/" WORK_KIT, SANDBOX_FIXED_TOOLKIT, NULL);
        text_list_add(a, &sealed, "/usr/local");
    }
    view_marks marks = view_changes(v);
    for (size_t i = 0; i < marks.count; i++) {
        add_mark(w, &words, &sealed, &marks.items[i], view_temporary(v, marks.items[i].path));
    }
    text_list_add(a, &sealed, "/");
    for (size_t i = 0; i < sealed.count; i++) {
        text_list_add_all(a, &words, "--remount-ro", sealed.items[i], NULL);
    }
    text_list_add_all(a, &words, "--chdir", workspace_inside(w, w->project), "--", NULL);
    return words;
}
