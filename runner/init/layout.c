#include "init/layout.h"

#include <string.h>

#include "base/file.h"
#include "init/patches.h"
#include "matrix/matrix.h"

/* build.prepare learns a folder only through a variable. */
static guesses with_packages_folder(arena *a, guesses lines)
{
    LIST_ADD(a, &lines,
             (draft_line){.kind = LINE_ENV,
                          .text = "PACKAGES=" FOLDER_PACKAGES,
                          .reason = "for build.prepare",
                          .supplies = true});
    return lines;
}

static guesses for_library_by_path(arena *a, const char *path)
{
    const char *name = path_name(path);
    const char *stem = text_slice(a, name, strcspn(name, "."));
    return with_packages_folder(
        a, patch_remedy(a,
                        patch_replacing(a, text_replace(a, path, "+", "\\+"),
                                        text_format(a, "'\"$PACKAGES\"'/lib/%s.so", stem)),
                        "the build files name this library by its path; this is the package's"));
}

static guesses for_header_in_other_folder(arena *a, const char *header)
{
    const char *folder = path_join(a, ".include", path_parent(a, header));
    const char *reason = "the project expects the package's headers in this folder";
    guesses lines = patch_remedy(
        a,
        text_format(a,
                    "mkdir -p %s && find \"$PACKAGES/include\" -name %s -printf %%h -quit | "
                    "xargs -I @ ln -sT @ %s",
                    path_parent(a, folder), path_name(header), folder),
        reason);
    LIST_ADD(a, &lines,
             (draft_line){
                 .kind = LINE_ENV, .text = "CPATH=" FOLDER_PROJECT "/.include", .reason = reason});
    return with_packages_folder(a, lines);
}

guesses layout_for_package(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *scripts = buffer_text(&s->scripts);
    const char *library =
        survey_match(a, complaint, "(/(?:usr|opt)/[\\w./-]*lib[\\w+-]+\\.(?:a|so[\\d.]*))\\b");
    if (library && strstr(scripts, library)) {
        return for_library_by_path(a, library);
    }
    const char *header =
        survey_match(a, complaint, "error: ((?:\\w[\\w.+-]*/)+\\w[\\w.+-]*): No such file");
    if (header) {
        return for_header_in_other_folder(a, header);
    }
    if (survey_match(a, complaint, "-lhdf5_(?:serial|openmpi|mpich)")) {
        return patch_remedy(a, patch_replacing(a, "hdf5_(serial|openmpi|mpich)", "hdf5"),
                            "only Debian gives the library such a name");
    }
    if (strstr(complaint, "-lmpi_cxx")) {
        return patch_remedy(a, patch_replacing(a, "-lmpi_cxx\\b", ""),
                            "MPI has dropped this library, which few programs use");
    }
    if (survey_match(a, complaint, "not ?find|NOTFOUND") && strstr(scripts, "NO_DEFAULT_PATH")) {
        return patch_remedy(a, patch_replacing(a, "NO_DEFAULT_PATH", ""),
                            "the project looks only in folders of its own choice");
    }
    return (guesses){0};
}

guesses layout_for_driver(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *path =
        survey_match(a, complaint, "(/usr/lib[\\w/-]*/lib(?:cuda|nvidia-ml)\\.so[\\d.]*)");
    if (!path || !strstr(buffer_text(&s->scripts), path)) {
        return (guesses){0};
    }
    const char *stub = text_format(a, "/usr/local/cuda/lib64/stubs/%.*s.so",
                                   (int)strcspn(path_name(path), "."), path_name(path));
    return patch_remedy(a, patch_replacing(a, path, stub),
                        "a build sees no driver; this is the toolkit's stub of its library");
}

guesses layout_for_conda(const survey *s, const char *complaint)
{
    const char *scripts = buffer_text(&s->scripts);
    bool for_nvcc = strstr(complaint, " /bin/nvcc");
    guesses all = {0};
    if (strstr(scripts, "CONDA_PREFIX") &&
        (for_nvcc || survey_match(s->a, complaint, "(?<![\\w-])conda(?![a-z-])"))) {
        LIST_ADD(s->a, &all,
                 (draft_line){.kind = LINE_ENV,
                              .text = for_nvcc ? "CONDA_PREFIX=/usr/local/cuda"
                                               : "CONDA_PREFIX=" FOLDER_PACKAGES,
                              .reason = "the project expects a conda environment",
                              .supplies = true});
    }
    return all;
}
