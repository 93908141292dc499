#include "source/mirror.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "source/library.h"

/* Finds damage in a mirror beyond the tree that is built. Each is true when there is none. */

bool health_of_refs(const mirror *m)
{
    git_strarray names = {0};
    bool sound = git_reference_list(&names, m->repo) == 0;
    for (size_t i = 0; sound && i < names.count; i++) {
        SCOPED(object, object);
        git_oid id;
        sound = git_reference_name_to_id(&id, m->repo, names.strings[i]) == 0 &&
                git_object_lookup(&object, m->repo, &id, GIT_OBJECT_ANY) == 0;
    }
    git_strarray_dispose(&names);
    return sound;
}

bool health_of_history(const mirror *m, const git_oid *commit, error *err)
{
    SCOPED_ARENA(scratch);
    SCOPED(revwalk, walk);
    /* libgit2 cannot walk up to the end of a shallow history. */
    if (*mirror_boundary(scratch, m)) {
        return true;
    }
    int code = git_revwalk_new(&walk, m->repo);
    code = code < 0 ? code : git_revwalk_push(walk, commit);
    for (git_oid id; code == 0;) {
        code = git_revwalk_next(&id, walk);
    }
    if (code == GIT_ITEROVER) {
        return true;
    }
    error found;
    (void)library_error(&found, "cannot read the history in %s", m->path);
    /* An old commit that libgit2 cannot parse is the project's, and would come again. */
    return found.system_code != EBADMSG || error_set(err, found.status, "%s", found.text);
}

static int read_object(const git_oid *id, void *objects)
{
    git_odb_object *object = NULL;
    int code = git_odb_read(&object, objects, id);
    git_odb_object_free(object);
    return code;
}

bool health_of_objects(const mirror *m)
{
    return git_odb_foreach(m->objects, read_object, m->objects) == 0;
}

/* Copies history from a local repository into its mirror. libgit2's own local transport cannot:
 * it stops at a shallow clone's missing parents, and sees no commit that is on no branch. */

#define BOUNDARY_FILE "boundary"

typedef struct {
    git_oid *items;
    size_t count;
} id_list;

typedef struct {
    arena *a;
    mirror *m;
    git_repository *from;
    git_odb *objects; /* of `from` */
    git_packbuilder *pack;
    text_list boundary;
    bool failed;
} copier;

static bool origin_has(const copier *c, const git_oid *id)
{
    return git_odb_exists_ext(c->objects, id, GIT_ODB_LOOKUP_NO_REFRESH) == 1;
}

/* Whether the object is new to both the mirror and the pack. A partial clone lacks some. */
static bool take(copier *c, const git_oid *id, const char *name)
{
    if (c->failed || mirror_has(c->m, id) || !origin_has(c, id)) {
        return false;
    }
    size_t before = git_packbuilder_object_count(c->pack);
    c->failed = git_packbuilder_insert(c->pack, id, name) < 0;
    return git_packbuilder_object_count(c->pack) > before;
}

/* `thorough` also looks into known trees, whose files a partial clone may have gained since. */
static void take_tree(copier *c, const git_oid *id, const char *name, bool thorough)
{
    SCOPED(tree, tree);
    if ((!take(c, id, name) && !thorough) || git_tree_lookup(&tree, c->from, id) < 0) {
        return;
    }
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *e = git_tree_entry_byindex(tree, i);
        if (git_tree_entry_type(e) == GIT_OBJECT_TREE) {
            take_tree(c, git_tree_entry_id(e), git_tree_entry_name(e), thorough);
        } else if (git_tree_entry_type(e) == GIT_OBJECT_BLOB) {
            take(c, git_tree_entry_id(e), git_tree_entry_name(e));
        }
    }
}

/* From the commit's own text, since later versions of libgit2 hide a shallow clone's parents. */
static id_list parents_of(arena *a, const git_commit *commit)
{
    id_list parents = {0};
    git_oid id;
    for (const char *at = git_commit_raw_header(commit); (at = strstr(at, "\nparent ")); at++) {
        if (git_oid_fromstrn(&id, at + strlen("\nparent "), ID_DIGITS) == 0) {
            LIST_ADD(a, &parents, id);
        }
    }
    return parents;
}

