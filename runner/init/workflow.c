#include "init/workflow.h"

#include <string.h>

#include "base/asset.h"
#include "base/file.h"

#define USUAL_MATRIX "cusweep.yaml"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/-"

static const struct {
    const char *service, *asset, *path;
    const char *aside; /* where it goes when the project has a file there, which can include it */
} templates[] = {
    {"github", "packaging/scheduling/cusweep.yml", ".github/workflows/cusweep.yml", NULL},
    {"github", ".github/actions/sweep/action.yml", ".github/actions/sweep/action.yml", NULL},
    {"gitlab", "packaging/scheduling/gitlab-ci.yml", ".gitlab-ci.yml", ".gitlab/cusweep.yml"},
};

bool workflow_knows(const char *service)
{
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        if (text_equal(templates[i].service, service)) {
            return true;
        }
    }
    return false;
}

static bool is_taken(arena *a, const char *path, const char *text)
{
    error unread;
    struct stat info;
    return lstat(path, &info) == 0 && !text_equal(file_read(a, NULL, path, &unread), text);
}

bool workflow_compose(pairs *files, arena *a, const char *service, const char *path, error *err)
{
    const char *folder = path_real(a, path_parent(a, path));
    const char *top = folder;
    while (top[1] && !path_exists(path_join(a, top, ".git"))) {
        top = path_parent(a, top);
    }
    top = top[1] ? top : folder;
    const char *matrix = path_below(path_join(a, folder, path_name(path)), top);
    if (matrix[strspn(matrix, PLAIN)] || *matrix == '-') {
        return error_set(
            err, STATUS_USAGE,
            "a workflow cannot name \"%s\" safely; keep its path to letters, digits and ._-",
            matrix);
    }
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        if (!text_equal(templates[i].service, service)) {
            continue;
        }
        const char *text = asset_text(templates[i].asset);
        text = text_replace(a, text_starts(text, "# Copy to ") ? strchr(text, '\n') + 1 : text,
                            USUAL_MATRIX, matrix);
        const char *place = path_join(a, top, templates[i].path);
        place = templates[i].aside && is_taken(a, place, text)
                    ? path_join(a, top, templates[i].aside)
                    : place;
        if (is_taken(a, place, text)) {
            return error_set(err, STATUS_USAGE, "%s exists already; move it away to get a new one",
                             place);
        }
        pairs_add(a, files, place, text);
    }
    return true;
}
