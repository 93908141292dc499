#include "toolchain/cuda.h"

#include <string.h>

#include "base/file.h"
#include "model/target.h"
#include "toolchain/kinds.h"
#include "toolchain/pip.h"

/* The libraries that NVIDIA's toolkit includes and that conda-forge packages apart. */

static const cuda_library libraries[] = {
    {"cublas", "cublas_v2.h", "libcublas-dev"},
    {"cufft", "cufft.h", "libcufft-dev"},
    {"curand", "curand.h", "libcurand-dev"},
    {"cusolver", "cusolverDn.h", "libcusolver-dev"},
    {"cusparse", "cusparse.h", "libcusparse-dev"},
    {"npp", "npp.h", "libnpp-dev"},
    {"nvjpeg", "nvjpeg.h", "libnvjpeg-dev"},
    {"nvJitLink", "nvJitLink.h", "libnvjitlink-dev"},
    {"nvFatbin", "nvFatbin.h", "libnvfatbin-dev"},
    {"nvrtc", "nvrtc.h", "cuda-nvrtc-dev"},
    {"nvml", "nvml.h", "cuda-nvml-dev"},
    {"nvidia-ml", "nvml.h", "cuda-nvml-dev"},
    {"nvtx3", "nvtx3/nvToolsExt.h", "cuda-nvtx-dev"},
    {"nvToolsExt", "nvtx3/nvToolsExt.h", "cuda-nvtx-dev"},
    {"cupti", "cupti.h", "cuda-cupti-dev"},
    {"cuda_profiler_api", "cuda_profiler_api.h", "cuda-profiler-api"},
};

const cuda_library *libraries_mentioned(const char *text)
{
    SCOPED_ARENA(a);
    text_list words = text_split(a, text ? text : "", " \t:<>\"'`,()");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool header = text_ends(word, ".h") || text_ends(word, ".hpp");
        bool imported = i > 0 && text_equal(words.items[i - 1], "CUDA");
        const char *name = header || imported           ? word
                           : text_starts(word, "-l")    ? word + strlen("-l")
                           : text_starts(word, "CUDA_") ? word + strlen("CUDA_")
                                                        : NULL;
        for (size_t j = 0; name && j < COUNT_OF(libraries); j++) {
            if (strncasecmp(name, libraries[j].stem, strlen(libraries[j].stem)) == 0) {
                return &libraries[j];
            }
        }
    }
    return NULL;
}

bool libraries_have_package(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (text_equal(libraries[i].package, name)) {
            return true;
        }
    }
    return false;
}

/* The packages whose headers are in a folder. */
static text_list libraries_in(arena *a, const char *include)
{
    text_list packages = {0};
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (path_exists(path_join(a, include, libraries[i].header))) {
            text_list_add_once(a, &packages, libraries[i].package);
        }
    }
    return packages;
}

bool libraries_present(arena *a, const toolset *tools, const cuda_library *library)
{
    const char *more = tools->packages.include;
    return text_list_has(&tools->cuda.libraries, library->package) ||
           (more && path_exists(path_join(a, more, library->header)));
}

/* What a CUDA toolkit is and where its parts lie, and the same for extra conda packages. */

/* The first folder in a line of nvcc's settings that is given with `flag` and holds `file`. */
static const char *folder_with(arena *a, const char *settings, const char *name, const char *flag,
                               const char *file)
{
    const char *line = text_after(a, settings, text_format(a, "#$ %s=", name), "\n");
    text_list words = text_words(a, line ? line : "");
    /* A distribution's package names none, because its files are in the system's folders. */
    text_list_add_all(a, &words, "-I/usr/include", "-L/usr/lib64", NULL);
    text_list multiarch = path_glob(a, "/usr/lib/*-linux-gnu");
    for (size_t i = 0; i < multiarch.count; i++) {
        text_list_add(a, &words, text_format(a, "-L%s", multiarch.items[i]));
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *folder =
            text_starts(words.items[i], flag) ? words.items[i] + strlen(flag) : NULL;
        if (folder && path_glob(a, path_join(a, folder, file)).count > 0) {
            return path_real(a, folder);
        }
    }
    return NULL;
}

