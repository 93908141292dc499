#include <stdlib.h>
#include <string.h>

#include "job/abridge.h"
#include "unit.h"

enum {
    MOST = ABRIDGE_HEAD + ABRIDGE_PASSAGES + ABRIDGE_TAIL,
    BLOCK = ABRIDGE_TAIL / 3
};

static const char failure[] = "\ntile.cu(7): error: identifier \"lost\" is undefined\n";

/* `size` bytes of lines, or of one line, with the failure at `place` unless that is 0. */
static char *output_with(arena *a, size_t size, size_t place, bool lines)
{
    char *text = arena_alloc(a, size + 1, 1);
    memset(text, '.', size);
    for (size_t at = 999; lines && at < size; at += 1000) {
        text[at] = '\n';
    }
    for (const char *from = failure + !lines; place > 0 && *from; from++) {
        text[place++] = *from;
    }
    return text;
}

static const char *abridged(arena *a, const char *text)
{
    SCOPED_ARENA(scratch);
    text_capture got = {.a = a};
    abridger *b = abridger_new(scratch, capture_sink(&got));
    size_t size = strlen(text);
    for (size_t at = 0; at < size; at += 60001) {
        abridger_add(b, text + at, size - at < 60001 ? size - at : 60001);
    }
    abridger_end(b);
    assert_true(got.text.size <= MOST);
    return buffer_text(&got.text);
}

static void what_fits_is_not_changed(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *text = output_with(a, ABRIDGE_HEAD + ABRIDGE_TAIL, ABRIDGE_HEAD - 9, true);
    assert_true(text_equal(abridged(a, text), text));
}

static void the_notes_count_what_is_left_out(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    size_t size = MOST + BLOCK;
    const char *kept = abridged(a, output_with(a, size, 0, true));
    const char *note = text_after(a, kept, "\ncusweep: the output is too long: ", "\n");
    assert_non_null(note);
    size_t lost = strtoul(strchr(note, '(') + 1, NULL, 10);
    assert_int_equal(strtoul(note, NULL, 10), lost / 1000);
    assert_int_equal(strlen(kept) + lost,
                     size + strlen("cusweep: the output is too long: \n") + strlen(note));
}

static void a_failure_across_any_cut_is_kept_whole(UNUSED_STATE)
{
    const size_t places[] = {ABRIDGE_HEAD - 20, ABRIDGE_HEAD + 4090, ABRIDGE_HEAD + BLOCK - 4110,
                             ABRIDGE_HEAD + BLOCK / 2};
    for (size_t i = 0; i < 2 * COUNT_OF(places); i++) {
        SCOPED_ARENA(a);
        const char *kept =
            abridged(a, output_with(a, ABRIDGE_HEAD + ABRIDGE_TAIL + 1, places[i / 2], i % 2 == 0));
        assert_non_null(strstr(kept + ABRIDGE_HEAD - 100, "are left out"));
        assert_non_null(strstr(kept + ABRIDGE_HEAD - 100, failure + 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_fits_is_not_changed),
        cmocka_unit_test(the_notes_count_what_is_left_out),
        cmocka_unit_test(a_failure_across_any_cut_is_kept_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
