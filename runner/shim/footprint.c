#include "shim/footprint.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "shim/spelling.h"

/* In the workspace: the states of the paths that no build can change, as far as this build has
 * looked at them. Its tracer has then seen them too. */
#define KNOWN_STATES "states"

#define ABSENT "-"

enum {
    DIGITS = 24,
    REMEMBERED_BYTES = 256 << 10, /* from here, finding a digest again costs less than making it */
    MOST_DEPTH = 4
};

footprint_watch footprint_begin(const shim *s)
{
    footprint_watch watch = {.mark = FOOTPRINT_FIRST_MARK + (rlim_t)getpid() * MOST_DEPTH +
                                     (rlim_t)s->depth};
    clock_gettime(CLOCK_REALTIME_COARSE, &watch.began);
    getrlimit(FOOTPRINT_MARK, &watch.outer);
    if (s->traced) {
        setrlimit(FOOTPRINT_MARK, &(struct rlimit){watch.mark, watch.outer.rlim_max});
    }
    return watch;
}

bool footprint_end(text_list *uses, const shim *s, const footprint_watch *watch)
{
    if (!s->traced) {
        return true;
    }
    setrlimit(FOOTPRINT_MARK, &watch->outer);
    const char *path =
        shim_path(s, text_format(s->a, FOOTPRINT_FILE "%llu", (unsigned long long)watch->mark));
    error absent;
    const char *text = file_read(s->a, NULL, path, &absent);
    unlink(path);
    text_list seen = text_split(s->a, text ? text : "", "\n");
    text_list_extend(s->a, uses, &seen);
    /* An empty line ends it, where the disk had room. */
    return text && text_ends(text, "\n\n");
}

/* What the shim and nvcc keep for themselves, and what describes the moment. */
static bool is_passing(const shim *s, const char *path)
{
    static const char ours[] =
        "@(" WORK_SHIM "|" WORK_SHIM_PROGRAM "|" WORK_CALLS "|" WORK_CACHE_LOG "|" KNOWN_STATES
        "|" FOOTPRINT_FILE "*|" WORK_TMP "/" SHIM_SCRATCH "*)";
    const char *own = path_below(path, s->setup.root);
    return strstr(path, "/" NVCC_TEMPORARY) || path_below(path, s->setup.cache) ||
           (own && fnmatch(ours, own, FNM_EXTMATCH) == 0) || path_below(path, "/proc") ||
           path_below(path, "/sys") || (path_below(path, "/dev") && !path_below(path, "/dev/shm"));
}

text_list footprint_inputs(text_list *written, const shim *s, const text_list *uses)
{
    arena *a = s->a;
    text_map *all = map_new(a);
    text_map *made = map_new(a);
    EACH(use, uses) {
        struct stat info;
        const char *path = *use + 1;
        if (is_passing(s, path)) {
            continue;
        }
        if (**use != FOOTPRINT_WRITTEN) {
            map_add(all, *use);
        } else if (map_add(made, path) && lstat(path, &info) == 0 && S_ISREG(info.st_mode)) {
            text_list_add(a, written, path);
        }
    }
    text_list inputs = {0};
    EACH(use, &all->keys) {
        bool also_read = **use == FOOTPRINT_LOOKED &&
                         map_has(all, text_format(a, "%c%s", FOOTPRINT_READ, *use + 1));
        text_list_add_all(a, &inputs, also_read || map_has(made, *use + 1) ? NULL : *use, NULL);
    }
    return inputs;
}

bool footprint_is_the_builds(const shim *s, const char *path)
{
    const char *own = path_below(path, s->setup.root);
    return own ? !workspace_is_furnished(own)
               : path_below(path, "/tmp") || path_below(path, "/var/tmp") ||
                     path_below(path, "/dev");
}

/* The states of paths, each found once. */
typedef struct {
    const shim *s;
    text_map *known; /* by use */
    buffer fresh;    /* the lines for KNOWN_STATES */
    const struct timespec *steady_since;
    bool unsteady;
} survey;

static survey survey_begin(const shim *s)
{
    survey now = {.s = s, .known = map_new(s->a)};
    error none_yet;
    char *text = file_read(s->a, NULL, shim_path(s, KNOWN_STATES), &none_yet);
    for (char *end; text && (end = strchr(text, '\n')); text = end + 1) {
        *end = '\0';
        char *space = strchr(text, ' ');
        if (space) {
            *space = '\0';
            map_set(now.known, space + 1, text);
        }
    }
    return now;
}

static void survey_end(const survey *now)
{
    error ignored;
    if (now->fresh.size > 0) {
        calls_append_lines(shim_path(now->s, KNOWN_STATES), now->fresh.data, &ignored);
    }
}

