#include "toolchain/reading.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "toolchain/fingerprint.h"

/* A key is the kind's letter and the name. Its value is the stamp and then, for files, a space and
 * the state of their content, which settles it where only the stamps differ. */
#define ABSENT "-"
#define UNSTEADY "unsteady" /* it changed while the build ran */

enum {
    DIGITS = 16,
    /* From this size, finding a file's digest again costs less than making it. */
    REMEMBERED_BYTES = 256 << 10,
    /* A program may trust a copy of a source by its time alone, as Python does; not so of a file
     * this large. */
    LARGEST_UNOPENED_BYTES = 4 << 20
};

struct present {
    json_t *stamps, *contents;
};

static const char *brief(arena *a, const char *text)
{
    return text_slice(a, digest_text(a, text), DIGITS);
}

/* Python makes its folder whenever it may, and checks it against the sources. */
static const char *listing(arena *a, const char *folder)
{
    text_list names = folder_list(a, folder);
    buffer all = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (!text_equal(names.items[i], "__pycache__")) {
            buffer_print(a, &all, "/%s", names.items[i]);
        }
    }
    return buffer_text(&all);
}

static const char *link_text(arena *a, const char *path)
{
    const char *text = path_link(a, path);
    return text ? text : "";
}

static const char *path_stamp(arena *a, const char *path, bool opened)
{
    struct stat info;
    if (lstat(path, &info) != 0) {
        return ABSENT;
    }
    const char *link = S_ISLNK(info.st_mode) ? link_text(a, path) : "";
    if (*link && stat(path, &info) != 0) {
        return brief(a, link);
    }
    if (!S_ISREG(info.st_mode)) {
        return brief(a, text_format(a, "%s %o %s", link, info.st_mode & S_IFMT,
                                    opened && S_ISDIR(info.st_mode) ? listing(a, path) : ""));
    }
    const char *written = text_format(a, "%s %lld %lld.%ld %llu", link, (long long)info.st_size,
                                      (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec,
                                      (unsigned long long)info.st_ino);
    const char *touched =
        text_format(a, "%lld.%ld", (long long)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
    return text_format(a, "%s%.8s", brief(a, written), brief(a, touched));
}

const char *reading_stamp(arena *a, reading_kind kind, const char *name)
{
    if (kind == READING_LOOKED || kind == READING_OPENED) {
        return path_stamp(a, name, kind == READING_OPENED);
    }
    const char *value = kind == READING_TREE       ? fingerprint_stamp(a, &(text_list){&name, 1})
                        : kind == READING_PROGRAM  ? path_find_program(a, name, NULL)
                        : kind == READING_VARIABLE ? getenv(name)
                                                   : NULL;
    /* /bin and /usr/bin are often one folder. */
    const char *folder =
        value && kind == READING_PROGRAM ? path_real(a, path_parent(a, value)) : NULL;
    return value ? brief(a, folder ? folder : value) : ABSENT;
}

/* "" for what its stamp tells all about. */
static const char *content_of(arena *a, reading_kind kind, const char *path)
{
    const text_list one = {&path, 1};
    if (kind == READING_TREE) {
        return brief(a, fingerprint_content(a, &one));
    }
    struct stat info;
    if ((kind != READING_LOOKED && kind != READING_OPENED) || stat(path, &info) != 0 ||
        !S_ISREG(info.st_mode)) {
        return "";
    }
    const char *digest = kind == READING_LOOKED && info.st_size > LARGEST_UNOPENED_BYTES ? ""
                         : info.st_size >= REMEMBERED_BYTES ? fingerprint_content(a, &one)
                                                            : digest_file(a, path);
    return brief(a, text_format(a, "%s %o %lld %s", link_text(a, path), info.st_mode & 0555,
                                (long long)info.st_size, digest ? digest : "unreadable"));
}

static const char *joined(arena *a, const char *stamp, const char *content)
{
    return *content ? text_format(a, "%s %s", stamp, content) : stamp;
}

void reading_add(json_t *reading, reading_kind kind, const char *name, const char *stamp)
{
    SCOPED_ARENA(a);
    const char *now = reading_stamp(a, kind, name);
    const char *content = content_of(a, kind, name);
    /* A file's last digits also change when it gets another hard link, as from an installer. */
    bool steady = strncmp(stamp ? stamp : now, reading_stamp(a, kind, name), DIGITS) == 0;
    if (json_object_set_new(reading, text_format(a, "%c%s", kind, name),
                            json_string(steady ? joined(a, now, content) : UNSTEADY)) != 0) {
        reading_add(reading, READING_GAP, "a path is not UTF-8", NULL);
    }
}

bool reading_is_whole(const json_t *reading)
{
    json_t *parts = (json_t *)reading;
    for (void *at = json_object_iter(parts); at; at = json_object_iter_next(parts, at)) {
        if (*json_object_iter_key(at) == READING_GAP) {
            return false;
        }
    }
    return json_is_object(reading);
}

present *present_new(arena *a)
{
    present *now = arena_alloc(a, 1, sizeof *now);
    *now = (present){document_own(a, json_object()), document_own(a, json_object())};
    return now;
}

static const char *remembered(json_t *known, const char *key,
                              const char *(*find)(arena *a, reading_kind kind, const char *name))
{
    if (!json_object_get(known, key)) {
        SCOPED_ARENA(a);
        document_set_text(known, key, find(a, (reading_kind)*key, *key ? key + 1 : key));
    }
    return document_text(known, key);
}

static bool is_as_it_was(const present *now, const char *key, const char *then)
{
    const char *stamp = remembered(now->stamps, key, reading_stamp);
    const char *space = then ? strchr(then, ' ') : NULL;
    return space ? (text_starts(then, stamp) && then + strlen(stamp) == space) ||
                       text_equal(space + 1, remembered(now->contents, key, content_of))
                 : text_equal(then, stamp);
}

static const char *describe_change(arena *a, const present *now, const char *key, const char *then)
{
    const char *what = *key == READING_PROGRAM    ? "the program %s on PATH %s"
                       : *key == READING_VARIABLE ? "the variable %s %s"
                                                  : "%s %s";
    const char *how = text_equal(then, UNSTEADY) ? "changed during the build"
                      : text_equal(then, ABSENT) ? "has appeared"
                      : text_equal(document_text(now->stamps, key), ABSENT) ? "is gone"
                                                                            : "has changed";
    return text_format(a, what, *key ? key + 1 : key, how);
}

const char *reading_change(arena *a, present *now, const json_t *reading)
{
    json_t *parts = (json_t *)reading;
    for (void *at = json_object_iter(parts); at; at = json_object_iter_next(parts, at)) {
        const char *key = json_object_iter_key(at);
        const char *then = json_string_value(json_object_iter_value(at));
        if (!is_as_it_was(now, key, then)) {
            return describe_change(a, now, key, then);
        }
    }
    return json_is_object(reading) ? NULL : "the record of what its build read is lost";
}

/* Of what is absent, the nearest folder tells. */
static bool changed_since(arena *a, const char *path, time_t began)
{
    struct stat info;
    while (stat(path, &info) != 0 && strlen(path) > 1) {
        path = path_parent(a, path);
    }
    return stat(path, &info) != 0 || info.st_ctime >= began;
}

void reading_adopt(json_t *reading, present *now, time_t began)
{
    for (void *at = json_object_iter(reading); at; at = json_object_iter_next(reading, at)) {
        SCOPED_ARENA(a);
        const char *key = json_object_iter_key(at);
        const char *then = json_string_value(json_object_iter_value(at));
        if (*key && !text_equal(then, UNSTEADY) && !is_as_it_was(now, key, then) &&
            !(key[1] == '/' && changed_since(a, key + 1, began))) {
            json_object_iter_set_new(
                reading, at,
                json_string(joined(a, document_text(now->stamps, key),
                                   remembered(now->contents, key, content_of))));
        }
    }
}
