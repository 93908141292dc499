#include "source/part.h"

const field source_fields[] = {
    FIELD(source, url, TEXT),
    FIELD(source, ref, TEXT),
    FIELD(source, kind, TEXT),
    FIELD(source, commit, TEXT),
    FIELD(source, tree, TEXT),
    FIELD(source, subject, TEXT),
    FIELD(source, subdir, TEXT),
    FIELD(source, mirrors, TEXT),
    FIELD(source, checkouts, TEXTS),
    FIELD(source, warnings, TEXTS),
    {0},
};

static const field part_fields[] = {
    FIELD(part, path, TEXT), FIELD(part, url, TEXT),      FIELD(part, commit, TEXT),
    FIELD(part, tree, TEXT), FIELD(part, filled, TEXT),   FIELD(part, snapshot, FLAG),
    FIELD(part, name, TEXT), FIELD(part, parent, TEXT),   FIELD(part, mirror, TEXT),
    FIELD(part, tags, TEXT), FIELD(part, boundary, TEXT), {0},
};

const char *part_encode(arena *a, const part *p)
{
    return document_dump(a, document_own(a, document_from_record(p, part_fields)));
}

bool part_decode(part *out, arena *a, const char *text, error *err)
{
    document_to_record(out, a, document_parse(a, text), part_fields);
    return (out->path && out->tree && out->mirror) ||
           error_set(err, STATUS_NO_ANSWER, "the record of the source is damaged; run again");
}
