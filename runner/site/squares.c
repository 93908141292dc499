#include "site/squares.h"

#include "model/target.h"

enum {
    ONE_ROW = 3,
    MOST_ACROSS = 6
};

static size_t holes(size_t count, size_t across)
{
    return (across - count % across) % across;
}

size_t squares_across(size_t count)
{
    size_t side = 1;
    while (side < MOST_ACROSS && side * side < count) {
        side++;
    }
    if (count > 0 && count <= ONE_ROW) {
        return count;
    }
    return side < MOST_ACROSS && holes(count, side + 1) < holes(count, side) ? side + 1 : side;
}

const char *squares_brief(arena *a, const char *target_id)
{
    target parts = target_parse(a, target_id);
    text_list words = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const target_part *part = &parts.items[i];
        bool with_cubin =
            i > 0 && part[-1].number == part->number && part[-1].suffix == part->suffix;
        text_list_add(a, &words,
                      with_cubin ? "PTX"
                                 : text_format(a, "%d%.1s%s", part->number, &part->suffix,
                                               part->ptx ? " PTX" : ""));
    }
    return words.count > 0 ? text_list_join(a, &words, "+") : target_id;
}
