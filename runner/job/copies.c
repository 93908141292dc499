#include "job/copies.h"

#include <fnmatch.h>

#include "job/checkout_search.h"

void copies_note(result *r, const workspace *w)
{
    if (r->verdict != VERDICT_FAIL ||
        fnmatch("/*/include/?(cccl/)@(cuda_*|cub/*|thrust/*|cuda/*)[(:][0-9]*", r->evidence,
                FNM_EXTMATCH) != 0) {
        return;
    }
    const char *copy = checkout_shows(
        w, (checkout_search){.paths = "?(*/)@(cuda_@(fp16|bf16|fp8|runtime_api).h|cub/cub.cuh|"
                                      "thrust/version.h|cuda/std/version)"});
    if (copy) {
        text_list_add(w->a, &r->notes,
                      text_format(w->a,
                                  "the project has %s, a copy of a header that this toolkit has "
                                  "too; try without such copies",
                                  copy));
    }
}
