#include "gpu/vouch.h"

#include "base/version.h"
#include "model/target.h"

vouching vouch_for(arena *a, const char *target_id, const text_list *fatbins, const device *gpu)
{
    vouching v = {0};
    text_list own = target_runnable_parts(a, target_id, (int)gpu->capability);
    for (size_t i = 0; i < fatbins->count; i++) {
        text_list parts = text_split(a, fatbins->items[i], "+");
        bool has_own = false;
        for (size_t j = 0; j < own.count; j++) {
            has_own |= text_list_has(&parts, own.items[j]);
        }
        /* A source that the project builds for other GPUs alone is the same in every cell. */
        text_list chosen =
            has_own ? target_driver_choice(a, &parts, (int)gpu->capability) : (text_list){0};
        for (size_t j = 0; j < chosen.count; j++) {
            if (!text_list_has(&own, chosen.items[j])) {
                return (vouching){
                    .refusal = text_format(
                        a, "%s may load %s, which the project also builds, instead of %s",
                        gpu->name, chosen.items[j], target_id)};
            }
        }
        text_list_merge(a, &v.loaded, &chosen);
    }
    v.refusal = v.loaded.count > 0
                    ? NULL
                    : text_format(a, "%s (%ld.%ld) cannot run %s", gpu->name, gpu->capability / 10,
                                  gpu->capability % 10, target_id);
    return v;
}

/* A cubin needs a driver of its major version; PTX needs one as new as the toolkit. */
const char *vouch_old_driver(arena *a, const vouching *code, const char *cuda, const device *gpu)
{
    for (size_t i = 0; i < code->loaded.count; i++) {
        bool ptx = text_starts(code->loaded.items[i], "compute_");
        const char *needed = version_cut(a, cuda, ptx ? 2 : 1);
        if (version_compare_to(gpu->driver, needed) < 0) {
            return text_format(a, "%s needs a driver for CUDA %s, and this one is for CUDA %s",
                               code->loaded.items[i], needed, gpu->driver);
        }
    }
    return NULL;
}
