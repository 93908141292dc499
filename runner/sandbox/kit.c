#include "sandbox/kit.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/environment.h"

/* The bytes of shim/main.c's program. */
extern const char shim_program[], shim_program_end[];

typedef struct {
    const workspace *w;
    text_list shim;        /* the words that start it in the build */
    const char *libraries; /* its LD_LIBRARY_PATH */
    error *err;
    bool failed; /* after the first failure, nothing more is made */
} maker;

static const char *prepare_entry(maker *m, const char *folder, const char *name)
{
    const char *path = path_join(m->w->a, workspace_outside(m->w, folder), name);
    m->failed = m->failed || !folder_make(path_parent(m->w->a, path), m->err);
    return m->failed ? NULL : path;
}

/* The first link of a name stands. */
static void add_link(maker *m, const char *folder, const char *name, const char *to)
{
    const char *path = prepare_entry(m, folder, name);
    if (path && symlink(to, path) != 0 && errno != EEXIST) {
        m->failed = !error_system(m->err, "cannot make %s", path);
    }
}

/* `real` is a path outside the sandbox. */
static void add_link_to_real(maker *m, const char *folder, const char *name, const char *real)
{
    if (path_exists(real)) {
        add_link(m, folder, name, m->w->order->sandbox ? sandbox_path(m->w->a, real) : real);
    }
}

/* A link is not followed, since it may lead in a circle. */
static text_list folders_named(arena *a, const text_list *parents, const char *name)
{
    text_list found = {0};
    for (size_t i = 0; parents->count > 1 && i < parents->count; i++) {
        const char *path = path_join(a, parents->items[i], name);
        struct stat info;
        text_list_add_all(a, &found, lstat(path, &info) == 0 && S_ISDIR(info.st_mode) ? path : NULL,
                          NULL);
    }
    return found;
}

/* Shows what is in the `real` folders as one. Where two have a folder of one name, those are merged
 * too; of two files, the first stands. */
static void add_merged(maker *m, const char *folder, const text_list *real)
{
    /* These belong to the cell's gcc. */
    static const char *const skipped[] = {"libstdc++",   "libgcc_s", "libgomp", "libatomic",
                                          "libquadmath", "libitm",   NULL};
    arena *a = m->w->a;
    for (size_t i = 0; i < real->count; i++) {
        text_list names = folder_list(a, real->items[i]);
        for (size_t j = 0; j < names.count; j++) {
            const char *name = names.items[j];
            text_list folders = folders_named(a, real, name);
            if (folders.count > 1 &&
                text_equal(folders.items[0], path_join(a, real->items[i], name))) {
                add_merged(m, path_join(a, folder, name), &folders);
            } else if (folders.count < 2 &&
                       !text_among(text_slice(a, name, strcspn(name, ".")), skipped)) {
                add_link_to_real(m, folder, name, path_join(a, real->items[i], name));
            }
        }
    }
}

static void add_links_to_all(maker *m, const char *folder, const char *real)
{
    add_merged(m, folder, &(text_list){&real, 1});
}

static bool put_file(const char *path, const char *data, size_t size, mode_t mode, error *err)
{
    return file_write(path, data, size, err) &&
           (chmod(path, mode) == 0 || error_system(err, "cannot make %s", path));
}

static void add_file(maker *m, const char *folder, const char *name, const char *text, mode_t mode)
{
    const char *path = prepare_entry(m, folder, name);
    m->failed = !path || !put_file(path, text, strlen(text), mode, m->err);
}

/* A script that adds its own arguments to `words`. */
static void add_starter(maker *m, const char *path, const text_list *words)
{
    arena *a = m->w->a;
    buffer script = {0};
    buffer_print(a, &script,
                 "#!/bin/sh\n" SHIM_LIBRARIES_VARIABLE
                 "=${LD_LIBRARY_PATH+=$LD_LIBRARY_PATH} LD_LIBRARY_PATH=%s exec",
                 text_quote(a, m->libraries ? m->libraries : ""));
    for (size_t i = 0; i < words->count; i++) {
        buffer_print(a, &script, " %s", text_quote(a, words->items[i]));
    }
    buffer_print(a, &script, " \"$@\"\n");
    add_file(m, "", path, script.data, 0755);
}

/* A script, not a link: projects find the toolkit by resolving the path of nvcc, and some clear
 * the environment. */
