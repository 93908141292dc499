#include "toolchain/kinds.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "toolchain/fingerprint.h"
#include "toolchain/installed.h"
#include "toolchain/pip.h"
#include "toolchain/toolchain.h"

/* Asks a tool what it is. `path` is its program, a name on PATH, or the folder of its installation.
 * `files` gets what its fingerprint must cover. */

enum {
    ANSWER_TIMEOUT_S = 300,
    LONGEST_WRAPPER = 1024
};

static const toolchain_kind kinds[] = {
    {"gcc",
     identify_gcc,
     {"g++", "g++-[0-9]*", "/opt/rh/*toolset-*/root/usr/bin/g++"},
     "gxx_impl_linux-PROCESSOR"},
    {"clang",
     identify_clang,
     {"clang++", "clang++-[0-9]*", "/usr/lib/llvm-*/bin/clang++"},
     "clangxx"},
    {"cuda",
     identify_cuda,
     {"nvcc", "/usr/local/cuda*/bin/nvcc", "/opt/cuda*/bin/nvcc"},
     "cuda-nvcc-impl"},
    {"torch", identify_torch, {NULL}, "pytorch"},
    {"packages", identify_packages, {NULL}, NULL},
};

const toolchain_kind *toolchain_kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(kinds[i].name, name)) {
            return &kinds[i];
        }
    }
    return NULL;
}

bool identify(toolchain *out, text_list *files, arena *a, const char *kind, const char *path,
              error *err)
{
    const toolchain_kind *known = toolchain_kind_named(kind);
    if (!known) {
        return error_set(err, STATUS_USAGE, "there is no kind of toolchain called \"%s\"", kind);
    }
    *out = (toolchain){.kind = known->name};
    return known->identify(out, files, a, path, err);
}

process_spec identify_process(arena *a, const toolchain *tool)
{
    static const char *const kept[] = {"PATH", "LD_LIBRARY_PATH", "HOME", "TMPDIR",
                                       "PYTHONUSERBASE"};
    process_spec spec = {.clear_env = true, .timeout_s = ANSWER_TIMEOUT_S};
    text_list_add(a, &spec.env, "LC_ALL=C");
    for (size_t i = 0; i < COUNT_OF(kept) && !(tool && tool->image); i++) {
        const char *value = getenv(kept[i]);
        if (value) {
            text_list_add(a, &spec.env, text_format(a, "%s=%s", kept[i], value));
        }
    }
    return spec;
}

/* What decides a program's answers: a binary itself, or a small script and the programs that it
 * names by their paths. None where a script could start another compiler tomorrow. */
static text_list deciding_files(arena *a, const char *program)
{
    char start[LONGEST_WRAPPER] = {0};
    FILE *file = fopen(program, "rbe");
    size_t size = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file) {
        fclose(file);
    }
    text_list files = {0};
    text_list_add(a, &files, program);
    if (size >= SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0) {
        return files;
    }
    const char *body = strchr(start, '\n');
    text_list words = text_words(a, body && size < sizeof start - 1 ? body : "");
    if (words.count == 3 && text_equal(words.items[0], "exec") && words.items[1][0] == '/' &&
        text_equal(words.items[2], "$@")) {
        text_list_add(a, &files, words.items[1]);
        return files;
    }
    return (text_list){0};
}

const char *identify_ask(arena *a, const char *program, const char *question)
{
    text_list files = deciding_files(a, program);
    const char *key = text_format(a, "ask %s %s", question, fingerprint_stamp(a, &files));
    const char *answer = files.count > 0 ? installed_recall(a, key) : NULL;
    if (answer) {
        return text_trim(a, answer);
    }
    process_spec spec = identify_process(a, NULL);
    text_list words = text_words(a, question);
    text_list_add(a, &spec.argv, program);
    text_list_extend(a, &spec.argv, &words);
    int code = process_capture(&answer, a, &spec);
    /* `nvcc -v` on a file that it cannot use fails, after printing what we want of it. */
    bool answered = code == 0 || (code > 0 && strstr(answer, "#$ LIBRARIES="));
    /* gcc repeats the name of a part that it cannot find, which may be back tomorrow. */
    bool lacking = text_starts(question, "-print-") && !strchr(answer, '/') &&
                   !path_find_program(a, text_trim(a, answer), NULL);
    if (answered && !lacking && files.count > 0) {
        installed_remember(key, text_format(a, "%s\n", answer));
    }
    return text_trim(a, answer);
}

const char *identify_program(arena *a, const char *path, const char *const *patterns)
{
    if (!strchr(path, '/') || !path_is_folder(path)) {
        return path_find_program(a, path, NULL);
    }
    for (; *patterns; patterns++) {
        text_list found = path_glob(a, path_join(a, path, *patterns));
        if (found.count > 0 && path_is_program(found.items[0])) {
            return found.items[0];
        }
    }
    return NULL;
}

/* The toolchains that are already here: the machine's, and those on the shelf. */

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
    text_list names = installed_names(a);
    toolchain_list list = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *kind = text_slice(a, names.items[i], strcspn(names.items[i], "-"));
        const char *folder = installed_find(a, names.items[i]);
        toolchain found;
        text_list files = {0};
        error ignored;
        if (contents_damage(a, folder) || !identify(&found, &files, a, kind, folder, &ignored)) {
            found = (toolchain){.kind = kind, .version = "damaged"};
        }
        found.origin = strstr(names.items[i], PIP_MARK) ? "pip" : "conda-forge";
        found.root = folder;
        LIST_ADD(a, &list, found);
    }
    return list;
}
