#include "proof/device_code.h"

#include <string.h>

#include "base/file.h"

/* Tells a build's own test of nvcc or of the GPU from a product, where its source is committed and
 * what was made of it is left behind. */

static cuda_sources proof_cuda_sources(arena *a, const evidence *e)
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

/* Why `file`, which holds the code of `unit`, is such a test; or NULL. `left_out` says whether the
 * build left out a .cu file. No one sign is enough. A build may run its program as a test, silence
 * a noisy compiler, leave an optional source out, or make a host library beside a CUDA example. */
static const char *proof_probe_reason(const evidence *e, const artifact *file, const call *unit,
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

bool trace_has_code(const call *unit)
{
    for (size_t i = 0; i < unit->images.count; i++) {
        if (unit->images.items[i].has_code) {
            return true;
        }
    }
    return false;
}

/* A source that appears during the build may be a script's test of the compiler. */
static bool is_own(const evidence *e, const call *unit)
{
    return text_equal(unit->step, STEP_BUILD) &&
           (json_object_get(e->before, unit->source) || e->tests_apart ||
            e->order->build.artifacts.count > 0);
}

const char *trace_number(const char *target_id)
{
    return target_id + strcspn(target_id, "_");
}

static bool shares_kernel(const image *piece, const image *whole)
{
    for (size_t i = 0; i < piece->kernels.count; i++) {
        if (text_list_has(&whole->kernels, piece->kernels.items[i])) {
            return true;
        }
    }
    return false;
}

/* What one artifact holds of one unit. */
typedef struct {
    bool present;
    bool direct; /* its own bytes or kernels were found, in a form that can run */
    text_list targets;
} sighting;

/* Device functions alone leave no name in a device link, and nor may an LTO image. */
static void find_device_links(sighting *seen, const code_trace *t, const artifact *file,
                              const image *piece)
{
    bool nameless = piece->kernels.count == 0 || text_starts(piece->target, "lto_");
    for (size_t i = 0; i < file->content.images.count; i++) {
        const image *whole = &file->content.images.items[i];
        if (!whole->has_code || !json_object_get(t->linked_images, whole->digest) ||
            !text_equal(trace_number(whole->target), trace_number(piece->target))) {
            continue;
        }
        bool named = shares_kernel(piece, whole);
        if (named || (nameless && image_list_has(&file->content.images, piece))) {
            text_list_add_once(t->a, &seen->targets, whole->target);
            seen->present = true;
            seen->direct |= named;
        }
    }
}

static sighting look_for(const code_trace *t, const artifact *file, const call *unit)
{
    sighting seen = {0};
    for (size_t i = 0; i < unit->images.count; i++) {
        const image *piece = &unit->images.items[i];
        bool there = image_list_has(&file->content.images, piece);
        bool needs_link = piece->relocatable && binary_is_linked(file->content.kind);
        seen.present |= there;
        if (piece->has_code && needs_link) {
            find_device_links(&seen, t, file, piece);
        }
        /* The driver can link PTX when it loads the program. */
        if (piece->has_code && there && (!needs_link || text_starts(piece->target, "compute_"))) {
            text_list_add_once(t->a, &seen.targets, piece->target);
            seen.direct = true;
        }
    }
    return seen;
}

static traced *entry_for(code_trace *t, const call *unit, binary_kind kind)
{
    for (size_t i = 0; i < t->sources.count; i++) {
        if (t->sources.items[i].kind == kind &&
            text_equal(t->sources.items[i].path, unit->source)) {
            return &t->sources.items[i];
        }
    }
    LIST_ADD(t->a, &t->sources, (traced){.path = unit->source, .kind = kind});
    return &t->sources.items[t->sources.count - 1];
}

static bool holds_own_code(const code_trace *t, const artifact *file)
{
    for (size_t i = 0; i < t->sources.count; i++) {
        if (t->sources.items[i].direct &&
            text_list_has(&t->sources.items[i].holders, proof_shown_path(file->path))) {
            return true;
        }
    }
    return false;
}

static bool is_probe(code_trace *t, const artifact *file, const call *unit)
{
    const char *reason = proof_probe_reason(t->e, file, unit, t->all.left_out.count > 0);
    if (reason) {
        t->probe = text_format(t->a, "only %s has device code, and it is a test: %s",
                               proof_shown_path(file->path), reason);
    }
    return reason;
}

/* A source that may be a configure test proves nothing, and nor does one that was compiled before
 * the build step. But where it was shipped it needs the target too. Returns whether the unit was
 * found. */
static bool trace_unit(code_trace *t, const call *unit, bool own, bool into_linked)
{
    bool found = false;
    for (size_t i = 0; i < t->e->artifacts.count; i++) {
        const artifact *file = &t->e->artifacts.items[i];
        binary_kind kind = file->content.kind;
        bool shipped = kind == BINARY_ARCHIVE || kind == BINARY_LIBRARY ||
                       (kind == BINARY_PROGRAM && holds_own_code(t, file));
        bool looked_at = (file->counts || (file->prepared && !own)) &&
                         binary_is_linked(kind) == into_linked && (own || shipped);
        sighting seen = looked_at ? look_for(t, file, unit) : (sighting){0};
        if (seen.present) {
            traced *code = entry_for(t, unit, kind);
            text_list_merge(t->a, &code->patterns, &file->patterns);
            text_list_merge(t->a, &code->targets, &seen.targets);
            text_list_add_once(t->a, &code->holders, proof_shown_path(file->path));
            bool proves = own && !is_probe(t, file, unit);
            code->direct |= proves && seen.direct;
            t->reached |= proves;
            found = true;
        }
    }
    return found;
}

static void trace_units(code_trace *t, bool own)
{
    for (size_t i = 0; i < t->e->calls.count; i++) {
        const call *c = &t->e->calls.items[i];
        if (!(proof_call_is(c, CALL_UNIT) || proof_call_is(c, CALL_MODULE)) || !trace_has_code(c) ||
            is_own(t->e, c) != own) {
            continue;
        }
        if (text_equal(c->step, STEP_BUILD)) {
            *(own ? &t->compiled : &t->generated) = c->source;
        }
        /* Relocatable code that was linked is judged by what the device link made of it. */
        if (!trace_unit(t, c, own, true) || !c->images.items[0].relocatable) {
            trace_unit(t, c, own, false);
        }
    }
}

code_trace trace_device_code(arena *a, const evidence *e)
{
    code_trace t = {.a = a, .e = e, .linked_images = document_own(a, json_object())};
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        for (size_t j = 0; j < c->images.count; j++) {
            if (text_equal(c->kind, CALL_DEVICE_LINK)) {
                json_object_set_new(t.linked_images, c->images.items[j].digest, json_true());
            }
            t.unreadable = c->images.items[j].unreadable ? c->source : t.unreadable;
        }
    }
    t.all = proof_cuda_sources(a, e);
    trace_units(&t, true);
    trace_units(&t, false);
    return t;
}
