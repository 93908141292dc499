#include "toolchain/intact.h"

#include "toolchain/contents.h"
#include "toolchain/fingerprint.h"
#include "toolchain/shelf.h"

static const char *change_in(arena *a, const toolchain *tool)
{
    if (tool->entry) {
        const char *damage = contents_damage(a, tool->entry);
        if (damage) {
            return damage;
        }
        return text_equal(shelf_edition(a, tool->entry), tool->edition) ? NULL
                                                                        : "it was installed again";
    }
    return !tool->content || text_equal(fingerprint_content(a, &tool->files), tool->content)
               ? NULL
               : "its programs or headers are no longer the same";
}

const char *intact_check(arena *a, const toolset *tools)
{
    const toolchain *const all[] = {&tools->gcc, &tools->cuda, &tools->torch, &tools->packages};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const char *change = change_in(a, all[i]);
        if (change) {
            return text_format(a, "%s in %s changed during the sweep: %s", all[i]->kind,
                               all[i]->root, change);
        }
    }
    return NULL;
}
