#include "cli/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "store/sharing.h"

/* It may hold the draft that a kill left of its first file. */
static bool is_new(arena *a, const char *state)
{
    text_list names = folder_list(a, state);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts(names.items[i], ".gitignore.") || !text_ends(names.items[i], ".tmp")) {
            return false;
        }
    }
    return true;
}

static bool make_folder(arena *a, const char *state, error *err)
{
    /* The folder usually lies inside the user's repository. */
    static const char ignore_all[] = "*\n";
    return !is_new(a, state) ||
           (folder_make(state, err) &&
            file_write(path_join(a, state, ".gitignore"), ignore_all, strlen(ignore_all), err));
}

/* A sweep writes into these, so it does not move into a folder that has them for other things. */
static bool check_unused(arena *a, const char *state, error *err)
{
    static const char *const needed[] = {"work", "logs", "artifacts", "slurm", "writer"};
    if (path_exists(path_join(a, state, "lock")) ||
        path_exists(path_join(a, state, "results.db"))) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        const char *path = path_join(a, state, needed[i]);
        /* An empty one may be a scratch disk that was mounted there. */
        if (path_is_folder(path) ? folder_list(a, path).count > 0 : path_exists(path)) {
            return error_set(err, STATUS_USAGE,
                             "%s has its own %s; give --state a new or empty folder", state,
                             needed[i]);
        }
    }
    return true;
}

bool state_prepare(const run_options *asked, error *err)
{
    arena *a = asked->a;
    const char *state = asked->state;
    const char *lock = path_join(a, state, "lock");
    if (!make_folder(a, state, err) || !check_unused(a, state, err)) {
        return false;
    }
    if (path_exists(lock) || path_exists(path_join(a, state, "results.db"))) {
        return true;
    }
    int made = open(lock, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return (made >= 0 && close(made) == 0) || error_system(err, "cannot make %s", lock);
}

/* After an attempt that failed: whether to make another, which may wait. */
static bool may_wait(const run_options *asked, const char *holder, bool told, error *err)
{
    const char *state = asked->state;
    if (err->system_code != EWOULDBLOCK) {
        return false;
    }
    if (!asked->wait) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s is using %s; add --wait to wait for it, or choose another --state",
                         holder, state);
    }
    *err = (error){0};
    if (!told) {
        fprintf(stderr, "waiting for the run that is using %s\n", state);
    }
    return true;
}

bool state_claim(const run_options *asked, error *err)
{
    arena *a = asked->a;
    const char *state = asked->state;
    const char *lock = path_join(a, state, "lock");
    if (!state_prepare(asked, err)) {
        return false;
    }
    if (!file_lock(a, lock, false, err) &&
        !(may_wait(asked, "another run", false, err) && file_lock(a, lock, true, err))) {
        return false;
    }
    for (bool told = false; !sharing_take_lease(a, state, lock, err); told = true) {
        if (!may_wait(asked, err->text, told, err)) {
            return false;
        }
    }
    return true;
}
