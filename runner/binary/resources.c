#include "binary/resources.h"

#include <stdint.h>
#include <string.h>

#include "base/map.h"

/* An attribute of a .nv.info section is a format, a kind and a number of 16 bits. In one format
 * that is the size of the words that follow. */
enum {
    FORMAT_SIZED = 0x04,
    ATTRIBUTE_MAX_THREADS = 0x05,
    ATTRIBUTE_REQUIRED_THREADS = 0x10,
    ATTRIBUTE_FRAME = 0x11,
    ATTRIBUTE_STACK = 0x12,
    ATTRIBUTE_REGISTERS = 0x2f,
    ATTRIBUTE_CUDA = 0x37,
    ATTRIBUTE_ANNOTATIONS = 0x55,
    ANNOTATION_SPILL = 1,
    ANNOTATING_CUDA = 129 /* from which a kernel without annotations does not spill */
};

/* From compute capability 7.0, an instruction has 16 bytes. */
enum {
    FIRST_READABLE_GPU = 70,
    INSTRUCTION = 16,
    OPCODE_MASK = 0xfff,
    STORE_LOCAL = 0x387,
    LOAD_LOCAL = 0x983,
    BASE_REGISTER_AT = 3,
    STACK_POINTER = 1,
    WIDTH_AT = 9
};

typedef struct {
    const unsigned char *data;
    size_t size;
} bytes;

typedef struct {
    kernel figures;
    bytes code, spills;
    long cuda;
} reading;

static uint32_t word_at(bytes from, size_t index)
{
    uint32_t word = 0;
    if (from.data && (index + 1) * sizeof word <= from.size) {
        memcpy(&word, from.data + index * sizeof word, sizeof word);
    }
    return word;
}

/* Steps past the next attribute, and returns its kind; 0 at the end. */
static unsigned next_attribute(bytes *value, bytes *rest)
{
    uint32_t head = word_at(*rest, 0);
    size_t size = (head & 0xffU) == FORMAT_SIZED ? head >> 16U : 0;
    if (rest->size < sizeof head + size) {
        return 0;
    }
    *value = (bytes){rest->data + sizeof head, size};
    *rest = (bytes){value->data + size, rest->size - sizeof head - size};
    return head >> 8U & 0xffU;
}

static void read_own_attributes(reading *k, bytes rest)
{
    bytes value;
    for (unsigned kind; (kind = next_attribute(&value, &rest));) {
        if (kind == ATTRIBUTE_MAX_THREADS || kind == ATTRIBUTE_REQUIRED_THREADS) {
            k->figures.threads =
                (uint32_t)(word_at(value, 0) * word_at(value, 1) * word_at(value, 2));
        } else if (kind == ATTRIBUTE_CUDA) {
            k->cuda = word_at(value, 0);
        } else if (kind == ATTRIBUTE_ANNOTATIONS) {
            /* A long list goes on in the next attribute. */
            k->spills = k->spills.data ? k->spills
                                       : (bytes){value.data - sizeof(uint32_t),
                                                 value.size + sizeof(uint32_t) + rest.size};
        }
    }
}

/* Each names its function by a symbol. The stack of one that recurses is unknown, and its frame
 * stands for it. */
static void read_common_attributes(const text_map *kernels, Elf *elf, const GElf_Shdr *header,
                                   bytes rest)
{
    GElf_Shdr table;
    Elf_Scn *section = elf_getscn(elf, header->sh_link);
    Elf_Data *symbols =
        section && gelf_getshdr(section, &table) ? elf_getdata(section, NULL) : NULL;
    bytes value;
    for (unsigned kind; symbols && (kind = next_attribute(&value, &rest));) {
        GElf_Sym symbol;
        reading *k = gelf_getsym(symbols, (int)word_at(value, 0), &symbol)
                         ? map_get(kernels, elf_strptr(elf, table.sh_link, symbol.st_name))
                         : NULL;
        long amount = word_at(value, 1);
        if (k && kind == ATTRIBUTE_REGISTERS) {
            k->figures.registers = amount;
        } else if (k && (kind == ATTRIBUTE_FRAME || kind == ATTRIBUTE_STACK) &&
                   amount != UINT32_MAX && amount > k->figures.stack_bytes) {
            k->figures.stack_bytes = amount;
        }
    }
}

