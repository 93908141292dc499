#include "build/needed.h"

#include <string.h>

#include "base/file.h"
#include "build/sections.h"

typedef struct {
    arena *a;
    text_list *names;
} collector;

static void collect(void *context, Elf *elf, Elf_Data *table, size_t strings)
{
    const collector *c = context;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(table, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        if (name && text_starts(name, "lib") && !strchr(name, '/')) {
            text_list_add_once(c->a, c->names, text_copy(c->a, name));
        }
    }
}

static void add_names(text_list *names, arena *a, const char *path)
{
    sections_visit(path, SHT_DYNAMIC, collect, &(collector){a, names});
}

static bool comes_with_the_host(const toolset *tools, const char *name)
{
    return text_starts(name, "libstdc++.") || text_starts(name, "libgcc_s.") ||
           text_starts(name, "libcuda.") ||
           (tools->torch.kind && (text_starts(name, "libcu") || text_starts(name, "libnv") ||
                                  text_starts(name, "libpython")));
}

text_list needed_libraries(const workspace *w, const artifact_list *products)
{
    arena *a = w->a;
    const toolset *tools = &w->order->tools;
    text_list folders = {0};
    text_list_add_all(a, &folders, tools->cuda.image ? NULL : tools->cuda.lib, NULL);
    if (tools->packages.kind) {
        text_list_add_all(a, &folders, path_join(a, tools->packages.root, "lib"),
                          tools->packages.lib, NULL);
    }
    text_list names = {0};
    for (size_t i = 0; i < products->count; i++) {
        if (binary_is_linked(products->items[i].content.kind)) {
            add_names(&names, a, workspace_outside(w, products->items[i].path));
        }
    }
    text_list found = {0};
    for (size_t i = 0; i < names.count; i++) {
        for (size_t j = 0; j < folders.count && !comes_with_the_host(tools, names.items[i]); j++) {
            const char *path = path_join(a, folders.items[j], names.items[i]);
            if (path_exists(path)) {
                text_list_add(a, &found, path);
                add_names(&names, a, path);
                break;
            }
        }
    }
    return found;
}
