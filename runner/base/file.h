/* Paths, files and folders. */
#ifndef CUSWEEP_BASE_FILE_H
#define CUSWEEP_BASE_FILE_H

#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

/* Paths, files and folders. */

char *path_join(arena *a, const char *folder, const char *name); /* an absolute `name` stands */
char *path_parent(arena *a, const char *path);
const char *path_name(const char *path);

/* Absolute, without "." and "..", by its text alone. A NULL `base` is the current folder. */
char *path_absolute(arena *a, const char *base, const char *path);

/* The way from one absolute folder to another; `to` itself where only the root is common. */
const char *path_relative(arena *a, const char *from, const char *to);

/* With every link resolved; NULL when it does not exist. */
char *path_real(arena *a, const char *path);

/* What a symbolic link holds; NULL for anything else. */
char *path_link(arena *a, const char *path);

/* The rest of `path` below `folder`, "" for the folder itself, or NULL when it lies elsewhere. */
const char *path_below(const char *path, const char *folder);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_is_program(const char *path);

/* Finds a program as a shell does, in the folders of `search` or, when that is NULL, of PATH. */
char *path_find_program(arena *a, const char *name, const char *search);

/* The paths that match a shell pattern, sorted. */
text_list path_glob(arena *a, const char *pattern);

/* The content, with a NUL after it; NULL on failure. `size` may be NULL. */
char *file_read(arena *a, size_t *size, const char *path, error *err);

/* Replaces the file atomically: a reader sees the old content or the new. */
bool file_write(const char *path, const void *data, size_t size, error *err);

/* A new name beside `path`, for its next content until that is whole. It ends in ".tmp". */
char *file_draft_name(arena *a, const char *path);

/* The errno that a new file of `size` bytes beside `path` meets, or 0. Unlike the free space, this
 * also shows a quota. */
int file_try_room(const char *path, off_t size);

/* Writes all of `data` to a descriptor. On failure, errno says why. */
bool file_put(int descriptor, const void *data, size_t size);

/* Copies a file's content to a descriptor. */
bool file_send(int descriptor, const char *path, error *err);

/* Replaces `path` atomically with a copy of a file, and makes its folder. */
bool file_copy(const char *from, const char *path, mode_t mode, error *err);

/* Takes an exclusive lock, which lasts until the arena is freed or the process dies. Without
 * `wait`, a held lock fails with EWOULDBLOCK as the error's system code. */
bool file_lock(arena *a, const char *path, bool wait, error *err);

/* Waits for a lock that others may share, but that keeps out the exclusive one. */
bool file_lock_shared(arena *a, const char *path, error *err);

bool folder_make(const char *path, error *err); /* with its parents; it may exist */

/* Removes a file or a whole folder, read-only parts too. Follows no link. It may be absent. */
bool folder_remove(const char *path, error *err);

/* A new folder under TMPDIR that is removed together with the arena; NULL on failure. */
char *folder_temporary(arena *a, error *err);

/* The names in a folder, sorted; none when it cannot be read. */
text_list folder_list(arena *a, const char *path);

/* Visits all below `root` in sorted order, following no link. `relative` lasts for the call only.
 * A folder is entered when `visit` returns true for it. */
typedef bool folder_visitor(void *context, const char *relative, const struct stat *info);
void folder_walk(const char *root, folder_visitor *visit, void *context);

/* Whether a path is relative, and has no part that is empty, "." or "..". */
bool path_is_inside(const char *path);

#endif
