#include "build/record.h"

#include <string.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/version.h"
#include "build/proof.h"
#include "build/sections.h"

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
