#include "binary/fatbin.h"

#include <gelf.h>
#include <lz4.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/digest.h"
#include "binary/resources.h"

#define CONTAINER_MAGIC 0xBA55ED50U

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} container_header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, options_offset;
    uint16_t minor, major;
    uint32_t number;
    uint32_t name_offset, name_size;
    uint64_t flags, key, unpacked_size;
} entry_header;

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_LTO = 8,
    FLAG_ZLIB = 0x1000, /* in the oldest toolkits */
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_SUFFIX_A = 0x100000,
    FLAG_SUFFIX_F = 0x200000,
    SYMBOL_IS_KERNEL = 0x10, /* in st_other */
    SHIFTED_ABI = 8,         /* from this version on, the SM is the second byte of e_flags */
    LARGEST_IMAGE = INT32_MAX
};

static void read_symbols(image *out, arena *a, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) {
            continue;
        }
        if (symbol.st_other & SYMBOL_IS_KERNEL) {
            text_list_add(a, &out->kernels, text_copy(a, name));
        }
        out->has_code |= out->relocatable && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
    }
}

static image finish(image found)
{
    text_list_sort(&found.kernels);
    found.has_code |= found.kernels.count > 0;
    return found;
}

image fatbin_read_cubin(arena *a, const char *data, size_t size, bool relocatable)
{
    SCOPED_ARENA(scratch);
    image found = {.relocatable = relocatable};
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(text_slice(scratch, data, size), size);
    GElf_Ehdr head;
    if (elf && gelf_getehdr(elf, &head) && head.e_machine == EM_CUDA) {
        unsigned shift = head.e_ident[EI_ABIVERSION] >= SHIFTED_ABI ? 8 : 0;
        unsigned gpu = (head.e_flags >> shift) & 0xFFU;
        found.target = text_format(a, "sm_%u", gpu);
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
            if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB) {
                read_symbols(&found, a, elf, section, &header);
            }
        }
        found.resources = resources_read(a, elf, gpu, &found.kernels);
    }
    elf_end(elf);
    return finish(found);
}

image fatbin_read_ptx(arena *a, const char *data, size_t size, bool relocatable)
{
    SCOPED_ARENA(scratch);
    const char *text = text_slice(scratch, data, size);
    const char *number = text_after(scratch, text, "\n.target sm_", ", \r\n");
    image found = {.relocatable = relocatable};
    found.target = number ? text_format(a, "compute_%s", number) : NULL;
    for (const char *at = text; (at = strstr(at, ".entry ")); at++) {
        const char *after = at + strcspn(at, ";{");
        if (*after == '{') {
            text_list_add(a, &found.kernels, text_after(a, at, ".entry ", "( \r\n"));
        }
    }
    found.has_code = relocatable && strstr(text, ".visible .func");
    return finish(found);
}

/* NULL when it cannot be unpacked. */
static const char *unpack(arena *a, size_t *size, const entry_header *entry, const char *payload)
{
    *size = entry->size;
    if (!(entry->flags & (FLAG_ZLIB | FLAG_LZ4 | FLAG_ZSTD))) {
        return payload;
    }
    *size = entry->unpacked_size;
    if (*size > LARGEST_IMAGE || entry->packed_size > entry->size) {
        return NULL;
    }
    char *data = arena_alloc(a, *size, 1);
    if (entry->flags & FLAG_ZLIB) {
        uLongf got = *size;
        bool whole = uncompress((Bytef *)data, &got, (const Bytef *)payload, entry->size) == Z_OK;
        return whole && got == *size ? data : NULL;
    }
    size_t got =
        entry->flags & FLAG_ZSTD
            ? ZSTD_decompress(data, *size, payload, entry->packed_size)
            : (size_t)LZ4_decompress_safe(payload, data, (int)entry->packed_size, (int)*size);
    return got == *size ? data : NULL;
}

static image read_entry(arena *a, const entry_header *entry, const char *payload, bool relocatable)
{
    SCOPED_ARENA(scratch);
    /* An LTO image is opaque. The device link shows what was in it. */
    image found = {.relocatable = relocatable, .has_code = entry->kind == KIND_LTO};
    const char *prefix = "lto";
    if (entry->kind != KIND_LTO) {
        size_t size = 0;
        const char *data = unpack(scratch, &size, entry, payload);
        if (data) {
            found = (entry->kind == KIND_PTX ? fatbin_read_ptx : fatbin_read_cubin)(a, data, size,
                                                                                    relocatable);
        }
        found.unreadable = !found.target;
        prefix = entry->kind == KIND_PTX ? "compute" : "sm";
    }
    const char *suffix = entry->flags & FLAG_SUFFIX_A   ? "a"
                         : entry->flags & FLAG_SUFFIX_F ? "f"
                                                        : "";
    found.target = text_format(a, "%s_%u%s", prefix, entry->number, suffix);
    found.digest = digest_bytes(a, payload, entry->size);
    return found;
}

static void read_entries(image_list *out, arena *a, const char *data, size_t size, bool relocatable)
{
    entry_header entry;
    while (size >= sizeof entry) {
        memcpy(&entry, data, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > size ||
            entry.size > size - entry.header_size) {
            return;
        }
        if (entry.kind == KIND_PTX || entry.kind == KIND_CUBIN || entry.kind == KIND_LTO) {
            LIST_ADD(a, out, read_entry(a, &entry, data + entry.header_size, relocatable));
        }
        data += entry.header_size + entry.size;
        size -= entry.header_size + entry.size;
    }
}

bool fatbin_starts(const char *data, size_t size)
{
    const uint32_t magic = CONTAINER_MAGIC;
    return size >= sizeof(container_header) && memcmp(data, &magic, sizeof magic) == 0;
}

void fatbin_read(image_list *out, arena *a, const char *data, size_t size, bool relocatable)
{
    for (size_t at = 0; at < size;) {
        container_header container;
        if (!fatbin_starts(data + at, size - at)) {
            at++; /* padding between the objects' containers */
            continue;
        }
        memcpy(&container, data + at, sizeof container);
        if (container.header_size < sizeof container || container.header_size > size - at ||
            container.size > size - at - container.header_size) {
            return;
        }
        read_entries(out, a, data + at + container.header_size, container.size, relocatable);
        at += container.header_size + container.size;
    }
}
