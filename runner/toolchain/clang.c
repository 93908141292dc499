/* What a clang is. It has no C++ library of its own that nvcc can read, so it is tied to that of
 * the machine's g++: left alone it takes the newest that it finds, and conda's brings one that is
 * too new for nvcc. */
#include <string.h>

#include "base/file.h"
#include "toolchain/kinds.h"

#define NAMES_ITS_GCC "16" /* the first with --gcc-install-dir and --no-default-config */

/* The driver for the other language: clang++-18 for clang-18, or the reverse. */
static const char *driver_for(arena *a, const char *program, const char *name)
{
    const char *plain = text_replace(a, path_name(program), "clang++", "clang");
    const char *path = path_join(a, path_parent(a, program), text_replace(a, plain, "clang", name));
    return path_is_program(path) ? path : NULL;
}

static bool tie_to_machine(toolchain *clang, text_list *files, arena *a, error *err)
{
    const char *gxx = path_find_program(a, "g++", "/usr/bin");
    const char *home =
        gxx ? text_after(a, identify_ask(a, gxx, "-print-search-dirs"), "install: ", "\n") : NULL;
    if (!home) {
        return error_set(
            err, STATUS_NO_ANSWER,
            "%s needs the machine's C++ library, and there is no /usr/bin/g++; install it",
            clang->program);
    }
    bool recent = version_compare(clang->version, NAMES_ITS_GCC) >= 0;
    if (strstr(identify_ask(a, clang->program, "-dumpmachine"), "conda")) {
        text_list_add_all(a, &clang->flags, "--sysroot=/",
                          text_format(a, "--target=%s", identify_ask(a, gxx, "-dumpmachine")),
                          recent ? "--no-default-config" : "--gcc-toolchain=/usr", NULL);
    }
    if (recent) {
        text_list_add(a, &clang->flags,
                      text_format(a, "--gcc-install-dir=%s", path_absolute(a, NULL, home)));
    }
    /* Not remembered, since its answer depends on the gccs that are installed beside it. */
    process_spec spec = identify_process(a, NULL);
    text_list_add(a, &spec.argv, clang->program);
    text_list_extend(a, &spec.argv, &clang->flags);
    text_list_add_all(a, &spec.argv, "-E", "-v", "-x", "c++", "/dev/null", NULL);
    const char *said = NULL;
    process_capture(&said, a, &spec);
    const char *chosen = text_after(a, said, "Selected GCC installation: ", "\n");
    const char *headers = text_after(a, said, "<...> search starts here:\n ", "\n");
    if (!chosen || !headers || !path_exists(path_join(a, headers, "cmath"))) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s finds no C++ library with %s; install the g++ of that version",
                         clang->program, chosen ? chosen : gxx);
    }
    clang->libstdcxx = path_name(chosen);
    text_list_add_all(a, files, headers, path_join(a, chosen, "libstdc++.so"),
                      path_join(a, chosen, "crtbegin.o"), path_find_program(a, "ld", "/usr/bin"),
                      NULL);
    return true;
}

bool identify_clang(toolchain *out, text_list *files, arena *a, const char *path, error *err)
{
    static const char *const patterns[] = {"bin/clang++", "clang++", NULL};
    const char *given = identify_program(a, path, patterns);
    out->program = given ? driver_for(a, given, "clang++") : NULL;
    out->c_program = given ? driver_for(a, given, "clang") : NULL;
    if (!out->program || !out->c_program || !strstr(path_name(given), "clang")) {
        return error_set(err, STATUS_NO_ANSWER, "there is no clang++ with a clang beside it at %s",
                         path);
    }
    out->ident = text_after(a, identify_ask(a, out->program, "-S -x c++ /dev/null -o -"),
                            ".ident\t\"", "\"");
    const char *version = out->ident ? text_after(a, out->ident, "clang version ", " ") : NULL;
    if (!version || version_precision(version) == 0) {
        return error_set(err, STATUS_NO_ANSWER, "%s is not a working clang++", out->program);
    }
    out->version = version_cut(a, version, 3);
    const char *own = identify_ask(a, out->program, "-print-resource-dir");
    out->root = path_absolute(a, own, "../../..");
    text_list_add_all(a, files, out->program, out->c_program, path_join(a, own, "include/stddef.h"),
                      NULL);
    /* The compiler proper is mostly in this library. */
    const text_list libraries = path_glob(a, path_join(a, out->root, "lib/libclang-cpp.so.*"));
    text_list_extend(a, files, &libraries);
    return tie_to_machine(out, files, a, err);
}
