#include "store/standing.h"

#include "base/digest.h"
#include "source/identity.h"
#include "store/query.h"

standing *standing_new(arena *a, store *s, const source *at)
{
    standing *now = arena_alloc(a, 1, sizeof *now);
    *now = (standing){s, source_identity(a, at), present_new(a), document_own(a, json_object())};
    return now;
}

static const char *change_in_reading(const standing *now, const char *digest)
{
    if (!json_object_get(now->changes, digest)) {
        SCOPED_ARENA(a);
        error lost;
        const json_t *rows =
            query(a, now->store, "SELECT parts FROM readings WHERE digest = :digest",
                  json_pack("{ss}", "digest", digest), &lost);
        document_set_text(
            now->changes, digest,
            reading_change(a, now->machine, json_object_get(json_array_get(rows, 0), "parts")));
    }
    return document_text(now->changes, digest);
}

const char *standing_change(standing *now, const json_t *row)
{
    const char *git = document_text(row, "git");
    const char *reading = document_text(row, "reading");
    if (document_number(row, "proof") < PROOF_VERSION) {
        return "cusweep's proof has changed";
    }
    if (git && !text_equal(git, now->git)) {
        return "the commit or the tags have changed, and its build asks git";
    }
    return reading ? change_in_reading(now, reading) : NULL;
}

bool standing_keep(const char **digest, arena *a, store *s, json_t *reading, error *err)
{
    SCOPED_ARENA(scratch);
    const char *text = document_dump(scratch, reading);
    *digest = digest_text(a, text);
    return query_do(s, "INSERT OR IGNORE INTO readings VALUES (:digest, :parts)",
                    json_pack("{ss ss}", "digest", *digest, "parts", text), err);
}
