#include "store/standing.h"

#include "base/digest.h"
#include "source/identity.h"
#include "store/query.h"

standing *standing_new(arena *a, store *s, const source *at)
{
    standing *now = arena_alloc(a, 1, sizeof *now);
    *now = (standing){s, source_identity(a, at), present_new(a), map_new(a)};
    return now;
}

typedef struct {
    json_t *parts;
} stored_reading;

static const char *change_in_reading(const standing *now, const char *digest)
{
    static const field fields[] = {FIELD(stored_reading, parts, JSON), {0}};
    if (!map_has(now->changes, digest)) {
        SCOPED_ARENA(a);
        stored_reading row = {0};
        error lost;
        query_row(&row, fields, a, now->store, "SELECT parts FROM readings WHERE digest = :digest",
                  WITH(ARG(digest, digest)), &lost);
        map_set(now->changes, digest, reading_change(now->changes->a, now->machine, row.parts));
    }
    return map_get(now->changes, digest);
}

const char *standing_change(standing *now, const run_cell *c)
{
    if (c->proof < PROOF_VERSION) {
        return "cusweep's proof has changed";
    }
    if (c->git && !text_equal(c->git, now->git)) {
        return "the commit or the tags have changed, and its build asks git";
    }
    return c->reading ? change_in_reading(now, c->reading) : NULL;
}

bool standing_keep(const char **digest, arena *a, store *s, json_t *reading, error *err)
{
    SCOPED_ARENA(scratch);
    const char *text = document_dump(scratch, reading);
    *digest = digest_text(a, text);
    return query_do(s, "INSERT OR IGNORE INTO readings VALUES (:digest, :parts)",
                    WITH(ARG(digest, *digest), ARG(parts, text)), err);
}
