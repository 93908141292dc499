/* What a torch is, and what it refuses. */
#include "toolchain/torch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "container/container.h"
#include "model/target.h"
#include "toolchain/installed.h"
#include "toolchain/kinds.h"

/* NULL when the script did not get to its answer; `*trouble` is then the last that Python said. */
static const char *ask_python(const char **trouble, arena *a, const toolchain *torch,
                              const text_list *arguments)
{
    const char *python = torch->program;
    process_spec spec = identify_process(a, torch);
    /* The user's site-packages belong to their own Pythons, not to one of ours. */
    text_list_add_all(a, &spec.argv, python,
                      path_below(python, installed_folder(a)) ? "-sBc" : "-Bc",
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
    const char *answer = installed_recall(a, key);
    if (!answer && (answer = ask_python(trouble, a, torch, entries))) {
        installed_remember(key, answer);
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

/* Which of conda-forge's torch builds fits a cell. */

typedef struct {
    const char *name; /* torch-2.5.1-cuda126, and -python3.11 where one is asked for */
    const char *version;
    long cuda; /* 126 for 12.6, as in the names of builds */
    long misfit;
} candidate;

typedef struct {
    candidate *items;
    size_t count;
    text_list names;
    text_list others; /* the CUDA versions of builds for another major version */
} candidates;

enum {
    NEWER_THAN_TOOLKIT = 100,
    TORCH_GB = 8
};

static const char *python_part(arena *a, const toolchain_request *request)
{
    return request->python && !text_equal(request->python, "latest")
               ? text_format(a, "-python%s", request->python)
               : "";
}

/* Best is the toolkit's own minor version, then the nearest below it, then the nearest above. */
static void consider(candidates *all, arena *a, const toolchain_request *request,
                     const char *version, const char *build)
{
    if (!text_starts(build, "cuda") ||
        (!text_equal(request->version, "latest") && !version_within(version, request->version))) {
        return;
    }
    long built_for = strtol(build + strlen("cuda"), NULL, 10);
    char *minor = NULL;
    long major = strtol(request->cuda, &minor, 10);
    long wanted = major * 10 + strtol(minor + 1, NULL, 10);
    const char *name =
        text_format(a, "torch-%s-cuda%ld%s", version, built_for, python_part(a, request));
    if (built_for / 10 != major) {
        text_list_add_once(a, &all->others,
                           text_format(a, "%ld.%ld", built_for / 10, built_for % 10));
    } else if (!text_list_has(&all->names, name)) {
        text_list_add(a, &all->names, name);
        LIST_ADD(
            a, all,
            (candidate){name, version, built_for,
                        built_for <= wanted ? wanted - built_for : NEWER_THAN_TOOLKIT + built_for});
    }
}

static int best_first(const void *left, const void *right)
{
    const candidate *ours = left;
    const candidate *theirs = right;
    int order = version_compare(theirs->version, ours->version);
    return order != 0 ? order : (int)(ours->misfit - theirs->misfit);
}

static conda_order order_for(arena *a, const candidate *c, const toolchain_request *request)
{
    /* No driver is needed to build, so the solver is told of one that satisfies every package. */
    conda_order order = {.driver = text_format(a, "%ld.0", c->cuda / 10 + 1), .space_gb = TORCH_GB};
    text_list_add_all(
        a, &order.packages, text_format(a, "pytorch=%s=cuda%ld*", c->version, c->cuda),
        "setuptools", "pip", "wheel", "ninja", "numpy",
        *python_part(a, request) ? text_format(a, "python=%s", request->python) : NULL, NULL);
    return order;
}

/* An installed torch counts too, so that it is found without the network. */
static void consider_installed(candidates *all, arena *a, const toolchain_request *request)
{
    text_list names = installed_names(a);
    for (size_t i = 0; i < names.count; i++) {
        text_list parts = text_split(a, names.items[i], "-");
        if (parts.count >= 3 && text_equal(parts.items[0], "torch")) {
            consider(all, a, request, parts.items[1], parts.items[2]);
        }
    }
}

bool torch_choose(const char **name, conda_order *order, arena *a, const toolchain_request *request,
                  error *err)
{
    candidates all = {0};
    conda_packages builds = {0};
    bool listed = request->no_install || conda_search(&builds, a, "pytorch", err);
    consider_installed(&all, a, request);
    for (size_t i = 0; i < builds.count; i++) {
        consider(&all, a, request, builds.items[i].version, builds.items[i].build);
    }
    if (all.count > 1) {
        qsort(all.items, all.count, sizeof *all.items, best_first);
    }
    for (size_t i = 0; i < all.count; i++) {
        *name = all.items[i].name;
        *order = order_for(a, &all.items[i], request);
        if (request->no_install || installed_find(a, *name) || !conda_refuses(order)) {
            return true;
        }
    }
    text_list_sort(&all.others);
    return listed &&
           error_set(err, STATUS_NO_ANSWER, "conda-forge has no %sbuild of it for CUDA %s%s%s%s",
                     all.count > 0 ? "installable " : "", version_cut(a, request->cuda, 1),
                     text_replace(a, python_part(a, request), "-python", " and Python "),
                     all.others.count > 0 ? "; it has builds for " : "",
                     text_list_join(a, &all.others, ", "));
}
