/* Which versions can be had: what `all`, `latest` and a bare major stand for. */
#include "toolchain/offer.h"

#include <string.h>

#include "base/version.h"
#include "toolchain/shelf.h"
#include "toolchain/toolchain.h"

/* `kind` decides how many of its numbers are kept; NULL keeps all three. */
static void add_version(arena *a, text_list *list, const char *version, const char *series,
                        const char *kind)
{
    size_t precision = !kind ? 3 : text_equal(kind, "gcc") ? toolchain_gcc_precision(version) : 2;
    if (version_precision(version) > 0 &&
        (!series || text_equal(series, "latest") || version_within(version, series))) {
        text_list_add_once(a, list, version_cut(a, version, precision));
    }
}

static text_list on_shelf(arena *a, const char *kind, const char *series)
{
    text_list names = shelf_names(a);
    text_list versions = {0};
    const char *prefix = text_format(a, "%s-", kind);
    for (size_t i = 0; i < names.count; i++) {
        if (text_starts(names.items[i], prefix)) {
            add_version(a, &versions, names.items[i] + strlen(prefix), series, kind);
        }
    }
    return versions;
}

static text_list listed(arena *a, const char *kind, const char *series, text_list *notes)
{
    bool torch = text_equal(kind, "torch");
    const char *name = conda_package_of(a, kind);
    conda_packages packages = {0};
    text_list versions = {0};
    error err;
    if (!conda_search(&packages, a, name, &err)) {
        text_list_add(a, notes,
                      text_format(a, "only the %s versions on this machine are on offer: %s", kind,
                                  err.text));
    }
    for (size_t i = 0; i < packages.count; i++) {
        if (!torch || text_starts(packages.items[i].build, "cuda")) {
            add_version(a, &versions, packages.items[i].version, series, kind);
        }
    }
    return versions;
}

/* A version can be listed before all that it needs is, and is not on offer until then. */
static bool is_installable(arena *a, const char *kind, const char *version)
{
    if (text_equal(kind, "torch")) {
        return true;
    }
    conda_order order = conda_order_for(a, kind, version);
    return !conda_refuses(&order);
}

/* Adds conda-forge's versions to `known`. With a series, only the newest of all is kept. */
static text_list with_conda(arena *a, text_list known, const char *kind, const char *series,
                            text_list *notes)
{
    text_list shelved = on_shelf(a, kind, series);
    text_list_merge(a, &known, &shelved);
    text_list all = listed(a, kind, series, notes);
    text_list_merge(a, &all, &known);
    text_list_sort(&all);
    text_list offered = {0};
    for (size_t i = all.count; i-- > 0 && !(series && offered.count > 0);) {
        if (text_list_has(&known, all.items[i]) || is_installable(a, kind, all.items[i])) {
            text_list_add(a, &offered, all.items[i]);
        }
    }
    text_list_sort(&offered);
    return offered;
}

const char *offer_newest_from_conda(arena *a, const char *kind, const char *series,
                                    text_list *notes)
{
    text_list newest = with_conda(a, (text_list){0}, kind, series, notes);
    return newest.count > 0 ? newest.items[0] : NULL;
}

static text_list newest_of(text_list versions)
{
    text_list_sort(&versions);
    return (text_list){&versions.items[versions.count - 1], 1};
}

text_list toolchain_offer(arena *a, const matrix_pins *pins, const char *kind, const char *series,
                          text_list *notes)
{
    bool first_source = series && !text_equal(series, "latest");
    /* A selector may be finer than the axis, so a series is answered as exactly as is known. */
    const char *cut_for = first_source ? NULL : kind;
    text_list known = {0};
    for (size_t i = 0; pins && i < pins->count; i++) {
        if (text_equal(pins->items[i].axis, kind)) {
            add_version(a, &known, pins->items[i].version, series, cut_for);
        }
    }
    if (first_source && known.count > 0) {
        return newest_of(known);
    }
    toolchain_list machine = toolchain_on_machine(a, kind);
    for (size_t i = 0; i < machine.count; i++) {
        add_version(a, &known, machine.items[i].version, series, cut_for);
    }
    if (first_source && known.count > 0) {
        return newest_of(known);
    }
    return with_conda(a, known, kind, series, notes);
}
