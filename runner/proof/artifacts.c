#include "proof/artifacts.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/file.h"
#include "proof/proof.h"

/* What a run's record says of the artifacts that hold the proven code. */

typedef struct {
    arena *a;
    proven_file file;
} needs;

static void note_version(needs *n, const char *name)
{
    const struct {
        const char *prefix;
        const char **newest;
    } libraries[] = {
        {"GLIBC_", &n->file.glibc}, {"GLIBCXX_", &n->file.glibcxx}, {"CXXABI_", &n->file.cxxabi}};
    /* A file with packed relocations asks for the first glibc that reads them by this name. */
    name = text_equal(name, "GLIBC_ABI_DT_RELR") ? "GLIBC_2.36" : name;
    for (size_t i = 0; name && i < COUNT_OF(libraries); i++) {
        const char *version =
            text_starts(name, libraries[i].prefix) ? name + strlen(libraries[i].prefix) : "";
        const char *known = *libraries[i].newest;
        if (version_precision(version) > 0 && (!known || version_compare(version, known) > 0)) {
            *libraries[i].newest = text_copy(n->a, version);
        }
    }
}

static void note_needs(void *record, Elf *elf, Elf_Data *data, size_t strings)
{
    GElf_Verneed library;
    GElf_Vernaux version;
    for (size_t at = 0; at < data->d_size && gelf_getverneed(data, (int)at, &library);
         at += library.vn_next) {
        for (size_t inner = at + library.vn_aux;
             inner < data->d_size && gelf_getvernaux(data, (int)inner, &version);
             inner += version.vna_next) {
            note_version(record, elf_strptr(elf, strings, version.vna_name));
            if (version.vna_next == 0) {
                break;
            }
        }
        if (library.vn_next == 0) {
            break;
        }
    }
}

static proven_file describe(const workspace *w, const artifact *file)
{
    const char *path = workspace_outside(w, file->path);
    struct stat info;
    needs n = {w->a, {.path = proof_shown_path(file->path)}};
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode)) {
        n.file.size = info.st_size;
        n.file.sha256 = digest_file(w->a, path);
    }
    sections_visit(path, SHT_GNU_verneed, note_needs, &n);
    return n.file;
}

void record_files(result *r, const workspace *w, const artifact_list *found)
{
    for (size_t i = 0; r->verdict == VERDICT_PASS && i < found->count; i++) {
        if (text_list_has(&r->artifacts, proof_shown_path(found->items[i].path))) {
            LIST_ADD(w->a, &r->files, describe(w, &found->items[i]));
        }
    }
}

/* The shared libraries of the toolchain that a build's products need in order to run. */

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

typedef struct {
    const workspace *w;
    const char *folder;
    json_t *stamps;
    const json_t *before;
    bool with_prepared;
    artifact_list found;
} search;

static bool match_parts(const char *const *pattern, const char *const *path)
{
    if (!*pattern || (!*path && !text_equal(*pattern, "**"))) {
        return !*pattern && !*path;
    }
    if (text_equal(*pattern, "**")) {
        return match_parts(pattern + 1, path) || (*path && match_parts(pattern, path + 1));
    }
    return fnmatch(*pattern, *path, 0) == 0 && match_parts(pattern + 1, path + 1);
}

bool artifacts_match(const char *pattern, const char *path)
{
    SCOPED_ARENA(a);
    text_list wanted = text_split(a, path_absolute(a, "/", pattern), "/");
    text_list parts = text_split(a, path, "/");
    return wanted.count > 0 && parts.count > 0 && match_parts(wanted.items, parts.items);
}

static const char *stamp_of(arena *a, const struct stat *info)
{
    return text_format(a, "%lld %lld.%ld", (long long)info->st_size,
                       (long long)info->st_mtim.tv_sec, info->st_mtim.tv_nsec);
}

bool artifacts_unchanged(const json_t *before, const char *path, const struct stat *info)
{
    SCOPED_ARENA(a);
    return text_equal(document_text(before, path), stamp_of(a, info));
}