static text_list listed_targets(arena *a, const char *nvcc)
{
    text_list words = text_split(a, identify_ask(a, nvcc, "--list-gpu-code"), "\n");
    if (words.count == 0 || !text_starts(words.items[0], "sm_")) {
        /* Before CUDA 11 only the help names them. */
        words = text_split(a, identify_ask(a, nvcc, "--help"), "'");
    }
    text_list targets = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (text_starts(words.items[i], "sm_") && target_parse(a, words.items[i]).count == 1) {
            text_list_add_once(a, &targets, words.items[i]);
        }
    }
    text_list_sort(&targets);
    return targets;
}

static void list_files(text_list *files, arena *a, const toolchain *cuda)
{
    static const char *const in_bin[] = {"nvcc",         "nvcc.profile",     "ptxas",
                                         "cudafe++",     "nvlink",           "fatbinary",
                                         "crt",          "../nvvm/bin/cicc", "../nvvm/libdevice",
                                         "../nvvm/lib64"};
    text_list_add_all(a, files, cuda->program, cuda->include,
                      path_join(a, cuda->lib, "libcudart_static.a"),
                      path_join(a, cuda->lib, "libcudadevrt.a"), NULL);
    for (size_t i = 0; i < COUNT_OF(in_bin); i++) {
        text_list_add(a, files, path_join(a, cuda->bin, in_bin[i]));
    }
}

bool identify_cuda(toolchain *out, text_list *files, arena *a, const char *path, error *err)
{
    static const char *const patterns[] = {"bin/nvcc", "nvcc", NULL};
    const char *given = identify_program(a, path, patterns);
    if (!given) {
        return error_set(err, STATUS_NO_ANSWER, "there is no nvcc at %s", path);
    }
    /* Called through a link, nvcc does not find its nvcc.profile. */
    out->program = path_real(a, given);
    out->version = text_after(a, identify_ask(a, out->program, "--version"), ", V", " \n");
    const char *settings = identify_ask(a, out->program, "-v not-a-file");
    const char *here = text_after(a, settings, "#$ _HERE_=", "\n");
    out->bin = here ? path_real(a, here) : NULL;
    if (!out->version || version_precision(out->version) < 2 || !out->bin) {
        /* It may be the machine's fault, such as a TMPDIR that is missing or full. */
        const char *fatal =
            text_after(a, text_format(a, "%s\n", settings), "nvcc fatal   : ", "\n");
        return error_set(err, STATUS_NO_ANSWER, "%s is not a working nvcc%s", out->program,
                         fatal ? text_format(a, " (%s)", fatal) : "");
    }
    out->root = path_parent(a, out->bin);
    out->include = folder_with(a, settings, "INCLUDES", "-I", "cuda_runtime.h");
    out->lib = folder_with(a, settings, "LIBRARIES", "-L", "libcudart*");
    if (!out->include || !out->lib) {
        return error_set(err, STATUS_NO_ANSWER, "the toolkit of %s lacks the CUDA runtime's %s",
                         out->program, out->include ? "library" : "headers");
    }
    out->targets = listed_targets(a, out->program);
    out->libraries = libraries_in(a, out->include);
    text_list extras = libraries_in(a, path_join(a, out->root, "extras/CUPTI/include"));
    text_list_merge(a, &out->libraries, &extras);
    list_files(files, a, out);
    return true;
}

bool identify_packages(toolchain *out, text_list *files, arena *a, const char *path, error *err)
{
    text_list records = path_glob(a, path_join(a, path, "conda-meta/*.json"));
    const text_list wheels = path_glob(a, path_join(a, path, PIP_FOLDER "/*.dist-info/METADATA"));
    text_list_extend(a, files, &wheels);
    if (records.count == 0 && !path_is_folder(path_join(a, path, PIP_FOLDER))) {
        return error_set(err, STATUS_NO_ANSWER, "%s holds no conda packages", path);
    }
    text_list targets = path_glob(a, path_join(a, path, "targets/*"));
    out->root = path;
    out->version = text_format(a, "%zu packages", records.count + wheels.count);
    if (targets.count > 0) {
        out->include = path_join(a, targets.items[0], "include");
        out->lib = path_join(a, targets.items[0], "lib");
    }
    return true;
}
