#include <stdlib.h>
#include <string.h>

#include "history/history.h"
#include "reader.h"
#include "unit.h"

static run_record *new_run(arena *a, const char *axes)
{
    run_record *run = arena_alloc(a, 1, sizeof *run);
    run->axes = text_split(a, axes, " ");
    return run;
}

/* `place` has a value for each axis; "latest=13.0.88" gives what it resolved to. A verdict of NULL
 * is a cell that --only left out. */
static void add_cell(run_record *run, arena *a, const char *place, const char *verdict_text)
{
    run_cell c = {
        .id = place, .need = NEED_DEFAULT, .selected = verdict_text, .result.cause = CAUSE_UNKNOWN};
    text_list values = text_split(a, place, " ");
    for (size_t i = 0; i < run->axes.count; i++) {
        text_list sides = text_split(a, values.items[i], "=");
        pairs_add(a, &c.axes, run->axes.items[i], sides.items[0]);
        pairs_add(a, &c.resolved, run->axes.items[i], sides.items[sides.count - 1]);
    }
    for (verdict v = 0; v < VERDICT_COUNT; v++) {
        c.result.verdict = text_equal(verdict_name(v), verdict_text) ? v : c.result.verdict;
    }
    LIST_ADD(a, &run->cells, c);
}

/* Every combination of "9,10 12.4 sm_80,sm_90". */
static text_list combine(arena *a, const char *lists)
{
    text_list axes = text_split(a, lists, " ");
    text_list places = {0};
    text_list_add(a, &places, "");
    for (size_t axis = 0; axis < axes.count; axis++) {
        text_list values = text_split(a, axes.items[axis], ",");
        text_list longer = {0};
        for (size_t i = 0; i < places.count * values.count; i++) {
            text_list_add(a, &longer,
                          text_format(a, "%s%s%s", places.items[i / values.count], axis ? " " : "",
                                      values.items[i % values.count]));
        }
        places = longer;
    }
    return places;
}

static text_list sentences_of(arena *a, run_record *run)
{
    history_derive(run, a);
    return run->support;
}

/* Each line is "VERDICT:LISTS". */
static void assert_says(const char *axes, const char *verdicts, const char *expected)
{
    SCOPED_ARENA(a);
    run_record *run = new_run(a, axes);
    text_list lines = text_split(a, verdicts, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        text_list sides = text_split(a, lines.items[i], ":");
        text_list places = combine(a, sides.items[1]);
        for (size_t j = 0; j < places.count; j++) {
            add_cell(run, a, places.items[j],
                     text_equal(sides.items[0], "-") ? NULL : sides.items[0]);
        }
    }
    text_list sentences = sentences_of(a, run);
    assert_string_equal(text_list_join(a, &sentences, " "), expected);
}

#define USUAL "gcc cuda gencode"

static void a_range_has_no_gaps(UNUSED_STATE)
{
    assert_says(USUAL, "pass:9,10,11,12,13 12.4,12.5,12.6 sm_70",
                "Builds for sm_70 with CUDA 12.4 to 12.6 and gcc 9 to 13.");
    assert_says(USUAL, "pass:9,11,12,13 12.6,12.8,12.9,13.0 sm_86,sm_87,sm_88,sm_89",
                "Builds for sm_86, sm_87, sm_88 and sm_89 with CUDA 12.6, 12.8, 12.9 or 13.0 and "
                "gcc 9 or 11 to 13.");
    assert_says(USUAL " torch std", "pass:12 12.9 compute_90,sm_75+sm_86 2.8,2.9,2.10 14,17,20",
                "Builds for sm_75+sm_86 and compute_90 with CUDA 12.9, gcc 12, torch 2.8 to 2.10 "
                "and std=14, 17 or 20.");
}

static void cells_that_do_not_pass_are_exceptions(UNUSED_STATE)
{
    static const char *const others[][2] = {
        {"\nfail:14 12.4 sm_80,sm_90", ""},
        {"\nunsupported:14 12.4 sm_80\nunproven:14 12.4 sm_90", ""},
        {"", ""},
        {"\nerror:14 12.4 sm_80\n-:14 12.4 sm_90", " 2 cells have no answer."},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        SCOPED_ARENA(a);
        assert_says(USUAL,
                    text_format(a, "pass:12,13 12.4,12.9 sm_80,sm_90\npass:14 12.9 sm_80,sm_90%s",
                                others[i][0]),
                    text_format(a,
                                "Builds for sm_80 and sm_90 with CUDA 12.4 or 12.9 and gcc 12 to "
                                "14, except with CUDA 12.4 and gcc 14.%s",
                                others[i][1]));
    }
    assert_says(USUAL, "fail:12 12.4 sm_80\npending:12 12.4 sm_90",
                "No cell passes. 1 cell has no answer.");
}

static void a_moving_version_is_named_as_what_was_tested(UNUSED_STATE)
{
    assert_says(USUAL, "pass:latest=15.2.0 12=12.9.86,13.0=13.0.88,latest=13.0.88 sm_80",
                "Builds for sm_80 with CUDA 12.9 or 13.0 and gcc 15.");
    assert_says(USUAL, "pass:12 12.9,13.0 sm_80\nfail:12 latest=13.0.88 sm_80",
                "Builds for sm_80 with CUDA 12.9 and gcc 12. 1 more cell passes; see the grid.");
}

