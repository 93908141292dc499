#include "proof/proof.h"

#include <string.h>

#include "base/file.h"
#include "model/target.h"
#include "proof/device_code.h"

/* The half of the proof that asks whether only the cell's toolchain took part. */

const char *proof_shown_path(const char *path)
{
    const char *below = path_below(path, WORK_SOURCE);
    below = below ? below : path_below(path, WORK_SITE);
    return below ? below : path;
}

bool proof_call_is(const call *c, const char *kind)
{
    return text_equal(c->kind, kind) && !calls_is_configure_test(c->source) &&
           !calls_is_configure_test(c->folder);
}

bool proof_call_counts(const call *c, const char *kind)
{
    return proof_call_is(c, kind) && text_equal(c->step, STEP_BUILD);
}

/* A linked file names every compiler that had a hand in it, those of the C library and the CUDA
 * runtime too. So a name there counts only when that compiler was seen at work in this build. */
static const char *witness_of(arena *a, const evidence *e, const char *mark)
{
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        if (proof_call_is(c, CALL_OTHER_GCC) && text_equal(c->source, mark)) {
            return text_format(a, "%s (%s)", c->detail, mark);
        }
    }
    for (size_t i = 0; i < e->artifacts.count; i++) {
        const binary *content = &e->artifacts.items[i].content;
        /* One that holds several was joined from objects, which may be prebuilt. */
        if (content->kind == BINARY_OBJECT && content->compilers.count == 1 &&
            text_list_has(&content->compilers, mark)) {
            return mark;
        }
    }
    return NULL;
}

static const char *other_host_compiler(arena *a, const evidence *e)
{
    for (size_t i = 0; i < e->artifacts.count; i++) {
        const artifact *file = &e->artifacts.items[i];
        for (size_t j = 0; file->counts && j < file->content.compilers.count; j++) {
            const char *mark = file->content.compilers.items[j];
            const char *witness =
                text_equal(mark, e->order->tools.gcc.ident) ? NULL : witness_of(a, e, mark);
            if (witness) {
                return text_format(a, "%s holds code compiled by %s", proof_shown_path(file->path),
                                   witness);
            }
        }
    }
    return NULL;
}

result proof_blame_toolkit(arena *a, const char *part)
{
    return result_from_cause(
        CAUSE_TOOLCHAIN_UNAVAILABLE,
        text_format(a, "this installation of CUDA lacks %s, which the build needs", part),
        "Complete the toolkit, add the conda package that has this file to build.packages, or name "
        "a whole toolkit under toolchains.cuda.");
}

const char *proof_find_stranger(arena *a, const evidence *e)
{
    for (size_t i = 0; i < e->calls.count; i++) {
        const call *c = &e->calls.items[i];
        /* A configure script may try every toolkit, on a file that it then removes. */
        if (proof_call_counts(c, CALL_STRANGER) ||
            (proof_call_is(c, CALL_STRANGER) && json_object_get(e->before, c->source))) {
            return text_format(a, "%s was built with %s",
                               *c->source ? proof_shown_path(c->source) : "a CUDA source",
                               c->detail);
        }
    }
    return other_host_compiler(a, e);
}

result proof_check_toolchain(arena *a, const evidence *e)
{
    const char *stranger = proof_find_stranger(a, e);
    if (!stranger) {
        return (result){0};
    }
    return result_from_cause(
        CAUSE_WRONG_TOOLCHAIN, stranger,
        "The project reaches a compiler or toolkit by a path or name of its own. Point its "
        "setting at the cell's under build.args (such as CXX=g++ or NVCC=nvcc), or have it use "
        "$CXX, $NVCC and $CUDA_HOME. Where only a helper program is concerned, name the "
        "products under build.artifacts.");
}

/* The part of the proof that asks whether a CUDA source was passed over. */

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

static bool got_beyond_its_object(const code_trace *t, const char *path)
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
static const char *source_lost_in(const code_trace *t, const call *link)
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

static const char *ignored_link_failure(const code_trace *t)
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

static result went_on(const code_trace *t, const char *path, const char *when)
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

/* `unproven` or `error` where one of the project's CUDA sources was left out although the build
 * exited with 0: its compile or its link failed, or an old object stood in for it. Else `pending`.
 */
static result proof_find_gap(const code_trace *t)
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

enum {
    MOST_NAMED = 3 /* of the sources that were left out */
};

