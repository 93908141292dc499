#include "source/library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

/* libgit2 1.5 loses PCRE2's match data whenever it searches a configuration. The sanitizer cannot
 * unwind through PCRE2, so no narrower rule matches. These two are its hooks, unused without it. */
#if !LIBRARY_AT_LEAST(9)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:libpcre2-8.so";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static void stop(void *unused)
{
    (void)unused;
    git_libgit2_shutdown();
}

bool library_start(arena *a, error *err)
{
    /* None changes how objects and references are stored, and cusweep only reads those. */
    static const char *const extensions[] = {"partialclone", "preciousobjects", "relativeworktrees",
                                             "worktreeconfig"};
    if (git_libgit2_init() < 0) {
        return library_error(err, "cannot start %s", "libgit2");
    }
    arena_defer(a, stop, NULL);
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
    return true;
}

const char *library_problem(void)
{
    const git_error *last = git_error_last();
    return last && last->message ? last->message : "libgit2 gave no reason";
}

void library_classify(error *err)
{
    const git_error *last = git_error_last();
    int class = last ? last->klass : GIT_ERROR_NONE;
    if (class == GIT_ERROR_OS &&
        (strstr(err->text, strerror(ENOSPC)) || strstr(err->text, strerror(EDQUOT)))) {
        err->system_code = ENOSPC;
    } else if (class == GIT_ERROR_ODB || class == GIT_ERROR_ZLIB || class == GIT_ERROR_INDEXER) {
        err->system_code = EBADMSG;
    }
}

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *id_text(arena *a, const git_oid *id)
{
    return git_oid_tostr(arena_alloc(a, ID_DIGITS + 1, 1), ID_DIGITS + 1, id);
}

bool id_parse(git_oid *out, const char *text)
{
    return text && strlen(text) == ID_DIGITS && git_oid_fromstr(out, text) == 0;
}

const char *config_text(arena *a, git_config *config, const char *key)
{
    git_buf value = {0};
    bool found = config && git_config_get_string_buf(&value, config, key) == 0;
    const char *text = found ? text_copy(a, value.ptr) : NULL;
    git_buf_dispose(&value);
    return text;
}

/* libgit2 would rewrite the configuration for each setting, which is much of a small build. */
static bool lay_out(const char *top, bool bare, error *err)
{
    SCOPED_ARENA(a);
    static const char *const folders[] = {"objects/info", "objects/pack", "refs/heads",
                                          "refs/tags",    "hooks",        "info"};
    static const char head[] = "ref: refs/heads/master\n";
    const char *config = text_format(
        a,
        "[core]\n"
        "\trepositoryformatversion = 0\n"
        "\tbare = %s\n"
        "\tfilemode = true\n"
        "\tautocrlf = false\n"
        "\teol = lf\n"
        "\tattributesFile = /dev/null\n"
        "\tsymlinks = true\n"
        "\tprotectNTFS = false\n"
        /* Owners and inode numbers look different from inside a sandbox. */
        "\tcheckStat = minimal\n"
        "\ttrustctime = false\n"
        /* Checkouts borrow objects that no reference of the mirror may reach any more. */
        "[gc]\n"
        "\tauto = 0\n",
        bare ? "true" : "false");
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (!folder_make(path_join(a, top, folders[i]), err)) {
            return false;
        }
    }
    return file_write(path_join(a, top, "HEAD"), head, strlen(head), err) &&
           file_write(path_join(a, top, "config"), config, strlen(config), err);
}

int repository_make(git_repository **out, const char *path, bool bare)
{
    SCOPED_ARENA(a);
    error err = {0};
    if (!lay_out(bare ? path : path_join(a, path, ".git"), bare, &err)) {
        git_error_set_str(GIT_ERROR_OS, err.text);
        errno = err.system_code;
        return GIT_ERROR;
    }
    return git_repository_open_ext(out, path, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
}

bool repository_is_finished(git_repository *repo)
{
    SCOPED_ARENA(scratch);
    SCOPED(config, config);
    return git_repository_config(&config, repo) == 0 &&
           text_equal(config_text(scratch, config, "gc.auto"), "0");
}

text_list repository_refs(arena *a, git_repository *repo, const char *pattern)
{
    text_list names = {0};
    git_reference_iterator *iterator = NULL;
    if (git_reference_iterator_glob_new(&iterator, repo, pattern) == 0) {
        for (const char *name; git_reference_next_name(&name, iterator) == 0;) {
            text_list_add(a, &names, text_copy(a, name));
        }
        git_reference_iterator_free(iterator);
    }
    text_list_sort(&names);
    return names;
}
