#include "build/inputs.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/digest.h"
#include "build/named.h"
#include "build/secrets.h"
#include "matrix/conceal.h"
#include "toolchain/fingerprint.h"

static const char *search_paths(arena *a)
{
    buffer all = {0};
    const char *path = getenv("PATH");
    buffer_print(a, &all, "%s", path ? path : "");
    for (const char *const *name = workspace_search_variables; *name; name++) {
        const char *value = getenv(*name);
        buffer_print(a, &all, "\n%s", value ? value : "");
    }
    return all.data;
}

/* With the times of a file of the machine's, so that not even a weak secret can be guessed from a
 * digest that has left it. */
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
    text_list concealed = conceal_names(a, build);
    for (size_t i = 0; i < concealed.count; i++) {
        const char *value = secrets_lookup(concealed.items[i]);
        buffer_print(a, &values, " %s", value ? digest_text(a, value) : "unset");
    }
    const char *shell = "/bin/sh";
    return values.size > 0
               ? text_format(a, "%s %s", values.data, fingerprint_stamp(a, &(text_list){&shell, 1}))
               : "";
}

const char *inputs_common(arena *a, const source *pinned, const matrix_build *build, bool sandboxed)
{
    text_list named = named_paths(a, build, true);
    return digest_text(a, text_format(a, "%d " CUSWEEP_VERSION " %s %s %d %d %s %s%s",
                                      PROOF_VERSION, pinned->tree, pinned->subdir,
                                      pinned->commit != NULL, sandboxed, search_paths(a),
                                      fingerprint_stamp(a, &named), passed_values(a, build)));
}

const char *inputs_cache_folder(arena *a, const char *state, const char *matrix_name,
                                const source *pinned, bool other_ref)
{
    /* Anyone may open a pull request, and so put a script there. */
    bool proposed = pinned->ref && fnmatch("?(refs/)@(pull|pull-requests|merge-requests|changes)/*",
                                           pinned->ref, FNM_EXTMATCH) == 0;
    const char *owner = text_format(a, "%s\n%s\n%d", matrix_name, pinned->url,
                                    proposed    ? 1
                                    : other_ref ? 2
                                                : 0);
    return text_format(a, "%s/cache/%.16s", state, digest_text(a, owner));
}

const char *inputs_cache_key(const workspace *w)
{
    const toolset *tools = &w->tools;
    const char *const fingerprints[] = {text_format(w->a, "%d", PROOF_VERSION),
                                        tools->gcc.fingerprint, tools->cuda.fingerprint,
                                        tools->torch.fingerprint, tools->packages.fingerprint};
    text_list facts = {0};
    for (size_t i = 0; i < COUNT_OF(fingerprints); i++) {
        text_list_add_all(w->a, &facts, fingerprints[i], NULL);
    }
    return digest_text(w->a, text_list_join(w->a, &facts, "\n"));
}
