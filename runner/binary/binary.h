/* The device code in a file: an object, archive, program, shared library, cubin, fatbin or PTX. */
#ifndef CUSWEEP_BINARY_BINARY_H
#define CUSWEEP_BINARY_BINARY_H

#include <gelf.h>

#include "base/text.h"
#include "model/kernel.h"

/* One cubin, PTX text or LTO image. */
typedef struct {
    const char *target;    /* sm_90a, compute_80 or lto_80 */
    const char *digest;    /* of its bytes, which linking carries over unchanged */
    bool relocatable;      /* it runs only after a device link */
    bool has_code;         /* a kernel or, where relocatable, a device function */
    bool unreadable;       /* packed in a way that we do not know */
    text_list kernels;     /* mangled and sorted */
    kernel_list resources; /* of a cubin's kernels */
} image;

typedef struct {
    image *items;
    size_t count;
} image_list;

bool image_list_has(const image_list *images, const image *wanted); /* by its digest */

typedef enum {
    BINARY_NONE,
    BINARY_OBJECT,
    BINARY_ARCHIVE,
    BINARY_LIBRARY, /* a shared one */
    BINARY_PROGRAM,
    BINARY_MODULE /* device code alone, which a program loads at run time */
} binary_kind;

typedef struct {
    binary_kind kind;
    image_list images;
    text_list compilers; /* the entries of .comment, but not those of Fortran objects */
} binary;

/* Any other file, and one that cannot be read, is BINARY_NONE. */
binary binary_read(arena *a, const char *path);

bool binary_is_linked(binary_kind kind);

/* `strings` is the index of the section that holds its names. */
typedef void section_visitor(void *context, Elf *elf, Elf_Data *data, size_t strings);

/* Visits each section of this type. A file that cannot be read, or is no ELF file, has none. */
void sections_visit(const char *path, GElf_Word type, section_visitor *visit, void *context);

/* Whether an object's section of this name has just these bytes, and the object none that is
 * packed. */
bool section_holds(const char *path, const char *name, const char *data, size_t size);

/* Gives that section these bytes, in place. After a failure the object is of no use. */
bool section_replace(const char *path, const char *name, const char *data, size_t size);

#endif
