/* Recipes: the commands that build a kind of project. */
#ifndef CUSWEEP_RECIPE_RECIPE_H
#define CUSWEEP_RECIPE_RECIPE_H

#include "sandbox/workspace.h"

typedef struct {
    text_list configure; /* may be empty; nothing that it compiles is the project's */
    text_list build;
    text_list load;          /* the load check when the matrix file has none; may be empty */
    const char *products;    /* the folder of the workspace that holds what was built */
    const char *cmake_tree;  /* the folder that `configure` fills, or NULL */
    bool tests_apart;        /* `build` runs no configure tests, so all that it compiles counts */
    const char *cuda_switch; /* how to make this project build its CUDA code, or NULL */
} recipe_steps;

/* The recipe that fits the files in a project's folder, or NULL. */
const char *recipe_detect(arena *a, const char *folder);

/* All that fit, the likeliest first. */
text_list recipe_candidates(arena *a, const char *folder);

/* The steps of the order's recipe or, where it names none, of the one that fits. */
bool recipe_plan(recipe_steps *out, const workspace *w, error *err);

/* A shell command that stops at its first failing line. */
text_list recipe_shell(arena *a, const char *script);

/* The command of `build.fetch`. */
bool recipe_plan_fetch(text_list *out, const workspace *w, error *err);

/* By the name of a file: whether it may say how to build; whether it is C, C++ or CUDA. */
bool recipe_is_build_file(const char *path);
bool recipe_is_source(const char *path);

/* A build file without what follows each # that starts a word. */
const char *recipe_without_comments(arena *a, const char *text);

#endif
