#include "build/lacking.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/version.h"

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
