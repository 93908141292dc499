/* libgit2's objects and errors, in terms of arenas and error objects. */
#ifndef CUSWEEP_SOURCE_LIBRARY_H
#define CUSWEEP_SOURCE_LIBRARY_H

#include <git2.h>

#include "base/error.h"
#include "base/text.h"

#define LIBRARY_AT_LEAST(minor) (LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR >= (minor))

/* git_error_set_str moved there. */
#if LIBRARY_AT_LEAST(8)
#include <git2/sys/errors.h>
#endif

enum {
    ID_DIGITS = 40
};

/* libgit2 is usable until the arena is freed. */
bool library_start(arena *a, error *err);

/* The text of libgit2's last error. */
const char *library_problem(void);

/* Sets the system code from libgit2's last error, whose text `err` has: ENOSPC for a full disk, and
 * EBADMSG for objects that are missing or make no sense. */
void library_classify(error *err);

/* For `code >= 0 || library_error(err, ...)`: STATUS_NO_ANSWER, with libgit2's reason. */
#define library_error(err, format, ...)                                                            \
    (error_describe((err), STATUS_NO_ANSWER, format ": %s", __VA_ARGS__, library_problem()),       \
     library_classify(err), error_false())

/* Declares a pointer to a libgit2 object that is freed on every way out of the block. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define SCOPED(type, name) git_##type *name __attribute__((cleanup(drop_##type))) = NULL

#define DEFINE_DROP(type)                                                                          \
    static inline void drop_##type(git_##type **object)                                            \
    {                                                                                              \
        git_##type##_free(*object);                                                                \
    }
DEFINE_DROP(blob)
DEFINE_DROP(commit)
DEFINE_DROP(config)
DEFINE_DROP(index)
DEFINE_DROP(object)
DEFINE_DROP(odb)
DEFINE_DROP(packbuilder)
DEFINE_DROP(reference)
DEFINE_DROP(remote)
DEFINE_DROP(repository)
DEFINE_DROP(revwalk)
DEFINE_DROP(status_list)
DEFINE_DROP(tree)
DEFINE_DROP(tree_entry)
DEFINE_DROP(treebuilder)
#undef DEFINE_DROP

/* A variable of the environment; NULL when it is empty too. */
const char *variable(const char *name);

const char *id_text(arena *a, const git_oid *id);

/* False for NULL, and for anything but a whole id. */
bool id_parse(git_oid *out, const char *text);

/* NULL when it is not set. */
const char *config_text(arena *a, git_config *config, const char *key);

/* Makes a repository whose handling of files does not depend on the user's configuration. */
int repository_make(git_repository **out, const char *path, bool bare);

/* Whether it has the configuration that repository_make writes. A mirror of an earlier version,
 * which wrote one setting at a time, may have been cut short. */
bool repository_is_finished(git_repository *repo);

/* The full names of the references that match a pattern, sorted. */
text_list repository_refs(arena *a, git_repository *repo, const char *pattern);

#endif
