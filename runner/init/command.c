#include "init/command.h"

#include <string.h>

#include "base/file.h"
#include "init/dependencies.h"

/* The file may go on to use the extension, and a build sees no GPU. */
#define LOADING                                                                                    \
    "PYTHONPATH=\"$PWD:$PYTHONPATH\" python -c '\n"                                                \
    "import importlib, os, runpy, sys, torch, torch.utils.cpp_extension\n"                         \
    "def without_gpu(*words): sys.exit()\n"                                                        \
    "torch.cuda.is_available = lambda: True\n"                                                     \
    "torch._C._cuda_init = without_gpu\n"                                                          \
    "sys.argv.pop(0)\n"                                                                            \
    "%s%s%s' %s"

enum {
    MOST_LOOSE_SOURCES = 4
};

/* All of them, where each is included somewhere. */
static text_list not_included(const survey *s, const text_list *all)
{
    text_list units = {0};
    EACH(path, all) {
        text_list_add_all(s->a, &units,
                          text_list_has(&s->included, path_name(*path)) ? NULL : *path, NULL);
    }
    return units.count > 0 ? units : *all;
}

/* Few enough for a trial to see them all: one that it did not see might not be meant to compile by
 * itself, and would fail every cell. */
static const char *command_for_loose_sources(const survey *s, const text_list *all)
{
    arena *a = s->a;
    const text_list units = not_included(s, all);
    text_list sources = {0};
    for (size_t depth = 1; sources.count == 0 && units.count > 0; depth++) {
        EACH(path, &units) {
            if (text_split(a, *path, "/").count == depth) {
                text_list_add(a, &sources, text_quote(a, text_format(a, "./%s", *path)));
            }
        }
    }
    text_list_sort(&sources);
    sources.count = sources.count < MOST_LOOSE_SOURCES ? sources.count : MOST_LOOSE_SOURCES;
    buffer flags = {0};
    static const char *const usual[] = {"include", "inc", "src", "common"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (path_exists(path_join(a, s->folder, usual[i]))) {
            buffer_print(a, &flags, " -I%s", usual[i]);
        }
    }
    text_list calls =
        survey_matches(a, buffer_text(&s->manual), "\\bnvcc( [^\\n]*\\.cu\\b[^\\n]*| -[^\\n]*)");
    text_list shown =
        survey_matches(a, calls.count > 0 ? calls.items[0] : "",
                       " ((?-i)-D\\w+(?:=\\w+)?|--?std[= "
                       "]c\\+\\+\\d\\d|--?(?:expt-[a-z-]+|extended-lambda)|-rdc=true)(?!\\S)");
    EACH(flag, &shown) {
        buffer_print(a, &flags, " %s", *flag);
    }
    return text_format(a, "for source in %s; do nvcc -c -I.%s \"$source\" -o \"$source.o\"; done",
                       text_list_join(a, &sources, " "), buffer_text(&flags));
}

/* The subscript that calls the function in which the file calls `load`, unless the file does so
 * itself; or "". */
static const char *call_of_lazy_loader(arena *a, const char *text)
{
    const char *name = survey_match(a, text,
                                    text_format(a,
                                                "^def (\\w+)\\((?:\\w+ ?=[^,()]*,? ?)*\\)[^\\n]*:"
                                                "(?:(?!\\n[^\\s#]).)*?%s",
                                                survey_call_of_load(a, text)));
    return name && !survey_match(a, text, text_format(a, "^(?:[\\w.]+ ?= ?)?%s\\(", name))
               ? text_format(a, "[\"%s\"]()", name)
               : "";
}

/* A package that imports the file would meet it half run. */
static const char *running_loader(const survey *s, const char *file, const char *text,
                                  const char *module)
{
    arena *a = s->a;
    if (!module) {
        return "runpy.run_path(sys.argv[0])";
    }
    const char *name = text_replace(a, module, "/", ".");
    const char *package =
        survey_text(a, s->folder, path_join(a, path_parent(a, file), "__init__.py"));
    bool imported =
        survey_match(a, package, text_format(a, "^from [\\w.]*\\.%s import", path_name(module))) &&
        survey_match(a, text, "^from \\.");
    return text_format(a,
                       imported ? "vars(importlib.import_module(\"%s\"))"
                                : "runpy.run_path(sys.argv[0], run_name=\"%s\")",
                       name);
}

/* It is run from where the sources that it names are found. */
static const char *command_for_loader(const survey *s, const char *file)
{
    arena *a = s->a;
    const char *own = path_parent(a, file);
    const char *text = survey_text(a, s->folder, file);
    const char *named = survey_match(a, text, "'(\\w[\\w./-]*\\.(?:cu|cpp|cc))'");
    bool from_its_own = named && !path_exists(path_join(a, s->folder, named)) &&
                        path_exists(path_join(a, path_join(a, s->folder, own), named));
    const char *script = text_format(a, "./%s", from_its_own ? path_name(file) : file);
    /* In a package, it may import its neighbours. */
    const char *top = own;
    while (!text_equal(top, ".") &&
           path_exists(path_join(a, path_join(a, s->folder, top), "__init__.py"))) {
        top = path_parent(a, top);
    }
    /* Python needs no __init__.py for one. */
    top = text_equal(top, own) && survey_match(a, text, "^from \\.") ? path_parent(a, top) : top;
    const char *module = survey_match(a, text_equal(top, ".") ? file : path_below(file, top),
                                      "\\A(\\w+(?:/\\w+)+)\\.py\\z");
    const char *imports = path_relative(a, path_absolute(a, s->folder, from_its_own ? own : "."),
                                        path_absolute(a, s->folder, top));
    /* That folder comes after the import of torch, since it may hold one of that name. */
    bool apart = !text_equal(imports, ".") && survey_match(a, imports, "\\A[\\w./-]+\\z");
    return text_format(
        a, "%s" LOADING,
        from_its_own ? text_format(a, "cd %s\n", text_quote(a, text_format(a, "./%s", own))) : "",
        apart ? text_format(a, "sys.path.insert(0, os.path.abspath(\"%s\"))\n", imports) : "",
        running_loader(s, file, text, module), call_of_lazy_loader(a, text), text_quote(a, script));
}