/* Queues the parents that can be had, and returns whether any cannot. */
static bool queue_parents(id_list *queue, copier *c, const git_commit *commit)
{
    SCOPED_ARENA(scratch);
    id_list parents = parents_of(scratch, commit);
    bool cut = false;
    for (size_t i = 0; i < parents.count; i++) {
        if (take(c, &parents.items[i], NULL)) {
            LIST_ADD(c->a, queue, parents.items[i]);
        }
        cut = cut || !(origin_has(c, &parents.items[i]) || mirror_has(c->m, &parents.items[i]));
    }
    return cut;
}

const char *mirror_boundary(arena *a, const mirror *m)
{
    error absent;
    const char *text = file_read(a, NULL, path_join(a, m->path, BOUNDARY_FILE), &absent);
    return text ? text : "";
}

/* The origin may have been deepened, so the walk also starts from the old boundary. */
static void take_history(copier *c, const git_oid *tip)
{
    id_list queue = {0};
    text_list old = text_split(c->a, mirror_boundary(c->a, c->m), "\n");
    take(c, tip, NULL);
    LIST_ADD(c->a, &queue, *tip);
    for (size_t i = 0; i < old.count; i++) {
        git_oid id;
        if (id_parse(&id, old.items[i]) && mirror_has(c->m, &id)) {
            LIST_ADD(c->a, &queue, id);
        }
    }
    for (size_t i = 0; i < queue.count && !c->failed; i++) {
        SCOPED(commit, commit);
        git_oid id = queue.items[i];
        c->failed = git_commit_lookup(&commit, origin_has(c, &id) ? c->from : c->m->repo, &id) < 0;
        if (c->failed) {
            return;
        }
        take_tree(c, git_commit_tree_id(commit), NULL, i == 0);
        if (queue_parents(&queue, c, commit)) {
            text_list_add_once(c->a, &c->boundary, text_format(c->a, "%s\n", id_text(c->a, &id)));
        }
    }
}

static void take_tag(copier *c, git_oid id)
{
    for (;;) {
        SCOPED(object, tag);
        if (git_object_lookup(&tag, c->from, &id, GIT_OBJECT_ANY) < 0 ||
            git_object_type(tag) != GIT_OBJECT_TAG || !take(c, &id, NULL)) {
            return;
        }
        id = *git_tag_target_id((const git_tag *)tag);
    }
}

static void take_tags(copier *c, const git_oid *unused)
{
    (void)unused;
    text_list names = repository_refs(c->a, c->from, "refs/tags/*");
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(reference, ref);
        SCOPED(object, commit);
        if (git_reference_lookup(&ref, c->from, names.items[i]) == 0 && git_reference_target(ref) &&
            git_reference_peel(&commit, ref, GIT_OBJECT_COMMIT) == 0 &&
            mirror_has(c->m, git_object_id(commit))) {
            take_tag(c, *git_reference_target(ref));
        }
    }
}

static bool write_boundary(const copier *c, const char *before, error *err)
{
    const char *text = text_format(c->a, "%s%s", before, text_list_join(c->a, &c->boundary, ""));
    return text_equal(text, mirror_boundary(c->a, c->m)) ||
           file_write(path_join(c->a, c->m->path, BOUNDARY_FILE), text, strlen(text), err);
}

/* A pack appears whole or not at all, which is why a known commit's history need not be walked. */
static bool copy_pack(copier *c, void (*fill)(copier *, const git_oid *), const git_oid *tip,
                      error *err)
{
    SCOPED(packbuilder, pack);
    c->failed = git_packbuilder_new(&pack, c->from) < 0;
    c->pack = pack;
    if (!c->failed) {
        git_packbuilder_set_threads(pack, 0);
        fill(c, tip);
    }
    if (!c->failed && git_packbuilder_object_count(pack) > 0) {
        /* Both boundaries hold until the pack is there, in case this process is killed. */
        if (!write_boundary(c, mirror_boundary(c->a, c->m), err)) {
            return false;
        }
        const char *folder = path_join(c->a, c->m->path, "objects/pack");
        c->failed = git_packbuilder_write(pack, folder, 0, NULL, NULL) < 0 ||
                    git_odb_refresh(c->m->objects) < 0;
    }
    return !c->failed ||
           library_error(err, "cannot copy %s to %s", git_repository_path(c->from), c->m->path);
}

