#include "build/proof_probes.h"

#include "base/document.h"
#include "base/file.h"

cuda_sources proof_cuda_sources(arena *a, const evidence *e)
{
    json_t *read = document_own(a, json_object());
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        if (proof_call_is(c, CALL_COMPILED) || proof_call_is(c, CALL_INCLUDED) ||
            proof_call_is(c, CALL_UNIT)) {
            json_object_set_new_nocheck(read, c->source, json_true());
        }
    }
    const char *project =
        path_absolute(a, "/" WORK_SOURCE, path_join(a, ".", e->order->source.subdir));
    json_t *files = (json_t *)e->before;
    cuda_sources found = {0};
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const char *path = json_object_iter_key(at);
        bool was_read = json_object_get(read, path);
        if (text_ends(path, ".cu") && (was_read || path_below(path, project + 1))) {
            found.count++;
            text_list_add_all(a, &found.left_out, was_read ? NULL : path, NULL);
        }
    }
    return found;
}

static const call *last_call(const evidence *e, const char *kind, const char *path)
{
    for (size_t i = e->calls.count; i-- > 0;) {
        const call *c = &e->calls.items[i];
        if (proof_call_counts(c, kind) && text_equal(c->source, path)) {
            return c;
        }
    }
    return NULL;
}

static bool was_quiet(const call *c)
{
    return c && text_equal(c->detail, SPOKE_QUIETLY);
}

/* Whether the build went on after a call, and ended with a product that has no device code. */
static bool host_product_follows(const evidence *e, const call *after, bool aloud)
{
    bool went_on = false;
    for (const call *c = after + 1; c < e->calls.items + e->calls.count; c++) {
        went_on |= proof_call_counts(c, CALL_MADE) && !(aloud && was_quiet(c));
    }
    for (size_t i = 0; went_on && i < e->artifacts.count; i++) {
        const artifact *file = &e->artifacts.items[i];
        bool host_only = file->content.images.count == 0;
        if (host_only && (file->counts || file->content.kind == BINARY_OBJECT)) {
            return true;
        }
    }
    return false;
}

/* No one sign is enough. A build may run its program as a test, silence a noisy compiler, leave an
 * optional source out, or make a host library beside a CUDA example. */
const char *proof_probe_reason(const evidence *e, const artifact *file, const call *unit,
                               bool left_out)
{
    if (e->order->build.artifacts.count > 0) {
        return NULL;
    }
    const call *sought = last_call(e, CALL_SOUGHT_GPU, file->path);
    if (sought && (left_out || host_product_follows(e, sought, false))) {
        return "the build ran it to look for a GPU";
    }
    const call *made = last_call(e, CALL_MADE, file->path);
    bool quiet = was_quiet(made) && was_quiet(last_call(e, CALL_COMPILED, unit->source));
    return quiet && left_out && host_product_follows(e, made, true)
               ? "the build kept its compiler's output to itself, and went on without CUDA"
               : NULL;
}
