/* The proof, on records of calls and artifacts that are written by hand. */
#include "proof/proof.h"
#include "unit.h"

typedef struct {
    arena *a;
    build_order order;
    evidence e;
    json_t *checkout;
} scene;

static scene *scene_new(arena *a)
{
    scene *s = arena_alloc(a, 1, sizeof *s);
    s->a = a;
    s->order = (build_order){.source.subdir = "", .tools.gcc.ident = "GCC 12"};
    s->checkout = document_own(a, json_pack("{ss}", "src/kernel.cu", ""));
    s->e = (evidence){.order = &s->order, .before = s->checkout};
    return s;
}

/* One image for each of the targets, which are separated by spaces. */
static image_list code_of(arena *a, const char *path, const char *targets)
{
    image_list images = {0};
    const text_list names = text_split(a, targets, " ");
    EACH(name, &names) {
        image one = {
            .target = *name, .digest = text_format(a, "%s %s", path, *name), .has_code = true};
        text_list_add(a, &one.kernels, path);
        LIST_ADD(a, &images, one);
    }
    return images;
}

static void record(scene *s, call made)
{
    made.folder = "src";
    made.step = made.step ? made.step : STEP_BUILD;
    LIST_ADD(s->a, &s->e.calls, made);
}

static image_list compile(scene *s, const char *path, const char *targets)
{
    image_list images = code_of(s->a, path, targets);
    record(s, (call){.kind = CALL_UNIT, .source = path, .images = images});
    return images;
}

static artifact *ship(scene *s, const char *path, binary_kind kind, image_list images)
{
    LIST_ADD(s->a, &s->e.artifacts,
             (artifact){.path = path, .content = {kind, images, {0}}, .counts = true});
    return &s->e.artifacts.items[s->e.artifacts.count - 1];
}

/* kernel.cu in a library. */
static scene *built_for(arena *a, const char *targets)
{
    scene *s = scene_new(a);
    ship(s, "src/libk.so", BINARY_LIBRARY, compile(s, "src/kernel.cu", targets));
    return s;
}

static result expect(const scene *s, const char *target_id, cause why)
{
    result r = proof_check(s->a, &s->e, target_id);
    assert_string_equal(cause_id(r.cause), cause_id(why));
    assert_int_equal(r.verdict == VERDICT_PASS, why == CAUSE_NONE);
    return r;
}

static void every_part_of_the_target_must_be_shipped(UNUSED_STATE)
{
    static const struct {
        const char *built, *wanted;
        cause why;
    } cases[] = {
        {"sm_80", "sm_80", CAUSE_NONE},
        {"sm_75 sm_80", "sm_80", CAUSE_NONE},
        {"sm_90 compute_90", "sm_90+compute_90", CAUSE_NONE},
        {"sm_75", "sm_80", CAUSE_WRONG_TARGET},
        {"sm_90", "sm_90+compute_90", CAUSE_WRONG_TARGET},
        {"compute_80", "sm_80", CAUSE_WRONG_TARGET},
        {"sm_90a", "sm_90", CAUSE_WRONG_TARGET},
        {"sm_90", "sm_90a", CAUSE_WRONG_TARGET},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        expect(built_for(a, cases[i].built), cases[i].wanted, cases[i].why);
    }
}

static void code_must_be_both_compiled_and_shipped(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    expect(scene_new(a), "sm_80", CAUSE_NO_DEVICE_CODE);
    scene *dropped = scene_new(a);
    compile(dropped, "src/kernel.cu", "sm_80");
    ship(dropped, "src/libk.so", BINARY_LIBRARY, (image_list){0});
    assert_contains(expect(dropped, "sm_80", CAUSE_NO_DEVICE_CODE).evidence, "in no artifact");
    scene *prebuilt = scene_new(a);
    ship(prebuilt, "src/libk.so", BINARY_LIBRARY, code_of(a, "vendor.cu", "sm_80"));
    expect(prebuilt, "sm_80", CAUSE_NO_DEVICE_CODE);
}

