#include "build/proof_gaps.h"

#include <string.h>

#include "base/file.h"

static bool was_compiled(const evidence *e, const char *path)
{
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        if ((text_equal(c->kind, CALL_UNIT) || text_equal(c->kind, CALL_MODULE)) &&
            text_equal(c->source, path)) {
            return true;
        }
    }
    return false;
}

/* A loop in a Makefile, or a `try` in a setup.py, goes on after a failure. */
static const char *ignored_failure(const evidence *e)
{
    for (size_t i = 0; i < e->calls.count && e->order->build.artifacts.count == 0; i++) {
        const call *c = &e->calls.items[i];
        if (proof_call_counts(c, CALL_FAILED) && text_equal(c->detail, FAILED_CUDA) &&
            json_object_get(e->before, c->source) && !was_compiled(e, c->source)) {
            return c->source;
        }
    }
    return NULL;
}

static bool shares_code(const image_list *ours, const image_list *theirs)
{
    for (size_t i = 0; i < ours->count; i++) {
        if (ours->items[i].has_code && image_list_has(theirs, &ours->items[i])) {
            return true;
        }
    }
    return false;
}

static bool got_beyond_its_object(const tracer *t, const char *path)
{
    for (size_t i = 0; i < t->sources.count; i++) {
        const traced *code = &t->sources.items[i];
        if (code->kind != BINARY_OBJECT && text_equal(code->path, path)) {
            return true;
        }
    }
    return false;
}

/* The source whose device code went into a link that failed, and into no product after that. */
static const char *source_lost_in(const tracer *t, const call *link)
{
    for (size_t i = 0; i < t->e->calls.count; i++) {
        const call *unit = &t->e->calls.items[i];
        if (proof_call_counts(unit, CALL_UNIT) && json_object_get(t->e->before, unit->source) &&
            trace_has_code(unit) &&
            (text_equal(unit->source, link->source) || shares_code(&unit->images, &link->images)) &&
            !got_beyond_its_object(t, unit->source)) {
            return unit->source;
        }
    }
    return NULL;
}

static const char *ignored_link_failure(const tracer *t)
{
    const evidence *e = t->e;
    const char *lost = NULL;
    for (size_t i = 0; !lost && i < e->calls.count && e->order->build.artifacts.count == 0; i++) {
        if (proof_call_counts(&e->calls.items[i], CALL_UNLINKED)) {
            lost = source_lost_in(t, &e->calls.items[i]);
        }
    }
    return lost;
}

static result went_on(const tracer *t, const char *path, const char *when)
{
    if (calls_find(&t->e->calls, CALL_KILLED, STEP_BUILD)) {
        return result_from_cause(
            CAUSE_OUT_OF_MEMORY,
            text_format(t->a, "the %s of %s was ended by SIGKILL", when, proof_shown_path(path)),
            "The kernel does that when memory runs out. Run fewer compilers at once with -j.");
    }
    return result_from_cause(
        CAUSE_NO_DEVICE_CODE,
        text_format(t->a, "%s did not %s, but the build went on and exited with 0",
                    proof_shown_path(path), when),
        "The log has the compiler's error. If that source is optional, or a test of the "
        "compiler, name the products under build.artifacts.");
}

static bool is_shipped(const evidence *e, const binary *object)
{
    for (size_t i = 0; i < e->artifacts.count; i++) {
        const artifact *file = &e->artifacts.items[i];
        if (file->counts && shares_code(&object->images, &file->content.images)) {
            return true;
        }
    }
    return false;
}

/* The CUDA source of the same name as an object, unless one such was compiled. */
static const char *source_passed_over(arena *a, const evidence *e, const char *object)
{
    const char *name = path_name(object);
    const char *wanted = text_format(a, "%.*s.cu", (int)strcspn(name, "."), name);
    json_t *files = (json_t *)e->before;
    const char *found = NULL;
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        if (text_equal(path_name(json_object_iter_key(at)), wanted)) {
            found = json_object_iter_key(at);
            if (was_compiled(e, found)) {
                return NULL;
            }
        }
    }
    return found;
}

result proof_find_gap(const tracer *t)
{
    arena *a = t->a;
    const evidence *e = t->e;
    const char *failed = ignored_failure(e);
    if (failed) {
        return went_on(t, failed, "compile");
    }
    failed = ignored_link_failure(t);
    if (failed) {
        return went_on(t, failed, "link");
    }
    for (size_t i = 0; i < e->leftovers.count; i++) {
        const artifact *old = &e->leftovers.items[i];
        const char *skipped =
            is_shipped(e, &old->content) ? source_passed_over(a, e, old->path) : NULL;
        if (skipped) {
            return result_from_cause(
                CAUSE_NO_DEVICE_CODE,
                text_format(a, "%s was not compiled; the old %s was linked instead",
                            proof_shown_path(skipped), proof_shown_path(old->path)),
                "Remove old build products from the source, or clean them away in build.prepare.");
        }
    }
    return (result){0};
}
