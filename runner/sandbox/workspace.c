#include "sandbox/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "sandbox/bubblewrap.h"
#include "source/source.h"

const field build_order_fields[] = {
    FIELD(build_order, cell, TEXT),
    FIELD(build_order, target, TEXT),
    FIELD(build_order, log, TEXT),
    FIELD(build_order, sandbox, TEXT),
    FIELD(build_order, jobs, LONG),
    FIELD(build_order, cache, TEXT),
    FIELD(build_order, slots.folder, TEXT),
    FIELD(build_order, slots.count, LONG),
    FIELD(build_order, slots.weight, LONG),
    FIELD(build_order, state, TEXT),
    FIELD(build_order, ahead, FLAG),
    FIELD(build_order, trial.on, FLAG),
    FIELD(build_order, trial.hasty, FLAG),
    FIELD(build_order, trial.seconds, DOUBLE),
    FIELD(build_order, trial.glance_s, DOUBLE),
    FIELD_STRUCT(build_order, source, RECORD, source_fields),
    FIELD_STRUCT(build_order, build, RECORD, matrix_build_fields),
    FIELD_STRUCT(build_order, tools, RECORD, toolset_fields),
    {0},
};

/* Where a build without the sandbox runs. */

static bool is_plain(const char *path)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._-";
    return path && !path[strspn(path, plain)];
}

const char *place_for_build(arena *a, const build_order *order, const char *folder, error *err)
{
    if (order->sandbox || order->tools.cuda.image || is_plain(folder)) {
        return folder;
    }
    const char *chosen = getenv("TMPDIR");
    if (chosen && !is_plain(path_real(a, chosen))) {
        unsetenv("TMPDIR");
    }
    const char *temporary = folder_temporary(a, err);
    const char *real = temporary ? path_real(a, temporary) : NULL;
    return temporary ? path_join(a, real ? real : temporary, path_name(folder)) : NULL;
}

enum {
    LARGEST_TEXT = 16 << 20,
    LARGEST_RECORD = 512 << 20
};

workspace workspace_at(arena *a, const build_order *order, const char *folder)
{
    workspace w = {
        .a = a, .order = order, .outside = folder, .inside = folder, .tools = order->tools};
    w.project = path_join(a, WORK_SOURCE, order->source.subdir);
    if (order->tools.cuda.image) {
        w.inside = SANDBOX_ROOT;
    } else if (order->sandbox) {
        w.inside = SANDBOX_ROOT;
        toolchain *cuda = &w.tools.cuda;
        const char **paths[] = {&cuda->program, &cuda->root, &cuda->bin, &cuda->include,
                                &cuda->lib};
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            *paths[i] = sandbox_path(a, *paths[i]);
        }
    }
    return w;
}

char *workspace_outside(const workspace *w, const char *relative)
{
    return path_join(w->a, w->outside, relative);
}

char *workspace_inside(const workspace *w, const char *relative)
{
    return path_join(w->a, w->inside, relative);
}

/* Beside the workspace, where no build can have put a link. */
static const char *draft_path(const workspace *w)
{
    return text_format(w->a, "%s.draft", w->outside);
}

static bool move_in(const workspace *w, const char *name, error *err)
{
    const char *path = workspace_outside(w, name);
    return folder_remove(path, err) &&
           (rename(draft_path(w), path) == 0 || error_system(err, "cannot write %s", path));
}

bool workspace_write(const workspace *w, const char *name, const char *text, error *err)
{
    return file_write(draft_path(w), text, strlen(text), err) && move_in(w, name, err);
}

const char *workspace_read(arena *a, const char *root, const char *path)
{
    const char *top = path_real(a, root);
    const char *real = path_real(a, path);
    struct stat info;
    error unreadable;
    return top && real && path_below(real, top) && stat(real, &info) == 0 &&
                   S_ISREG(info.st_mode) && info.st_size <= LARGEST_TEXT
               ? file_read(a, NULL, real, &unreadable)
               : NULL;
}