static bool note_file(void *context, const char *relative, const struct stat *info)
{
    search *s = context;
    SCOPED_ARENA(a);
    if (S_ISREG(info->st_mode)) {
        json_object_set_new_nocheck(s->stamps, path_join(a, s->folder, relative),
                                    json_string(stamp_of(a, info)));
    }
    return !text_equal(path_name(relative), ".git");
}

json_t *artifacts_survey(const workspace *w)
{
    search s = {.folder = WORK_SOURCE, .stamps = document_own(w->a, json_object())};
    folder_walk(workspace_outside(w, WORK_SOURCE), note_file, &s);
    return s.stamps;
}

static text_list patterns_naming(const workspace *w, const char *path, const char *products)
{
    const text_list *patterns = &w->order->build.artifacts;
    const char *below = path_below(path, w->project);
    below = below ? below : path_below(path, products);
    text_list naming = {0};
    for (size_t i = 0; below && i < patterns->count; i++) {
        if (artifacts_match(patterns->items[i], below)) {
            text_list_add(w->a, &naming, patterns->items[i]);
        }
    }
    return naming;
}

static bool consider_file(void *context, const char *relative, const struct stat *info)
{
    search *s = context;
    const workspace *w = s->w;
    SCOPED_ARENA(a);
    const char *path = path_join(a, s->folder, relative);
    if (S_ISDIR(info->st_mode)) {
        return !text_equal(path_name(relative), ".git") && !calls_is_configure_test(path);
    }
    artifact file = {.patterns = patterns_naming(w, path, s->folder)};
    bool made = S_ISREG(info->st_mode) && !calls_is_configure_test(path) &&
                !artifacts_unchanged(s->before, path, info);
    file.prepared = s->with_prepared && !made && S_ISREG(info->st_mode) &&
                    fnmatch("*.@(a|so|so.*)", relative, FNM_EXTMATCH) == 0;
    /* A pattern may name a link, such as libfoo.so, as long as it stays in the workspace. */
    const char *real = made || file.prepared || file.patterns.count > 0
                           ? path_real(a, path_join(a, w->outside, path))
                           : NULL;
    if (real && path_below(real, w->outside)) {
        file.path = text_copy(w->a, path);
        file.content = binary_read(w->a, real);
    }
    if (file.content.kind != BINARY_NONE) {
        LIST_ADD(w->a, &s->found, file);
    }
    return false;
}

static bool prepare_compiled(const workspace *w)
{
    SCOPED_ARENA(a);
    call_list calls =
        w->order->build.prepare ? calls_read(a, workspace_outside(w, WORK_CALLS)) : (call_list){0};
    return calls_find(&calls, CALL_UNIT, "prepare");
}

artifact_list artifacts_find(const workspace *w, const json_t *before, const char *products)
{
    search s = {.w = w, .folder = products, .before = before};
    bool named = w->order->build.artifacts.count > 0;
    s.with_prepared = !named && prepare_compiled(w);
    folder_walk(workspace_outside(w, products), consider_file, &s);
    s.folder = WORK_JIT;
    folder_walk(workspace_outside(w, WORK_JIT), consider_file, &s);
    if (named && !text_equal(products, WORK_SOURCE)) {
        s.folder = WORK_SOURCE;
        folder_walk(workspace_outside(w, WORK_SOURCE), consider_file, &s);
    }
    /* Objects are the product only of a build that makes nothing more of them. */
    bool linked = false;
    for (size_t i = 0; i < s.found.count; i++) {
        binary_kind kind = s.found.items[i].content.kind;
        linked |= !s.found.items[i].prepared && (binary_is_linked(kind) || kind == BINARY_ARCHIVE);
    }
    for (size_t i = 0; i < s.found.count; i++) {
        artifact *file = &s.found.items[i];
        file->counts = named ? file->patterns.count > 0
                             : !file->prepared && (!linked || file->content.kind != BINARY_OBJECT);
    }
    return s.found;
}

artifact_list artifacts_leftovers(const workspace *w, json_t *before)
{
    artifact_list found = {0};
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at)) {
        artifact old = {.path = json_object_iter_key(at)};
        if (text_ends(old.path, ".o")) {
            old.content = binary_read(w->a, workspace_outside(w, old.path));
        }
        if (old.content.images.count > 0) {
            LIST_ADD(w->a, &found, old);
        }
    }
    return found;
}
