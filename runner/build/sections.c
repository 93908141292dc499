#include "build/sections.h"

#include <fcntl.h>
#include <unistd.h>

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
