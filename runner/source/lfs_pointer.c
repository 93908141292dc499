#include "source/lfs_pointer.h"

#include <string.h>

#include "base/file.h"

enum {
    LARGEST_POINTER = 1024
};

bool lfs_is_pointer(const char *content, size_t size)
{
    static const char start[] = "version https://git-lfs.github.com/spec/";
    return size >= strlen(start) && size <= LARGEST_POINTER &&
           memcmp(content, start, strlen(start)) == 0;
}

bool lfs_file_is_pointer(const char *path)
{
    SCOPED_ARENA(a);
    struct stat info;
    error unread;
    size_t size = 0;
    bool small =
        lstat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size <= LARGEST_POINTER;
    const char *content = small ? file_read(a, &size, path, &unread) : NULL;
    return content && lfs_is_pointer(content, size);
}
