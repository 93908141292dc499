#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "unit.h"

static void removing_a_folder_follows_no_link(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    error err;
    const char *top = unit_folder(a);
    const char *kept = unit_file(a, top, "kept/file", "x");
    const char *locked = path_parent(a, unit_file(a, top, "doomed/locked/file", "x"));
    assert_int_equal(symlink(path_parent(a, kept), path_join(a, top, "doomed/link")), 0);
    assert_int_equal(chmod(locked, 0), 0);
    assert_true(folder_remove(path_join(a, top, "doomed"), &err));
    assert_false(path_exists(path_join(a, top, "doomed")));
    assert_true(path_exists(kept));
}

static void a_folder_deeper_than_there_are_descriptors_is_removed(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    error err;
    const char *top = path_parent(a, unit_file(a, unit_folder(a), "doomed/file", "x"));
    int level = open(top, O_RDONLY | O_CLOEXEC);
    for (int depth = 0; depth < 500; depth++) {
        assert_int_equal(mkdirat(level, "a-rather-long-name", 0700), 0);
        int next = openat(level, "a-rather-long-name", O_RDONLY | O_CLOEXEC);
        close(level);
        level = next;
    }
    close(level);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, usual.rlim_max});
    bool removed = folder_remove(top, &err);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_true(removed && !path_exists(top));
}

static void a_write_that_fails_leaves_the_old_content_and_no_draft(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    error err;
    const char *folder = unit_folder(a);
    const char *path = unit_file(a, folder, "file", "old");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool written = file_write(path, "too long", 8, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_int_equal(err.system_code, EFBIG);
    assert_string_equal(file_read(a, NULL, path, &err), "old");
    assert_int_equal(folder_list(a, folder).count, 1);
    assert_string_not_equal(file_draft_name(a, path), file_draft_name(a, path));
}

static void trying_for_room_leaves_nothing_and_keeps_to_the_limit_on_size(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    int failure = file_try_room(path_join(a, folder, "file"), 1 << 20);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(failure, 0);
    assert_int_equal(folder_list(a, folder).count, 0);
    assert_int_equal(file_try_room(path_join(a, folder, "absent/file"), 0), ENOENT);
}

static void a_lock_lasts_as_long_as_its_arena(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    error err;
    const char *path = path_join(a, unit_folder(a), "lock");
    arena *holder = arena_new();
    assert_true(file_lock_shared(holder, path, &err));
    assert_false(file_lock(a, path, false, &err));
    assert_int_equal(err.system_code, EWOULDBLOCK);
    arena_free(holder);
    assert_true(file_lock(a, path, false, &err));
}

static int capture(const char **output, arena *a, const char *line, long timeout_s)
{
    return process_capture(output, a,
                           &(process_spec){.argv = text_words(a, line), .timeout_s = timeout_s});
}

static void a_process_that_does_not_exit_is_no_success(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *output = NULL;
    assert_int_equal(capture(&output, a, "sh -c 'echo out; echo err >&2; kill -9 $$'", 0), 137);
    assert_string_equal(output, "out\nerr\n");
    assert_int_equal(capture(&output, a, "no-such-program", 0), 127);
    assert_int_equal(capture(&output, a, "sleep 100", 1), -1);
    assert_contains(output, "gave no answer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removing_a_folder_follows_no_link),
        cmocka_unit_test(a_folder_deeper_than_there_are_descriptors_is_removed),
        cmocka_unit_test(a_write_that_fails_leaves_the_old_content_and_no_draft),
        cmocka_unit_test(trying_for_room_leaves_nothing_and_keeps_to_the_limit_on_size),
        cmocka_unit_test(a_lock_lasts_as_long_as_its_arena),
        cmocka_unit_test(a_process_that_does_not_exit_is_no_success),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
