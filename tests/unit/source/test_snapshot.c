#include "source/source.h"
#include "stage.h"

#define LISTING "cd out; find . -name .git -prune -o ! -type d -print | LC_ALL=C sort | xargs"

static const source_request worktree = {.url = "origin", .worktree = true, .state = "origin/state"};

static void a_worktree_has_what_git_would_add(void **state)
{
    const playground *s = *state;
    shell(s, "cd origin; mkdir build; touch gone build/kept kept.o; commit . three\n"
             "printf 'build/\\n*.o\\n' >.gitignore; mkdir -p src/empty; rm gone\n"
             "touch build/made new.o src/new.cu src/new.o; echo edited >file");
    source pinned = resolved(s, worktree);
    shell(s, "echo later >origin/file");
    check_out(s, &pinned);
    assert_int_equal(pinned.kind, SOURCE_WORKTREE);
    assert_int_equal(pinned.warnings.count, 0);
    assert_prints(s, "git -C origin rev-parse HEAD", pinned.commit);
    assert_prints(s, "git -C out rev-parse HEAD", pinned.commit);
    assert_prints(s, LISTING, "./.gitignore ./build/kept ./file ./kept.o ./src/new.cu");
    assert_prints(s, "cat out/file", "edited");
    assert_prints(s, "git -C out status --porcelain | xargs",
                  "M file D gone ?? .gitignore ?? src/");
    assert_string_not_equal(resolved(s, worktree).tree, pinned.tree);
}

static void a_clean_worktree_is_its_commit(void **state)
{
    const playground *s = *state;
    shell(s, "mkdir origin/empty");
    source pinned = resolved(s, worktree);
    check_out(s, &pinned);
    assert_prints(s, "git -C origin rev-parse HEAD^{tree}", pinned.tree);
    assert_prints(s, "cd out; git diff-index HEAD; git status --porcelain", "");
    assert_contains(shell(s, "git -C out describe"), "v1-1-g");
}

static void a_worktree_needs_no_commit_and_takes_no_ref(void **state)
{
    const playground *s = *state;
    shell(s, "git init -q fresh; touch fresh/k.cu");
    source pinned = resolved(s, (source_request){.url = "fresh", .worktree = true, .ref = "v1"});
    check_out(s, &pinned);
    assert_null(pinned.commit);
    assert_int_equal(pinned.warnings.count, 1);
    assert_contains(pinned.warnings.items[0], "not \"v1\"");
    assert_prints(s, LISTING, "./k.cu");
}

static void a_folder_is_kept_as_it_is(void **state)
{
    const playground *s = *state;
    shell(s, "mkdir -p plain/empty plain/src; cd plain; echo '*.o' >.gitignore; touch x.o run\n"
             "chmod +x run; ln -s /nowhere dangling; ln -s src folder; mkfifo pipe\n"
             "echo '* text eol=crlf' >.gitattributes; echo x >src/k.cu; touch 'a\\b' git~1");
    source pinned = resolved(s, (source_request){.url = "plain", .subdir = "empty"});
    check_out(s, &pinned);
    assert_int_equal(pinned.kind, SOURCE_FOLDER);
    assert_null(pinned.commit);
    assert_prints(s, "rm plain/pipe; diff -r --no-dereference plain out; test -x out/run", "");
    assert_contains(refused(s, (source_request){.url = "plain", .ref = "main"}, STATUS_USAGE),
                    "is a plain folder");
}

static void a_folder_is_known_by_its_content(void **state)
{
    static const char *const changes[] = {"chmod +x k.cu", "echo y >k.cu", "mv k.cu j.cu",
                                          "mkdir empty", "ln -s j.cu link"};
    const playground *s = *state;
    source_request request = {.url = "b", .state = "b/.cusweep"};
    shell(s, "mkdir a b; echo x >a/k.cu; echo x >b/k.cu; touch -d 2001-01-01 b/k.cu");
    const char *tree = resolved(s, (source_request){.url = "a"}).tree;
    assert_string_equal(resolved(s, request).tree, tree);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        shell(s, text_format(s->a, "cd b; %s", changes[i]));
        const char *changed = resolved(s, request).tree;
        assert_string_not_equal(changed, tree);
        tree = changed;
    }
}

static void a_folder_inside_a_repository_is_plain(void **state)
{
    const playground *s = *state;
    shell(s, "mkdir origin/inner; touch origin/inner/k.cu");
    source pinned = resolved(s, (source_request){.url = "origin/inner"});
    check_out(s, &pinned);
    assert_int_equal(pinned.kind, SOURCE_FOLDER);
    assert_prints(s, "ls -A out", "k.cu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_worktree_has_what_git_would_add),
        STAGE_TEST(a_clean_worktree_is_its_commit),
        STAGE_TEST(a_worktree_needs_no_commit_and_takes_no_ref),
        STAGE_TEST(a_folder_is_kept_as_it_is),
        STAGE_TEST(a_folder_is_known_by_its_content),
        STAGE_TEST(a_folder_inside_a_repository_is_plain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
