#include "shim/toolkit_parts.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "toolchain/cuda.h"

/* The files that the preprocessor read for a source. */

text_list headers_of_preprocessed(arena *a, const char *path)
{
    static const char marker[] = "# 1 \"";
    SCOPED_ARENA(scratch);
    json_t *seen = document_own(scratch, json_object());
    text_list headers = {0};
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    while (file && getline(&line, &room, file) > 0) {
        const char *name =
            text_starts(line, marker) ? text_after(scratch, line, marker, "\"\n") : NULL;
        if (name && !json_object_get(seen, name)) {
            json_object_set_new_nocheck(seen, name, json_true());
            text_list_add(a, &headers, text_copy(a, name));
        }
    }
    free(line);
    if (file) {
        fclose(file);
    }
    return headers;
}

/* The words of rules for make, in which a backslash protects a space. */
static text_list words_of_rules(arena *a, const char *rules)
{
    text_list words = text_split(a, text_replace(a, rules, "\\ ", "\001"), " \n");
    for (size_t i = 0; i < words.count; i++) {
        words.items[i] = text_replace(a, words.items[i], "\001", " ");
    }
    return words;
}

bool headers_of_call(text_list *out, arena *a, const char *driver, const text_list *words)
{
    gcc_line line = gcc_line_parse(a, words);
    process_spec spec = {.quiet_errors = true};
    text_list_add(a, &spec.argv, driver);
    text_list_extend(a, &spec.argv, &line.reading);
    text_list_add_all(a, &spec.argv, "-M", "-w", NULL);
    const char *rules = NULL;
    int code = process_capture(&rules, a, &spec);
    *out = words_of_rules(a, rules);
    errno = code > STATUS_SIGNAL ? ENOMEM : errno;
    return code >= 0 && code <= STATUS_SIGNAL;
}

/* Finds the parts of another CUDA toolkit that a call of gcc takes. Each function returns the
 * folder, or NULL. */

#define RUNTIME_HEADER "cuda_runtime_api.h"
#define DRIVER_HEADER "cuda.h"
#define STATIC_RUNTIME "libcudart_static.a"
#define SHARED_RUNTIME "libcudart.so"

/* 0 where the header is absent, or does not define the macro. */
static long defined_in(const char *folder, const char *header, const char *macro)
{
    SCOPED_ARENA(a);
    error absent;
    const char *text = file_read(a, NULL, path_join(a, folder, header), &absent);
    const char *value =
        text ? text_after(a, text, text_format(a, "#define %s", macro), "\n") : NULL;
    return value ? strtol(value, NULL, 10) : 0;
}

/* The version of the toolkit whose headers are in a folder, or 0. `known` remembers it. */
static long version_in(json_t *known, const char *folder)
{
    if (!json_object_get(known, folder)) {
        json_object_set_new_nocheck(
            known, folder, json_integer(defined_in(folder, RUNTIME_HEADER, "CUDART_VERSION")));
    }
    return (long)json_integer_value(json_object_get(known, folder));
}

/* A toolkit may share its folder with everything else, as in /usr/include. */
static bool is_of_a_toolkit(arena *a, const toolchain *cuda, const char *name)
{
    return text_starts(name, "cuda") || libraries_mentioned(name) ||
           path_exists(path_join(a, cuda->include, name)) ||
           path_exists(text_format(a, "%s/cccl/%s", cuda->include, name));
}

static const char *other_home_of(const shim *s, json_t *known, const char *header)
{
    arena *a = s->a;
    const toolchain *cuda = &s->setup.tools.cuda;
    long ours = version_in(known, cuda->include);
    for (const char *folder = header; !text_equal(folder, "/");) {
        folder = path_parent(a, folder);
        long theirs = version_in(known, folder);
        if (theirs) {
            bool other = theirs != ours && is_of_a_toolkit(a, cuda, path_below(header, folder));
            return other ? folder : NULL;
        }
    }
    /* The driver's header also comes alone. A copy in the checkout is the project's own. */
    bool drivers =
        text_equal(path_name(header), DRIVER_HEADER) && !path_below(header, s->setup.root);
    long theirs = drivers ? defined_in(path_parent(a, header), DRIVER_HEADER, "CUDA_VERSION") : 0;
    return theirs && theirs != ours ? path_parent(a, header) : NULL;
}

