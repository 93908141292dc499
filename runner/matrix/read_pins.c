/* Reads `toolchains`. */
#include <string.h>

#include "base/version.h"
#include "matrix/rules.h"
#include "matrix/spelling.h"

static bool read_image(matrix_pin *out, const reader *r, const node *map)
{
    static const char *const keys[] = {"image", NULL};
    const node *image = node_get(map, "image");
    if (!node_check_keys(r, map, "a toolchain", keys) ||
        !node_text(&out->image, r, image, "image")) {
        return false;
    }
    if (!out->image || !spelling_only(out->image, LETTERS DIGITS "._-/:@") ||
        out->image[0] == '-') {
        return mistake(r, image ? image->at : map->at,
                       "this names no image; write one like {image: \"nvidia/cuda:9.0-devel\"}");
    }
    return true;
}

static bool read_location(matrix_pin *out, const reader *r, const node *n)
{
    if (n->kind == NODE_MAP) {
        return read_image(out, r, n);
    }
    if (!node_text(&out->path, r, n, "a toolchain's path") || !placeholders_check(r, n, NULL)) {
        return false;
    }
    bool is_program_name = !strchr(n->text, '/') && !strchr(".~", n->text[0]);
    return is_program_name || reader_path(&out->path, r, n);
}

static bool read_pin(matrix_pins *out, const reader *r, const char *axis, entry e)
{
    matrix_pin pin = {.axis = axis, .version = matrix_version(r->a, axis, e.key->text)};
    if (!pin.version || version_precision(pin.version) == 0) {
        return mistake(r, e.key->at, "\"%.40s\" is not a version of %s; write VERSION: PATH",
                       e.key->text, axis);
    }
    for (size_t i = 0; i < out->count; i++) {
        if (text_equal(out->items[i].axis, axis) &&
            text_equal(out->items[i].version, pin.version)) {
            return mistake(r, e.key->at, "duplicate key: %s %s is given twice; keep one", axis,
                           pin.version);
        }
    }
    if (!read_location(&pin, r, e.value)) {
        return false;
    }
    LIST_ADD(r->a, out, pin);
    return true;
}

bool pins_read(matrix_pins *out, const reader *r, const node *toolchains)
{
    static const char *const axes[] = {"gcc", "cuda", "torch", NULL};
    if (!node_check_keys(r, toolchains, "toolchains", axes)) {
        return false;
    }
    for (const char *const *axis = axes; *axis; axis++) {
        const node *map = node_get(toolchains, *axis);
        if (map && map->kind != NODE_MAP && map->kind != NODE_NULL) {
            return mistake(r, map->at, "say which version this is; write %s: {VERSION: PATH}",
                           *axis);
        }
        for (size_t i = 0; map && i < map->count; i++) {
            if (!read_pin(out, r, *axis, map->items[i])) {
                return false;
            }
        }
    }
    return true;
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
