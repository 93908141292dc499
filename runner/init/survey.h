/* What a project's files say: its settings and what it includes. */
#ifndef CUSWEEP_INIT_SURVEY_H
#define CUSWEEP_INIT_SURVEY_H

#include "base/map.h"
#include "init/ways.h"

/* Shell patterns for the names of folders that hold copies of other projects. */
#define VENDOR_FOLDERS                                                                             \
    "third?([-_])party|3rd?([-_])party|extern?(al)?(s)|tpl?(s)|vendor|dep?(?(end)s)"

enum {
    LARGEST_TEXT = 1 << 20 /* of the files that are read */
};

typedef enum {
    BY_CMAKE,
    BY_MESON,
    BY_MAKE,
    BY_VARIABLE,
    BY_CONFIGURE /* its name is enable-X or with-X */
} setting_form;

typedef struct {
    const char *name;
    const char *value; /* the default; "" where none is known */
    setting_form form;
    bool vendored; /* it was first met in a copy of another project */
} setting;

typedef struct {
    arena *a;
    const char *checkout, *folder, *recipe;
    const char *file; /* as the way has it */
    buffer
        manual; /* its README and their like, and the lines of its shell scripts that call nvcc */
    buffer further_manual; /* its pages on installing, and how its CI and images build it */
    buffer scripts;        /* the build files of that recipe, without their comments */
    struct {
        setting *items;
        size_t count;
    } settings;
    text_map *names;
    text_list cuda_libraries; /* the packages of those that it includes or links */
    text_list requirements;   /* of pyproject.toml's build-system */
    text_list loaders;        /* Python files that have torch build an extension as they run */
    text_list loose_sources;  /* .cu files */
    text_list kernel_sources; /* those of them that define a kernel */
    text_list included;       /* the names of those that another file includes */
    text_list makefiles, cmake_lists;
    size_t sources; /* of any language, with their headers */
    bool without_build_files;
    bool mentions_torch;
    bool has_leftovers; /* objects, or the compiler's lists of their headers */
    bool met_nvcc;      /* in some trial, so one that plans no call of it lacks a switch */
    bool starts_cmake;  /* its Python build does */
} survey;

survey survey_read(arena *a, const char *checkout, const way *one);

/* Adds the options in the text of a CMakeCache.txt, which also has those that macros declare. */
void survey_learn(survey *s, const char *cache);

/* The text of a file at the project's top, or of the one that stands in for it; "" without it. */
const char *survey_file(const survey *s, const char *name);

/* The same for any file below `root`. */
const char *survey_text(arena *a, const char *root, const char *relative);

/* Adds the text of a folder's README and its like. */
void survey_add_manual(arena *lasting, buffer *manual, const char *folder);

/* Whether the last part of a path fits an extended shell pattern, in any case. */
bool survey_named_like(const char *path, const char *names);

/* The first group of the first match of a pattern as diagnose/pattern.h takes it, or NULL. */
const char *survey_match(arena *a, const char *text, const char *expression);

/* The first group of every match, each once. */
text_list survey_matches(arena *a, const char *text, const char *expression);

/* The pattern for a call of torch's loader, by the names that this Python text has for it. */
const char *survey_call_of_load(arena *a, const char *text);

bool survey_builds_wheel(const survey *s);

#endif
