#include "toolchain/fingerprint.h"

#include "base/digest.h"
#include "base/file.h"
#include "toolchain/installed.h"

/* Whether toolchains are still what they were when a sweep found them. What a toolchain did while
 * it was damaged, replaced or being installed again says nothing about a project. */

static const char *change_in(arena *a, const toolchain *tool)
{
    if (tool->entry) {
        const char *damage = contents_damage(a, tool->entry);
        if (damage) {
            return damage;
        }
        return text_equal(installed_edition(a, tool->entry), tool->edition)
                   ? NULL
                   : "it was installed again";
    }
    return !tool->content || text_equal(fingerprint_content(a, &tool->files), tool->content)
               ? NULL
               : "its programs or headers are no longer the same";
}

const char *intact_check(arena *a, const toolset *tools)
{
    const toolchain *const all[] = {&tools->gcc, &tools->cuda, &tools->torch, &tools->packages};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const char *change = change_in(a, all[i]);
        if (change) {
            return text_format(a, "%s in %s changed during the sweep: %s", all[i]->kind,
                               all[i]->root, change);
        }
    }
    return NULL;
}

typedef struct {
    arena *a;
    const char *root;
    bool content;
    bool unreadable;
    buffer lines;
} survey;

static bool describe(void *context, const char *relative, const struct stat *seen)
{
    survey *s = context;
    SCOPED_ARENA(scratch);
    const char *path = path_join(scratch, s->root, relative);
    struct stat info = *seen;
    if (S_ISLNK(info.st_mode) && stat(path, &info) != 0) {
        return false;
    }
    if (S_ISREG(info.st_mode) && s->content) {
        const char *digest = digest_file(scratch, path);
        buffer_print(s->a, &s->lines, "%s %s\n", relative, digest ? digest : "unreadable");
        s->unreadable |= !digest;
    } else if (S_ISREG(info.st_mode)) {
        /* The change time catches a file replaced in place with its size and date kept. */
        buffer_print(s->a, &s->lines, "%s %lld %lld.%ld %lld.%ld\n", path, (long long)info.st_size,
                     (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec,
                     (long long)info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
    }
    return true;
}

/* Of the content where it has a `key` to be remembered by, else of what `stat` says. */
static const char *digest_of(arena *a, const text_list *paths, const char *key)
{
    SCOPED_ARENA(scratch);
    survey s = {.a = scratch, .content = key};
    for (size_t i = 0; i < paths->count; i++) {
        struct stat info;
        s.root = paths->items[i];
        if (s.root && stat(s.root, &info) == 0) {
            describe(&s, "", &info);
            folder_walk(s.root, describe, &s);
        }
    }
    const char *digest = digest_text(a, buffer_text(&s.lines));
    /* A file may be readable next time, with the same stamp. */
    if (key && !s.unreadable) {
        installed_remember(key, digest);
    }
    return digest;
}

const char *fingerprint_stamp(arena *a, const text_list *paths)
{
    return digest_of(a, paths, NULL);
}

const char *fingerprint_content(arena *a, const text_list *paths)
{
    const char *key = text_format(a, "content %s", fingerprint_stamp(a, paths));
    const char *content = installed_recall(a, key);
    return content ? content : digest_of(a, paths, key);
}

text_map *fingerprint_pinned_files(arena *a, const toolset *tools)
{
    const toolchain *const all[] = {&tools->gcc, &tools->cuda, &tools->torch};
    text_map *pinned = map_new(a);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->entry && text_equal(all[i]->origin, "conda-forge")) {
            contents_add_listed(pinned, all[i]->entry);
        }
    }
    return pinned;
}
