#include "toolchain/libraries.h"

#include <string.h>

#include "base/file.h"

static const cuda_library libraries[] = {
    {"cublas", "cublas_v2.h", "libcublas-dev"},
    {"cufft", "cufft.h", "libcufft-dev"},
    {"curand", "curand.h", "libcurand-dev"},
    {"cusolver", "cusolverDn.h", "libcusolver-dev"},
    {"cusparse", "cusparse.h", "libcusparse-dev"},
    {"npp", "npp.h", "libnpp-dev"},
    {"nvjpeg", "nvjpeg.h", "libnvjpeg-dev"},
    {"nvJitLink", "nvJitLink.h", "libnvjitlink-dev"},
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
        bool target = i > 0 && text_equal(words.items[i - 1], "CUDA");
        const char *name = header || target             ? word
                           : text_starts(word, "-l")    ? word + strlen("-l")
                           : text_starts(word, "CUDA_") ? word + strlen("CUDA_")
                                                        : NULL;
        for (size_t j = 0; name && j < COUNT_OF(libraries); j++) {
            if (text_starts(name, libraries[j].stem)) {
                return &libraries[j];
            }
        }
    }
    return NULL;
}

text_list libraries_in(arena *a, const char *include)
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
