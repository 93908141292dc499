#include "source/identity.h"

#include "base/digest.h"
#include "base/file.h"
#include "source/part.h"

const char *source_identity(arena *a, const source *pinned)
{
    buffer facts = {0};
    for (size_t i = 0; i < pinned->checkouts.count; i++) {
        part p;
        error damaged;
        if (part_decode(&p, a, pinned->checkouts.items[i], &damaged)) {
            /* A mirror names the files that it keeps by their content. */
            buffer_print(a, &facts, "%s %s %s %s\n", p.commit ? p.commit : "",
                         p.tags ? path_name(p.tags) : "", p.boundary ? path_name(p.boundary) : "",
                         p.path);
        }
    }
    return digest_text(a, buffer_text(&facts));
}
