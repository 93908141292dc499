#include "build/proof.h"

#include "build/proof_gaps.h"
#include "model/target.h"

enum {
    MOST_NAMED = 3 /* of the sources that were left out */
};

static result no_device_code(const tracer *t)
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

static result wrong_target(const tracer *t, const traced *code, const char *wanted)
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
        : flags                               ? text_format(a,
                                                            "The project names its own targets (%s). Hand it the cell's through "
                                                                                          "its own setting, with ${matrix.gencode} in build.args or build.env, "
                                                                                          "or set build.force-targets: true to replace its flags.",
                                                            flags)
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
static bool is_for_the_machine(const tracer *t, const traced *code)
{
    for (size_t i = 0; i < t->e->calls.count; i++) {
        const call *c = &t->e->calls.items[i];
        if (proof_call_is(c, CALL_NATIVE) && text_equal(c->source, code->path)) {
            return true;
        }
    }
    return false;
}

static result check_part(const tracer *t, const char *wanted, result so_far)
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
static const char *unmet_pattern(const tracer *t)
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
    const char *stranger = proof_find_stranger(a, e);
    if (stranger) {
        return result_from_cause(
            CAUSE_WRONG_TOOLCHAIN, stranger,
            "The project reaches a compiler or toolkit by a path or name of its own. Point its "
            "setting at the cell's under build.args (such as CXX=g++ or NVCC=nvcc), or have it use "
            "$CXX, $NVCC and $CUDA_HOME. Where only a helper program is concerned, name the "
            "products under build.artifacts.");
    }
    tracer t = trace_device_code(a, e);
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
