#include "sandbox/bubblewrap.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "sandbox/secrets.h"
#include "sandbox/view.h"

/* The paths of the machine that a text names. */

#define SEPARATORS "\t\r\n=:;,&|<>()[]`"

static void add_pieces(arena *a, text_list *paths, const char *text, const char *separators)
{
    text_list words = text_split(a, text, separators);
    for (size_t i = 0; i < words.count; i++) {
        const char *path = strchr(words.items[i], '/');
        if (path &&
            fnmatch("?(-[BIL]|-isystem|-include|-idirafter)/[!/]*/[!$]*", words.items[i],
                    FNM_EXTMATCH) == 0 &&
            fnmatch("/@(dev|proc|sys)/*", path, FNM_EXTMATCH) != 0) {
            text_list_add_once(a, paths, path);
        }
    }
}

/* Where a path with spaces or an apostrophe ends is told by its quotes, or by the end of the text.
 */
text_list named_in(arena *a, const char *text)
{
    text_list paths = {0};
    if (!strchr(text, '/')) {
        return paths;
    }
    const char *plain = text_replace(a, text_replace(a, text, "\u2018", "\""), "\u2019", "\"");
    add_pieces(a, &paths, plain, SEPARATORS " '\"");
    text_list phrases = text_split(a, plain, SEPARATORS "'\"");
    for (size_t i = 0; i < phrases.count; i++) {
        const char *phrase = text_trim(a, phrases.items[i]);
        const char *after_words = strstr(phrase, " /");
        add_pieces(a, &paths, phrase, "");
        add_pieces(a, &paths, after_words ? after_words + 1 : "", "");
    }
    text_list words = text_words(a, plain);
    for (size_t i = 0; i < words.count; i++) {
        add_pieces(a, &paths, words.items[i], SEPARATORS);
    }
    return paths;
}

static text_list texts_of(arena *a, const matrix_build *build)
{
    text_list texts = {0};
    const char *const scripts[] = {build->prepare, build->command, build->check_load,
                                   build->check_gpu, build->fetch};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        text_list_add_all(a, &texts, scripts[i], NULL);
    }
    text_list_extend(a, &texts, &build->args);
    text_list_extend(a, &texts, &build->env);
    for (size_t i = 0; i < build->pass_env.count; i++) {
        const char *name = build->pass_env.items[i];
        text_list_add_all(a, &texts, text_list_has(&build->secrets, name) ? NULL : getenv(name),
                          NULL);
    }
    return texts;
}

bool named_begins_another(arena *a, const text_list *paths, const char *path)
{
    const char *start = text_format(a, "%s ", path);
    for (size_t i = 0; i < paths->count; i++) {
        if (text_starts(paths->items[i], start) && path_exists(paths->items[i])) {
            return true;
        }
    }
    return false;
}

text_list named_paths(arena *a, const matrix_build *build, bool loosely)
{
    const matrix_build revealed = secrets_reveal(a, build, NULL);
    text_list texts = texts_of(a, &revealed);
    text_list written = {0};
    for (size_t i = 0; i < texts.count; i++) {
        text_list more = named_in(a, texts.items[i]);
        text_list_merge(a, &written, &more);
    }
    text_list_merge(a, &written, &build->show);
    text_list paths = {0};
    for (size_t i = 0; i < written.count; i++) {
        const char *path = written.items[i];
        size_t fixed = strcspn(path, "$");
        if ((loosely || !path[fixed]) && !named_begins_another(a, &written, path)) {
            text_list found =
                path_glob(a, text_format(a, "%.*s%s", (int)fixed, path, path[fixed] ? "*" : ""));
            text_list_merge(a, &paths, &found);
        }
    }
    return paths;
}

void sandbox_add_isolation(arena *a, text_list *words, const char *program)
{
    text_list_add_all(a, words, program, "--die-with-parent", "--unshare-pid", "--unshare-ipc",
                      "--new-session", "--cap-drop", "ALL", NULL);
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

/* CMake takes the toolkit's programs from below the folder that nvcc calls its top. In conda's
 * layout there is only a link to nvcc, through which it does not work. */
static void add_programs_at_top(const workspace *w, text_list *words, text_list *sealed)
{
    static const char *const programs[] = {"nvcc",      "ptxas", "nvlink",
                                           "fatbinary", "bin2c", "cuobjdump"};
    arena *a = w->a;
    const char *include = w->order->tools.cuda.include;
    if (!include || fnmatch("*/targets/+([!/])/include", include, FNM_EXTMATCH) != 0) {
        return;
    }
    const char *bin = path_join(a, path_parent(a, include), "bin");
    struct stat info;
    if (lstat(bin, &info) != 0 || !S_ISDIR(info.st_mode) ||
        text_equal(bin, w->order->tools.cuda.bin)) {
        return;
    }
    bin = sandbox_path(a, bin);
    text_list_add_all(a, words, "--tmpfs", bin, NULL);
    text_list_add(a, sealed, bin);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        text_list_add_all(a, words, "--symlink",
                          path_join(a, SANDBOX_ROOT "/" WORK_KIT "/bin", programs[i]),
                          path_join(a, bin, programs[i]), NULL);
    }
}

text_list sandbox_command(const workspace *w)
{
    arena *a = w->a;
    const machine_view *v = view_of(w);
    text_list words = {0};
    text_list sealed = {0};
    sandbox_add_isolation(a, &words, w->order->sandbox);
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
    add_programs_at_top(w, &words, &sealed);
    text_list_add(a, &sealed, "/");
    for (size_t i = 0; i < sealed.count; i++) {
        text_list_add_all(a, &words, "--remount-ro", sealed.items[i], NULL);
    }
    text_list_add_all(a, &words, "--chdir", workspace_inside(w, w->project), "--", NULL);
    return words;
}
