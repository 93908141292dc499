#include <fcntl.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "shim/spelling.h"
#include "unit.h"

static void parts_come_back_whole_and_only_under_their_key(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    const char *key = digest_text(a, "one");
    const char *other = digest_text(a, "other");
    memo_write(folder, key, &(memo){(memo_part[]){{(char *)"a\0b", 3}, {(char *)"", 0}}, 2});
    memo found = memo_read(a, folder, key);
    assert_int_equal(found.count, 2);
    assert_memory_equal(found.items[0].data, "a\0b", 4);
    assert_int_equal(rename(path_join(a, folder, key), path_join(a, folder, other)), 0);
    assert_int_equal(memo_read(a, folder, other).count, 0);
}

static void a_key_is_claimed_by_one_at_a_time(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    const char *key = digest_text(a, "one");
    arena *first = arena_new();
    assert_true(memo_claim(first, folder, key));
    assert_false(memo_claim(a, folder, key));
    assert_true(memo_claim(a, folder, digest_text(a, "other")));
    arena_free(first);
    assert_true(memo_claim(a, folder, key));
}

static void trimming_keeps_what_was_used_last(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    const char *const keys[] = {digest_text(a, "read again"), digest_text(a, "forgotten")};
    struct stat info = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *path = path_join(a, folder, keys[i]);
        const struct timespec old[] = {{.tv_sec = 1000 + (time_t)i}, {.tv_sec = 1000 + (time_t)i}};
        memo_write_text(folder, keys[i], "kept");
        assert_int_equal(utimensat(AT_FDCWD, path, old, 0), 0);
        assert_int_equal(stat(path, &info), 0);
    }
    assert_non_null(memo_read_text(a, folder, keys[0]));
    memo_trim(folder, (long long)info.st_blocks * S_BLKSIZE);
    assert_non_null(memo_read_text(a, folder, keys[0]));
    assert_null(memo_read_text(a, folder, keys[1]));
}

static void names_are_spelt_for_another_call(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    char text[] =
        "tmpxft_0000001a_0-6 CUB_200802_SM_800 _ZN20THRUST_200500_800_NS3fooE CUB_VERSION 800";
    memo_part part = {text, strlen(text)};
    call_spelling own = {0};
    spelling_learn_process(&own, a, text);
    spelling_learn_targets(&own, a, part);
    spelling_blank(&own, part);
    spelling_fill(&(call_spelling){"00000bcd", "860"}, part);
    assert_string_equal(
        text,
        "tmpxft_00000bcd_0-6 CUB_200802_SM_860 _ZN20THRUST_200500_860_NS3fooE CUB_VERSION 800");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_come_back_whole_and_only_under_their_key),
        cmocka_unit_test(a_key_is_claimed_by_one_at_a_time),
        cmocka_unit_test(trimming_keeps_what_was_used_last),
        cmocka_unit_test(names_are_spelt_for_another_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
