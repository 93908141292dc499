#include "job/copies.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"

typedef struct {
    arena *a;
    const char *first; /* in the order of the alphabet, so that every cell names the same */
} copy_search;

static bool look_at(void *context, const char *relative, const struct stat *info)
{
    copy_search *s = context;
    bool is_copy =
        S_ISREG(info->st_mode) &&
        fnmatch("?(*/)@(cuda_@(fp16|bf16|fp8|runtime_api).h|cub/cub.cuh|thrust/version.h|"
                "cuda/std/version)",
                relative, FNM_EXTMATCH) == 0;
    if (is_copy && (!s->first || strcmp(relative, s->first) < 0)) {
        s->first = text_copy(s->a, relative);
    }
    return !text_equal(path_name(relative), ".git");
}

void copies_note(result *r, const workspace *w)
{
    if (r->verdict != VERDICT_FAIL ||
        fnmatch("/*/include/?(cccl/)@(cuda_*|cub/*|thrust/*|cuda/*)[(:][0-9]*", r->evidence,
                FNM_EXTMATCH) != 0) {
        return;
    }
    copy_search s = {.a = w->a};
    folder_walk(workspace_outside(w, WORK_SOURCE), look_at, &s);
    if (s.first) {
        text_list_add(w->a, &r->notes,
                      text_format(w->a,
                                  "the project has %s, a copy of a header that this toolkit has "
                                  "too; try without such copies",
                                  s.first));
    }
}