static void add_shim(maker *m, const char *folder, const char *name, const char *role)
{
    arena *a = m->w->a;
    text_list words = {0};
    text_list_extend(a, &words, &m->shim);
    text_list_add_all(a, &words, workspace_inside(m->w, WORK_SHIM), role, NULL);
    add_starter(m, path_join(a, folder, name), &words);
}

static void add_compilers(maker *m)
{
    arena *a = m->w->a;
    const toolchain *gcc = &m->w->tools.gcc;
    static const char *const shims[][2] = {{"nvcc", "nvcc"}, {"gcc", "gcc"}, {"cc", "gcc"},
                                           {"g++", "g++"},   {"c++", "g++"}, {"as", "as"}};
    for (size_t i = 0; i < COUNT_OF(shims); i++) {
        add_shim(m, WORK_KIT "/bin", shims[i][0], shims[i][1]);
    }
    add_link(m, SHIM_ASSEMBLER, "as", "../" WORK_KIT "/bin/as");
    const char *major = version_cut(a, gcc->version, toolchain_gcc_precision(gcc->version));
    const char *cxx = compiler_cxx_name(gcc->kind);
    add_link(m, WORK_KIT "/bin", gcc->kind, "gcc");
    add_link(m, WORK_KIT "/bin", cxx, "g++");
    add_link(m, WORK_KIT "/bin", text_format(a, "%s-%s", gcc->kind, major), "gcc");
    add_link(m, WORK_KIT "/bin", text_format(a, "%s-%s", cxx, major), "g++");
    static const char *const companions[] = {"gcc-ar", "gcc-nm", "gcc-ranlib", "gcov", "cpp"};
    for (size_t i = 0; text_equal(gcc->kind, "gcc") && i < COUNT_OF(companions); i++) {
        const char *name = text_replace(a, path_name(gcc->c_program), "gcc", companions[i]);
        add_link_to_real(m, WORK_KIT "/bin", companions[i],
                         path_join(a, path_parent(a, gcc->c_program), name));
    }
    /* A project's own cache could answer with another toolchain's object. ccache has a variable
     * that switches it off; sccache has none. */
    const toolchain *packages = &m->w->tools.packages;
    if (path_find_program(a, "sccache", NULL) ||
        (packages->kind && path_exists(path_join(a, packages->root, "bin/sccache")))) {
        add_file(m, WORK_KIT "/bin", "sccache",
                 "#!/bin/sh\ncase $1 in -*) exit 0 ;; esac\nexec \"$@\"\n", 0755);
    }
}

static void add_folder(maker *m, const char *name, const char *real, const char *more)
{
    if (!more || !path_is_folder(more)) {
        add_link_to_real(m, WORK_KIT, name, real);
        return;
    }
    text_list both = {0};
    text_list_add_all(m->w->a, &both, real, more, NULL);
    add_merged(m, path_join(m->w->a, WORK_KIT, name), &both);
}

/* The driver's libraries, by the name to link and by the name to load. A toolkit also has stubs of
 * its own libraries, which must not stand in for those. */
static void add_driver_stubs(maker *m, const char *libraries)
{
    arena *a = m->w->a;
    const char *stubs = libraries ? path_join(a, libraries, "stubs") : NULL;
    text_list names = stubs ? folder_list(a, stubs) : (text_list){0};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (fnmatch("lib@(cuda|nvcuvid|nvidia-*).so", name, FNM_EXTMATCH) == 0) {
            add_link_to_real(m, WORK_STUBS, name, path_join(a, stubs, name));
            add_link_to_real(m, WORK_STUBS, text_format(a, "%s.1", name),
                             path_join(a, stubs, name));
        }
    }
}

/* nvcc takes a step that its toolkit lacks from PATH. Debian keeps them there; another release's
 * must not stand in. */
static void add_absent_steps(maker *m)
{
    static const char *const steps[] = {"ptxas", "nvlink", "fatbinary"};
    arena *a = m->w->a;
    const toolchain *cuda = &m->w->order->tools.cuda;
    const char *release = text_format(a, "release %s,", version_cut(a, cuda->version, 2));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (path_exists(path_join(a, cuda->bin, steps[i]))) {
            continue;
        }
        process_spec ask = {.timeout_s = 60};
        text_list_add_all(a, &ask.argv, steps[i], "--version", NULL);
        const char *said = NULL;
        if (process_capture(&said, a, &ask) == 0 && !strstr(said, release)) {
            add_file(m, WORK_KIT "/bin", steps[i],
                     text_format(a, "#!/bin/sh\necho '%s: not found' >&2\nexit 127\n", steps[i]),
                     0755);
        }
    }
}