/* Whether a part is absent or what it should be. A step may also have closed it to its owner. */
static bool is_sound(const char *path, mode_t type)
{
    struct stat info;
    if (lstat(path, &info) != 0) {
        return true;
    }
    if ((info.st_mode & S_IFMT) != type || (type == S_IFREG && info.st_size > LARGEST_RECORD)) {
        return false;
    }
    mode_t needed = type == S_IFDIR ? S_IRWXU : S_IRUSR | S_IWUSR;
    return (info.st_mode & needed) == needed ||
           chmod(path, (info.st_mode & ALLPERMS) | needed) == 0;
}

bool workspace_reclaim(const workspace *w, error *err)
{
    static const struct {
        const char *name;
        mode_t type;
        bool needed; /* the build cannot go on without what it held */
    } parts[] = {{WORK_SOURCE, S_IFDIR, true}, {WORK_CALLS, S_IFREG, true},
                 {WORK_SITE, S_IFDIR, false},  {WORK_JIT, S_IFDIR, false},
                 {WORK_CACHE, S_IFDIR, false}, {WORK_HOME, S_IFDIR, false},
                 {WORK_TMP, S_IFDIR, false},   {WORK_CACHE_LOG, S_IFREG, false}};
    const char *lost = is_sound(w->outside, S_IFDIR) ? NULL : "its folder";
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *path = workspace_outside(w, parts[i].name);
        if (!is_sound(path, parts[i].type)) {
            lost = parts[i].needed ? workspace_inside(w, parts[i].name) : lost;
            if (!folder_remove(path, err)) {
                return false;
            }
        }
    }
    const char *project = path_real(w->a, workspace_outside(w, w->project));
    const char *top = path_real(w->a, w->outside);
    if (!lost && !(project && top && path_below(project, top) && path_is_folder(project))) {
        lost = workspace_inside(w, w->project);
    }
    if (lost) {
        return error_set(err, STATUS_NO_ANSWER, "the build removed or replaced %s", lost);
    }
    return folder_make(workspace_outside(w, WORK_HOME), err) &&
           folder_make(workspace_outside(w, WORK_TMP), err);
}

/* Gives the shim's set-up the paths that a container has. */
static void contained_brief(shim_setup *setup, const workspace *w)
{
    toolchain *cuda = &setup->tools.cuda;
    const char *bin = workspace_inside(w, path_join(w->a, CONTAINED_TOOLKIT, path_name(cuda->bin)));
    if (text_equal(cuda->program, path_join(w->a, cuda->bin, "nvcc"))) {
        cuda->program = path_join(w->a, bin, "nvcc");
    }
    cuda->bin = bin;
}

bool workspace_brief_shim(const workspace *w, const char *cache_key, bool own_host, error *err)
{
    const build_order *order = w->order;
    shim_setup setup = {.root = w->inside,
                        .tools = w->tools,
                        .target = order->target,
                        .force_targets = order->build.force_targets,
                        .cache = workspace_inside(w, WORK_CACHE),
                        .cache_key = cache_key,
                        .own_host = own_host,
                        .in_trial = order->trial.on};
    if (w->tools.cuda.image) {
        contained_brief(&setup, w);
    } else if (text_equal(w->tools.gcc.kind, "gcc") &&
               version_compare(w->tools.gcc.version, "4.8") >= 0) {
        /* To shorten the paths that it prints, gcc resolves every place where it tries for a system
         * header. That would be three in four of the calls at which a watched compile is stopped.
         */
        text_list *flags = &setup.tools.gcc.flags;
        *flags = (text_list){0};
        text_list_extend(w->a, flags, &w->tools.gcc.flags);
        text_list_add(w->a, flags, "-fno-canonical-system-headers");
    }
    return document_write(draft_path(w),
                          document_own(w->a, record_to_json(&setup, shim_setup_fields)), err) &&
           move_in(w, WORK_SHIM, err);
}

/* A build may have closed it to the next. */
static bool open_cache(const char *folder, error *err)
{
    return (is_sound(folder, S_IFDIR) || folder_remove(folder, err)) && folder_make(folder, err);
}

bool workspace_fill(const workspace *w, error *err)
{
    return (!w->order->cache || open_cache(w->order->cache, err)) &&
           folder_make(workspace_outside(w, WORK_HOME), err) &&
           folder_make(workspace_outside(w, WORK_TMP), err) &&
           source_checkout(&w->order->source, workspace_outside(w, WORK_SOURCE), err) &&
           workspace_make_kit(w, err) && workspace_brief_shim(w, NULL, false, err);
}
