#include "job/footprints.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "shim/footprint.h"

enum {
    MOST_BYTES = 64 << 20 /* of those that are not yet handed over */
};

struct footprints {
    const char *outside;
    const char *handover; /* how the path of such a file begins, for the build */
    json_t *uses;         /* a set of them for each mark; null once one is lost */
    size_t bytes;
};

footprints *footprints_new(const workspace *w)
{
    footprints *all = arena_alloc(w->a, 1, sizeof *all);
    *all = (footprints){w->outside, workspace_inside(w, FOOTPRINT_FILE),
                        document_own(w->a, json_object()), 0};
    return all;
}

/* The build still runs, so anything may be in the file's place. */
static void hand_over(footprints *all, const char *mark)
{
    SCOPED_ARENA(a);
    json_t *set = json_object_get(all->uses, mark);
    buffer text = {0};
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at)) {
        buffer_print(a, &text, "%s\n", json_object_iter_key(at));
    }
    all->bytes -= text.size;
    buffer_add(a, &text, "\n", 1);
    bool known = json_is_object(set) || text_equal(mark, &FOOTPRINT_OFFER[strlen(FOOTPRINT_FILE)]);
    int to = known ? open(text_format(a, "%s/" FOOTPRINT_FILE "%s", all->outside, mark),
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                   : -1;
    if (to >= 0) {
        file_put(to, text.data, text.size);
        close(to);
    }
    json_object_del(all->uses, mark);
}

void footprints_note(footprints *all, pid_t process, char use, const char *path)
{
    if (text_starts(path, all->handover)) {
        hand_over(all, path + strlen(all->handover));
        return;
    }
    struct rlimit limit;
    if (prlimit(process, FOOTPRINT_MARK, NULL, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
        limit.rlim_cur < FOOTPRINT_FIRST_MARK) {
        return;
    }
    SCOPED_ARENA(a);
    const char *mark = text_format(a, "%llu", (unsigned long long)limit.rlim_cur);
    const char *key = text_format(a, "%c%s", use, path);
    json_t *set = json_object_get(all->uses, mark);
    if (!set && all->bytes < MOST_BYTES) {
        set = json_object();
        json_object_set_new(all->uses, mark, set);
    }
    if (!json_is_object(set) || json_object_get(set, key)) {
        return;
    }
    all->bytes += strlen(key) + 1;
    if (all->bytes < MOST_BYTES && !strchr(path, '\n')) {
        json_object_set_new_nocheck(set, key, json_true());
    } else {
        json_object_set_new(all->uses, mark, json_null());
    }
}
