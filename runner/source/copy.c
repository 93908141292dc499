/* Copies history from a local repository into its mirror. libgit2's own local transport cannot:
 * it stops at a shallow clone's missing parents, and sees no commit that is on no branch. */
#include <string.h>

#include "base/file.h"
#include "source/library.h"
#include "source/mirror.h"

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
