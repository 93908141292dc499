#include "toolchain/conda.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/masker.h"
#include "model/toolchain.h"
#include "toolchain/kinds.h"

#define CONDA_LACKS "conda-forge has no package by the name "

enum {
    QUERY_TIMEOUT_S = 600,
    INSTALL_TIMEOUT_S = 3 * 3600
};

const char *conda_program(arena *a)
{
    static const char *const names[] = {"micromamba", "mamba", "conda"};
    const char *program = NULL;
    for (size_t i = 0; !program && i < COUNT_OF(names); i++) {
        program = path_find_program(a, names[i], NULL);
    }
    return program;
}

static bool begin(process_spec *spec, arena *a, const char *verb, error *err)
{
    const char *program = conda_program(a);
    if (!program) {
        return error_set(err, STATUS_NO_ANSWER,
                         "none of micromamba, mamba and conda is on PATH to install it with");
    }
    *spec = (process_spec){.timeout_s = QUERY_TIMEOUT_S};
    text_list_add_all(a, &spec->argv, program, verb, "--override-channels", "-c", "conda-forge",
                      NULL);
    return true;
}

bool conda_search(conda_packages *out, arena *a, const char *name, error *err)
{
    SCOPED_ARENA(scratch);
    process_spec spec;
    if (!begin(&spec, scratch, "search", err)) {
        return false;
    }
    text_list_add_all(scratch, &spec.argv, "--json", name, NULL);
    spec.quiet_errors = true;
    const char *output = NULL;
    process_capture(&output, scratch, &spec);
    const json_t *answer = document_parse(scratch, output);
    const json_t *from_mamba = json_object_get(json_object_get(answer, "result"), "pkgs");
    const json_t *found = from_mamba ? from_mamba : json_object_get(answer, name);
    *out = (conda_packages){0};
    for (size_t i = 0; i < json_array_size(found); i++) {
        const char *version = document_text(json_array_get(found, i), "version");
        const char *build = document_text(json_array_get(found, i), "build");
        if (version && build) {
            LIST_ADD(a, out, (conda_package){text_copy(a, version), text_copy(a, build)});
        }
    }
    return out->count > 0 ||
           error_set(err, STATUS_NO_ANSWER,
                     "`%s search` got no list of %s from conda-forge; is the network up?",
                     path_name(spec.argv.items[0]), name);
}

static bool mentions(const char *output, const char *const *phrases)
{
    for (; *phrases; phrases++) {
        if (strstr(output, *phrases)) {
            return true;
        }
    }
    return false;
}

static bool is_offline(const char *output)
{
    static const char *const phrases[] = {"Download error", "CondaHTTPError", "not loaded",
                                          "Could not resolve", NULL};
    return mentions(output, phrases);
}

static bool is_unsolvable(const char *output)
{
    static const char *const phrases[] = {"Could not solve", "PackagesNotFound", "Unsatisfiable",
                                          NULL};
    return mentions(output, phrases) && !is_offline(output);
}

/* Of those that were asked for, in any version. */
static text_list unknown_names(arena *a, const char *output)
{
    const text_list lines = text_split(a, output, "\n");
    text_list names = {0};
    EACH(line, &lines) {
        const text_list words = text_split(a, *line, " ");
        if (fnmatch("    +([! ]) +([! ]) ?(=\\* \\* )does not exist*", *line, FNM_EXTMATCH) == 0) {
            text_list_add_once(a, &names, words.items[1]);
        }
    }
    return names;
}

/* False when there is no installer. */
static bool create(int *code, const char **output, arena *a, const conda_order *order,
                   const text_list *options, error *err)
{
    process_spec spec;
    if (!begin(&spec, a, "create", err)) {
        return false;
    }
    spec.timeout_s = INSTALL_TIMEOUT_S;
    text_list_add(a, &spec.argv, "--yes");
    text_list_extend(a, &spec.argv, options);
    text_list_extend(a, &spec.argv, &order->packages);
    /* Installed files are hard links into the package cache, which is damaged along with them. */
    text_list_add_all(a, &spec.env, "MAMBA_SAFETY_CHECKS=enabled",
                      order->wary ? "MAMBA_EXTRA_SAFETY_CHECKS=true" : NULL, NULL);
    if (order->driver) {
        text_list_add(a, &spec.env, text_format(a, "CONDA_OVERRIDE_CUDA=%s", order->driver));
    }
    *code = process_capture(output, a, &spec);
    return true;
}