static void a_long_list_is_counted(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list names = {0};
    for (int i = 0; i < 300; i++) {
        text_list_add(a, &names, text_format(a, "kernel%d", i));
    }
    assert_says(USUAL " op",
                text_format(a, "pass:12 12.9 sm_80 %s", text_list_join(a, &names, ",")),
                "Builds for sm_80 with CUDA 12.9, gcc 12 and each of the 300 tested values of op.");
}

static const char *const pools[] = {
    "7,8,9,10,11,12,13,14,15", "11.8,12.0,12.1,12.2,12.4,12.6,12.8,12.9,13.0",
    "sm_70,sm_75,sm_75+sm_86,sm_80,sm_86,sm_90,sm_90a,compute_90,sm_90+compute_90,sm_120",
    "2.5,2.8,2.9,2.10", "1,2,3,03,4,fast,1.5"};

static bool chance(unsigned *seed, int percent)
{
    return rand_r(seed) % 100 < percent;
}

/* Some of each of `lists`, and at least one. */
static const char *thin_out(arena *a, unsigned *seed, const text_list *lists, int percent)
{
    text_list thinned = {0};
    for (size_t i = 0; i < lists->count; i++) {
        text_list values = text_split(a, lists->items[i], ",");
        size_t certain = (size_t)rand_r(seed) % values.count;
        text_list kept = {0};
        for (size_t j = 0; j < values.count; j++) {
            text_list_add_all(a, &kept,
                              j == certain || chance(seed, percent) ? values.items[j] : NULL, NULL);
        }
        text_list_add(a, &thinned, text_list_join(a, &kept, ","));
    }
    return text_list_join(a, &thinned, " ");
}

/* Its keys are places, and its values verdicts, "-" for unselected and "x" for excluded. */
static json_t *random_grid(arena *a, unsigned *seed, size_t axes, int noise)
{
    static const char *const others[] = {"fail",    "unsupported", "unproven", "error",
                                         "pending", "-",           "x"};
    const text_list all = {(const char **)pools, axes};
    const char *lists = thin_out(a, seed, &all, axes > 3 ? 25 : 50);
    text_list chosen = text_split(a, lists, " ");
    json_t *verdicts = document_own(a, json_object());
    int faults = rand_r(seed) % 4;
    /* The axes, then what `include` adds, then regions that do not pass. */
    for (int layer = -2; layer < faults; layer++) {
        text_list places = combine(a, layer == -2   ? lists
                                      : layer == -1 ? thin_out(a, seed, &all, 3)
                                                    : thin_out(a, seed, &chosen, 40));
        for (size_t i = 0; i < places.count; i++) {
            const char *other = others[(size_t)rand_r(seed) % COUNT_OF(others)];
            document_set_text(verdicts, places.items[i],
                              layer >= 0 || chance(seed, noise) ? other : "pass");
        }
    }
    return verdicts;
}

/* Returns how many passing cells were only counted. */
static long check_random_grid(unsigned seed, int noise)
{
    static const char *const names[] = {USUAL, USUAL " torch", USUAL " torch mode"};
    SCOPED_ARENA(a);
    size_t extra = seed % COUNT_OF(names);
    run_record *run = new_run(a, names[extra]);
    text_list axes = run->axes;
    json_t *verdicts = random_grid(a, &seed, axes.count, noise);
    long passes = 0;
    long open = 0;
    for (void *at = json_object_iter(verdicts); at; at = json_object_iter_next(verdicts, at)) {
        const char *word = json_string_value(json_object_iter_value(at));
        passes += text_equal(word, "pass");
        open += text_among(word, (const char *const[]){"error", "pending", "-", NULL});
        if (!text_equal(word, "x")) {
            add_cell(run, a, json_object_iter_key(at), text_equal(word, "-") ? NULL : word);
        }
    }
    text_list sentences = sentences_of(a, run);
    reading r = reader_expand(a, &axes, &sentences);
    for (void *at = json_object_iter(r.claimed); at; at = json_object_iter_next(r.claimed, at)) {
        if (!text_equal(document_text(verdicts, json_object_iter_key(at)), "pass")) {
            fail_msg("%s is claimed by: %s", json_object_iter_key(at),
                     text_list_join(a, &sentences, " "));
        }
    }
    assert_int_equal((long)json_object_size(r.claimed) + r.more, passes);
    assert_int_equal(r.open, open);
    assert_in_range(sentences.count, 1, r.more ? 6 : 13);
    for (size_t i = 0; i < sentences.count; i++) {
        assert_in_range(strlen(sentences.items[i]), 1, 500);
    }
    return r.more;
}

static unsigned rounds(unsigned usual)
{
    return getenv("CUSWEEP_LONG") ? 20 * usual : usual;
}

static void the_sentences_expand_to_exactly_the_passing_cells(UNUSED_STATE)
{
    for (unsigned seed = 1; seed <= rounds(150); seed++) {
        assert_int_equal(check_random_grid(seed, 0), 0);
    }
}

static void a_ragged_grid_is_said_briefly_and_truly(UNUSED_STATE)
{
    unsigned partial = 0;
    for (unsigned seed = 1; seed <= rounds(60); seed++) {
        partial += check_random_grid(seed, (int)(seed * 7 % 90)) > 0;
    }
    assert_in_range(partial, 1, rounds(60) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_has_no_gaps),
        cmocka_unit_test(cells_that_do_not_pass_are_exceptions),
        cmocka_unit_test(a_moving_version_is_named_as_what_was_tested),
        cmocka_unit_test(a_long_list_is_counted),
        cmocka_unit_test(the_sentences_expand_to_exactly_the_passing_cells),
        cmocka_unit_test(a_ragged_grid_is_said_briefly_and_truly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
