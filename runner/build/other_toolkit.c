#include "build/other_toolkit.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"

#define RUNTIME_HEADER "cuda_runtime_api.h"
#define RUNTIME_LIBRARY "libcudart_static.a"

static void add_searched(arena *a, text_list *folders, const text_list *named, const char *variable)
{
    const char *value = getenv(variable);
    text_list more = text_split(a, value ? value : "", ":");
    text_list_extend(a, folders, named);
    text_list_extend(a, folders, &more);
}

/* The real paths of those that have the runtime's header. */
static text_list with_runtime(arena *a, const text_list *folders)
{
    text_list found = {0};
    for (size_t i = 0; i < folders->count; i++) {
        const char *header = path_real(a, path_join(a, folders->items[i], RUNTIME_HEADER));
        /* gcc searches /usr/include last, wherever it is named. */
        if (header && !text_starts(header, "/usr/include/")) {
            text_list_add_all(a, &found, path_real(a, folders->items[i]), NULL);
        }
    }
    return found;
}

/* Where gcc finds the runtime's header. A folder that is named both ways counts as a system's. */
static const char *first_searched(arena *a, const gcc_line *line)
{
    bool is_c = line->inputs.count > 0 && text_ends(line->inputs.items[0], ".c");
    text_list plain = {0};
    text_list system = {0};
    add_searched(a, &plain, &line->includes, "CPATH");
    add_searched(a, &system, &line->system_includes,
                 is_c ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH");
    text_list_extend(a, &system, &line->late_includes);
    plain = with_runtime(a, &plain);
    system = with_runtime(a, &system);
    for (size_t i = 0; i < plain.count; i++) {
        if (!text_list_has(&system, plain.items[i])) {
            return plain.items[i];
        }
    }
    return system.count > 0 ? system.items[0] : NULL;
}

static const char *runtime_version(arena *a, const char *include)
{
    error ignored;
    const char *header = file_read(a, NULL, path_join(a, include, RUNTIME_HEADER), &ignored);
    const char *version = header ? text_after(a, header, "#define CUDART_VERSION", "\n") : NULL;
    return version ? text_trim(a, version) : NULL;
}

const char *other_toolkit_headers(arena *a, const toolchain *cuda, const gcc_line *line)
{
    const char *folder = line->reads_source ? first_searched(a, line) : NULL;
    const char *header = folder ? path_real(a, path_join(a, folder, RUNTIME_HEADER)) : NULL;
    return !header || path_below(header, cuda->include) ||
                   text_equal(runtime_version(a, folder), runtime_version(a, cuda->include))
               ? NULL
               : folder;
}

const char *other_toolkit_runtime(arena *a, const toolchain *cuda, const gcc_line *line)
{
    struct stat ours;
    if (!line->links || stat(path_join(a, cuda->lib, RUNTIME_LIBRARY), &ours) != 0) {
        return NULL;
    }
    text_list folders = {0};
    for (size_t i = 0; i < line->inputs.count; i++) {
        if (text_starts(path_name(line->inputs.items[i]), "libcudart")) {
            text_list_add(a, &folders, path_parent(a, line->inputs.items[i]));
        }
    }
    add_searched(a, &folders, &line->libraries, "LIBRARY_PATH");
    for (size_t i = 0; i < folders.count; i++) {
        struct stat theirs;
        if (stat(path_join(a, folders.items[i], RUNTIME_LIBRARY), &theirs) == 0) {
            return theirs.st_size == ours.st_size ? NULL : folders.items[i];
        }
    }
    return NULL;
}
