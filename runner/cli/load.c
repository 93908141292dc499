#include "cli/load.h"

#include <stdio.h>

#include "base/file.h"
#include "build/secrets.h"
#include "cli/shard.h"
#include "matrix/unread.h"
#include "toolchain/toolchain.h"

typedef struct {
    arena *a;
    const matrix_pins *pins;
    bool install;
    text_list warnings;
} asker;

void load_warn(const text_list *warnings)
{
    for (size_t i = 0; i < warnings->count; i++) {
        fprintf(stderr, "cusweep: warning: %s\n", warnings->items[i]);
    }
}

/* Only a toolkit itself knows its targets. */
static text_list all_targets(asker *k, const text_list *cudas)
{
    text_list targets = {0};
    for (size_t i = 0; i < cudas->count; i++) {
        toolchain_request request = toolchain_request_for(k->pins, "cuda", cudas->items[i]);
        request.no_install = !k->install;
        toolchain cuda = {0};
        error err;
        if (!toolchain_provide(&cuda, k->a, &request, &err)) {
            text_list_add(
                k->a, &k->warnings,
                text_format(k->a, "`gencode: all` lacks the targets of one toolkit: %s", err.text));
        }
        text_list_merge(k->a, &targets, &cuda.targets);
    }
    text_list_sort(&targets);
    return targets;
}

static bool offer_all(text_list *out, void *context, const char *axis, const text_list *cudas,
                      error *err)
{
    asker *k = context;
    if (text_equal(axis, "gencode")) {
        *out = all_targets(k, cudas);
        return out->count > 0 || error_set(err, STATUS_NO_ANSWER,
                                           "`gencode: all` needs a toolkit to ask; install one "
                                           "with `cusweep toolchains install cuda-%s`",
                                           cudas->count > 0 ? cudas->items[0] : "latest");
    }
    *out = toolchain_offer(k->a, k->pins, axis, NULL, &k->warnings);
    return out->count > 0 || error_set(err, STATUS_NO_ANSWER,
                                       "no %s is on offer for `all`; see `cusweep doctor`", axis);
}

static const char *offer_exact(void *context, const char *axis, const char *value)
{
    asker *k = context;
    static const char *const known[] = {"gcc", "cuda", "torch", NULL};
    text_list newest = text_among(axis, known)
                           ? toolchain_offer(k->a, k->pins, axis, value, &k->warnings)
                           : (text_list){0};
    return newest.count > 0 ? newest.items[0] : NULL;
}

static bool read_matrix(matrix *out, arena *a, const char *path, error *err)
{
    struct stat info;
    if (path_is_folder(path)) {
        return error_set(err, STATUS_USAGE,
                         "%s is a folder, not a matrix file; `cusweep init %s` writes one", path,
                         text_quote(a, path));
    }
    if (stat(path, &info) == 0 && info.st_size > MATRIX_MAX_BYTES) {
        return error_set(err, STATUS_USAGE,
                         "%s is larger than the %d MB that a matrix file may have", path,
                         MATRIX_MAX_BYTES >> 20);
    }
    size_t size = 0;
    const char *text = file_read(a, &size, path, err);
    if (!text) {
        err->status = STATUS_USAGE;
    }
    return text && matrix_parse(out, a, path, text, size, err) && unread_check_file(out, err) &&
           secrets_take(a, out, err);
}

bool load_matrix(loaded *out, const run_options *asked, const char *path, bool install, error *err)
{
    shard part;
    if (!shard_parse(&part, asked->shard, err) || !read_matrix(&out->matrix, asked->a, path, err)) {
        return false;
    }
    load_warn(&out->matrix.warnings);
    asker k = {.a = asked->a, .pins = &out->matrix.pins, .install = install};
    const matrix_offer offer = {offer_all, offer_exact, &k};
    const text_list *only = &asked->only;
    bool expanded = matrix_expand(&out->grid, asked->a, &out->matrix, &offer, err) &&
                    (only->count == 0 || grid_select(&out->grid, only, &offer, err));
    load_warn(&k.warnings);
    if (expanded) {
        load_warn(&out->grid.warnings);
        shard_select(&out->grid, part);
    }
    return expanded;
}