/* A watched build is stopped at each look, so each step of the way is taken once. */
static const char *real_folder(arena *a, text_map *known, const char *folder)
{
    if (!map_has(known, folder)) {
        const char *above =
            strchr(folder + 1, '/') ? real_folder(a, known, path_parent(a, folder)) : NULL;
        const char *plain = above ? path_absolute(a, above, path_name(folder)) : NULL;
        map_set(known, folder, plain && !path_link(a, plain) ? plain : path_real(a, folder));
    }
    return map_get(known, folder);
}

const char *other_toolkit_headers(const shim *s, const text_list *headers)
{
    arena *a = s->a;
    const toolset *tools = &s->setup.tools;
    json_t *known = document_own(a, json_object());
    text_map *folders = map_new(a);
    const char *other = NULL;
    for (size_t i = 0; !other && i < headers->count; i++) {
        const char *folder = real_folder(a, folders, path_parent(a, headers->items[i]));
        bool installed = folder && ((tools->gcc.entry && path_below(folder, tools->gcc.root)) ||
                                    (tools->cuda.entry && path_below(folder, tools->cuda.include)));
        const char *header = !folder || installed ? NULL
                             : path_link(a, headers->items[i])
                                 ? path_real(a, headers->items[i])
                                 : path_join(a, folder, path_name(headers->items[i]));
        if (header && !path_below(header, tools->cuda.include)) {
            other = other_home_of(s, known, header);
        }
    }
    return other;
}

static const char *first_with(arena *a, const text_list *folders, const char *name)
{
    for (size_t i = 0; i < folders->count; i++) {
        const char *path = path_join(a, folders->items[i], name);
        if (path_exists(path)) {
            return path;
        }
    }
    return NULL;
}

/* After the folders that a call names, gcc has its own, such as /usr/lib. */
static const char *find_library(arena *a, const char *driver, const text_list *flags,
                                const gcc_line *line, const char *name)
{
    const char *found = first_with(a, &line->libraries, name);
    if (found) {
        return found;
    }
    process_spec spec = {.quiet_errors = true};
    text_list_add(a, &spec.argv, driver);
    text_list_extend(a, &spec.argv, flags);
    text_list_add(a, &spec.argv, text_format(a, "-print-file-name=%s", name));
    return process_capture(&found, a, &spec) == 0 && found[0] == '/' ? text_trim(a, found) : NULL;
}

/* An extension must use the runtime that torch has loaded, and packages have the cell's version. */
static bool comes_with_a_dependency(arena *a, const toolset *tools, const char *library)
{
    bool brought = path_exists(path_join(a, path_parent(a, library), "libc10.so")) ||
                   (tools->packages.kind && path_below(library, tools->packages.root));
    for (size_t i = 0; i < tools->torch.folders.count; i++) {
        const char *folder = tools->torch.folders.items[i];
        /* The machine's own Python has all of /usr. */
        brought |= path_below(library, folder) && strstr(library, "-packages/");
    }
    return brought || (text_equal(tools->torch.origin, "conda-forge") &&
                       path_below(library, tools->torch.root));
}

static bool is_another_runtime(arena *a, const toolset *tools, const char *path)
{
    const char *real = path ? path_real(a, path) : NULL;
    bool shared = real && !text_ends(real, ".a");
    struct stat theirs;
    struct stat ours;
    return real && stat(real, &theirs) == 0 &&
           stat(path_join(a, tools->cuda.lib, shared ? SHARED_RUNTIME : STATIC_RUNTIME), &ours) ==
               0 &&
           theirs.st_size != ours.st_size && !(shared && comes_with_a_dependency(a, tools, real));
}

/* The file that -lNAME asks for, if that is the runtime. */
static const char *runtime_named(const char *name)
{
    return text_equal(name, "cudart")          ? SHARED_RUNTIME
           : text_equal(name, "cudart_static") ? STATIC_RUNTIME
           : text_starts(name, ":libcudart")   ? name + 1
                                               : NULL;
}

