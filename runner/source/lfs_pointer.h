/* What Git LFS leaves in the place of a file whose content it has not fetched. */
#ifndef CUSWEEP_SOURCE_LFS_POINTER_H
#define CUSWEEP_SOURCE_LFS_POINTER_H

#include <stdbool.h>
#include <stddef.h>

bool lfs_is_pointer(const char *content, size_t size);
bool lfs_file_is_pointer(const char *path);

#endif
