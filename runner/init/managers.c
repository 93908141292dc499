#include "init/managers.h"

#include <string.h>

static void add(const survey *s, guesses *all, line_kind kind, const char *text,
                const char *manager)
{
    LIST_ADD(s->a, all,
             (draft_line){.kind = kind,
                          .text = text,
                          .reason = text_format(
                              s->a, "does without %s; libraries come from build.packages", manager),
                          .supplies = true});
}

static void add_for_vcpkg(const survey *s, guesses *all)
{
    const char *scripts = buffer_text(&s->scripts);
    add(s, all, LINE_PREPARE,
        "find . \\( -name CMakeLists.txt -o -name '*.cmake' \\) -exec sed -i -E "
        "'s/(set ?\\( ?)CMAKE_TOOLCHAIN_FILE/\\1UNUSED_TOOLCHAIN_FILE/I' {} +",
        "vcpkg");
    if (strstr(scripts, "ENV{VCPKG_ROOT}")) {
        add(s, all, LINE_ENV, "VCPKG_ROOT=unused", "vcpkg");
    }
}

/* The project includes these files from its build tree, where it would have had them written. */
static void add_for_conan(const survey *s, guesses *all)
{
    arena *a = s->a;
    const char *scripts = buffer_text(&s->scripts);
    text_list files = survey_matches(a, scripts, "_BINARY_DIR\\}/(conan\\w*\\.cmake)");
    text_list commands = survey_matches(a, scripts, "^\\s*(conan_\\w+)\\s*\\(");
    if (files.count == 0 || commands.count == 0) {
        return;
    }
    add(s, all, LINE_PREPARE,
        text_format(a,
                    "mkdir -p build && for file in %s; do printf 'macro(%%s)\\nendmacro()\\n' %s "
                    ">build/$file; done",
                    text_list_join(a, &files, " "), text_list_join(a, &commands, " ")),
        "Conan");
}

guesses managers_left_out(const survey *s, const result *r)
{
    const char *scripts = buffer_text(&s->scripts);
    bool offline = r->cause == CAUSE_NETWORK_BLOCKED;
    guesses all = {0};
    if (!text_equal(s->recipe, "cmake")) {
        return all;
    }
    if ((offline || strcasestr(r->evidence, "vcpkg")) && strstr(scripts, "vcpkg.cmake")) {
        add_for_vcpkg(s, &all);
    }
    if (offline || strcasestr(r->evidence, "conan")) {
        add_for_conan(s, &all);
    }
    if ((offline || strcasestr(r->evidence, "hunter")) && strstr(scripts, "HunterGate(")) {
        add(s, &all, LINE_ARG, "-DHUNTER_ENABLED=OFF", "Hunter");
    }
    return all;
}