const char *other_toolkit_runtime(const shim *s, const char *driver, const gcc_line *line)
{
    arena *a = s->a;
    const toolset *tools = &s->setup.tools;
    text_list taken = {0};
    for (size_t i = 0; i < line->inputs.count; i++) {
        if (text_starts(path_name(line->inputs.items[i]), "libcudart")) {
            text_list_add(a, &taken, line->inputs.items[i]);
        }
    }
    /* A whole toolkit that is searched first also gives cuBLAS and the rest. */
    const char *variable = getenv("LIBRARY_PATH");
    text_list more = text_split(a, variable ? variable : "", ":");
    const char *whole = first_with(a, &line->libraries, STATIC_RUNTIME);
    if (taken.count == 0) {
        text_list_add_all(a, &taken, whole ? whole : first_with(a, &more, STATIC_RUNTIME), NULL);
    }
    for (size_t i = 0; i < line->linked.count; i++) {
        const char *name = runtime_named(line->linked.items[i]);
        text_list_add_all(
            a, &taken, name ? find_library(a, driver, &tools->gcc.flags, line, name) : NULL, NULL);
    }
    for (size_t i = 0; i < taken.count; i++) {
        if (is_another_runtime(a, tools, taken.items[i])) {
            return path_real(a, path_parent(a, taken.items[i]));
        }
    }
    return NULL;
}

typedef enum {
    IN_ROOT,
    IN_BIN,
    IN_INCLUDE,
    IN_LIB
} place;

/* An older toolkit than `since` is whole without the part, so a project that needs it fails. */
static const struct part {
    place place;
    const char *path;
    const char *since;
    const char *words; /* of a complaint that does not name it, or NULL */
} parts[] = {
    {IN_ROOT, "nvvm/lib64/libnvvm.so", "8", "linker library load error"},
    {IN_ROOT, "nvvm/libdevice/libdevice.10.bc", "9", "libdevice"},
    {IN_ROOT, "nvvm/include/nvvm.h", "8", NULL},
    {IN_BIN, "ptxas", "8", NULL},
    {IN_BIN, "nvlink", "8", NULL},
    {IN_BIN, "fatbinary", "8", NULL},
    {IN_BIN, "bin2c", "8", NULL},
    {IN_BIN, "cuobjdump", "8", NULL},
    {IN_BIN, "nvdisasm", "8", NULL},
    {IN_BIN, "nvprune", "8", NULL},
    {IN_BIN, "cu++filt", "11.4", NULL},
    {IN_BIN, "crt/link.stub", "8", NULL},
    {IN_INCLUDE, "cuda.h", "8", NULL},
    {IN_INCLUDE, "cuda_fp16.h", "8", NULL},
    {IN_INCLUDE, "cuda_bf16.h", "11", NULL},
    {IN_INCLUDE, "cuda_fp8.h", "11.8", NULL},
    {IN_INCLUDE, "cooperative_groups.h", "9", NULL},
    {IN_INCLUDE, "mma.h", "9", NULL},
    {IN_INCLUDE, "nv/target", "11.3", NULL},
    {IN_INCLUDE, "thrust", "8", NULL},
    {IN_INCLUDE, "cub", "11", NULL},
    {IN_INCLUDE, "cuda/std", "11", NULL},
    {IN_LIB, "libcudadevrt.a", "8", NULL},
    {IN_LIB, "libcudart.so", "8", NULL},
    {IN_LIB, "libcudart_static.a", "8", NULL},
    {IN_LIB, "libculibos.a", "8", NULL},
    {IN_LIB, "libnvptxcompiler_static.a", "11.1", NULL},
    {IN_LIB, "libcublas.so", "8", NULL},
    {IN_LIB, "libcublasLt.so", "10.1", NULL},
    {IN_LIB, "libcufft.so", "8", NULL},
    {IN_LIB, "libcurand.so", "8", NULL},
    {IN_LIB, "libcusolver.so", "8", NULL},
    {IN_LIB, "libcusparse.so", "8", NULL},
    {IN_LIB, "libnvrtc.so", "8", NULL},
    {IN_LIB, "libcublas_static.a", "8", NULL},
    {IN_LIB, "libcufft_static.a", "8", NULL},
    {IN_LIB, "libcurand_static.a", "8", NULL},
    {IN_LIB, "libcusolver_static.a", "8", NULL},
    {IN_LIB, "libcusparse_static.a", "8", NULL},
    {IN_LIB, "stubs/libcuda.so", "8", NULL},
    {IN_LIB, "stubs/libnvidia-ml.so", "8", NULL},
};