/* NVIDIA's installer has left one since CUDA 11.1, and scripts read it. A package has none. */
static void add_version_file(maker *m)
{
    arena *a = m->w->a;
    const toolchain *cuda = &m->w->order->tools.cuda;
    if (path_exists(path_join(a, cuda->root, "version.json")) ||
        version_compare(cuda->version, "11.1") < 0) {
        return;
    }
    static const char *const parts[][2] = {{"cuda", "CUDA SDK"}, {"cuda_nvcc", "CUDA NVCC"}};
    text_list entries = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_list_add(
            a, &entries,
            text_format(a,
                        "   \"%s\" : {\n      \"name\" : \"%s\",\n      \"version\" : \"%s\"\n   }",
                        parts[i][0], parts[i][1], cuda->version));
    }
    add_file(m, WORK_KIT, "version.json",
             text_format(a, "{\n%s\n}\n", text_list_join(a, &entries, ",\n")), 0644);
}

static void add_toolkit(maker *m)
{
    arena *a = m->w->a;
    const toolchain *cuda = &m->w->order->tools.cuda;
    const toolchain *packages = &m->w->order->tools.packages;
    static const char *const parts[] = {
        "bin/ptxas",     "bin/nvlink",   "bin/fatbinary", "bin/bin2c",    "bin/cudafe++",
        "bin/cuobjdump", "bin/nvdisasm", "bin/nvprune",   "bin/cu++filt", "bin/crt",
        "nvvm",          "extras",       "version.json",  "version.txt"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        add_link_to_real(m, WORK_KIT, parts[i], path_join(a, cuda->root, parts[i]));
    }
    add_version_file(m);
    add_absent_steps(m);
    add_folder(m, "include", cuda->include, packages->include);
    add_folder(m, "lib64", cuda->lib, packages->lib);
    add_link(m, WORK_KIT, "lib", "lib64");
    const char *platform = path_below(path_parent(a, cuda->include), cuda->root);
    if (platform && text_starts(platform, "targets/")) {
        add_link(m, path_join(a, WORK_KIT, platform), "include", "../../include");
        add_link(m, path_join(a, WORK_KIT, platform), "lib", "../../lib64");
    }
    add_driver_stubs(m, cuda->lib);
    add_driver_stubs(m, packages->lib);
    add_driver_stubs(m, packages->kind ? path_join(a, packages->root, "lib") : NULL);
}

/* nvcc reads the profile beside the name by which it is called. This one is the toolkit's own, but
 * for where it finds its steps. `bin` is the folder of the real nvcc, as the build sees it. */
static void add_steps(maker *m, const char *bin)
{
    static const char *const steps[] = {"cudafe++", "cicc", "ptxas"};
    arena *a = m->w->a;
    const toolchain *cuda = &m->w->order->tools.cuda;
    error absent;
    const char *profile = file_read(a, NULL, path_join(a, cuda->bin, "nvcc.profile"), &absent);
    /* A wrapper may do anything, and the steps of older toolkits are not known. */
    if (!profile || !text_equal(cuda->program, path_join(a, cuda->bin, "nvcc")) ||
        version_compare(cuda->version, "12") < 0) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        add_shim(m, WORK_STEPS "/tools", steps[i], steps[i]);
    }
    const char *tools = workspace_inside(m->w, WORK_STEPS "/tools");
    add_file(
        m, WORK_STEPS "/bin", "nvcc.profile",
        text_format(
            a, "%s\nPATH += %s:\n%s", text_replace(a, profile, "$(_HERE_)", bin), tools,
            strstr(profile, "CICC_PATH")
                ? text_format(a, STEPS_CICC_VARIABLE " = $(CICC_PATH)\nCICC_PATH = %s\n", tools)
                : ""),
        0644);
    add_link(m, WORK_STEPS, "targets", path_join(a, bin, "../targets"));
    add_link(m, WORK_STEPS "/bin", "nvcc", path_join(a, bin, "nvcc"));
}

/* CMake looks for a program among the packages before PATH, and their Python has no torch. */
static void add_torchs_python(maker *m)
{
    arena *a = m->w->a;
    const toolset *tools = &m->w->tools;
    const char *script =
        text_format(a, "#!/bin/sh\nexec %s \"$@\"\n", text_quote(a, tools->torch.program));
    const text_list names = folder_list(a, path_join(a, tools->packages.root, "bin"));
    EACH(name, &names) {
        if (fnmatch("python*([0-9.])", *name, FNM_EXTMATCH) == 0) {
            add_file(m, WORK_PYTHON "/bin", *name, script, 0755);
        }
    }
}

