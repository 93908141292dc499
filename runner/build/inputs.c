#include "build/inputs.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/file.h"
#include "build/named.h"
#include "toolchain/fingerprint.h"

/* Raise it with any change that could give a build another verdict or cause. */
#define PROOF_VERSION "4"

static const char *machine_state(arena *a)
{
    static const char *const programs[] = {"cmake", "make", "ninja", "python", "python3", "sh"};

    text_list paths = {0};
    /* A missing header or library is a failure that installing a package ends. */
    text_list_add_all(a, &paths, "/var/lib/dpkg/status", "/var/lib/rpm/Packages",
                      "/var/lib/rpm/rpmdb.sqlite", "/var/log/pacman.log", "/etc/ld.so.cache",
                      "/usr/local/include", NULL);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        text_list_add_all(a, &paths, path_find_program(a, programs[i], NULL), NULL);
    }
    buffer state = {0};
    buffer_print(a, &state, "%s", fingerprint_stamp(a, &paths));
    for (const char *const *name = workspace_search_variables; *name; name++) {
        const char *value = getenv(*name);
        buffer_print(a, &state, "\n%s", value ? value : "");
    }
    return state.data;
}

/* It is digested together with the times of the machine's files, so that not even a weak secret
 * can be guessed from a published digest. */
static const char *passed_values(arena *a, const matrix_build *build)
{
    const text_list *lists[] = {&build->pass_env, &build->secrets};
    buffer values = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            const char *value = getenv(lists[i]->items[j]);
            buffer_print(a, &values, " %s", value ? digest_text(a, value) : "unset");
        }
    }
    return buffer_text(&values);
}

const char *inputs_common(arena *a, const source *pinned, const matrix_build *build, bool sandboxed)
{
    text_list named = named_paths(a, build, true);
    return digest_text(a, text_format(a, PROOF_VERSION " " CUSWEEP_VERSION " %s %s %d %s %s%s",
                                      pinned->tree, pinned->subdir, sandboxed, machine_state(a),
                                      fingerprint_stamp(a, &named), passed_values(a, build)));
}

const char *inputs_cache_folder(arena *a, const char *state, const char *matrix_name,
                                const source *pinned)
{
    /* Anyone may open a pull request, and so put a script there. */
    bool proposed = pinned->ref && fnmatch("?(refs/)@(pull|pull-requests|merge-requests|changes)/*",
                                           pinned->ref, FNM_EXTMATCH) == 0;
    const char *owner = text_format(a, "%s\n%s\n%d", matrix_name, pinned->url, proposed);
    return text_format(a, "%s/cache/%.16s", state, digest_text(a, owner));
}

const char *inputs_cache_key(const workspace *w)
{
    const toolset *tools = &w->tools;
    const char *const fingerprints[] = {PROOF_VERSION, tools->gcc.fingerprint,
                                        tools->cuda.fingerprint, tools->torch.fingerprint,
                                        tools->packages.fingerprint};
    text_list facts = {0};
    for (size_t i = 0; i < COUNT_OF(fingerprints); i++) {
        text_list_add_all(w->a, &facts, fingerprints[i], NULL);
    }
    return digest_text(w->a, text_list_join(w->a, &facts, "\n"));
}
