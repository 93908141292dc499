#include "binary/binary.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "binary/fatbin.h"

/* The sections of an ELF file. */

void sections_visit(const char *path, GElf_Word type, section_visitor *visit, void *context)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == type
                             ? elf_getdata(section, NULL)
                             : NULL;
        if (data) {
            visit(context, elf, data, header.sh_link);
        }
    }
    elf_end(elf);
    close(descriptor);
}

enum {
    PTX_HEAD = 4096 /* its .target line comes within this many bytes */
};

static void read_comments(binary *out, arena *a, const char *data, size_t size)
{
    for (size_t at = 0, length = 0; at < size; at += length + 1) {
        length = strnlen(data + at, size - at);
        if (length > 0) {
            text_list_add_once(a, &out->compilers, text_slice(a, data + at, length));
        }
    }
}

/* The names of an LTO image's kernels cannot be read, but the host has a function for each. */
static text_list host_functions(arena *a, Elf *elf, Elf_Scn *symbols)
{
    text_list names = {0};
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *table = symbols && gelf_getshdr(symbols, &header) ? elf_getdata(symbols, NULL) : NULL;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF) {
            text_list_add(a, &names, text_copy(a, name));
        }
    }
    return names;
}

/* gfortran signs as gcc does. An object names each source that went into it. */
static bool is_all_fortran(Elf *elf, Elf_Scn *symbols)
{
    bool found = false;
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *table = symbols && gelf_getshdr(symbols, &header) ? elf_getdata(symbols, NULL) : NULL;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (!name ||
                fnmatch("*.f?(or|pp|tn|90|95|03|08)", name, FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
                return false;
            }
            found = true;
        }
    }
    return found;
}

static void read_sections(binary *out, arena *a, Elf *elf)
{
    size_t names = 0;
    size_t first = out->images.count;
    Elf_Scn *symbols = NULL;
    const Elf_Data *comments = NULL;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const Elf_Data *data = name ? elf_rawdata(section, NULL) : NULL;
        if (!data || !data->d_buf) {
            continue;
        }
        bool relocatable = text_equal(name, "__nv_relfatbin");
        if (relocatable || text_equal(name, ".nv_fatbin")) {
            fatbin_read(&out->images, a, data->d_buf, data->d_size, relocatable);
        } else if (text_equal(name, ".comment")) {
            comments = data;
        } else if (header.sh_type == SHT_SYMTAB) {
            symbols = section;
        }
    }
    if (comments && !is_all_fortran(elf, symbols)) {
        read_comments(out, a, comments->d_buf, comments->d_size);
    }
    for (size_t i = first; i < out->images.count && out->kind == BINARY_OBJECT; i++) {
        if (text_starts(out->images.items[i].target, "lto_")) {
            out->images.items[i].kernels = host_functions(a, elf, symbols);
        }
    }
}

static void read_archive(binary *out, arena *a, int descriptor, Elf *archive)
{
    Elf_Cmd next = ELF_C_READ_MMAP;
    for (Elf *member; (member = elf_begin(descriptor, next, archive)); elf_end(member)) {
        if (elf_kind(member) == ELF_K_ELF) {
            read_sections(out, a, member);
        }
        next = elf_next(member);
    }
}

static void read_module(binary *out, arena *a, const char *data, size_t size)
{
    static const char ptx_mark[] = "\n.target sm_";
    if (fatbin_starts(data, size)) {
        fatbin_read(&out->images, a, data, size, false);
    } else {
        bool ptx = memmem(data, size < PTX_HEAD ? size : PTX_HEAD, ptx_mark, strlen(ptx_mark));
        bool cubin = size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
        if (!ptx && !cubin) {
            return;
        }
        image alone = (cubin ? fatbin_read_cubin : fatbin_read_ptx)(a, data, size, false);
        alone.digest = digest_bytes(a, data, size);
        if (alone.target) {
            LIST_ADD(a, &out->images, alone);
        }
    }
    out->kind = out->images.count > 0 ? BINARY_MODULE : BINARY_NONE;
}

/* NULL where it has none, or several. */
static Elf_Data *section_named(Elf *elf, const char *name)
{
    size_t names = 0;
    size_t count = 0;
    Elf_Data *found = NULL;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || (header.sh_flags & SHF_COMPRESSED)) {
            return NULL;
        }
        /* All are read, since they may have to move. */
        Elf_Data *data = elf_getdata(section, NULL);
        if (text_equal(elf_strptr(elf, names, header.sh_name), name)) {
            found = data;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

bool section_holds(const char *path, const char *name, const char *data, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const Elf_Data *held = section_named(elf, name);
    bool same = held && held->d_buf && held->d_size == size && memcmp(held->d_buf, data, size) == 0;
    elf_end(elf);
    close(descriptor);
    return same;
}

bool section_replace(const char *path, const char *name, const char *data, size_t size)
{
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_RDWR, NULL);
    Elf_Data *held = section_named(elf, name);
    if (held) {
        held->d_buf = (void *)data;
        held->d_size = size;
        elf_flagelf(elf, ELF_C_SET, ELF_F_DIRTY);
    }
    bool replaced = held && elf_update(elf, ELF_C_WRITE) > 0;
    elf_end(elf);
    return close(descriptor) == 0 && replaced;
}

bool image_list_has(const image_list *images, const image *wanted)
{
    for (size_t i = 0; i < images->count; i++) {
        if (text_equal(images->items[i].digest, wanted->digest)) {
            return true;
        }
    }
    return false;
}

bool binary_is_linked(binary_kind kind)
{
    return kind == BINARY_LIBRARY || kind == BINARY_PROGRAM;
}

/* A position-independent program differs from a library only in naming its loader. */
static binary_kind host_kind(Elf *elf, const GElf_Ehdr *head)
{
    GElf_Phdr segment;
    for (int i = 0; i < head->e_phnum; i++) {
        if (gelf_getphdr(elf, i, &segment) && segment.p_type == PT_INTERP) {
            return BINARY_PROGRAM;
        }
    }
    return head->e_type == ET_REL   ? BINARY_OBJECT
           : head->e_type == ET_DYN ? BINARY_LIBRARY
                                    : BINARY_PROGRAM;
}

binary binary_read(arena *a, const char *path)
{
    binary found = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return found;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr head;
    size_t size = 0;
    const char *data = NULL;
    if (elf_kind(elf) == ELF_K_AR) {
        found.kind = BINARY_ARCHIVE;
        read_archive(&found, a, descriptor, elf);
    } else if (elf_kind(elf) == ELF_K_ELF && gelf_getehdr(elf, &head) &&
               head.e_machine != EM_CUDA) {
        found.kind = host_kind(elf, &head);
        read_sections(&found, a, elf);
    } else if ((data = elf_rawfile(elf, &size))) {
        read_module(&found, a, data, size);
    }
    elf_end(elf);
    close(descriptor);
    return found;
}