/* A header of a folder, a library by its -l or its CMake target, and anything by its name. */
static bool word_names(arena *a, const char *word, const struct part *part)
{
    if (part->place == IN_INCLUDE) {
        return path_below(word, part->path);
    }
    const char *name = path_name(part->path);
    const char *stem = text_starts(name, "lib") ? text_after(a, name, "lib", ".") : NULL;
    return text_equal(path_name(word), name) ||
           (stem && (text_equal(word, text_format(a, "-l%s", stem)) ||
                     text_equal(word, text_format(a, "CUDA=%s", stem))));
}

static bool complains_of(arena *a, const char *line, const struct part *part)
{
    static const char absence[] = "*@(not found|no such file|cannot find|could not open|cannot "
                                  "open|unable to open|links to)*";
    if (part->words && strstr(line, part->words)) {
        return true;
    }
    text_list words = {0};
    if (fnmatch(absence, line, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
        words = text_split(a, text_replace(a, line, "CUDA::", "CUDA="), " \t:<>\"'`,()");
    }
    for (size_t i = 0; i < words.count; i++) {
        if (word_names(a, words.items[i], part)) {
            return true;
        }
    }
    return false;
}

static bool has_part(arena *a, const toolchain *tool, const struct part *part)
{
    const char *const folders[] = {
        tool->root, tool->bin || !tool->root ? tool->bin : path_join(a, tool->root, "bin"),
        tool->include, tool->lib};
    const char *folder = folders[part->place];
    return folder && (path_exists(path_join(a, folder, part->path)) ||
                      path_exists(text_format(a, "%s/cccl/%s", folder, part->path)));
}

const char *lacking_part(arena *a, const toolset *tools, const char *said)
{
    text_list lines = text_split(a, said ? said : "", "\n");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        bool absent = version_compare(tools->cuda.version, parts[i].since) >= 0 &&
                      !has_part(a, &tools->cuda, &parts[i]) &&
                      !has_part(a, &tools->packages, &parts[i]);
        for (size_t j = 0; absent && j < lines.count; j++) {
            if (complains_of(a, lines.items[j], &parts[i])) {
                return parts[i].path;
            }
        }
    }
    return NULL;
}

/* One that a script made in a temporary folder may be gone. */
static bool is_kept_from_running(arena *a, const char *path)
{
    struct stat info;
    struct statvfs disk;
    bool there = stat(path, &info) == 0;
    const char *folder = path_parent(a, path);
    bool runs = there ? S_ISREG(info.st_mode) && ((info.st_mode & S_IXUSR) || strstr(path, ".so"))
                      : stat(folder, &info) == 0 && (info.st_mode & S_ISVTX);
    return runs && statvfs(there ? path : folder, &disk) == 0 && (disk.f_flag & ST_NOEXEC);
}

static const char *refused_in(arena *a, const char *line)
{
    SCOPED_ARENA(scratch);
    const char *search = getenv("PATH");
    text_list folders = text_split(scratch, search ? search : "", ":");
    text_list words = text_split(scratch, line, " \t\n:\"'`,()");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        for (size_t j = 0; j < (word[0] == '/' ? 1 : folders.count); j++) {
            const char *path = word[0] == '/' ? word : path_join(scratch, folders.items[j], word);
            if ((word[0] == '/' || path_exists(path)) && is_kept_from_running(scratch, path)) {
                return text_copy(a, path);
            }
        }
    }
    return NULL;
}

const char *lacking_right_to_run(arena *a, const char *log, long first_line)
{
    FILE *file = fopen(log, "re");
    if (!file) {
        return NULL;
    }
    char *line = NULL;
    size_t room = 0;
    const char *found = NULL;
    for (long number = 1; !found && getline(&line, &room, file) > 0; number++) {
        if (number >= first_line &&
            (strstr(line, "Permission denied") || strstr(line, "failed to map segment"))) {
            found = refused_in(a, line);
        }
    }
    free(line);
    fclose(file);
    return found;
}