bool mirror_copy(mirror *m, git_repository *from, const git_oid *commit, error *err)
{
    SCOPED_ARENA(scratch);
    SCOPED(odb, objects);
    if (git_repository_odb(&objects, from) < 0) {
        return library_error(err, "cannot read %s", git_repository_path(from));
    }
    copier c = {.a = scratch, .m = m, .from = from, .objects = objects};
    return copy_pack(&c, take_history, commit, err) && copy_pack(&c, take_tags, NULL, err) &&
           write_boundary(&c, "", err);
}

static const char *name_for(arena *a, const char *origin)
{
    text_list parts = text_split(a, origin, "/:");
    parts.count -= parts.count > 1 && text_equal(parts.items[parts.count - 1], ".git");
    char *label = text_format(a, "%.40s", parts.count ? parts.items[parts.count - 1] : "root");
    if (text_ends(label, ".git")) {
        label[strlen(label) - strlen(".git")] = '\0';
    }
    for (char *at = label; *at; at++) {
        *at = isalnum((unsigned char)*at) ? *at : '_';
    }
    return text_format(a, "%s-%.16s.git", label, digest_text(a, origin));
}

static void close_mirror(void *object)
{
    mirror *m = object;
    git_odb_free(m->objects);
    git_repository_free(m->repo);
    m->objects = NULL;
    m->repo = NULL;
}

bool mirror_reset(mirror *m, error *err)
{
    close_mirror(m);
    return folder_remove(m->path, err) &&
           ((repository_make(&m->repo, m->path, true) == 0 &&
             git_repository_odb(&m->objects, m->repo) == 0) ||
            library_error(err, "cannot make the mirror %s", m->path));
}

void mirror_tidy(const mirror *m)
{
    static const char *const folders[] = {"", "kept", "objects", "objects/pack"};
    SCOPED_ARENA(scratch);
    error ignored;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_join(scratch, m->path, folders[i]);
        text_list names = folder_list(scratch, folder);
        for (size_t j = 0; j < names.count; j++) {
            if (fnmatch("@(*_git2_*|*.lock|*.tmp)", names.items[j], FNM_EXTMATCH) == 0) {
                folder_remove(path_join(scratch, folder, names.items[j]), &ignored);
            }
        }
    }
}

mirror *mirror_open(arena *a, const char *mirrors, const char *origin, error *err)
{
    mirror *m = arena_alloc(a, 1, sizeof *m);
    m->name = name_for(a, origin);
    m->path = path_join(a, mirrors, m->name);
    if (!file_lock(a, text_format(a, "%s.lock", m->path), true, err)) {
        return NULL;
    }
    arena_defer(a, close_mirror, m);
    mirror_tidy(m);
    bool opened = git_repository_open_bare(&m->repo, m->path) == 0 &&
                  repository_is_finished(m->repo) && git_repository_odb(&m->objects, m->repo) == 0;
    return opened || mirror_reset(m, err) ? m : NULL;
}

bool mirror_has(const mirror *m, const git_oid *id)
{
    /* The lock keeps other writers out, so a miss need not scan the packs again. */
    return git_odb_exists_ext(m->objects, id, GIT_ODB_LOOKUP_NO_REFRESH) == 1;
}

bool mirror_add_file(git_oid *out, const mirror *m, const char *path)
{
    /* Hashing alone is much faster than compressing a file that is already there. */
    return (git_odb_hashfile(out, path, GIT_OBJECT_BLOB) == 0 && mirror_has(m, out)) ||
           git_blob_create_from_disk(out, m->repo, path) == 0;
}

const char *mirror_keep(arena *a, const mirror *m, const char *text, error *err)
{
    const char *name = text_format(a, "kept/%s", digest_text(a, text));
    const char *path = path_join(a, m->path, name);
    bool intact = text_equal(digest_file(a, path), path_name(name));
    return intact || (folder_make(path_parent(a, path), err) &&
                      file_write(path, text, strlen(text), err))
               ? path_join(a, m->name, name)
               : NULL;
}