static result no_device_code(const code_trace *t)
{
    arena *a = t->a;
    const char *what = "no CUDA source of the project was compiled";
    const char *remedy =
        "The build left its CUDA code out, which many projects do when they see no GPU. Turn on "
        "the project's switch for CUDA under build.args or build.env (such as -DUSE_CUDA=ON), or "
        "patch its test for a GPU in build.prepare. Build products that are committed can also "
        "make it skip the work.";
    if (t->probe) {
        what = t->probe;
        remedy =
            "A build sees no GPU. Turn on the project's switch for CUDA under build.args or "
            "build.env, or patch its test in build.prepare. If that file is a product, name it "
            "under build.artifacts.";
    } else if (t->compiled) {
        what = text_format(a, "%s was compiled, but its device code is in no artifact",
                           proof_shown_path(t->compiled));
        remedy = "See that the code is linked into what the project ships, or name the files that "
                 "should hold it under build.artifacts.";
    } else if (t->generated) {
        what = text_format(a, "only sources made during the build, such as %s, have device code",
                           proof_shown_path(t->generated));
        remedy = "These cannot be told from a test of the compiler. If they are the project's, "
                 "generate them in build.prepare, or name the products under build.artifacts.";
    } else {
        remedy = t->e->cuda_switch ? t->e->cuda_switch : remedy;
        for (size_t i = 0; i < t->e->calls.count; i++) {
            if (proof_call_counts(&t->e->calls.items[i], CALL_UNIT)) {
                what = "the CUDA sources that were compiled have no kernel for this target";
                remedy = "Look for an #if around the kernels, on __CUDA_ARCH__ or on a switch of "
                         "the project's.";
            }
        }
    }
    return result_from_cause(CAUSE_NO_DEVICE_CODE, what, remedy);
}

static const char *own_targets_remedy(arena *a, const char *flags)
{
    return text_format(a,
                       "The project names its own targets (%s). Hand it the cell's through its own "
                       "setting in build.args or build.env, as ${matrix.gencode} (sm_80), "
                       "${matrix.gencode.number} (80), .dotted (8.0), .cmake (80-real) or .flags; "
                       "or set build.force-targets: true to replace its flags.",
                       flags);
}

result proof_other_targets(arena *a, const char *path, const text_list *held, const char *wanted,
                           const char *flags)
{
    return result_from_cause(
        CAUSE_WRONG_TARGET,
        text_format(a,
                    text_list_has(held, wanted) ? "%s is compiled for %s, not for %s alone"
                                                : "%s is compiled for %s, not for %s",
                    proof_shown_path(path), held->count > 0 ? text_list_join(a, held, ", ") : flags,
                    wanted),
        own_targets_remedy(a, flags));
}

static result wrong_target(const code_trace *t, const traced *code, const char *wanted)
{
    arena *a = t->a;
    const char *flags = NULL;
    for (size_t i = 0; i < t->e->calls.count; i++) {
        const call *c = &t->e->calls.items[i];
        if (proof_call_is(c, CALL_OWN_TARGETS) && (!flags || text_equal(c->source, code->path))) {
            flags = c->detail;
        }
    }
    const char *remedy =
        code->kind == BINARY_MODULE && !flags ? "It is built as a module, which holds one kind of "
                                                "code. PTX alone is a target such as compute_80."
        : flags                               ? own_targets_remedy(a, flags)
                : "The cell's targets did not reach this compile. Have the project call nvcc by "
                  "that name or through $CUDA_HOME, not by an absolute path, and device-link for "
                  "the same targets.";
    const char *held =
        code->targets.count > 0 ? text_list_join(a, &code->targets, ", ") : "no target";
    return result_from_cause(CAUSE_WRONG_TARGET,
                             text_format(a, "%s holds the code of %s for %s, not for %s",
                                         code->holders.items[0], proof_shown_path(code->path), held,
                                         wanted),
                             remedy);
}

/* Code for an `a` or `f` target runs on those GPUs alone, so a project must choose it at run time
 * and have other code for the rest. A PTX module is compiled by the driver. */
static bool may_lack(const traced *code, const char *wanted)
{
    bool specialised = code->targets.count > 0;
    for (size_t i = 0; i < code->targets.count; i++) {
        const char *held = code->targets.items[i];
        if (code->kind == BINARY_MODULE && text_equal(trace_number(held), trace_number(wanted))) {
            return true;
        }
        specialised &= text_ends(held, "a") || text_ends(held, "f");
    }
    return specialised;
}

