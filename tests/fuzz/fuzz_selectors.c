/* Any text as a target, a version and the value of --only. */
#include <string.h>

#include "fuzz.h"
#include "matrix/matrix.h"
#include "matrix/spelling.h"
#include "model/target.h"
#include "offer.h"

static void try_target(arena *a, const char *text)
{
    text_list ids = {0};
    bool read = !target_read(&ids, a, text);
    for (size_t i = 0; read && i < ids.count; i++) {
        text_list again = {0};
        fuzz_require(text_equal(target_id(a, target_parse(a, ids.items[i])), ids.items[i]),
                     "a normalised target has the parts that it names");
        fuzz_require(!target_read(&again, a, ids.items[i]) && again.count == 1 &&
                         text_equal(again.items[0], ids.items[i]),
                     "a normalised target reads as itself");
    }
}

static void try_version(arena *a, const char *text)
{
    static const char *const axes[] = {"gcc", "cuda", "torch", "python"};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const char *version = matrix_version(a, axes[i], text);
        fuzz_require(!version || text_equal(matrix_version(a, axes[i], version), version),
                     "a normalised version reads as itself");
    }
}

static void try_selector(arena *a, const char *text)
{
    static const char file[] = "source: .\nmatrix: {gcc: [9, 13], cuda: [12.4, latest], gencode: "
                               "[70, 9.0+PTX, [75, 86]], std: [17, b]}\n";
    const matrix_offer offer = {offer_all, offer_exact, a};
    matrix m;
    grid g = {0};
    error err = {0};
    fuzz_require(matrix_parse(&m, a, "/fuzz/m.yaml", file, strlen(file), &err) &&
                     matrix_expand(&g, a, &m, &offer, &err),
                 "the matrix is good");
    bool chosen = grid_select(&g, &(text_list){&text, 1}, &offer, &err);
    fuzz_require(chosen || (err.status == STATUS_USAGE && *err.text),
                 "a bad selector is bad usage, and has a text");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    const char *text = fuzz_text(a, data, size);
    try_target(a, text);
    try_version(a, text);
    try_selector(a, text);
    return 0;
}
