#include "cli/load_axes.h"

#include "base/file.h"
#include "matrix/unread.h"
#include "source/source.h"

enum {
    LARGEST_SOURCE = 8 << 20
};

typedef struct {
    const source *pinned;
    const char *top;
    bool found;
    error trouble;
} search;

/* Prose may name torch, and so does a matrix file that has the axis. */
static bool is_code(const char *name)
{
    static const char *const endings[] = {".md", ".rst", ".yaml", ".yml", ".json", ".html"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends(name, endings[i])) {
            return false;
        }
    }
    return !text_equal(name, ".git") && !text_starts(name, "README");
}

static bool look_at(void *context, const char *relative, const struct stat *info)
{
    SCOPED_ARENA(a);
    search *s = context;
    if (s->found || !is_code(path_name(relative))) {
        return false;
    }
    if (S_ISREG(info->st_mode) && info->st_size <= LARGEST_SOURCE) {
        const char *text = file_read(a, NULL, path_join(a, s->top, relative), &s->trouble);
        s->found = text && unread_names_torch(text);
    }
    return true;
}

static bool project_uses_torch(void *context)
{
    search *s = context;
    if (folder_remove(s->top, &s->trouble) && source_checkout(s->pinned, s->top, &s->trouble)) {
        folder_walk(s->top, look_at, s);
        folder_remove(s->top, &s->trouble);
    }
    return s->found;
}

bool load_check_axes(const matrix *m, const source *pinned, const char *scratch, error *err)
{
    search s = {.pinned = pinned, .top = scratch};
    bool read = unread_check_project(m, project_uses_torch, &s, err);
    if (!read && s.trouble.status != STATUS_OK) {
        *err = s.trouble;
    }
    return read;
}
