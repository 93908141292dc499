/* What a project's files say: where and how it is built, its settings, and what it includes. */
#ifndef CUSWEEP_INIT_SURVEY_H
#define CUSWEEP_INIT_SURVEY_H

#include "base/map.h"

typedef struct {
    const char *subdir, *recipe;
    size_t sources; /* .cu files below it */
    bool near;      /* it is at or below the folder that the user named */
} way;

typedef struct {
    way *items;
    size_t count;
} ways;

/* The ways in which its CUDA code may be built, the likeliest first. `focus` is a folder in it. */
ways survey_ways(arena *a, const char *checkout, const char *focus);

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
} setting;

typedef struct {
    arena *a;
    const char *folder, *recipe;
    buffer scripts; /* the build files of that recipe, without their comments */
    struct {
        setting *items;
        size_t count;
    } settings;
    text_map *names;
    text_list cuda_libraries; /* the packages of those that it includes or links */
    text_list requirements;   /* of pyproject.toml's build-system */
    text_list loaders;        /* Python files that have torch build an extension as they run */
    text_list loose_sources;  /* .cu files */
    bool mentions_torch;
    bool starts_cmake; /* its Python build does */
} survey;

survey survey_read(arena *a, const char *folder, const char *recipe);

/* Adds the options in the text of a CMakeCache.txt, which also has those that macros declare. */
void survey_learn(survey *s, const char *cache);

/* The text of a file at the project's top; "" without it. */
const char *survey_file(const survey *s, const char *name);

/* The first group of the first match of a pattern as diagnose/pattern.h takes it, or NULL. */
const char *survey_match(arena *a, const char *text, const char *expression);

#endif
