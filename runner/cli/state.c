#include "cli/state.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

static bool make_folder(arena *a, const char *state, error *err)
{
    /* The folder usually lies inside the user's repository. */
    static const char ignore_all[] = "*\n";
    return path_exists(state) ||
           (folder_make(state, err) &&
            file_write(path_join(a, state, ".gitignore"), ignore_all, strlen(ignore_all), err));
}

/* A sweep clears some of its folders, so it does not move into one that holds other things. */
static bool check_unused(arena *a, const char *state, error *err)
{
    static const char *const cleared[] = {"work", "logs", "artifacts"};
    if (path_exists(path_join(a, state, "lock")) ||
        path_exists(path_join(a, state, "results.db"))) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(cleared); i++) {
        if (path_exists(path_join(a, state, cleared[i]))) {
            return error_set(err, STATUS_USAGE,
                             "%s has its own %s folder; give --state a new or empty folder", state,
                             cleared[i]);
        }
    }
    return true;
}

bool state_claim(const invocation *asked, error *err)
{
    arena *a = asked->a;
    if (!make_folder(a, option_state(asked), err) || !check_unused(a, option_state(asked), err)) {
        return false;
    }
    const char *state = option_state(asked);
    const char *lock = path_join(a, state, "lock");
    if (file_lock(a, lock, false, err)) {
        return true;
    }
    if (err->system_code != EWOULDBLOCK) {
        return false;
    }
    if (!option_text(asked, OPTION_WAIT)) {
        return error_set(
            err, STATUS_NO_ANSWER,
            "another run is using %s; add --wait to wait for it, or choose another --state", state);
    }
    *err = (error){0};
    fprintf(stderr, "waiting for the run that is using %s\n", state);
    return file_lock(a, lock, true, err);
}
