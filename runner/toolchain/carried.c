#include "toolchain/carried.h"

#include <string.h>

#include "base/file.h"
#include "base/process.h"

#define LOADER "ld.so"

/* The engines read the option as a line of CSV. */
static const char *csv_field(arena *a, const char *key, const char *value)
{
    return strpbrk(value, ",\"\n")
               ? text_format(a, "\"%s=%s\"", key, text_replace(a, value, "\"", "\"\""))
               : text_format(a, "%s=%s", key, value);
}

void carried_mount(arena *a, text_list *mounts, const char *from, const char *to, bool writable)
{
    text_list_add(a, mounts,
                  text_format(a, "--mount=type=bind,%s,%s%s", csv_field(a, "source", from),
                              csv_field(a, "target", to), writable ? "" : ",readonly"));
}

static const char *place_of(arena *a, const char *name, const char *file)
{
    return path_join(a, path_join(a, "/.carried", name), file);
}

/* A line is "NAME => PATH (ADDRESS)" for a library, and "PATH (ADDRESS)" for the loader, which
 * comes after any preloaded library. */
static const char *bring_listed(arena *a, text_list *mounts, const char *name, const char *listing)
{
    const char *loader = NULL;
    text_list lines = text_split(a, listing, "\t\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *arrow = strstr(line, " => ");
        const char *start = arrow ? arrow + strlen(" => ") : line;
        const char *end = strstr(start, " (0x");
        const char *path = end ? path_real(a, text_slice(a, start, (size_t)(end - start))) : NULL;
        if (path && line[0] == '/') {
            loader = path;
        } else if (path && arrow) {
            carried_mount(a, mounts, path,
                          place_of(a, name, text_slice(a, line, (size_t)(arrow - line))), false);
        }
    }
    return loader;
}

bool carried_bring(arena *a, text_list *mounts, const char *name, const char *program, error *err)
{
    /* With this variable the loader lists what it would load, and starts nothing. */
    process_spec spec = {.timeout_s = 60};
    text_list_add_all(a, &spec.argv, program, "--version", NULL);
    text_list_add_all(a, &spec.env, "LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=", NULL);
    const char *listing = NULL;
    text_list parts = {0};
    const char *loader =
        process_capture(&listing, a, &spec) == 0 ? bring_listed(a, &parts, name, listing) : NULL;
    const char *real = path_real(a, program);
    if (!loader || !real) {
        return error_set(err, STATUS_NO_ANSWER, "cannot list the libraries of %s: %.200s", program,
                         text_trim(a, listing));
    }
    text_list_extend(a, mounts, &parts);
    carried_mount(a, mounts, loader, place_of(a, name, LOADER), false);
    carried_mount(a, mounts, real, place_of(a, name, name), false);
    return true;
}

text_list carried_words(arena *a, const char *name)
{
    text_list words = {0};
    text_list_add_all(a, &words, place_of(a, name, LOADER), "--library-path", place_of(a, name, ""),
                      place_of(a, name, name), NULL);
    return words;
}
