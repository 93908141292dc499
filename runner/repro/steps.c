#include "repro/steps.h"

#include <string.h>

#include "recipe/recipe.h"

static const char step_function[] = "step() {\n"
                                    "    printf '== %s\\n' \"$1\" >&2\n"
                                    "    shift\n"
                                    "    \"$@\" </dev/null\n"
                                    "}\n";

const char *steps_quote(arena *a, const char *text)
{
    if (!strchr(text, '\001')) {
        return text_quote(a, text);
    }
    buffer word = {0};
    for (const char *at = text; *at; at++) {
        const char *special = *at == '\001' ? "${" : *at == '\002' ? "}" : NULL;
        buffer_print(a, &word, "%s%.*s",
                     special                 ? special
                     : strchr("\\\"$`", *at) ? "\\"
                                             : "",
                     !special, at);
    }
    return text_format(a, "\"%s\"", word.data);
}

const char *steps_line(arena *a, const text_list *words)
{
    text_list quoted = {0};
    for (size_t i = 0; i < words->count; i++) {
        text_list_add(a, &quoted, steps_quote(a, words->items[i]));
    }
    return text_format(a, "%s\n", text_list_join(a, &quoted, " "));
}

static const char *step_line(arena *a, const char *name, text_list words)
{
    return words.count > 0 ? text_format(a, "step %s %s", name, steps_line(a, &words)) : "";
}

static text_list load_words(const workspace *w, const recipe_steps *steps)
{
    const char *script = w->order->build.check_load;
    text_list check = script ? recipe_shell(w->a, script) : steps->load;
    text_list building = workspace_environment(w, false);
    text_list loading = workspace_environment(w, true);
    text_list words = {0};
    text_list_add(w->a, &words, "env");
    for (size_t i = 0; i < loading.count; i++) {
        const char *entry = loading.items[i];
        text_list_add_all(w->a, &words, text_list_has(&building, entry) ? NULL : entry, NULL);
    }
    text_list_extend(w->a, &words, &check);
    return check.count > 0 ? words : check;
}

static const char *recipe_lines(const workspace *w, const char *recipe, error *err)
{
    build_order order = *w->order;
    order.build.recipe = recipe;
    workspace with = *w;
    with.order = &order;
    recipe_steps steps;
    if (!recipe_plan(&steps, &with, err)) {
        return NULL;
    }
    return text_format(w->a, "%s%s%s", step_line(w->a, "configure", steps.configure),
                       step_line(w->a, "build", steps.build),
                       step_line(w->a, "load", load_words(w, &steps)));
}

/* Without a recipe, it is `prepare` that makes the build files. */
static const char *either_recipe(const workspace *w, error *err)
{
    const char *cmake = recipe_lines(w, "cmake", err);
    const char *make = cmake ? recipe_lines(w, "make", err) : NULL;
    return make ? text_format(w->a, "if [ -e CMakeLists.txt ]; then\n%selse\n%sfi\n", cmake, make)
                : NULL;
}

const char *steps_text(const workspace *w, error *err)
{
    arena *a = w->a;
    const matrix_build *build = &w->order->build;
    const char *rest = build->recipe ? recipe_lines(w, build->recipe, err) : either_recipe(w, err);
    text_list fetch = {0};
    if (!rest || (build->fetch && !recipe_plan_fetch(&fetch, w, err))) {
        return NULL;
    }
    return text_format(
        a, "%s\ncd %s\n%s%s%s", step_function, steps_quote(a, workspace_inside(w, w->project)),
        step_line(a, "fetch", fetch),
        build->prepare ? step_line(a, "prepare", recipe_shell(a, build->prepare)) : "", rest);
}
