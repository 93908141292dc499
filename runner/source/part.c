#include "source/part.h"

#include "base/document.h"
#include "base/record.h"

static const field part_fields[] = {
    FIELD(part, path, TEXT), FIELD(part, url, TEXT),      FIELD(part, commit, TEXT),
    FIELD(part, tree, TEXT), FIELD(part, filled, TEXT),   FIELD(part, snapshot, FLAG),
    FIELD(part, name, TEXT), FIELD(part, parent, TEXT),   FIELD(part, mirror, TEXT),
    FIELD(part, tags, TEXT), FIELD(part, boundary, TEXT), {0},
};

const char *part_encode(arena *a, const part *p)
{
    return document_dump(a, document_own(a, record_to_json(p, part_fields)));
}

bool part_decode(part *out, arena *a, const char *text, error *err)
{
    record_from_json(out, a, document_parse(a, text), part_fields);
    return (out->path && out->tree && out->mirror) ||
           error_set(err, STATUS_NO_ANSWER, "the record of the source is damaged; run again");
}
