#include "source/borrowed.h"

#include "source/part.h"

text_list source_borrowed(arena *a, const source *pinned)
{
    text_list folders = {0};
    for (size_t i = 0; pinned->mirrors && i < pinned->checkouts.count; i++) {
        part p;
        error left_to_the_checkout;
        if (part_decode(&p, a, pinned->checkouts.items[i], &left_to_the_checkout)) {
            text_list_add_once(a, &folders,
                               text_format(a, "%s/%s/objects", pinned->mirrors, p.mirror));
        }
    }
    return folders;
}
