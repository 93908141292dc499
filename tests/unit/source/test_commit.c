#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "source/source.h"
#include "stage.h"

static void check_out_origin(const playground *s, const char *url, const char *ref)
{
    source pinned = resolved(s, (source_request){.url = url, .ref = ref});
    check_out(s, &pinned);
}

static void a_checkout_is_a_clean_repository(void **state)
{
    const playground *s = *state;
    shell(s, "cd origin; mkdir -p a/b; echo x >a/b/run; chmod +x a/b/run; ln -s a/b/run link\n"
             "echo '*.bat text eol=crlf' >.gitattributes; echo x >x.bat; commit . three\n"
             "git config --global core.autocrlf true");
    source pinned = resolved(s, (source_request){.url = "origin", .subdir = "a/b"});
    assert_int_equal(pinned.kind, SOURCE_COMMIT);
    assert_string_equal(pinned.ref, "HEAD");
    assert_string_equal(pinned.subject, "three");
    assert_prints(s, "git -C origin rev-parse HEAD^{tree}", pinned.tree);
    shell(s, "mkdir out; touch out/stale");
    check_out(s, &pinned);
    assert_prints(s,
                  "cd out; find . -mindepth 1 -name .git -prune -o -printf '%T@\\n'"
                  " | sort -u | wc -l",
                  "1");
    assert_prints(s, "grep -rlF \"$PWD/out\" out || true", "");
    shell(s, "mv out moved; chmod -R a-w state");
    assert_prints(
        s, "cd moved; git diff-index HEAD; git status --porcelain; git fsck --no-dangling", "");
    assert_prints(s, "git -C moved rev-parse HEAD", pinned.commit);
    assert_contains(shell(s, "git -C moved describe"), "v1-2-g");
    assert_prints(s, "cd moved; test -x link; readlink link; wc -c <file; wc -c <x.bat",
                  "a/b/run\n6\n3");
}

static void refs_of_every_kind_resolve(void **state)
{
    const playground *s = *state;
    const char *first = shell(s, "cd origin; git branch old v1; git tag light v1^{}\n"
                                 "git clone -q . ../clone; git rev-parse v1^{}");
    const char *refs[] = {
        "old", "v1", "light", "refs/tags/v1", "HEAD~1", first, text_slice(s->a, first, 8)};
    for (size_t i = 0; i < COUNT_OF(refs); i++) {
        assert_string_equal(resolved(s, (source_request){.url = "clone", .ref = refs[i]}).commit,
                            first);
    }
    const char *url =
        text_format(s->a, "file://%s/origin", text_replace(s->a, s->root, " ", "%20"));
    assert_string_equal(resolved(s, (source_request){.url = url, .ref = "v1"}).commit, first);
}

static void unknown_names_get_a_suggestion(void **state)
{
    const playground *s = *state;
    shell(s, "mkdir origin/cuda; touch origin/cuda/k.cu; commit origin three; git init -q empty");
    const struct {
        source_request request;
        const char *message;
    } cases[] = {
        {{.url = "origin", .ref = "mian"}, "did you mean \"main\"?"},
        {{.url = "origin", .ref = "development"}, "its branches include main"},
        {{.url = "origin", .subdir = "cdua"}, "did you mean \"cuda\"?"},
        {{.url = "origin", .subdir = "cuda", .ref = "v1"}, "has no folder \"cuda\""},
        {{.url = "origin", .subdir = "file"}, "has no folder \"file\""},
        {{.url = "absent"}, "does not exist"},
        {{.url = "origin/file"}, "is not a folder"},
        {{.url = "empty"}, "no branches yet"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refused(s, cases[i].request, STATUS_USAGE), cases[i].message);
    }
}

static void bare_linked_and_detached_repositories_work(void **state)
{
    const playground *s = *state;
    shell(s, "git clone -q --bare origin bare.git\n"
             "git -C origin worktree add -q --detach ../linked; commit linked stray");
    check_out_origin(s, "bare.git", NULL);
    assert_prints(s, "cat out/file", "two");
    check_out_origin(s, "linked", NULL);
    assert_prints(s, "cat out/file", "stray");
    assert_contains(shell(s, "git -C out describe"), "v1-2-g");
    assert_contains(refused(s, (source_request){.url = "bare.git", .worktree = true}, STATUS_USAGE),
                    "is bare");
}

