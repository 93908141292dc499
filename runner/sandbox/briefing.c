/* What the shim knows of a workspace. It stands apart so that the shim's program, which starts for
 * each compiler call, links nothing that checks a source out. */
#include <string.h>

#include "base/file.h"
#include "sandbox/workspace.h"

bool workspace_is_furnished(const char *relative)
{
    static const char *const folders[] = {WORK_KIT, WORK_RUNTIME, WORK_PACKAGES, WORK_STUBS,
                                          WORK_STEPS};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (path_below(relative, folders[i])) {
            return !strstr(relative, "/../");
        }
    }
    return false;
}

const field shim_setup_fields[] = {
    FIELD(shim_setup, root, TEXT),
    FIELD(shim_setup, target, TEXT),
    FIELD(shim_setup, force_targets, FLAG),
    FIELD(shim_setup, cache, TEXT),
    FIELD(shim_setup, cache_key, TEXT),
    FIELD(shim_setup, own_host, FLAG),
    FIELD(shim_setup, in_trial, FLAG),
    FIELD_STRUCT(shim_setup, tools, RECORD, toolset_fields),
    {0},
};