static void add_all(maker *m)
{
    const workspace *w = m->w;
    const toolset *tools = &w->tools;
    add_compilers(m);
    add_toolkit(m);
    for (size_t i = 0; i < tools->gcc.runtime.count; i++) {
        const char *library = tools->gcc.runtime.items[i];
        add_link_to_real(m, WORK_RUNTIME, path_name(library), library);
    }
    if (tools->packages.kind) {
        add_links_to_all(m, WORK_PACKAGES, path_join(w->a, tools->packages.root, "lib"));
    }
    if (tools->packages.kind && tools->torch.kind) {
        add_torchs_python(m);
    }
    if (tools->gcc.specs) {
        /* A library that this gcc has built needs its libstdc++, also when a C program is linked to
         * it; and one of a package needs the others, not the machine's. */
        const char *own_first =
            text_format(w->a, "-rpath-link %s:%s:", workspace_inside(w, WORK_RUNTIME),
                        workspace_inside(w, WORK_PACKAGES));
        add_file(m, "", SHIM_SPECS,
                 text_replace(w->a, tools->gcc.specs, "+ -rpath-link ",
                              text_format(w->a, "+ %s", own_first)),
                 0644);
    }
}

/* The search for a program passes over one that cannot run, and would find the machine's. */
static bool can_run_programs(const char *folder, error *err)
{
    struct statvfs disk;
    return statvfs(folder, &disk) != 0 || !(disk.f_flag & ST_NOEXEC) ||
           error_set(err, STATUS_NO_ANSWER,
                     "no program can run in %s, which is mounted noexec; choose another disk with "
                     "--state",
                     folder);
}

static void add_shim_program(maker *m)
{
    arena *a = m->w->a;
    const char *path = prepare_entry(m, "", WORK_SHIM_PROGRAM);
    m->failed = !path || !put_file(path, shim_program, (size_t)(shim_program_end - shim_program),
                                   0755, m->err);
    text_list_add(a, &m->shim, workspace_inside(m->w, WORK_SHIM_PROGRAM));
    const char *carried = process_own_libraries(a);
    const char *own = getenv("LD_LIBRARY_PATH");
    text_list folders = {0};
    text_list_add_all(a, &folders, path_is_folder(carried) ? carried : NULL, NULL);
    text_list_add_all(a, &folders, own && *own ? own : NULL, NULL);
    m->libraries = text_list_join(a, &folders, ":");
}

bool workspace_make_kit(const workspace *w, error *err)
{
    if (!can_run_programs(w->outside, err) || !cmake_write_helpers(w, err)) {
        return false;
    }
    /* Only a container sees an image's files; see contained_furnish. */
    if (w->tools.cuda.image) {
        return true;
    }
    maker m = {.w = w, .err = err};
    add_shim_program(&m);
    add_all(&m);
    if (w->order->cache) {
        add_steps(&m, w->tools.cuda.bin);
    }
    return !m.failed;
}

/* nvcc finds its parts by where it lies, so its copy gets links to all that is around it. */
static void add_moved_toolkit(maker *m)
{
    arena *a = m->w->a;
    const toolchain *cuda = &m->w->tools.cuda;
    const char *bin = path_join(a, CONTAINED_TOOLKIT, path_name(cuda->bin));
    const char *copy = prepare_entry(m, bin, "nvcc");
    size_t size = 0;
    const char *nvcc = copy ? file_read(a, &size, path_join(a, cuda->bin, "nvcc"), m->err) : NULL;
    m->failed = !nvcc || !put_file(copy, nvcc, size, 0755, m->err);
    add_links_to_all(m, bin, cuda->bin);
    add_links_to_all(m, CONTAINED_TOOLKIT, cuda->root);
}

bool kit_make_in_image(const workspace *w, const text_list *self, error *err)
{
    maker m = {.w = w, .libraries = getenv("LD_LIBRARY_PATH"), .err = err};
    text_list_extend(w->a, &m.shim, self);
    text_list_add(w->a, &m.shim, SHIM_COMMAND);
    add_all(&m);
    add_moved_toolkit(&m);
    add_steps(
        &m, workspace_inside(w, path_join(w->a, CONTAINED_TOOLKIT, path_name(w->tools.cuda.bin))));
    return !m.failed;
}
