#include "build/record.h"

#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/version.h"
#include "build/proof.h"
#include "build/sections.h"

static const char *const libraries[][2] = {
    {"glibc", "GLIBC_"}, {"glibcxx", "GLIBCXX_"}, {"cxxabi", "CXXABI_"}};

static void note_version(json_t *record, const char *name)
{
    /* A file with packed relocations asks for the first glibc that reads them by this name. */
    name = text_equal(name, "GLIBC_ABI_DT_RELR") ? "GLIBC_2.36" : name;
    for (size_t i = 0; name && i < COUNT_OF(libraries); i++) {
        const char *version =
            text_starts(name, libraries[i][1]) ? name + strlen(libraries[i][1]) : "";
        const char *known = document_text(record, libraries[i][0]);
        if (version_precision(version) > 0 && (!known || version_compare(version, known) > 0)) {
            document_set_text(record, libraries[i][0], version);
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

static json_t *describe(const workspace *w, const artifact *file)
{
    const char *path = workspace_outside(w, file->path);
    struct stat info;
    bool regular = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    json_t *record =
        json_pack("{so sI ss? sn sn sn}", "path", document_string(proof_shown_path(file->path)),
                  "size", (json_int_t)(regular ? info.st_size : 0), "sha256",
                  regular ? digest_file(w->a, path) : NULL, "glibc", "glibcxx", "cxxabi");
    sections_visit(path, SHT_GNU_verneed, note_needs, record);
    return record;
}

void record_files(result *r, const workspace *w, const artifact_list *found)
{
    for (size_t i = 0; r->verdict == VERDICT_PASS && i < found->count; i++) {
        if (text_list_has(&r->artifacts, proof_shown_path(found->items[i].path))) {
            r->files = r->files ? r->files : document_own(w->a, json_array());
            json_array_append_new(r->files, describe(w, &found->items[i]));
        }
    }
}
