#include "build/place.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static bool is_plain(const char *path)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._-";
    return path && !path[strspn(path, plain)];
}

const char *place_for_build(arena *a, const build_order *order, const char *folder, error *err)
{
    if (order->sandbox || order->tools.cuda.image || is_plain(folder)) {
        return folder;
    }
    const char *chosen = getenv("TMPDIR");
    if (chosen && !is_plain(path_real(a, chosen))) {
        unsetenv("TMPDIR");
    }
    const char *temporary = folder_temporary(a, err);
    const char *real = temporary ? path_real(a, temporary) : NULL;
    return temporary ? path_join(a, real ? real : temporary, path_name(folder)) : NULL;
}
