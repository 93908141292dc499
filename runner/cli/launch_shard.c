#include "base/digest.h"
#include "base/document.h"
#include "cli/launch.h"
#include "cli/shard.h"
#include "store/parts.h"

/* What the parts of one run have in common. The matrix's own digest would not do: it has the paths
 * of the source and the toolchains, which differ between machines. */
static const char *outline(arena *a, const sweep *s, bool sharded)
{
    SCOPED_ARENA(scratch);
    const json_t *build =
        document_own(scratch, record_to_json(&s->matrix->build, matrix_build_fields));
    buffer text = {0};
    buffer_print(scratch, &text, "%s\n%s\n", s->matrix->subdir, document_dump(scratch, build));
    for (const cell *c = s->grid->items; c < s->grid->items + s->grid->count; c++) {
        /* With another --only, the groups are dealt out differently. */
        buffer_print(scratch, &text, "%s %d %d\n", c->id, (int)c->need,
                     !sharded || c->selected || c->elsewhere);
    }
    return digest_text(a, text.data);
}

bool launch_shard(const sweep *s, const run_options *asked, error *err)
{
    shard part;
    return shard_parse(&part, asked->shard, err) &&
           store_note_shard(s->store, s->run, s->grid, part.number, part.count,
                            outline(asked->a, s, part.count > 1), err);
}
