/* Git LFS: a commit holds pointers, and a checkout by git holds the files that they name. */
#ifndef CUSWEEP_SOURCE_LFS_H
#define CUSWEEP_SOURCE_LFS_H

#include "source/mirror.h"

/* Makes `tree` one that has the content which `clone` has pulled, and leaves in `pointers` the
 * paths that it has not. */
bool lfs_fill(git_oid *tree, text_list *pointers, const mirror *m, git_repository *clone,
              error *err);

/* The first of these paths that a compiler or linker would read, or NULL. */
const char *lfs_first_input(const text_list *paths);

bool lfs_is_pointer(const char *content, size_t size);
bool lfs_file_is_pointer(const char *path);

#endif
