/* What a gcc is, and what it needs to build against this machine's libraries. */
#include <string.h>

#include "base/file.h"
#include "toolchain/kinds.h"

/* The same driver for another language: g++-12 for gcc-12. NULL unless it exists. */
static const char *sibling(arena *a, const char *program, const char *from, const char *to)
{
    const char *name = path_name(program);
    const char *path = path_join(a, path_parent(a, program), text_replace(a, name, from, to));
    return strstr(name, from) && path_is_program(path) ? path : NULL;
}

static const char *c_driver(arena *a, const char *program)
{
    const char *found = sibling(a, program, "g++", "gcc");
    if (found) {
        return found;
    }
    /* A wrapper of any name reveals the driver behind it. */
    const char *behind = text_after(a, identify_ask(a, program, "-v"), "COLLECT_GCC=", "\n");
    behind = behind ? path_find_program(a, behind, NULL) : NULL;
    if (!behind) {
        return NULL;
    }
    found = sibling(a, behind, "g++", "gcc");
    return found ? found : sibling(a, behind, "c++", "cc");
}

/* The machine's own compiler knows where its C library lives. NULL when it has no headers. */
static const char *machine_libc_folder(arena *a)
{
    const char *native = path_find_program(a, "cc", "/usr/bin");
    if (!native || !path_exists("/usr/include/features.h")) {
        return NULL;
    }
    const char *start = identify_ask(a, native, "-print-file-name=crt1.o");
    start = start[0] == '/' ? path_real(a, start) : NULL;
    return start ? path_parent(a, start) : NULL;
}

/* One section of a specs file. */
static const char *spec_section(arena *a, const char *specs, const char *name)
{
    const char *start = strstr(specs, text_format(a, "*%s:\n", name));
    const char *end = start ? strstr(start, "\n\n") : NULL;
    return start
               ? text_format(a, "%s\n\n", end ? text_slice(a, start, (size_t)(end - start)) : start)
               : "";
}

/* conda's gcc brings a C library of its own, beside which the machine's libraries are invisible,
 * and embeds the path of its libstdc++, which hides a GLIBCXX that the machine lacks. Both are
 * undone, so that it behaves as a gcc installed on this machine would. */
static void naturalise(toolchain *gcc, arena *a)
{
    const char *built_in = identify_ask(a, gcc->program, "-dumpspecs");
    buffer specs = {0};
    buffer_print(a, &specs, "%s%s", spec_section(a, built_in, "link_libgcc"),
                 spec_section(a, built_in, "link_command"));
    const char *libc = machine_libc_folder(a);
    if (libc) {
        text_list_add_all(a, &gcc->flags, "--sysroot=/", text_format(a, "-B%s", libc), NULL);
        const char *headers = path_join(a, "/usr/include", path_name(libc));
        if (path_is_folder(headers)) {
            text_list_add(a, &gcc->flags, text_format(a, "-idirafter%s", headers));
        }
        buffer_print(a, &specs, "*link:\n+ -rpath-link %s\n\n", libc);
    }
    gcc->specs = buffer_text(&specs);
}

/* Programs that a build makes and then runs need these. An older one than the machine's is left
 * out, because it would break the machine's own programs. */
static void find_runtime(toolchain *gcc, arena *a)
{
    const char *libc = machine_libc_folder(a);
    const char *theirs = libc ? path_real(a, path_join(a, libc, "libstdc++.so.6")) : NULL;
    static const char *const folders[] = {"lib64", "lib"};
    for (size_t i = 0; i < COUNT_OF(folders) && gcc->runtime.count == 0; i++) {
        const char *folder = path_join(a, gcc->root, folders[i]);
        const char *ours = path_real(a, path_join(a, folder, "libstdc++.so.6"));
        if (!ours || (theirs && strverscmp(path_name(ours), path_name(theirs)) <= 0)) {
            continue;
        }
        static const char *const names[] = {"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1"};
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            text_list_add(a, &gcc->runtime, path_join(a, folder, names[j]));
        }
    }
}

static void list_files(text_list *files, arena *a, const toolchain *gcc)
{
    static const char *const programs[] = {"cc1", "cc1plus", "as", "ld"};
    static const char *const parts[] = {"libstdc++.so", "libgcc.a", "crtbegin.o",
                                        "include/stddef.h"};
    text_list_add_all(a, files, gcc->program, gcc->c_program, NULL);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const char *question = text_format(a, "-print-prog-name=%s", programs[i]);
        text_list_add_all(
            a, files, path_find_program(a, identify_ask(a, gcc->program, question), NULL), NULL);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *path =
            identify_ask(a, gcc->program, text_format(a, "-print-file-name=%s", parts[i]));
        text_list_add_all(a, files, path[0] == '/' ? path : NULL, NULL);
    }
    /* The first folder that it searches holds the C++ library. */
    const char *search = identify_ask(a, gcc->program, "-E -v -x c++ /dev/null");
    text_list_add_all(a, files, text_after(a, search, "<...> search starts here:\n ", "\n"), NULL);
}

bool identify_gcc(toolchain *out, text_list *files, arena *a, const char *path, error *err)
{
    static const char *const patterns[] = {"bin/g++", "bin/*-g++", "g++", NULL};
    const char *given = identify_program(a, path, patterns);
    if (!given) {
        return error_set(err, STATUS_NO_ANSWER, "there is no g++ at %s", path);
    }
    const char *for_cxx = sibling(a, given, "gcc", "g++");
    out->program = for_cxx ? for_cxx : given;
    const char *assembly = identify_ask(a, out->program, "-S -x c++ /dev/null -o -");
    out->ident = text_after(a, assembly, ".ident\t\"", "\"");
    out->version = identify_ask(a, out->program, "-dumpfullversion -dumpversion");
    if (!out->ident || !text_starts(out->ident, "GCC:") || version_precision(out->version) == 0) {
        return error_set(err, STATUS_NO_ANSWER, "%s is not a working g++", out->program);
    }
    out->c_program = c_driver(a, out->program);
    if (!out->c_program) {
        return error_set(err, STATUS_NO_ANSWER, "%s has no gcc beside it", out->program);
    }
    const char *home =
        text_after(a, identify_ask(a, out->program, "-print-search-dirs"), "install: ", "\n");
    out->root = path_absolute(a, home ? home : "/", "../../../..");
    if (strstr(identify_ask(a, out->program, "-dumpmachine"), "conda")) {
        naturalise(out, a);
    }
    find_runtime(out, a);
    list_files(files, a, out);
    return true;
}
