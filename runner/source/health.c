#include "source/health.h"

#include <errno.h>

#include "source/library.h"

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
