/* A matrix file is read and expanded, or refused with a reason. */
#include <string.h>

#include "fuzz.h"
#include "matrix/matrix.h"
#include "offer.h"

#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+=-"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    matrix m;
    grid g;
    error err = {0};
    char *text = arena_alloc(a, size + 1, 1);
    memcpy(text, data, size);
    if (!matrix_parse(&m, a, "/fuzz/m.yaml", text, size, &err) ||
        !matrix_expand(&g, a, &m, &(matrix_offer){offer_all, offer_exact, a}, &err)) {
        fuzz_require(err.status == STATUS_USAGE && *err.text,
                     "a mistake is bad usage, and has a text");
        return 0;
    }
    fuzz_require(g.count > 0 && g.count <= MATRIX_MAX_CELLS,
                 "the number of cells is within its limits");
    for (size_t i = 0; i < g.count; i++) {
        const char *id = g.items[i].id;
        fuzz_require(strlen(id) <= MATRIX_MAX_ID && !id[strspn(id, ID_CHARACTERS)],
                     "an id is safe as a file's name and in a shell");
    }
    matrix_build_for(a, &m, &g, &g.items[0]);
    return 0;
}
