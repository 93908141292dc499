/* The sections of an ELF file. */
#ifndef CUSWEEP_BUILD_SECTIONS_H
#define CUSWEEP_BUILD_SECTIONS_H

#include <gelf.h>
#include <stddef.h>

/* `strings` is the index of the section that holds its names. */
typedef void section_visitor(void *context, Elf *elf, Elf_Data *data, size_t strings);

/* Visits each section of this type. A file that cannot be read, or is no ELF file, has none. */
void sections_visit(const char *path, GElf_Word type, section_visitor *visit, void *context);

#endif
