/* Links and ".." in a source reach nothing outside it. "outside" stands for all that is not. */
#include "source/source.h"
#include "stage.h"

/* `tree NAME...` makes a tree from MODE:NAME:ID entries without git's checks, and `publish` makes
 * it origin's HEAD. */
#define CRAFT                                                                                      \
    "mkdir -p outside; echo mine >outside/file; cd origin\n"                                       \
    "blob() { printf %s \"$1\" | git hash-object -w --stdin; }\n"                                  \
    "tree() { for e; do rest=${e#*:}; printf '%s %s\\0' \"${e%%:*}\" \"${rest%:*}\"\n"             \
    "  perl -e 'print pack \"H*\", shift' \"${e##*:}\"; done |\n"                                  \
    "  git hash-object -w -t tree --literally --stdin; }\n"                                        \
    "publish() { git update-ref HEAD $(git commit-tree -m crafted $1); }\n"                        \
    "text=$(blob theirs); folder=$(tree 100644:file:$text); link=$(blob \"$HOME/outside\")\n"      \
    "head=$(git rev-parse HEAD)\n"

static void assert_outside_untouched(const playground *s)
{
    assert_prints(s, "ls -A outside; cat outside/file", "file\nmine");
}

static void crafted_trees_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"40000:..:$(tree 40000:outside:$folder)", "\"..\" has a name that git forbids"},
        {"100644:../outside/file:$text", "\"../outside/file\" has a name"},
        {"100644:$HOME/outside/file:$text", "/outside/file\" has a name"},
        {"40000:a:$(tree 40000:.GIT:$folder)", "\"a/.GIT\" has a name"},
        {"160000:..:$head", "\"..\" has a name"},
        {"120000:a:$link 40000:a:$folder", "\"a\" is there twice"},
        {"120000:a:$link 100644:b:$text 160000:a:$head", "\"a\" is there twice"},
        {"120000:.gitmodules:$link", "is a link"},
        {"100644:.gitmodules:$(blob '[Include] path = ../outside/file')", "includes another file"},
    };
    const playground *s = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *entry = text_replace(s->a, cases[i][0], "$HOME", "\"$HOME\"");
        shell(s, text_format(s->a, "%spublish $(tree %s)", CRAFT, entry));
        assert_contains(refused(s, (source_request){.url = "origin"}, STATUS_NO_ANSWER),
                        cases[i][1]);
    }
    assert_outside_untouched(s);
}

static void links_are_kept_and_never_followed(void **state)
{
    const playground *s = *state;
    shell(s, "mkdir outside plain plain/src; echo mine >outside/file; cd plain\n"
             "ln -s ../outside up; ln -s \"$HOME/outside/file\" src/absolute; ln -s ../src src/in\n"
             "cp -a . ../origin; cd ..; commit origin links; touch -d 2001-01-01 outside/file");
    const source_request requests[] = {
        {.url = "plain"}, {.url = "origin"}, {.url = "origin", .worktree = true}};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        source_request request = requests[i];
        source pinned = resolved(s, request);
        assert_int_equal(pinned.warnings.count, 1);
        assert_contains(pinned.warnings.items[0],
                        "src/absolute is a link that points out of the source (2 in all)");
        check_out(s, &pinned);
        assert_prints(s, "readlink out/up; date -r outside/file +%Y", "../outside\n2001");
        request.subdir = "up";
        assert_contains(refused(s, request, STATUS_USAGE), "not a link");
        request.subdir = "../outside";
        assert_contains(refused(s, request, STATUS_USAGE), "has no folder");
    }
    assert_prints(
        s,
        "for m in state/mirrors/*.git; do git -C $m cat-file --batch-all-objects --batch\n"
        "done | grep -ac '^mine' || true",
        "0");
    assert_outside_untouched(s);
}

/* Each case would find the commit in "outside", if it looked there. */
static void a_submodule_is_not_taken_from_outside(void **state)
{
    const playground *s = *state;
    shell(s, "new outside; cd origin; git remote add origin https://example.invalid/origin\n"
             "git update-index --add --cacheinfo 160000,$(git -C ../outside rev-parse HEAD),a/lib\n"
             "git config -f .gitmodules submodule.../../../outside/.git.path a/lib\n"
             "git config -f .gitmodules submodule.up.path ../outside\n"
             "git add .gitmodules; git commit -qm linked; mkdir .git/modules ../beside\n"
             "ln -s ../beside a; cp -a ../outside ../beside/lib");
    for (int worktree = 0; worktree <= 1; worktree++) {
        source pinned = resolved(s, (source_request){.url = "origin", .worktree = worktree});
        assert_int_equal(pinned.checkouts.count, 1);
    }
    shell(s, "cd origin; git config -f .gitmodules submodule.../../../outside/.git.url "
             "\"$HOME/outside\"; git add .gitmodules; git commit -qm local");
    assert_contains(refused(s, (source_request){.url = "origin"}, STATUS_NO_ANSWER),
                    "may not name the local path");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(crafted_trees_are_refused),
        STAGE_TEST(links_are_kept_and_never_followed),
        STAGE_TEST(a_submodule_is_not_taken_from_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