static const char *remembered_digest(const shim *s, const char *path, const struct stat *info)
{
    arena *a = s->a;
    const char *key =
        digest_text(a, text_format(a, "digest %s %lld %lld.%ld %lld.%ld %llu", path,
                                   (long long)info->st_size, (long long)info->st_mtim.tv_sec,
                                   info->st_mtim.tv_nsec, (long long)info->st_ctim.tv_sec,
                                   info->st_ctim.tv_nsec, (unsigned long long)info->st_ino));
    const char *digest = memo_read_text(a, s->setup.cache, key);
    if (!digest && (digest = digest_file(a, path))) {
        memo_write_text(s->setup.cache, key, digest);
    }
    return digest;
}

static bool is_since(const struct timespec *one, const struct timespec *other)
{
    return one->tv_sec != other->tv_sec ? one->tv_sec > other->tv_sec
                                        : one->tv_nsec >= other->tv_nsec;
}

/* What was read is opened in any case, so that the tracer takes it for read. */
static const char *state_of_read(survey *now, struct stat *info, const char *path, bool lasting)
{
    arena *a = now->s->a;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    const char *digest = fstat(file, info) != 0 || !S_ISREG(info->st_mode) ? ""
                         : lasting && info->st_size >= REMEMBERED_BYTES
                             ? remembered_digest(now->s, path, info)
                             : digest_descriptor(a, file);
    close(file);
    return digest;
}

/* By content, so that it holds on another machine with the same files. */
static const char *find_state(survey *now, const char *use, bool lasting)
{
    const char *path = use + 1;
    struct stat info = {0};
    const char *digest = *use == FOOTPRINT_READ   ? state_of_read(now, &info, path, lasting)
                         : stat(path, &info) == 0 ? "file"
                                                  : NULL;
    if (!digest) {
        return errno == ENOENT || errno == ENOTDIR ? ABSENT : "unreadable";
    }
    if (!S_ISREG(info.st_mode)) {
        return S_ISDIR(info.st_mode) ? "folder" : "other";
    }
    /* An installer changes nothing by making another hard link. */
    const struct timespec *changed = lasting && info.st_nlink > 1 ? &info.st_mtim : &info.st_ctim;
    now->unsteady |= now->steady_since && is_since(changed, now->steady_since);
    return text_format(now->s->a, "%s%.*s", info.st_mode & S_IXUSR ? "x" : "", DIGITS, digest);
}

static const char *state_of(survey *now, const char *use)
{
    const char *state = map_get(now->known, use);
    if (!state) {
        bool lasting = !footprint_is_the_builds(now->s, use + 1);
        state = find_state(now, use, lasting);
        map_set(now->known, use, state);
        if (lasting) {
            buffer_print(now->s->a, &now->fresh, "%s %s\n", state, use);
        }
    }
    return state;
}

/* A compiler tries each header in each folder, and one absent folder stands for all below it. */
static const char *widest_absence(survey *now, const char *use)
{
    arena *a = now->s->a;
    const char *folder = path_parent(a, use + 1);
    if (strlen(folder) <= 1) {
        return use;
    }
    const char *above = widest_absence(now, text_format(a, "%c%s", FOOTPRINT_LOOKED, folder));
    return text_equal(state_of(now, above), ABSENT) ? above : use;
}

const char *footprint_describe(const shim *s, const text_list *inputs, const footprint_watch *watch)
{
    survey now = survey_begin(s);
    now.steady_since = &watch->began;
    text_map *listed = map_new(s->a);
    buffer text = {0};
    EACH(input, inputs) {
        const char *use = widest_absence(&now, *input);
        if (map_add(listed, use)) {
            buffer_print(s->a, &text, "%s %s\n", state_of(&now, use), use);
        }
    }
    survey_end(&now);
    return now.unsteady ? NULL : buffer_text(&text);
}

bool footprint_holds(text_list *uses, const shim *s, const char *description)
{
    survey now = survey_begin(s);
    text_list lines = text_split(s->a, description, "\n");
    text_list inputs = {0};
    bool holds = true;
    for (size_t i = 0; holds && i < lines.count; i++) {
        const char *space = strchr(lines.items[i], ' ');
        const char *state = space && space[1] ? state_of(&now, space + 1) : NULL;
        holds =
            state && text_starts(lines.items[i], state) && lines.items[i] + strlen(state) == space;
        text_list_add_all(s->a, &inputs, holds ? space + 1 : NULL, NULL);
    }
    survey_end(&now);
    if (holds) {
        text_list_extend(s->a, uses, &inputs);
    }
    return holds;
}
