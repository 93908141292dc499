#include "init/own_files.h"

#include <string.h>

#include "base/file.h"
#include "init/patches.h"
#include "matrix/matrix.h"
#include "sandbox/bubblewrap.h"
#include "toolchain/packages.h"

enum {
    MOST_NAMESAKES = 2
};

typedef struct {
    arena *a;
    const text_list *names;
    text_list *files; /* for each name, those whose paths end in it; relative to the checkout */
} file_search;

static bool note_file(void *context, const char *relative, const struct stat *info)
{
    file_search *f = context;
    SCOPED_ARENA(a);
    const char *path = text_lower(a, text_format(a, "/%s", relative));
    for (size_t i = 0; S_ISREG(info->st_mode) && i < f->names->count; i++) {
        if (text_ends(path, text_lower(a, text_format(a, "/%s", f->names->items[i])))) {
            text_list_add(f->a, &f->files[i], text_copy(f->a, relative));
        }
    }
    /* These stand in for what Linux has. */
    return !survey_named_like(relative, "@(.*|win?(32|64|dows)|msvc*|android|ios|osx|mac?(os))");
}

/* In any case, and in the order of the names. */
static text_list files_named_any(const survey *s, const text_list *names)
{
    file_search f = {s->a, names, arena_alloc(s->a, names->count, sizeof *f.files)};
    folder_walk(s->checkout, note_file, &f);
    text_list found = {0};
    for (size_t i = 0; i < names->count; i++) {
        /* Among many of one name, a guess would as a rule be wrong. */
        if (f.files[i].count <= MOST_NAMESAKES) {
            text_list_extend(s->a, &found, &f.files[i]);
        }
    }
    return found;
}

static text_list files_named(const survey *s, const char *name)
{
    return name ? files_named_any(s, &(text_list){&name, 1}) : (text_list){0};
}

static const char *from_project(const survey *s, const char *in_checkout)
{
    return path_relative(s->a, s->folder, path_absolute(s->a, s->checkout, in_checkout));
}

static const char *missed_path(arena *a, const char *complaint)
{
    return survey_match(
        a, complaint,
        "(?|(?:source file: |make target '|given source '|(?:requested|load) file: |"
        "open input file ')([\\w./+-]*\\w)|"
        "(?:: |\\*\\*\\* )([\\w./+-]*\\w)(?:: No such file| not found))");
}

const char *own_files_missed(arena *a, const char *complaint)
{
    const char *path = missed_path(a, complaint);
    if (!path || *path == '/') {
        return NULL;
    }
    while (text_starts(path, "./") || text_starts(path, "../")) {
        path = strchr(path, '/') + 1;
    }
    return path;
}

static const char *missed_header(arena *a, const char *complaint)
{
    return survey_match(a, complaint, "error: (\\w[\\w./+-]*): No such file");
}

guesses own_files_by_package(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *header = missed_header(a, complaint);
    const char *packages = header ? packages_known(a, header) : NULL;
    const text_list files = files_named(s, packages ? header : NULL);
    const char *stem = header ? text_slice(a, header, strcspn(header, "/._")) : "";
    bool strays = files.count > 0 && !text_equal(packages, PACKAGE_TORCH);
    EACH(file, &files) {
        const char *copy = ways_copy_around(a, s->checkout, path_parent(a, *file));
        strays &= copy && !strcasestr(path_parent(a, *file), stem);
    }
    const text_list each = text_split(a, strays ? packages : "", ",");
    guesses all = {0};
    EACH(package, &each) {
        LIST_ADD(a, &all,
                 (draft_line){.kind = LINE_PACKAGE,
                              .text = *package,
                              .reason = text_format(a, "the build does not find %s", header),
                              .supplies = true});
    }
    return all;
}

guesses own_files_by_search_path(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *header = missed_header(a, complaint);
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
    const char *name = own_files_missed(a, complaint);
    const char *beside = survey_match(a, complaint, "\\A(?:\\./)?(\\w[\\w./+-]*)/[\\w.+-]+:\\d");
    text_list files = files_named(s, name && beside ? path_join(a, beside, name) : NULL);
    files = files.count > 0 ? files : files_named(s, name);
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

guesses own_files_by_example(const survey *s, const char *complaint)
{
    /* % is the name without its ending, and @ that ending. */
    static const char *const forms[] = {"%@.example", "%@.template", "%@.sample",  "%@.default",
                                        "%@.dist",    "%@.tmpl",     "%@.cuda",    "%@.gcc",
                                        "%@.linux",   "%.example@",  "%_example@", "%.template@",
                                        "%_template@"};
    arena *a = s->a;
    const char *name = own_files_missed(a, complaint);
    guesses all = {0};
    if (!name) {
        return all;
    }
    const char *ending = strrchr(path_name(name), '.');
    ending = ending ? ending : "";
    const char *stem = text_slice(a, name, strlen(name) - strlen(ending));
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        text_list_add(a, &names,
                      text_replace(a, text_replace(a, forms[i], "%", stem), "@", ending));
    }
    const text_list files = files_named_any(s, &names);
    EACH(file, &files) {
        const char *from = from_project(s, *file);
        const char *to = path_join(a, path_parent(a, from), path_name(name));
        LIST_ADD(
            a, &all,
            (draft_line){.kind = LINE_PREPARE,
                         .text = text_format(a, "cp %s %s", text_quote(a, from),
                                             text_quote(a, text_starts(to, "./") ? to + 2 : to)),
                         .reason = "the user is meant to copy these settings",
                         .supplies = true});
    }
    return all;
}

guesses own_files_by_authors_folder(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *missed = missed_path(a, complaint);
    const char *rest = missed && *missed == '/' ? strchr(missed + 1, '/') : NULL;
    while (rest && !path_exists(text_format(a, "%s%s", s->checkout, rest))) {
        rest = strchr(rest + 1, '/');
    }
    if (!rest || survey_match(a, missed, "\\A/(?:usr|opt|etc|lib|bin)")) {
        return (guesses){0};
    }
    const char *folder = text_slice(a, missed, (size_t)(rest - missed));
    const char *home = path_below(folder, SANDBOX_ROOT "/" WORK_HOME);
    const char *top = text_format(a, "\"$PWD\"/%s", path_relative(a, s->folder, s->checkout));
    const char *reason = "the build files expect the project where its author keeps it";
    if (home && *home) {
        return patch_remedy(a, patch_linking_from_home(a, home, top), reason);
    }
    return strstr(buffer_text(&s->scripts), folder)
               ? patch_remedy(a, patch_replacing(a, folder, text_format(a, "'%s'", top)), reason)
               : (guesses){0};
}

/* `use` is how the build files begin the variable, such as "ENV{NAME". */
static guesses setting_to_folder_with(const survey *s, const char *use, const char *path)
{
    arena *a = s->a;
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
    return setting_to_folder_with(s, use, path);
}

guesses own_files_by_named_variable(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *name = survey_match(
        a, complaint,
        "\\A(?=.*\\b(?:set|defined?)\\b).*?\\b((?-i)[A-Z]\\w*_(?:ROOT|HOME|DIR|PATH))\\b");
    /* Only a file shows it: any package has folders such as include. */
    const char *use =
        name
            ? survey_match(a, buffer_text(&s->scripts),
                           text_format(a, "(?-i)\\$((?:ENV)?[({]%s[)}]/[\\w./-]*\\w\\.\\w+)", name))
            : NULL;
    return use ? setting_to_folder_with(s, text_slice(a, use, strcspn(use, ")}")), strchr(use, '/'))
               : (guesses){0};
}
