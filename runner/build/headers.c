#include "build/headers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/document.h"
#include "base/process.h"
#include "build/gcc_line.h"

text_list headers_of_preprocessed(arena *a, const char *path)
{
    static const char marker[] = "# 1 \"";
    SCOPED_ARENA(scratch);
    json_t *seen = document_own(scratch, json_object());
    text_list headers = {0};
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    while (file && getline(&line, &room, file) > 0) {
        const char *name =
            text_starts(line, marker) ? text_after(scratch, line, marker, "\"\n") : NULL;
        if (name && !json_object_get(seen, name)) {
            json_object_set_new_nocheck(seen, name, json_true());
            text_list_add(a, &headers, text_copy(a, name));
        }
    }
    free(line);
    if (file) {
        fclose(file);
    }
    return headers;
}

/* The words of rules for make, in which a backslash protects a space. */
static text_list words_of_rules(arena *a, const char *rules)
{
    text_list words = text_split(a, text_replace(a, rules, "\\ ", "\001"), " \n");
    for (size_t i = 0; i < words.count; i++) {
        words.items[i] = text_replace(a, words.items[i], "\001", " ");
    }
    return words;
}

bool headers_of_call(text_list *out, arena *a, const char *driver, const text_list *words)
{
    gcc_line line = gcc_line_parse(a, words);
    process_spec spec = {.quiet_errors = true};
    text_list_add(a, &spec.argv, driver);
    text_list_extend(a, &spec.argv, &line.reading);
    text_list_add_all(a, &spec.argv, "-M", "-w", NULL);
    const char *rules = NULL;
    int code = process_capture(&rules, a, &spec);
    *out = words_of_rules(a, rules);
    errno = code > STATUS_SIGNAL ? ENOMEM : errno;
    return code >= 0 && code <= STATUS_SIGNAL;
}