draft draft_with_command(const survey *s, draft d)
{
    arena *a = s->a;
    draft_line line = {.kind = LINE_COMMAND};
    if (*survey_file(s, "Cargo.toml")) {
        d = draft_with(a, &d,
                       (draft_line){.kind = LINE_FETCH,
                                    .text = "cargo fetch",
                                    .reason = "downloads the crates"});
        d = draft_with_packages(a, d, "rust", "a build cannot use rustup's, which is in your home");
        line.text = "cargo build --release --offline";
        line.reason = "the project has a Cargo.toml";
    } else if (s->file && survey_named_like(s->file, "SConstruct")) {
        d = draft_with_packages(a, d, "scons", "the project is built with it");
        line.text = "scons -j $CUSWEEP_JOBS";
        line.reason = "the project has an SConstruct";
    } else if (s->file) {
        if (strstr(survey_text(a, s->folder, s->file), "\r\n")) {
            d = draft_with(a, &d,
                           (draft_line){.kind = LINE_PREPARE,
                                        .text = text_format(a, "sed -i 's/\\r$//' ./%s", s->file),
                                        .reason = "the script has the line endings of Windows"});
        }
        bool runs = path_is_program(path_join(a, s->folder, s->file));
        line.text = text_format(a, "%s./%s", runs ? "" : "bash ", s->file);
        line.reason = "the project's own script";
    } else if (s->loaders.count > 0) {
        line.text = command_for_loader(s, s->loaders.items[0]);
        line.reason = "this file has torch build the extension as it is imported";
        d.torch = true;
    } else {
        line.text = command_for_loose_sources(s, &s->loose_sources);
        line.reason = "no build files were recognised, so the topmost sources are compiled singly";
        d.torch = s->mentions_torch;
    }
    return draft_with(a, &d, line);
}

static void offer_instead(const survey *s, drafts *out, const draft *d, const char *command,
                          const char *reason)
{
    const draft_line other = {.kind = LINE_COMMAND, .text = command, .reason = reason};
    EACH(line, d) {
        if (line->kind == LINE_COMMAND && !text_equal(line->text, command)) {
            LIST_ADD(s->a, out, draft_replacing(s->a, d, line, other));
        }
    }
}

void offer_other_command(const survey *s, drafts *out, const draft *d)
{
    if (s->without_build_files && s->kernel_sources.count > 0) {
        offer_instead(
            s, out, d, command_for_loose_sources(s, &s->kernel_sources),
            "no build files were recognised, so sources with kernels are compiled singly");
    }
}

/* Without its targets. NULL where it names a source that is not there. */
static const char *call_for_any_target(const survey *s, const char *call)
{
    arena *a = s->a;
    const text_list words = text_split(a, call, " ");
    text_list kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (survey_match(a, word, "\\.(?:cu|cpp|cc|c)\\z") &&
            path_glob(a, path_join(a, s->folder, word)).count == 0) {
            return NULL;
        }
        if (survey_match(a, word, "\\A--?(?:arch|code|gencode|gpu-\\w+|generate-code)(?:=|\\z)")) {
            i += !strchr(word, '=');
        } else {
            text_list_add(a, &kept, word);
        }
    }
    return text_list_join(a, &kept, " ");
}

void offer_documented_command(const survey *s, drafts *out, const draft *d)
{
    const text_list calls = survey_matches(
        s->a, s->without_build_files ? buffer_text(&s->manual) : "",
        "^[\\t\\x20$>`!]*(nvcc(?=[^\\n]*\\.cu\\b)(?:\\x20+[\\w./=,+*-]+)+)[\\x20`\\r]*$");
    EACH(call, &calls) {
        const char *command = call_for_any_target(s, *call);
        if (command) {
            offer_instead(s, out, d, command, "the project's instructions build it so");
            return;
        }
    }
}

void offer_relocatable_command(const survey *s, drafts *out, const draft *d, const char *said)
{
    arena *a = s->a;
    if (!s->without_build_files || !strstr(said, "Unresolved extern function")) {
        return;
    }
    EACH(line, d) {
        if (line->kind == LINE_COMMAND && !strstr(line->text, "-rdc")) {
            draft_line other = *line;
            other.text = text_replace(a, line->text, "nvcc -c ", "nvcc -c -rdc=true ");
            LIST_ADD(a, out, draft_replacing(a, d, line, other));
        }
    }
}