static void a_shallow_clone_works_and_may_deepen(void **state)
{
    const playground *s = *state;
    shell(s, "commit origin three; git clone -q --no-local --depth 1 origin shallow");
    check_out_origin(s, "shallow", NULL);
    assert_prints(s, "cd out; git fsck --no-dangling; git log --format=%s", "three");
    shell(s, "git -C shallow fetch -q --unshallow --tags");
    check_out_origin(s, "shallow", NULL);
    assert_prints(s, "cd out; git fsck --no-dangling; git log --format=%s", "three\ntwo\none");
    assert_contains(shell(s, "git -C out describe"), "v1-2-g");
}

static void a_partial_clone_gives_what_it_has(void **state)
{
    const playground *s = *state;
    shell(s, "git -C origin config uploadpack.allowFilter true\n"
             "git clone -q --no-local --filter=blob:none origin partial");
    check_out_origin(s, "partial", NULL);
    assert_prints(s, "cat out/file", "two");
    assert_contains(refused(s, (source_request){.url = "partial", .ref = "v1"}, STATUS_NO_ANSWER),
                    "partial clone");
    shell(s, "git -C partial checkout -q v1");
    check_out_origin(s, "partial", "v1");
    assert_prints(s, "cat out/file", "one");
}

static void a_pin_outlives_its_origin(void **state)
{
    const playground *s = *state;
    source before = resolved(s, (source_request){.url = "origin"});
    shell(s, "cd origin; git reset -q --hard v1; commit . other; git tag -d v1; git tag v2");
    check_out_origin(s, "origin", NULL);
    assert_prints(s, "git -C out tag", "v2");
    shell(s, "rm -rf origin");
    check_out(s, &before);
    assert_prints(s, "cat out/file; git -C out tag", "two\nv1");
}

static void only_new_objects_are_copied(void **state)
{
    const playground *s = *state;
    const char *count = "git -C state/mirrors/*.git count-objects -v | grep in-pack";
    resolved(s, (source_request){.url = "origin"});
    resolved(s, (source_request){.url = "origin"});
    assert_prints(s, count, "in-pack: 7");
    shell(s, "commit origin three");
    resolved(s, (source_request){.url = "origin"});
    assert_prints(s, count, "in-pack: 10");
}

static void a_damaged_mirror_heals(void **state)
{
    static const char *const damages[] = {
        "rm HEAD",
        "rm -f objects/pack/*.pack",
        "echo '[' >config",
        "git config --unset gc.auto; touch config.lock",
        "for f in kept/*; do echo junk >$f; done",
        "for f in objects/pack/*.pack; do chmod +w $f; truncate -s 40 $f; done",
        "for f in objects/pack/*.idx; do chmod +w $f; echo junk >$f; done",
    };
    const playground *s = *state;
    resolved(s, (source_request){.url = "origin"});
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        shell(s, text_format(s->a, "cd state/mirrors/*.git; %s", damages[i]));
        check_out_origin(s, "origin", NULL);
        assert_prints(s, "cat out/file; git -C out describe --abbrev=0", "two\nv1");
    }
}

static void several_processes_share_one_mirror(void **state)
{
    const playground *s = *state;
    pid_t children[4];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = fork();
        if (children[i] == 0) {
            source pinned;
            error err;
            source_request request = {.url = path_join(s->a, s->root, "origin"),
                                      .subdir = "",
                                      .mirrors = path_join(s->a, s->root, "mirrors")};
            _exit(!source_resolve(&pinned, s->a, &request, &err) ||
                  !source_checkout(&pinned, text_format(s->a, "%s/out%zu", s->root, i), &err));
        }
    }
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        int wait_status = -1;
        assert_int_equal(waitpid(children[i], &wait_status, 0), children[i]);
        assert_int_equal(wait_status, 0);
    }
    assert_prints(s, "cat out?/file", "two\ntwo\ntwo\ntwo");
}

