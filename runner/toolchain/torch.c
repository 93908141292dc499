/* What a torch is, and what it refuses. */
#include "toolchain/torch.h"

#include <stdio.h>
#include <string.h>

#include "base/asset.h"
#include "base/document.h"
#include "base/file.h"
#include "base/version.h"
#include "model/target.h"
#include "toolchain/container.h"
#include "toolchain/identify.h"
#include "toolchain/shelf.h"

/* NULL when the script did not get to its answer; `*trouble` is then the last that Python said. */
static const char *ask_python(const char **trouble, arena *a, const toolchain *torch,
                              const text_list *arguments)
{
    const char *python = torch->program;
    process_spec spec = identify_process(a, torch);
    /* The user's site-packages belong to their own Pythons, not to one of ours. */
    text_list_add_all(a, &spec.argv, python, path_below(python, shelf_folder(a)) ? "-sBc" : "-Bc",
                      asset_text("runner/toolchain/torch_facts.py"), NULL);
    text_list_extend(a, &spec.argv, arguments);
    const char *output = NULL;
    container_capture(&output, a, torch, &spec);
    text_list lines = text_split(a, output, "\n");
    *trouble = lines.count > 0 ? lines.items[lines.count - 1] : "it printed nothing";
    return text_after(a, output, "\ncusweep-answer ", "\n");
}

bool identify_torch(toolchain *out, text_list *files, arena *a, const char *path, error *err)
{
    static const char *const patterns[] = {"bin/python", "bin/python3", NULL};
    const char *python = identify_program(a, path, patterns);
    if (!python) {
        return error_set(err, STATUS_NO_ANSWER, "there is no Python at %s", path);
    }
    const char *trouble = NULL;
    const json_t *facts = document_parse(
        a, ask_python(&trouble, a, &(toolchain){.program = python}, &(text_list){0}));
    const char *home = document_text(facts, "home");
    if (!home) {
        return error_set(err, STATUS_NO_ANSWER, "%s has no torch%s%s", python, facts ? "" : ": ",
                         facts ? "" : trouble);
    }
    record_from_json(out, a, facts, toolchain_fields);
    out->kind = "torch";
    out->program = python;
    out->cmake_prefix = path_join(a, home, "share/cmake");
    if (!out->cuda) {
        return error_set(err, STATUS_NO_ANSWER, "the torch %s of %s was built without CUDA",
                         out->version, python);
    }
    if (!path_exists(path_join(a, document_text(facts, "headers"), "Python.h"))) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s has no Python.h; install its development package, such as python3-dev",
                         python);
    }
    /* conda's torch keeps pybind11 and some of its own headers in the prefix. */
    const char *shared_headers = path_join(a, out->root, "include");
    out->include = path_is_folder(path_join(a, out->root, "conda-meta")) &&
                           path_is_folder(path_join(a, shared_headers, "pybind11"))
                       ? shared_headers
                       : NULL;
    text_list_add_all(a, files, python, path_join(a, home, "version.py"),
                      path_join(a, home, "include"), path_join(a, home, "utils/cpp_extension.py"),
                      NULL);
    text_list installed = path_glob(a, path_join(a, path_parent(a, home), "*.dist-info/METADATA"));
    text_list_extend(a, files, &installed);
    return true;
}

const char *torch_arch_list(arena *a, const char *target_id)
{
    text_list entries = {0};
    target parts = target_parse(a, target_id);
    for (size_t j = 0; j < parts.count; j++) {
        const target_part *part = &parts.items[j];
        bool ptx_follows =
            j + 1 < parts.count && part[1].number == part->number && part[1].suffix == part->suffix;
        if (!ptx_follows) {
            text_list_add_once(a, &entries,
                               text_format(a, "%d.%d%.1s%s", part->number / 10, part->number % 10,
                                           &part->suffix, part->ptx ? "+PTX" : ""));
        }
    }
    return text_list_join(a, &entries, ";");
}

static const json_t *refused_entries(const char **trouble, arena *a, const toolchain *torch,
                                     const text_list *entries)
{
    const char *question = text_list_join(a, entries, " ");
    const char *key = text_format(a, "torch %s %s", torch->fingerprint, question);
    fprintf(stderr, "cusweep: probe: asking torch %s about %s\n", torch->version, question);
    const char *answer = shelf_recall(a, key);
    if (!answer && (answer = ask_python(trouble, a, torch, entries))) {
        shelf_remember(key, answer);
    }
    return document_parse(a, answer);
}

static void add_refusal(refusal_list *found, arena *a, const char *target_id, cause why,
                        const char *evidence, const char *advice)
{
    fprintf(stderr, "%s: %s\n", target_id, evidence);
    if (!refusal_for(found, target_id)) {
        LIST_ADD(a, found, (refusal){why, target_id, evidence, advice});
    }
}

void torch_probe(refusal_list *found, arena *a, const toolset *tools, const text_list *targets)
{
    const toolchain *torch = &tools->torch;
    const char *major = version_cut(a, torch->cuda, 1);
    bool mismatch = !version_within(tools->cuda.version, major);
    text_list entries = {0};
    for (size_t i = 0; i < targets->count; i++) {
        text_list_add(a, &entries, torch_arch_list(a, targets->items[i]));
    }
    const char *trouble = "";
    const json_t *refused = refused_entries(&trouble, a, torch, &entries);
    for (size_t i = 0; i < targets->count; i++) {
        const char *words = document_text(refused, entries.items[i]);
        if (words) {
            add_refusal(
                found, a, targets->items[i], CAUSE_ARCH_UNSUPPORTED,
                text_format(a, "torch %s: %s", torch->version, words),
                "This torch does not know the target. Use a newer torch, or another target.");
        } else if (mismatch) {
            add_refusal(
                found, a, targets->items[i], CAUSE_TORCH_CUDA_MISMATCH,
                text_format(a, "torch %s was built for CUDA %s, and refuses CUDA %s",
                            torch->version, torch->cuda, version_cut(a, tools->cuda.version, 2)),
                text_format(a, "Use a CUDA %s toolkit, or a torch that was built for this one.",
                            major));
        } else if (!refused) {
            add_refusal(found, a, targets->items[i], CAUSE_TOOLCHAIN_UNAVAILABLE,
                        text_format(a, "%s cannot import torch.utils.cpp_extension: %s",
                                    torch->program, trouble),
                        "Mend that environment. It needs torch and setuptools.");
        }
    }
}
