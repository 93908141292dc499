/* The toolchains that are already here: the machine's, and those on the shelf. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/version.h"
#include "toolchain/contents.h"
#include "toolchain/identify.h"
#include "toolchain/shelf.h"
#include "toolchain/toolchain.h"

static text_list candidates(arena *a, const char *kind)
{
    const char *search = getenv("PATH");
    const text_list folders = text_split(a, search ? search : "/usr/bin", ":");
    const toolchain_kind *known = toolchain_kind_named(kind);
    text_list programs = {0};
    for (size_t i = 0; known && known->places[i]; i++) {
        EACH(folder, &folders) {
            text_list found = path_glob(a, path_join(a, *folder, known->places[i]));
            text_list_extend(a, &programs, &found);
        }
    }
    return programs;
}

/* Keeps the list ordered by version, and the first find of each. */
static void insert(arena *a, toolchain_list *list, const toolchain *found)
{
    size_t at = 0;
    while (at < list->count && version_compare(list->items[at].version, found->version) < 0) {
        at++;
    }
    if (at < list->count && text_equal(list->items[at].version, found->version)) {
        return;
    }
    LIST_ADD(a, list, *found);
    memmove(&list->items[at + 1], &list->items[at], (list->count - 1 - at) * sizeof *found);
    list->items[at] = *found;
}

toolchain_list toolchain_on_machine(arena *a, const char *kind)
{
    text_list programs = candidates(a, kind);
    text_list seen = {0};
    toolchain_list list = {0};
    for (size_t i = 0; i < programs.count; i++) {
        const char *real = path_real(a, programs.items[i]);
        if (!real || text_list_has(&seen, real) || text_ends(real, "ccache")) {
            continue;
        }
        text_list_add(a, &seen, real);
        toolchain found;
        text_list files = {0};
        error ignored;
        if (identify(&found, &files, a, kind, programs.items[i], &ignored)) {
            found.origin = "machine";
            /* A wrapper on PATH may lead through /usr/local/cuda, which a build sees replaced. */
            found.program = found.bin ? path_join(a, found.bin, "nvcc") : found.program;
            insert(a, &list, &found);
        }
    }
    return list;
}

toolchain_list toolchain_installed(arena *a)
{
    text_list names = shelf_names(a);
    toolchain_list list = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *kind = text_slice(a, names.items[i], strcspn(names.items[i], "-"));
        const char *folder = shelf_find(a, names.items[i]);
        toolchain found;
        text_list files = {0};
        error ignored;
        if (contents_damage(a, folder) || !identify(&found, &files, a, kind, folder, &ignored)) {
            found = (toolchain){.kind = kind, .version = "damaged"};
        }
        found.origin = "conda-forge";
        found.root = folder;
        LIST_ADD(a, &list, found);
    }
    return list;
}
