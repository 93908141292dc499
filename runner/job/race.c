#include "job/race.h"

#include <string.h>

#include "base/file.h"
#include "job/checkout_search.h"
#include "toolchain/packages.h"

static const char *file_missed(arena *a, const char *evidence, const char *missed)
{
    const char *needed = text_after(a, evidence, "No rule to make target '", "'");
    if (needed) {
        return path_name(needed);
    }
    const char *name = missed ? strchr(missed, ' ') + 1 : NULL;
    if (!name || packages_known(a, name)) {
        return NULL;
    }
    return text_starts(missed, "library ") ? text_format(a, "lib%s", name) : path_name(name);
}

const char *race_suspect(const workspace *w, const result *failure, const char *missed)
{
    const char *name = failure->evidence ? file_missed(w->a, failure->evidence, missed) : NULL;
    checkout_search rule = {.paths = "", .within = "*/build.@(make|ninja)"};
    text_list_add_all(w->a, &rule.traces, name, NULL);
    return name && checkout_shows(w, rule) ? name : NULL;
}
