#include "container/engine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"

enum {
    ANSWER_TIMEOUT_S = 120
};

const char *engine_find(arena *a, error *err)
{
    const char *chosen = getenv("CUSWEEP_ENGINE");
    if (chosen && *chosen) {
        const char *program = path_find_program(a, chosen, NULL);
        if (!program) {
            error_describe(err, STATUS_NO_ANSWER, "CUSWEEP_ENGINE names %s, which is no program",
                           chosen);
        }
        return program;
    }
    const char *program = path_find_program(a, "podman", NULL);
    program = program ? program : path_find_program(a, "docker", NULL);
    if (!program) {
        error_describe(err, STATUS_NO_ANSWER, "neither Podman nor Docker is on PATH");
    }
    return program;
}

/* `operand` may be NULL. */
static bool ask(const char **output, arena *a, const char *engine, const char *question,
                const char *operand)
{
    process_spec spec = {.timeout_s = ANSWER_TIMEOUT_S};
    text_list words = text_words(a, question);
    text_list_add(a, &spec.argv, engine);
    text_list_extend(a, &spec.argv, &words);
    text_list_add_all(a, &spec.argv, operand ? "--" : NULL, operand, NULL);
    return process_capture(output, a, &spec) == 0;
}

const char *engine_reason(arena *a, const char *output)
{
    text_list lines = text_split(a, output, "\r\n");
    /* Docker ends with a pointer to its help. */
    while (lines.count > 1 && strstr(lines.items[lines.count - 1], " --help'")) {
        lines.count--;
    }
    return lines.count > 0 ? text_trim(a, lines.items[lines.count - 1]) : "it printed nothing";
}

bool engine_inspect(toolchain *out, arena *a, const char *name, error *err)
{
    const char *engine = engine_find(a, err);
    if (!engine) {
        return false;
    }
    const char *output = NULL;
    bool answered = ask(&output, a, engine, "image inspect --format 'cusweep: {{json .}}'", name);
    const json_t *facts = document_parse(a, text_after(a, output, "cusweep: ", "\n"));
    const char *id = document_text(facts, "Id");
    if (answered && id) {
        out->image = name;
        /* The two engines write one id in two ways. */
        out->image_id = text_replace(a, id, "sha256:", "");
        out->variables = document_texts(a, json_object_get(facts, "Config"), "Env");
        return true;
    }
    if (strcasestr(output, "no such image") || strstr(output, "image not known")) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s has no image %s; build it, or fetch it with `%s pull %s`",
                         path_name(engine), name, path_name(engine), name);
    }
    return error_set(err, STATUS_NO_ANSWER, "%s cannot look up the image %s: %s", path_name(engine),
                     name, engine_reason(a, output));
}

const char *engine_user(arena *a, const char *engine, error *err)
{
    if (getuid() == 0) {
        return "0:0";
    }
    const char *facts = NULL;
    if (!ask(&facts, a, engine, "info --format '{{json .}}'", NULL)) {
        error_describe(err, STATUS_NO_ANSWER, "`%s info` failed: %.300s", path_name(engine),
                       engine_reason(a, facts));
        return NULL;
    }
    /* A rootless engine shows the user as root. `docker` may be Podman under that name, and both
     * mention the word: Docker only where it applies, Podman with true or false. */
    facts = text_replace(a, facts, " ", "");
    bool rootless = strstr(facts, "name=rootless") || strstr(facts, "\"rootless\":true");
    return rootless ? "0:0" : text_format(a, "%ld:%ld", (long)getuid(), (long)getgid());
}

void engine_remove(const char *engine, const char *container_name)
{
    SCOPED_ARENA(a);
    const char *output = NULL;
    ask(&output, a, engine, "kill", container_name);
    ask(&output, a, engine, "rm --force --volumes", container_name);
}

/* Programs of this machine that run in a container, whatever C library its image has. Each is
 * mounted together with its loader and its libraries, and started through that loader. No variable
 * is needed for this, so the programs that it starts in turn get the image's libraries. */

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