static void a_test_of_the_compiler_proves_nothing(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    scene *generated = scene_new(a);
    ship(generated, "src/conftest", BINARY_PROGRAM, compile(generated, "src/try.cu", "sm_80"));
    expect(generated, "sm_80", CAUSE_NO_DEVICE_CODE);
    scene *early = built_for(a, "sm_80");
    early->e.calls.items[0].step = "configure";
    expect(early, "sm_80", CAUSE_NO_DEVICE_CODE);
    scene *committed = scene_new(a);
    json_object_set_new(committed->checkout, "src/have_gpu.cu", json_string(""));
    ship(committed, "src/have_gpu", BINARY_PROGRAM, compile(committed, "src/have_gpu.cu", "sm_80"));
    record(committed, (call){.kind = CALL_SOUGHT_GPU, .source = "src/have_gpu"});
    assert_contains(expect(committed, "sm_80", CAUSE_NO_DEVICE_CODE).evidence, "it is a test");
}

static void one_source_with_another_target_is_enough(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    static const struct {
        const char *other;
        cause why;
    } cases[] = {{"sm_70", CAUSE_WRONG_TARGET}, {"sm_90a", CAUSE_NONE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scene *s = built_for(a, "sm_80");
        json_object_set_new(s->checkout, "src/other.cu", json_string(""));
        ship(s, "src/libo.so", BINARY_LIBRARY, compile(s, "src/other.cu", cases[i].other));
        expect(s, "sm_80", cases[i].why);
    }
}

static void a_source_that_was_passed_over_is_named(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    scene *s = built_for(a, "sm_80");
    json_object_set_new(s->checkout, "src/other.cu", json_string(""));
    assert_contains(expect(s, "sm_80", CAUSE_NONE).notes.items[0], "compiled 1 of 2 .cu files");
    record(s, (call){.kind = CALL_FAILED, .source = "src/other.cu", .detail = FAILED_CUDA});
    assert_contains(expect(s, "sm_80", CAUSE_NO_DEVICE_CODE).evidence, "other.cu did not compile");
    record(s, (call){.kind = CALL_KILLED, .source = "", .detail = "nvcc"});
    expect(s, "sm_80", CAUSE_OUT_OF_MEMORY);
}

static void relocatable_code_needs_its_device_link(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    scene *s = built_for(a, "sm_80");
    s->e.calls.items[0].images.items[0].relocatable = true;
    expect(s, "sm_80", CAUSE_WRONG_TARGET);
    image_list linked = code_of(a, "src/kernel.cu", "sm_80");
    linked.items[0].digest = "linked";
    record(s, (call){.kind = CALL_DEVICE_LINK, .source = "link.stub", .images = linked});
    s->e.artifacts.items[0].content.images = linked;
    expect(s, "sm_80", CAUSE_NONE);
}

static void another_compiler_counts_only_where_it_was_seen_at_work(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    scene *s = built_for(a, "sm_80");
    s->e.artifacts.items[0].content.compilers = text_split(a, "GCC 12,GCC 8", ",");
    expect(s, "sm_80", CAUSE_NONE);
    record(s, (call){.kind = CALL_OTHER_GCC, .source = "GCC 8", .detail = "/usr/bin/g++-8"});
    assert_contains(expect(s, "sm_80", CAUSE_WRONG_TOOLCHAIN).evidence, "g++-8");
}

static void a_lack_of_the_toolkits_is_not_the_projects(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    scene *s = scene_new(a);
    record(s, (call){.kind = CALL_LACKING, .source = "", .detail = "nvlink"});
    assert_int_equal(expect(s, "sm_80", CAUSE_TOOLCHAIN_UNAVAILABLE).verdict, VERDICT_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_the_target_must_be_shipped),
        cmocka_unit_test(code_must_be_both_compiled_and_shipped),
        cmocka_unit_test(a_test_of_the_compiler_proves_nothing),
        cmocka_unit_test(one_source_with_another_target_is_enough),
        cmocka_unit_test(a_source_that_was_passed_over_is_named),
        cmocka_unit_test(relocatable_code_needs_its_device_link),
        cmocka_unit_test(another_compiler_counts_only_where_it_was_seen_at_work),
        cmocka_unit_test(a_lack_of_the_toolkits_is_not_the_projects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
