#include "toolchain/packages.h"

#include <fnmatch.h>
#include <string.h>

#include "base/asset.h"
#include "toolchain/cuda.h"

const char *packages_known(arena *a, const char *name)
{
    SCOPED_ARENA(scratch);
    const cuda_library *library = libraries_mentioned(text_format(scratch, "CUDA_%s", name));
    if (library) {
        const char *archives = text_replace(scratch, library->package, "-dev", "-static");
        return strstr(name, "_static") ? text_format(a, "%s,%s", library->package, archives)
                                       : library->package;
    }
    text_list lines = text_split(scratch, asset_text("runner/toolchain/packages.txt"), "\n");
    EACH(line, &lines) {
        text_list words = text_split(scratch, **line == '#' ? "" : *line, " ");
        for (size_t i = 1; i < words.count; i++) {
            if (fnmatch(words.items[i], name, FNM_CASEFOLD) == 0) {
                return text_copy(a, words.items[0]);
            }
        }
    }
    return NULL;
}

bool package_is_anothers_library(const char *specification)
{
    SCOPED_ARENA(a);
    const char *name = text_replace(a, package_name(a, specification), "-static", "-dev");
    const char *section = NULL;
    text_list lines = text_split(a, asset_text("runner/toolchain/packages.txt"), "\n");
    EACH(line, &lines) {
        section = **line == '[' ? *line : section;
        text_list packages = text_split(a, text_slice(a, *line, strcspn(*line, " ")), ",");
        EACH(package, &packages) {
            if (text_equal(package_name(a, *package), name)) {
                return text_equal(section, "[libraries]");
            }
        }
    }
    return !libraries_have_package(name);
}

bool packages_are_nvidias(const char *packages)
{
    return fnmatch("@(nccl|cudnn|cutensor|lib@(cu|nv|npp)*-dev|cuda-*)", packages, FNM_EXTMATCH) ==
           0;
}

bool packages_have(const text_list *listed, const char *specification)
{
    SCOPED_ARENA(a);
    EACH(old, listed) {
        if (text_equal(*old, specification) || text_equal(package_name(a, *old), specification)) {
            return true;
        }
    }
    return false;
}

text_list packages_for(arena *a, const char *name)
{
    text_list found = {0};
    text_list_add_all(a, &found, packages_known(a, name), NULL);
    /* pkg-config's names may end in a version, as libusb-1.0 does. */
    bool versioned = fnmatch("+([!/])-+([0-9]).+([0-9])", name, FNM_EXTMATCH) == 0;
    const char *stem = text_lower(
        a, text_slice(a, name,
                      versioned ? (size_t)(strrchr(name, '-') - name) : strcspn(name, "/.:")));
    /* The name comes from a log, and goes to the installer. */
    if (found.count > 0 || fnmatch("[a-z0-9]+([a-z0-9_-])", stem, FNM_EXTMATCH) != 0) {
        return found;
    }
    text_list_add(a, &found, stem);
    text_list_add_once(a, &found, text_replace(a, stem, "_", "-"));
    text_list_add_once(
        a, &found, text_starts(stem, "lib") ? stem + strlen("lib") : text_format(a, "lib%s", stem));
    text_list_add(a, &found, text_format(a, "%s-devel", found.items[found.count - 1]));
    return found;
}

const char *package_name(arena *a, const char *specification)
{
    return text_slice(a, specification, strcspn(specification, " <>=!~[;@("));
}