static unsigned opcode_at(bytes code, size_t at)
{
    return at + INSTRUCTION <= code.size ? word_at(code, at / sizeof(uint32_t)) & OPCODE_MASK : 0;
}

static long bytes_stored_at(bytes code, size_t at)
{
    static const long widths[] = {1, 1, 2, 2, 4, 8, 16, 16};
    return opcode_at(code, at) == STORE_LOCAL ? widths[code.data[at + WIDTH_AT] >> 1U & 7U] : 0;
}

static long annotated_spills(const reading *k)
{
    long stored = 0;
    bytes rest = k->spills;
    bytes value;
    for (unsigned kind; (kind = next_attribute(&value, &rest));) {
        for (size_t i = 0; kind == ATTRIBUTE_ANNOTATIONS && word_at(value, i) == ANNOTATION_SPILL;
             i += 2) {
            stored += bytes_stored_at(k->code, word_at(value, i + 1));
        }
    }
    return stored;
}

/* Registers are spilled to fixed places on the stack, and loaded again from there. An array is on
 * the stack because it has a variable index. In a kernel with both, they cannot be told apart. */
static long evident_spills(const reading *k)
{
    bool reloads = false;
    bool indexes = false;
    long stored = 0;
    for (size_t at = 0; at < k->code.size; at += INSTRUCTION) {
        unsigned opcode = opcode_at(k->code, at);
        if (opcode == STORE_LOCAL || opcode == LOAD_LOCAL) {
            bool fixed = k->code.data[at + BASE_REGISTER_AT] == STACK_POINTER;
            reloads |= fixed && opcode == LOAD_LOCAL;
            indexes |= !fixed;
            stored += bytes_stored_at(k->code, at);
        }
    }
    return !reloads ? 0 : indexes ? SPILL_UNKNOWN : stored;
}

static long spills_of(const reading *k, unsigned gpu)
{
    if (k->figures.stack_bytes == 0) {
        return 0;
    }
    return gpu < FIRST_READABLE_GPU                       ? SPILL_UNKNOWN
           : k->spills.data || k->cuda >= ANNOTATING_CUDA ? annotated_spills(k)
                                                          : evident_spills(k);
}

static reading *owner(const text_map *kernels, const char *section, const char *prefix)
{
    return text_starts(section, prefix) ? map_get(kernels, section + strlen(prefix)) : NULL;
}

static void read_section(const text_map *kernels, Elf *elf, Elf_Scn *section, size_t names)
{
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
    if (!name) {
        return;
    }
    reading *k = owner(kernels, name, ".nv.shared.");
    if (k) {
        k->figures.shared_bytes = (long)(header.sh_size & INT32_MAX);
        return;
    }
    const Elf_Data *data = elf_rawdata(section, NULL);
    const bytes content = data && data->d_buf ? (bytes){data->d_buf, data->d_size} : (bytes){0};
    if ((k = owner(kernels, name, ".text."))) {
        k->code = content;
        k->figures.code_bytes = (long)content.size;
        /* Where the oldest toolkits have it alone. */
        k->figures.registers =
            k->figures.registers ? k->figures.registers : (long)(header.sh_info >> 24U);
    } else if ((k = owner(kernels, name, ".nv.info."))) {
        read_own_attributes(k, content);
    } else if (text_equal(name, ".nv.info")) {
        read_common_attributes(kernels, elf, &header, content);
    }
}

kernel_list resources_read(arena *a, Elf *cubin, unsigned gpu, const text_list *names)
{
    SCOPED_ARENA(scratch);
    text_map *kernels = map_new(scratch);
    reading *all = arena_alloc(scratch, names->count, sizeof *all);
    for (size_t i = 0; i < names->count; i++) {
        all[i].figures.name = names->items[i];
        map_set(kernels, names->items[i], &all[i]);
    }
    size_t section_names = 0;
    elf_getshdrstrndx(cubin, &section_names);
    for (Elf_Scn *section = NULL; names->count > 0 && (section = elf_nextscn(cubin, section));) {
        read_section(kernels, cubin, section, section_names);
    }
    kernel_list found = {0};
    for (size_t i = 0; i < names->count; i++) {
        all[i].figures.spill_bytes = spills_of(&all[i], gpu);
        LIST_ADD(a, &found, all[i].figures);
    }
    return found;
}
