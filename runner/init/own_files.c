#include "init/own_files.h"

#include <string.h>

#include "base/file.h"
#include "matrix/matrix.h"

enum {
    MOST_NAMESAKES = 2
};

typedef struct {
    arena *a;
    const char *name;
    text_list files; /* whose paths end in that name, in any case; relative to the checkout */
} file_search;

static bool note_file(void *context, const char *relative, const struct stat *info)
{
    file_search *f = context;
    SCOPED_ARENA(a);
    if (S_ISREG(info->st_mode) && text_ends(text_lower(a, text_format(a, "/%s", relative)),
                                            text_lower(a, text_format(a, "/%s", f->name)))) {
        text_list_add(f->a, &f->files, text_copy(f->a, relative));
    }
    /* These stand in for what Linux has. */
    return !survey_named_like(relative, "@(.*|win?(32|64|dows)|msvc*|android|ios|osx|mac?(os))");
}

static text_list files_named(const survey *s, const char *name)
{
    file_search f = {s->a, name, {0}};
    if (name) {
        folder_walk(s->checkout, note_file, &f);
    }
    /* Among many of one name, a guess would as a rule be wrong. */
    return f.files.count <= MOST_NAMESAKES ? f.files : (text_list){0};
}

static const char *from_project(const survey *s, const char *in_checkout)
{
    return path_relative(s->a, s->folder, path_absolute(s->a, s->checkout, in_checkout));
}

guesses own_files_by_search_path(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *header = survey_match(a, complaint, "error: (\\w[\\w./+-]*): No such file");
    const text_list files = files_named(s, header);
    guesses all = {0};
    EACH(file, &files) {
        const char *folder = from_project(s, text_slice(a, *file, strlen(*file) - strlen(header)));
        if (text_ends(*file, header) && !strchr(folder, ':')) {
            LIST_ADD(
                a, &all,
                (draft_line){.kind = LINE_ENV,
                             .text = text_format(a, "CPATH=" FOLDER_PROJECT "/%s", folder),
                             .reason = text_format(a, "the build does not find its own %s", header),
                             .supplies = true});
        }
    }
    return all;
}

guesses own_files_by_other_capitals(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *name = survey_match(a, complaint,
                                    "(?:error: (?=\\S+: No such file)|Cannot find source file: |"
                                    "No rule to make target ')(?:\\.\\.?/)*(\\w[\\w./+-]*)");
    const text_list files = files_named(s, name);
    guesses all = {0};
    EACH(file, &files) {
        const char *asked = from_project(
            s, text_format(a, "%.*s%s", (int)(strlen(*file) - strlen(name)), *file, name));
        const char *folder = path_parent(a, asked);
        const char *making = path_exists(path_join(a, s->folder, folder))
                                 ? ""
                                 : text_format(a, "mkdir -p -- %s && ", text_quote(a, folder));
        if (!text_ends(*file, name)) {
            LIST_ADD(a, &all,
                     (draft_line){.kind = LINE_PREPARE,
                                  .text = text_format(a, "%sln -sr -- %s %s", making,
                                                      text_quote(a, from_project(s, *file)),
                                                      text_quote(a, asked)),
                                  .reason = "the project names this file with other capitals, "
                                            "which only Windows and macOS forgive",
                                  .supplies = true});
        }
    }
    return all;
}

guesses own_files_by_variable(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *path = survey_match(a, complaint,
                                    "(?:source file: |make target '|given source \"|: (?=\\S+: No "
                                    "such file))/?(/\\w[\\w./+-]*)");
    const char *first = path ? text_slice(a, path, 1 + strcspn(path + 1, "/")) : NULL;
    const char *use =
        first ? survey_match(
                    a, buffer_text(&s->scripts),
                    text_format(a, "(?-i)\\$((?:ENV)?[({]\\w+)[)}]\\Q%s\\E(?![\\w.])", first))
              : NULL;
    const char *top = s->folder;
    while (use && !path_exists(text_format(a, "%s%s", top, path))) {
        top = path_parent(a, top);
        use = path_below(top, s->checkout) ? use : NULL;
    }
    guesses all = {0};
    if (use) {
        bool by_cmake = text_equal(s->recipe, "cmake") && !text_starts(use, "ENV");
        const char *up = path_relative(a, s->folder, top);
        LIST_ADD(
            a, &all,
            (draft_line){.kind = by_cmake ? LINE_ARG : LINE_ENV,
                         .text = text_format(a, "%s%s=" FOLDER_PROJECT "%s", by_cmake ? "-D" : "",
                                             strpbrk(use, "({") + 1,
                                             text_equal(up, ".") ? "" : text_format(a, "/%s", up)),
                         .reason = "the project wants to be told where its own files are",
                         .supplies = true});
    }
    return all;
}
