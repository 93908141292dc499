#include "source/source.h"
#include "stage.h"

#define FILES "cat out/file out/third/lib/file out/third/lib/deep/file | xargs"

/* origin holds lib at third/lib, which holds leaf at deep; both by relative URLs. */
static void nest(const playground *s)
{
    shell(s, "new leaf; new lib; git -C lib submodule -q add ../leaf deep; commit lib lib\n"
             "git -C lib tag -am release lib-1\n"
             "git -C origin submodule -q add --name library ../lib third/lib; commit origin top\n"
             "git -C origin submodule -q update --init --recursive");
}

static void nested_submodules_are_checked_out(void **state)
{
    const playground *s = *state;
    nest(s);
    source pinned = resolved(s, (source_request){.url = "origin", .subdir = "third/lib/deep"});
    assert_int_equal(pinned.warnings.count, 0);
    check_out(s, &pinned);
    assert_prints(s, FILES, "top lib leaf");
    assert_prints(s, "find out -mindepth 1 -name .git -prune -o -printf '%T@\\n' | sort -u | wc -l",
                  "1");
    assert_prints(s, "grep -rlF \"$PWD/out\" out || true", "");
    shell(s, "mv out moved; chmod -R a-w state");
    assert_prints(s, "git -C moved status --porcelain", "");
    assert_prints(s, "git -C moved submodule status --recursive | cut -c1-41",
                  shell(s, "git -C origin submodule status --recursive | cut -c1-41"));
    assert_prints(s, "git -C moved/third/lib describe", "lib-1");
}

static void relative_urls_start_from_the_clones_origin(void **state)
{
    const playground *s = *state;
    nest(s);
    shell(s, "git clone -q origin far/away/clone");
    source pinned = resolved(s, (source_request){.url = "far/away/clone"});
    check_out(s, &pinned);
    assert_prints(s, FILES, "top lib leaf");
    shell(s, "rm -rf lib");
    assert_contains(refused(s, (source_request){.url = "far/away/clone"}, STATUS_NO_ANSWER),
                    "submodule third/lib: cannot open");
}

static void initialised_submodules_need_no_origin(void **state)
{
    const playground *s = *state;
    nest(s);
    shell(s, "rm -rf lib leaf; commit origin/third/lib unpushed; commit origin top");
    source pinned = resolved(s, (source_request){.url = "origin"});
    check_out(s, &pinned);
    assert_prints(s, FILES, "top unpushed leaf");
    shell(s, "git -C origin rm -qf third/lib; commit origin without");
    pinned = resolved(s, (source_request){.url = "origin", .ref = "HEAD~1"});
    check_out(s, &pinned);
    assert_prints(s, FILES, "top unpushed leaf");
}

static void a_worktree_has_its_dirty_submodules(void **state)
{
    const playground *s = *state;
    source_request request = {.url = "origin", .worktree = true};
    nest(s);
    const char *clean = resolved(s, request).tree;
    assert_prints(s, "git -C origin rev-parse HEAD^{tree}", clean);
    shell(s, "echo edited >origin/third/lib/deep/file");
    source pinned = resolved(s, request);
    assert_string_not_equal(pinned.tree, clean);
    check_out(s, &pinned);
    assert_prints(s, FILES, "top lib edited");
    assert_prints(s, "git -C out status --porcelain", "M third/lib");
    shell(s, "git -C origin submodule -q deinit -f --all");
    pinned = resolved(s, request);
    check_out(s, &pinned);
    assert_prints(s, FILES, "top lib leaf");
}

static void a_submodule_that_git_skips_is_left_empty(void **state)
{
    const playground *s = *state;
    nest(s);
    shell(s, "cd origin; git config -f .gitmodules submodule.library.update none; commit . off\n"
             "git rm -q .gitmodules; commit . unlisted; git clone -q . ../clone");
    const char *cases[][2] = {{"HEAD~1", "says update = none"}, {"HEAD", "gives no URL"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        source pinned = resolved(s, (source_request){.url = "clone", .ref = cases[i][0]});
        assert_contains(text_list_join(s->a, &pinned.warnings, "\n"), cases[i][1]);
        check_out(s, &pinned);
        assert_prints(s, "ls -A out/third/lib", "");
    }
}

static void a_submodule_that_no_build_needs_can_be_skipped(void **state)
{
    const playground *s = *state;
    nest(s);
    shell(s, "git clone -q origin clone");
    source_request request = {.url = "clone"};
    const char *whole = resolved(s, request).tree;
    shell(s, "rm -rf leaf lib/deep lib/.git/modules");
    assert_contains(refused(s, request, STATUS_NO_ANSWER), "source.skip-submodules");
    const char *cases[][2] = {{"third/lib/deep", "third/lib/file"}, {"third", ""}, {"*", ""}};
    for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
        request.url = i % 2 ? "origin" : "clone";
        request.worktree = i % 2;
        request.skip_submodules = (text_list){&cases[i / 2][0], 1};
        source pinned = resolved(s, request);
        check_out(s, &pinned);
        assert_prints(s, "cd out; find third -name file", cases[i / 2][1]);
        /* Else the verdicts of the whole source would be reused. */
        assert_string_not_equal(pinned.tree, whole);
    }
    request.subdir = "third/lib";
    assert_contains(refused(s, request, STATUS_USAGE), "which is left empty");
}

static void the_original_is_never_written_to(void **state)
{
    const playground *s = *state;
    const char *everything = "find origin -printf '%p %i %n %s %m %T@ %C@\\n' | sort";
    nest(s);
    /* Stale times tempt a status check to refresh the index. */
    shell(s, "cd origin; touch -d 2001-01-01 file third/lib/file; touch new third/lib/deep/new");
    const char *before = shell(s, everything);
    for (int worktree = 0; worktree <= 1; worktree++) {
        source pinned = resolved(s, (source_request){.url = "origin", .worktree = worktree});
        check_out(s, &pinned);
        shell(s, "commit out built; commit out/third/lib built");
    }
    assert_prints(s, everything, before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(nested_submodules_are_checked_out),
        STAGE_TEST(relative_urls_start_from_the_clones_origin),
        STAGE_TEST(initialised_submodules_need_no_origin),
        STAGE_TEST(a_worktree_has_its_dirty_submodules),
        STAGE_TEST(a_submodule_that_git_skips_is_left_empty),
        STAGE_TEST(a_submodule_that_no_build_needs_can_be_skipped),
        STAGE_TEST(the_original_is_never_written_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