/* The shim built it for the cell, but the project would not have. */
static bool is_for_the_machine(const code_trace *t, const traced *code)
{
    for (size_t i = 0; i < t->e->calls.count; i++) {
        const call *c = &t->e->calls.items[i];
        if (proof_call_is(c, CALL_NATIVE) && text_equal(c->source, code->path)) {
            return true;
        }
    }
    return false;
}

static result check_part(const code_trace *t, const char *wanted, result so_far)
{
    arena *a = t->a;
    bool proven = false;
    for (size_t i = 0; i < t->sources.count; i++) {
        const traced *code = &t->sources.items[i];
        if (is_for_the_machine(t, code)) {
            return result_from_cause(
                CAUSE_WRONG_TARGET,
                text_format(a, "%s is built for whichever GPU the machine has (native), not for %s",
                            proof_shown_path(code->path), wanted),
                "Hand the project the cell's target through its own setting, with "
                "${matrix.gencode} in "
                "build.args or build.env, or set build.force-targets: true to replace its flags.");
        }
        if (text_list_has(&code->targets, wanted)) {
            proven |= code->direct;
            text_list_merge(a, &so_far.artifacts, &code->holders);
        } else if (may_lack(code, wanted)) {
            text_list_add_once(a, &so_far.notes,
                               text_format(a, "%s is built for %s only",
                                           proof_shown_path(code->path),
                                           text_list_join(a, &code->targets, ", ")));
        } else {
            return wrong_target(t, code, wanted);
        }
    }
    return proven ? so_far : wrong_target(t, &t->sources.items[0], wanted);
}

/* The first pattern of `build.artifacts` that names no file with the project's device code. */
static const char *unmet_pattern(const code_trace *t)
{
    const text_list *patterns = &t->e->order->build.artifacts;
    text_list met = {0};
    for (size_t i = 0; i < t->sources.count; i++) {
        text_list_merge(t->a, &met, &t->sources.items[i].patterns);
    }
    for (size_t i = 0; i < patterns->count; i++) {
        if (!text_list_has(&met, patterns->items[i])) {
            return patterns->items[i];
        }
    }
    return NULL;
}

static const char *left_out_note(arena *a, const cuda_sources *all)
{
    const text_list *left = &all->left_out;
    text_list shown = {0};
    for (size_t i = 0; i < left->count && i < MOST_NAMED; i++) {
        text_list_add(a, &shown, proof_shown_path(left->items[i]));
    }
    size_t more = left->count - shown.count;
    return text_format(a, "compiled %zu of %zu .cu files; not %s%s", all->count - left->count,
                       all->count, text_list_join(a, &shown, ", "),
                       more > 0 ? text_format(a, " and %zu more", more) : "");
}

static result judge(arena *a, const evidence *e, const char *target_id)
{
    const result stranger = proof_check_toolchain(a, e);
    if (stranger.verdict != VERDICT_PENDING) {
        return stranger;
    }
    code_trace t = trace_device_code(a, e);
    result gap = proof_find_gap(&t);
    if (gap.verdict != VERDICT_PENDING) {
        return gap;
    }
    if (t.unreadable) {
        return result_from_cause(
            CAUSE_TOOL_MISSING,
            text_format(a, "the device code of %s is packed in an unknown way",
                        proof_shown_path(t.unreadable)),
            "Have the project pass -Xfatbin=-compress=false to nvcc, or use a newer cusweep.");
    }
    const char *pattern = t.compiled ? unmet_pattern(&t) : NULL;
    if (pattern) {
        return result_from_cause(
            CAUSE_NO_DEVICE_CODE,
            text_format(a, "no file that matches %s holds the project's device code", pattern),
            "Check the pattern under build.artifacts: it is relative to the folder in which the "
            "recipe runs.");
    }
    if (!t.reached) {
        return no_device_code(&t);
    }
    result r = {.verdict = VERDICT_PASS};
    target parts = target_parse(a, target_id);
    for (size_t i = 0; i < parts.count && r.verdict == VERDICT_PASS; i++) {
        r = check_part(&t, target_part_id(a, parts.items[i]), r);
    }
    if (r.verdict == VERDICT_PASS && t.all.left_out.count > 0) {
        text_list_add(a, &r.notes, left_out_note(a, &t.all));
    }
    return r;
}

result proof_check(arena *a, const evidence *e, const char *target_id)
{
    result r = judge(a, e, target_id);
    /* A build may leave its CUDA code out when a test of the toolkit fails. */
    const call *lack = calls_find(&e->calls, CALL_LACKING, NULL);
    return lack && r.cause == CAUSE_NO_DEVICE_CODE ? proof_blame_toolkit(a, lack->detail) : r;
}
