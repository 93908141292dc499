#include "build/record.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/version.h"
#include "build/proof.h"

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

static void note_section(json_t *record, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Verneed library;
    GElf_Vernaux version;
    for (size_t at = 0; data && at < data->d_size && gelf_getverneed(data, (int)at, &library);
         at += library.vn_next) {
        for (size_t inner = at + library.vn_aux;
             inner < data->d_size && gelf_getvernaux(data, (int)inner, &version);
             inner += version.vna_next) {
            note_version(record, elf_strptr(elf, header->sh_link, version.vna_name));
            if (version.vna_next == 0) {
                break;
            }
        }
        if (library.vn_next == 0) {
            break;
        }
    }
}

static void note_needs(json_t *record, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_GNU_verneed) {
            note_section(record, elf, section, &header);
        }
    }
    elf_end(elf);
    close(descriptor);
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
    note_needs(record, path);
    return record;
}

void record_files(outcome *o, const workspace *w, const artifact_list *found)
{
    for (size_t i = 0; i < found->count; i++) {
        json_t *record = NULL;
        for (result *r = o->items; r < o->items + o->count; r++) {
            if (r->verdict == VERDICT_PASS &&
                text_list_has(&r->artifacts, proof_shown_path(found->items[i].path))) {
                record = record ? record : document_own(w->a, describe(w, &found->items[i]));
                r->files = r->files ? r->files : document_own(w->a, json_array());
                json_array_append(r->files, record);
            }
        }
    }
}
