/* The forms that git gives a repository, and checkouts that must equal git's own. */
#include "source/source.h"
#include "stage.h"

#define LISTING "cd out; find . -name .git -prune -o ! -type d -print | LC_ALL=C sort | xargs"

/* Commits a pointer to the file's content, and keeps that where `git lfs pull` would. */
#define LFS                                                                                        \
    "lfs() { digest=$(echo \"$1\" | sha256sum | cut -c-64)\n"                                      \
    "  store=.git/lfs/objects/$(echo $digest | sed 's|\\(..\\)\\(..\\).*|\\1/\\2|')\n"             \
    "  mkdir -p $store; echo \"$1\" >$store/$digest\n"                                             \
    "  printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %s\\n' \\\n"      \
    "    $digest $((${#1} + 1)) >\"$1\"; }\n"

static void every_form_of_index_is_read(void **state)
{
    static const char *const forms[] = {
        "git update-index --split-index",
        "git sparse-checkout set --sparse-index build src",
        "git sparse-checkout set build src",
        "git update-index --index-version 4 --untracked-cache; git status",
        /* index.skipHash, which feature.manyFiles sets */
        "truncate -s -20 .git/index; truncate -s +20 .git/index",
        "git config core.repositoryFormatVersion 1; git config extensions.preciousObjects true",
    };
    const playground *s = *state;
    shell(s, "cd origin; mkdir build docs; touch build/kept.o docs/page; commit . three\n"
             "echo '*.o' >.gitignore; commit . four");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        shell(s,
              text_format(s->a, "rm -rf clone; git clone -q origin clone; cd clone; %s", forms[i]));
        assert_int_equal(resolved(s, (source_request){.url = "clone"}).warnings.count, 0);

        shell(s, "cd clone; rm -rf docs; touch build/made.o build/staged.o\n"
                 "git add -f build/staged.o; cp .git/index ../index");
        source pinned = resolved(s, (source_request){.url = "clone"});
        assert_int_equal(pinned.warnings.count, 1);
        assert_contains(pinned.warnings.items[0], "such as build/staged.o");
        pinned = resolved(s, (source_request){.url = "clone", .worktree = true});
        check_out(s, &pinned);
        assert_prints(s, LISTING, "./.gitignore ./build/kept.o ./build/staged.o ./file");
        assert_prints(s, "cmp index clone/.git/index", "");
    }
}

static void a_submodule_may_have_a_split_index(void **state)
{
    const playground *s = *state;
    shell(s, "new inner; cd origin; git submodule -q add ../inner; commit . three\n"
             "git update-index --split-index; git -C inner update-index --split-index");
    assert_int_equal(resolved(s, (source_request){.url = "origin"}).warnings.count, 0);
    shell(s, "echo edited >origin/inner/file");
    source pinned = resolved(s, (source_request){.url = "origin", .worktree = true});
    check_out(s, &pinned);
    assert_prints(s, "cat out/inner/file", "edited");
}

static void attributes_act_as_they_do_for_git(void **state)
{
    const playground *s = *state;
    shell(s, "cd origin; mkdir -p +a/b; echo '*.bat eol=crlf\n*.h ident' >.gitattributes\n"
             "echo '*.txt text eol=crlf' >+a/.gitattributes\n"
             "for name in +a.bat z.bat +a/+b.txt +a/b/c.txt +a.h z.h; do echo '$Id$' >$name; done\n"
             "commit . three 2>/dev/null; git clone -q . ../clone");
    source pinned = resolved(s, (source_request){.url = "origin"});
    check_out(s, &pinned);
    assert_prints(s, "diff -r -x .git clone out; git -C out diff-index HEAD", "");
}

static void lfs_content_comes_from_the_clone(void **state)
{
    const playground *s = *state;
    const source_request request = {.url = "origin"};
    shell(s, LFS "cd origin; mkdir lib; lfs logo.png; rm -r .git/lfs; lfs lib/libfast.a; lfs z.h\n"
                 "commit . three");
    source pinned = resolved(s, request);
    check_out(s, &pinned);
    assert_prints(s, "cd out; cat lib/libfast.a z.h; git status --porcelain", "lib/libfast.a\nz.h");
    assert_string_not_equal(pinned.tree, shell(s, "git -C origin rev-parse HEAD^{tree}"));
    assert_int_equal(pinned.warnings.count, 1);
    assert_contains(pinned.warnings.items[0], "logo.png is a Git LFS pointer (1 in all)");

    shell(s, "rm -r origin/.git/lfs");
    assert_contains(refused(s, request, STATUS_NO_ANSWER), "lib/libfast.a is a Git LFS pointer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(every_form_of_index_is_read),
        STAGE_TEST(a_submodule_may_have_a_split_index),
        STAGE_TEST(attributes_act_as_they_do_for_git),
        STAGE_TEST(lfs_content_comes_from_the_clone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
