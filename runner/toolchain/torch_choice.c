/* Which of conda-forge's torch builds fits a cell. */
#include <stdlib.h>
#include <string.h>

#include "base/version.h"
#include "toolchain/shelf.h"
#include "toolchain/torch.h"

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

/* The shelf counts too, so that an installed torch is found without the network. */
static void consider_shelf(candidates *all, arena *a, const toolchain_request *request)
{
    text_list names = shelf_names(a);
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
    consider_shelf(&all, a, request);
    for (size_t i = 0; i < builds.count; i++) {
        consider(&all, a, request, builds.items[i].version, builds.items[i].build);
    }
    if (all.count > 1) {
        qsort(all.items, all.count, sizeof *all.items, best_first);
    }
    for (size_t i = 0; i < all.count; i++) {
        *name = all.items[i].name;
        *order = order_for(a, &all.items[i], request);
        if (request->no_install || shelf_find(a, *name) || !conda_refuses(order)) {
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
