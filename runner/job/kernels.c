#include "job/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/process.h"

#define STATIC_PREFIX "__nv_static_"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."

enum {
    DEMANGLE_TIMEOUT_S = 300
};

/* For a device link, a static kernel gets a size, and a name of that size for its file, in front.
 */
static const char *without_file(const char *name)
{
    char *rest = NULL;
    unsigned long size =
        text_starts(name, STATIC_PREFIX) ? strtoul(name + strlen(STATIC_PREFIX), &rest, 10) : 0;
    return size > 0 && size < strlen(rest) && strlen(rest) > size + 2 ? rest + size + 2 : name;
}

static bool is_mangled(const char *name)
{
    return text_starts(name, "_Z") && !name[strspn(name, NAME_CHARACTERS)];
}

/* binutils' program, since the C++ library's function gives up on the long names of templates. */
static void demangle(kernel_list *all, const workspace *w)
{
    arena *a = w->a;
    const text_list own =
        path_glob(a, path_join(a, w->order->tools.gcc.entry ? w->order->tools.gcc.entry : "/usr",
                               "bin/*c++filt"));
    text_list names = {0};
    EACH(k, all) {
        text_list_add_all(a, &names, is_mangled(k->name) ? k->name : NULL, NULL);
    }
    error unwritten;
    if (names.count == 0 ||
        !workspace_write(w, "kernel-names", text_list_join(a, &names, "\n"), &unwritten)) {
        return;
    }
    process_spec spec = {
        .timeout_s = DEMANGLE_TIMEOUT_S, .quiet_errors = true, .folder = w->outside};
    text_list_add_all(a, &spec.argv, own.count > 0 ? own.items[0] : "c++filt", "--no-recurse-limit",
                      "@kernel-names", NULL);
    const char *said = NULL;
    process_capture(&said, a, &spec);
    const text_list plain = text_split(a, said, "\n");
    size_t next = 0;
    EACH(k, all) {
        k->name = plain.count == names.count && is_mangled(k->name) ? plain.items[next++] : k->name;
    }
}

/* The figures of relocatable code are settled by its device link. */
static kernel_list collect(arena *a, const evidence *seen, const result *r, bool relocatable)
{
    text_map *own = map_new(a);
    EACH(c, &seen->calls) {
        EACH(piece, &c->images) {
            map_add(own, piece->digest);
        }
    }
    const text_list parts = text_split(a, seen->order->target, "+");
    text_map *taken = map_new(a);
    kernel_list all = {0};
    EACH(file, &seen->artifacts) {
        bool proves = text_list_has(&r->artifacts, proof_shown_path(file->path));
        EACH(piece, &file->content.images) {
            bool wanted = proves && piece->relocatable == relocatable &&
                          text_list_has(&parts, piece->target) && map_has(own, piece->digest) &&
                          map_add(taken, piece->digest);
            for (size_t i = 0; wanted && i < piece->resources.count; i++) {
                kernel k = piece->resources.items[i];
                k.name = without_file(k.name);
                k.target = piece->target;
                if (*k.name && !strpbrk(k.name, "\t\n")) {
                    LIST_ADD(a, &all, k);
                }
            }
        }
    }
    return all;
}

const char *kernels_record(const workspace *w, const evidence *seen, const result *r)
{
    kernel_list all = collect(w->a, seen, r, false);
    all = all.count > 0 ? all : collect(w->a, seen, r, true);
    demangle(&all, w);
    return kernels_to_table(w->a, &all);
}
