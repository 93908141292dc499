#include "build/other_toolkit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/document.h"
#include "base/file.h"
#include "base/process.h"
#include "toolchain/libraries.h"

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

const char *other_toolkit_headers(const shim *s, const text_list *headers)
{
    json_t *known = document_own(s->a, json_object());
    const char *folder = NULL;
    for (size_t i = 0; !folder && i < headers->count; i++) {
        const char *header = path_real(s->a, headers->items[i]);
        if (header && !path_below(header, s->setup.tools.cuda.include)) {
            folder = other_home_of(s, known, header);
        }
    }
    return folder;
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