static void changes_and_lfs_pointers_are_warned_of(void **state)
{
    const playground *s = *state;
    source_request request = {.url = "origin", .state = "origin/.cusweep"};
    assert_int_equal(resolved(s, request).warnings.count, 0);
    shell(s, "echo 'version https://git-lfs.github.com/spec/v1' >origin/big\n"
             "git -C origin add big; git -C origin commit -qm big\n"
             "echo edited >origin/file");
    source pinned = resolved(s, request);
    assert_int_equal(pinned.warnings.count, 2);
    assert_contains(pinned.warnings.items[0], "big is a Git LFS pointer");
    assert_contains(pinned.warnings.items[1], "uncommitted changes, such as file");
    check_out(s, &pinned);
    assert_prints(s, "cat out/file", "two");
}

static void need_root(void)
{
    if (geteuid() != 0) {
        print_message("skipped: only root can give a repository to another user\n");
        skip();
    }
}

/* One commit, no branch, a shallow submodule, and all of it the runner's. */
static void a_checkout_of_a_ci_service_works(void **state)
{
    const playground *s = *state;
    need_root();
    shell(s, "new lib; commit lib newer; git -C origin submodule -q add ../lib; commit origin top\n"
             "git init -q job; cd job; git remote add origin \"$HOME/origin\"\n"
             "git fetch -q --depth 1 --no-tags origin +main:refs/remotes/origin/main\n"
             "git checkout -q --detach origin/main; git submodule -q update --init --depth 1\n"
             "cd ..; rm -rf origin lib; chown -R 12345 job\n"
             "git config -f trusting safe.directory \"$PWD/*\"");
    const char *job = path_join(s->a, s->root, "job");
    setenv("GIT_CONFIG_KEY_0", "safe.directory", 1);
    setenv("GIT_CONFIG_VALUE_0", job, 1);
    const char *ways[][2] = {{"GITHUB_WORKSPACE", job},
                             {"CI_PROJECT_DIR", s->root},
                             {"GIT_CONFIG_COUNT", "1"},
                             {"GIT_CONFIG_GLOBAL", path_join(s->a, s->root, "trusting")}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        source_request request = {.url = "job", .ref = i % 2 ? "main" : NULL};
        setenv(ways[i][0], ways[i][1], 1);
        source pinned = resolved(s, request);
        unsetenv(ways[i][0]);
        assert_int_equal(pinned.warnings.count, 0);
        check_out(s, &pinned);
        assert_prints(s, "cat out/lib/file; git -C out log --format=%s", "newer\ntop");
        assert_contains(refused(s, request, STATUS_NO_ANSWER), "belongs to another user");
    }
    setenv("GITHUB_WORKSPACE", path_join(s->a, s->root, "out"), 1);
    assert_contains(refused(s, (source_request){.url = "job"}, STATUS_NO_ANSWER), "another user");
    setenv("GITHUB_WORKSPACE", job, 1);
    assert_contains(refused(s, (source_request){.url = "job", .ref = "v1"}, STATUS_USAGE),
                    "--unshallow");
}

static void another_users_repository_needs_trust(void **state)
{
    const playground *s = *state;
    need_root();
    source_request request = {.url = "origin"};
    shell(s, "chown -R 12345 origin");
    assert_contains(refused(s, request, STATUS_NO_ANSWER), "--add safe.directory '");
    shell(s, "git config --global safe.directory /elsewhere");
    assert_contains(refused(s, request, STATUS_NO_ANSWER), "belongs to another user");
    shell(s, "git config --global safe.directory \"$PWD/origin\"");
    assert_string_equal(resolved(s, request).subject, "two");
    shell(s, "git config --global safe.directory '*'");
    assert_string_equal(resolved(s, request).subject, "two");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_checkout_is_a_clean_repository),
        STAGE_TEST(refs_of_every_kind_resolve),
        STAGE_TEST(unknown_names_get_a_suggestion),
        STAGE_TEST(bare_linked_and_detached_repositories_work),
        STAGE_TEST(a_shallow_clone_works_and_may_deepen),
        STAGE_TEST(a_partial_clone_gives_what_it_has),
        STAGE_TEST(a_pin_outlives_its_origin),
        STAGE_TEST(only_new_objects_are_copied),
        STAGE_TEST(a_damaged_mirror_heals),
        STAGE_TEST(several_processes_share_one_mirror),
        STAGE_TEST(changes_and_lfs_pointers_are_warned_of),
        STAGE_TEST(a_checkout_of_a_ci_service_works),
        STAGE_TEST(another_users_repository_needs_trust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
