#include "site/manifest.h"

#include <errno.h>
#include <string.h>

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"
#include "base/layout.h"
#include "site/draft.h"

typedef struct {
    json_t *manifest;
    const char *folder;
    const char *const *patterns; /* of the names to take, ended by NULL */
} lister;

/* A folder has a final slash, so that a file of its name is not taken for it. */
static const char *key_of(arena *a, const char *name, const struct stat *info)
{
    return S_ISDIR(info->st_mode) ? text_format(a, "%s/", name) : name;
}

static bool add_entry(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    const lister *l = context;
    const char *digest = S_ISREG(info->st_mode) && !strchr(name, '/')
                             ? digest_file(a, path_join(a, l->folder, name))
                             : NULL;
    json_object_set_new(l->manifest, key_of(a, name, info), json_pack("[s*]", digest));
    return true;
}

json_t *manifest_of_draft(arena *a, const char *folder)
{
    lister l = {.manifest = document_own(a, json_pack("{s[]}", MANIFEST_FILE)), .folder = folder};
    folder_walk(folder, add_entry, &l);
    return l.manifest;
}

static bool is_published_log(arena *a, const char *name)
{
    if (!layout_matches(name, "logs/" LAYOUT_NUMBER "-*.@(txt|" LAYOUT_NUMBER ".js)")) {
        return false;
    }
    char *log = text_copy(a, strchr(name, '-') + 1);
    for (int endings = text_ends(name, ".js") ? 2 : 1; endings > 0; endings--) {
        *strrchr(log, '.') = '\0';
    }
    return layout_is_log(log);
}

static bool add_if_known(void *context, const char *name, const struct stat *info)
{
    SCOPED_ARENA(a);
    bool known = is_published_log(a, name);
    for (const char *const *at = ((const lister *)context)->patterns; !known && *at; at++) {
        known = layout_matches(key_of(a, name, info), *at);
    }
    return known && add_entry(context, name, info);
}

/* Earlier versions kept no manifest, so their files go by their names. The first had no stamps. */
static void list_earlier_site(json_t *manifest, arena *a, const char *folder)
{
    static const char *const first[] = {"@(index.html|results.json)", "logs/", NULL};
    static const char *const later[] = {
        "@(index.html|results.json|badge.svg|grid.svg|projects.html)",
        "@(logs|cusweep|projects)/",
        DRAFT_LOG_INDEX,
        "cusweep/@(site.css|site.js|stamps.json)",
        "projects/*/",
        "projects/*/@(index.html|results.json|badge.svg|grid.svg|history.html|history.js)",
        "projects/*/@(tag-*.html|run-+([0-9]).html|run-+([0-9]).js)",
        NULL};
    bool stamped = path_exists(path_join(a, folder, DRAFT_STAMPS));
    folder_walk(folder, add_if_known, &(lister){manifest, folder, stamped ? later : first});
}

json_t *manifest_of_site(arena *a, const char *folder, bool marked, error *err)
{
    SCOPED_ARENA(scratch);
    error why;
    const char *text = file_read(scratch, NULL, path_join(scratch, folder, MANIFEST_FILE), &why);
    if (!text && why.system_code != ENOENT && why.system_code != ENOTDIR) {
        *err = why;
        return NULL;
    }
    json_t *manifest = text ? document_parse(a, text) : NULL;
    if (json_is_object(manifest)) {
        return manifest;
    }
    manifest = document_own(a, json_object());
    if (marked && path_exists(path_join(scratch, folder, "results.json"))) {
        list_earlier_site(manifest, scratch, folder);
    }
    return manifest;
}

void manifest_extend(json_t *manifest, json_t *more)
{
    for (void *at = json_object_iter(more); at; at = json_object_iter_next(more, at)) {
        if (!json_is_array(json_object_get(manifest, json_object_iter_key(at)))) {
            json_object_set_new(manifest, json_object_iter_key(at), json_array());
        }
        json_array_extend(json_object_get(manifest, json_object_iter_key(at)),
                          json_object_iter_value(at));
    }
}

bool manifest_covers(const json_t *manifest, const char *folder, const char *name,
                     const struct stat *info)
{
    SCOPED_ARENA(a);
    const char *key = key_of(a, name, info);
    if (!json_object_get(manifest, key) || !(S_ISREG(info->st_mode) || S_ISDIR(info->st_mode))) {
        return false;
    }
    text_list digests = document_texts(a, manifest, key);
    /* A power cut can leave a file that was renamed but never filled. */
    if (digests.count == 0 || info->st_size == 0) {
        return true;
    }
    const char *digest = digest_file(a, path_join(a, folder, name));
    return digest && text_list_has(&digests, digest);
}
