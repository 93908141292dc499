#include "store/masked.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/masker.h"
#include "matrix/conceal.h"

/* A log begins each step with its command, on lines that start so. */
#define OWN_LINE "cusweep: "

enum {
    PIECE = 65536
};

text_list masked_known(arena *a, const char *state)
{
    SCOPED_ARENA(scratch);
    text_list known = {0};
    text_map *seen = map_new(scratch);
    text_list runs = folder_list(scratch, path_join(scratch, state, "logs"));
    for (size_t i = 0; i < runs.count; i++) {
        SCOPED_ARENA(one);
        error absent;
        const json_t *kept = document_read(
            one, text_format(one, "%s/logs/%s/run.json", state, runs.items[i]), &absent);
        const json_t *recipe = json_object_get(kept, "build");
        if (recipe && map_add(seen, document_dump(one, recipe))) {
            matrix_build build = {0};
            record_from_json(&build, one, recipe, matrix_build_fields);
            conceal_learn(a, &known, &build);
        }
    }
    return known;
}

json_t *masked_value(const text_list *known, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_array_set_new(value, i, masked_value(known, json_incref(json_array_get(value, i))));
    }
    SCOPED_ARENA(a);
    const char *text = json_string_value(value);
    const char *masked = masker_text(a, known, text);
    if (masked == text) {
        return value;
    }
    json_decref(value);
    return document_string(masked);
}

/* An imported run has no recipe but this. */
static void learn_commands(arena *a, text_list *known, FILE *log)
{
    char line[PIECE];
    while (known->count < CONCEAL_MOST && fgets(line, sizeof line, log)) {
        if (strncmp(line, OWN_LINE, strlen(OWN_LINE)) == 0 && !strstr(line, SECRET_MASK)) {
            const char *script = text_replace(a, line, "'\\''", "'");
            masker_learn_found(a, known, NULL, script, credentials_in_script(a, script));
        }
    }
}

static void put(void *to, const char *data, size_t size)
{
    fwrite(data, 1, size, to);
}

static bool mask_all(const text_list *known, FILE *log, sink to)
{
    SCOPED_ARENA(a);
    masker *m = masker_new(a, known, to);
    char piece[PIECE];
    bool rewound = fseek(log, 0, SEEK_SET) == 0;
    while (rewound && !feof(log) && !ferror(log)) {
        masker_add(m, piece, fread(piece, 1, sizeof piece, log));
    }
    return masker_end(m);
}

static const char *copy_masked(arena *a, const text_list *known, FILE *log, error *err)
{
    const char *folder = folder_temporary(a, err);
    if (!folder) {
        return NULL;
    }
    const char *path = path_join(a, folder, "log");
    FILE *copy = fopen(path, "we");
    bool whole = copy;
    if (copy) {
        mask_all(known, log, (sink){put, copy});
        whole = !ferror(copy);
        whole = fclose(copy) == 0 && whole;
    }
    return whole || error_system(err, "cannot write %s", path) ? path : NULL;
}

const char *masked_log(arena *a, const text_list *known, const char *path, error *err)
{
    FILE *log = fopen(path, "re");
    if (!log) {
        error_describe_system(err, "cannot read %s", path);
        return NULL;
    }
    SCOPED_ARENA(scratch);
    text_list all = {0};
    learn_commands(scratch, &all, log);
    text_list_merge(scratch, &all, known);
    const char *masked = mask_all(&all, log, (sink){0}) ? copy_masked(a, &all, log, err) : path;
    if (ferror(log)) {
        error_describe_system(err, "cannot read %s", path);
        masked = NULL;
    }
    fclose(log);
    return masked;
}