bool conda_refuses(const conda_order *order)
{
    SCOPED_ARENA(a);
    error ignored;
    text_list options = {0};
    text_list_add_all(a, &options, "--dry-run", "--name", "cusweep-dry-run", NULL);
    int code = 0;
    const char *output = NULL;
    return create(&code, &output, a, order, &options, &ignored) && code != 0 &&
           is_unsolvable(output);
}

static conda_order with_packages(arena *a, const conda_order *order, const text_list *more)
{
    conda_order larger = {.driver = order->driver};
    text_list_extend(a, &larger.packages, &order->packages);
    text_list_extend(a, &larger.packages, more);
    return larger;
}

static conda_order grant_wishes(arena *a, const conda_order *order)
{
    conda_order all = with_packages(a, order, &order->wishes);
    if (order->wishes.count == 0 || !conda_refuses(&all)) {
        return all;
    }
    conda_order granted = *order;
    for (size_t i = 0; i < order->wishes.count; i++) {
        conda_order next = with_packages(a, &granted, &(text_list){&order->wishes.items[i], 1});
        if (!conda_refuses(&next)) {
            granted = next;
        }
    }
    return granted;
}

bool conda_create(const char *prefix, const conda_order *order, error *err)
{
    SCOPED_ARENA(a);
    conda_order granted = grant_wishes(a, order);
    granted.wary = order->wary;
    const char *packages = text_list_join(a, &granted.packages, " ");
    text_list options = {0};
    text_list_add_all(a, &options, "--prefix", prefix, NULL);
    int code = 0;
    const char *output = NULL;
    if (!create(&code, &output, a, &granted, &options, err)) {
        return false;
    }
    if (code == 0) {
        fprintf(stderr, "installed %s from conda-forge\n", packages);
        return true;
    }
    fputs(masker_text(a, NULL, output), stderr);
    if (strstr(output, strerror(ENOSPC))) {
        errno = ENOSPC;
        return error_system(err, "cannot install %s", packages);
    }
    const text_list unknown = is_unsolvable(output) ? unknown_names(a, output) : (text_list){0};
    if (unknown.count > 0) {
        return error_set(err, STATUS_NO_ANSWER, CONDA_LACKS "%s", text_list_join(a, &unknown, " "));
    }
    return error_set(err, STATUS_NO_ANSWER, "%s %s",
                     is_offline(output)      ? "conda-forge cannot be reached to install"
                     : is_unsolvable(output) ? "conda-forge has no installable"
                                             : "the installer failed on",
                     packages);
}

text_list conda_names_lacked(arena *a, const char *said)
{
    const char *names = strstr(said, CONDA_LACKS);
    return text_split(a, names ? names + strlen(CONDA_LACKS) : "", " ");
}

const char *conda_package_of(arena *a, const char *kind)
{
    struct utsname machine;
    bool usual = uname(&machine) != 0 || text_equal(machine.machine, "x86_64");
    return text_replace(a, toolchain_kind_named(kind)->package, "PROCESSOR",
                        usual ? "64" : machine.machine);
}

conda_order conda_order_for(arena *a, const char *kind, const char *version)
{
    conda_order order = {.space_gb = 1};
    if (text_among(kind, compiler_kinds)) {
        text_list_add(a, &order.packages,
                      text_format(a, "%s=%s", conda_package_of(a, kind), version));
        return order;
    }
    text_list_add_all(
        a, &order.packages, text_format(a, "cuda-version=%s", version_cut(a, version, 2)),
        text_format(a, "%s=%s", conda_package_of(a, kind), version), "cuda-cudart-dev", NULL);
    /* Small, part of every toolkit of NVIDIA's, and taken for granted by projects. */
    text_list_add_all(a, &order.wishes, "cuda-driver-dev", "cuda-profiler-api", NULL);
    return order;
}
