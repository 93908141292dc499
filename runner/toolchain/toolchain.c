#include "toolchain/toolchain.h"

#include "base/version.h"

const field toolchain_fields[] = {
    FIELD(toolchain, kind, TEXT),         FIELD(toolchain, version, TEXT),
    FIELD(toolchain, origin, TEXT),       FIELD(toolchain, program, TEXT),
    FIELD(toolchain, root, TEXT),         FIELD(toolchain, fingerprint, TEXT),
    FIELD(toolchain, c_program, TEXT),    FIELD(toolchain, ident, TEXT),
    FIELD(toolchain, flags, TEXTS),       FIELD(toolchain, specs, TEXT),
    FIELD(toolchain, runtime, TEXTS),     FIELD(toolchain, bin, TEXT),
    FIELD(toolchain, include, TEXT),      FIELD(toolchain, lib, TEXT),
    FIELD(toolchain, targets, TEXTS),     FIELD(toolchain, cuda, TEXT),
    FIELD(toolchain, python, TEXT),       FIELD(toolchain, folders, TEXTS),
    FIELD(toolchain, cmake_prefix, TEXT), FIELD(toolchain, libraries, TEXTS),
    FIELD(toolchain, files, TEXTS),       FIELD(toolchain, content, TEXT),
    FIELD(toolchain, entry, TEXT),        FIELD(toolchain, edition, TEXT),
    FIELD(toolchain, image, TEXT),        FIELD(toolchain, image_id, TEXT),
    FIELD(toolchain, variables, TEXTS),   {0},
};

const field toolchain_request_fields[] = {
    FIELD(toolchain_request, kind, TEXT),
    FIELD(toolchain_request, version, TEXT),
    FIELD(toolchain_request, path, TEXT),
    FIELD(toolchain_request, image, TEXT),
    FIELD(toolchain_request, cuda, TEXT),
    FIELD(toolchain_request, python, TEXT),
    FIELD(toolchain_request, packages, TEXTS),
    FIELD(toolchain_request, no_install, FLAG),
    FIELD(toolchain_request, named_version, TEXT),
    FIELD(toolchain_request, within, TEXT),
    {0},
};

json_t *toolset_to_json(const toolset *tools)
{
    const toolchain *all[] = {&tools->gcc, &tools->cuda, &tools->torch, &tools->packages};
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->kind) {
            json_object_set_new(object, all[i]->kind,
                                document_from_record(all[i], toolchain_fields));
        }
    }
    return object;
}

void toolset_from_json(toolset *out, arena *a, const json_t *object)
{
    document_to_record(&out->gcc, a, json_object_get(object, "gcc"), toolchain_fields);
    document_to_record(&out->cuda, a, json_object_get(object, "cuda"), toolchain_fields);
    document_to_record(&out->torch, a, json_object_get(object, "torch"), toolchain_fields);
    document_to_record(&out->packages, a, json_object_get(object, "packages"), toolchain_fields);
}

size_t toolchain_gcc_precision(const char *version)
{
    return version_compare(version, "5") < 0 ? 2 : 1;
}

/* An entry for exactly this value wins; then the newest in its series; then a wider one. */
static int pin_fit(const matrix_pin *pin, const char *version)
{
    if (text_equal(pin->version, version)) {
        return 3;
    }
    return version_within(pin->version, version) || text_equal(version, "latest")
               ? 2
               : version_within(version, pin->version);
}

toolchain_request toolchain_request_for(const matrix_pins *pins, const char *kind,
                                        const char *version)
{
    const matrix_pin *best = NULL;
    int best_fit = 0;
    for (size_t i = 0; pins && i < pins->count; i++) {
        const matrix_pin *pin = &pins->items[i];
        int fit = text_equal(pin->axis, kind) ? pin_fit(pin, version) : 0;
        if (fit > best_fit ||
            (best && fit == best_fit && version_compare(pin->version, best->version) > 0)) {
            best = pin;
            best_fit = fit;
        }
    }
    return (toolchain_request){.kind = kind,
                               .version = version,
                               .path = best ? best->path : NULL,
                               .image = best ? best->image : NULL,
                               .named_version = best ? best->version : NULL};
}
