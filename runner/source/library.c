#include "source/library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LAST_SETTING "gc.auto"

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
    /* Neither changes how objects and references are stored, and cusweep only reads those. */
    static const char *const extensions[] = {"partialclone", "worktreeconfig"};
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

int repository_make(git_repository **out, const char *path, bool bare)
{
    static const char *const settings[][2] = {
        {"core.autocrlf", "false"},
        {"core.eol", "lf"},
        {"core.attributesFile", "/dev/null"},
        {"core.symlinks", "true"},
        {"core.protectNTFS", "false"},
        /* Owners and inode numbers look different from inside a sandbox. */
        {"core.checkStat", "minimal"},
        {"core.trustctime", "false"},
        /* Checkouts borrow objects that no reference of the mirror may reach any more. */
        {LAST_SETTING, "0"},
    };
    git_repository_init_options options;
    git_repository_init_options_init(&options, GIT_REPOSITORY_INIT_OPTIONS_VERSION);
    options.flags = GIT_REPOSITORY_INIT_MKPATH | (bare ? GIT_REPOSITORY_INIT_BARE : 0);
    SCOPED(repository, fresh);
    SCOPED(config, config);
    int code = git_repository_init_ext(&fresh, path, &options);
    code = code < 0 ? code : git_repository_config(&config, fresh);
    for (size_t i = 0; code >= 0 && i < COUNT_OF(settings); i++) {
        code = git_config_set_string(config, settings[i][0], settings[i][1]);
    }
    return code < 0 ? code
                    : git_repository_open_ext(out, path, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
}

bool repository_is_finished(git_repository *repo)
{
    SCOPED_ARENA(scratch);
    SCOPED(config, config);
    return git_repository_config(&config, repo) == 0 &&
           text_equal(config_text(scratch, config, LAST_SETTING), "0");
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
