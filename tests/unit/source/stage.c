#include "stage.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "source/source.h"

static const char functions[] = "commit() { echo \"$2\" >\"$1/file\"; git -C \"$1\" add -A; git -C "
                                "\"$1\" commit -qm \"$2\"; }\n"
                                "new() { git init -q \"$1\"; commit \"$1\" \"$1\"; }\n";

static const char settings[] = "[user]\nname = Ada\nemail = ada@example.org\n"
                               "[init]\ndefaultBranch = main\n"
                               "[protocol \"file\"]\nallow = always\n"
                               "[advice]\ndetachedHead = false\n";

int stage_setup(void **state)
{
    static const char *const inherited[] = {
        "GIT_DIR",  "GIT_WORK_TREE",    "GIT_INDEX_FILE",   "GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME",
        "SUDO_UID", "GIT_CONFIG_COUNT", "GITHUB_WORKSPACE", "CI_PROJECT_DIR"};
    arena *a = arena_new();
    playground *s = arena_alloc(a, 1, sizeof *s);
    *s = (playground){a, path_join(a, path_real(a, unit_folder(a)), "with space")};
    *state = s;
    unit_file(a, s->root, ".gitconfig", settings);
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        unsetenv(inherited[i]);
    }
    setenv("HOME", s->root, 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    shell(s, "git init -q origin; commit origin one; git -C origin tag -am release v1\n"
             "commit origin two");
    return 0;
}

int stage_teardown(void **state)
{
    arena_free(((playground *)*state)->a);
    return 0;
}

const char *shell(const playground *s, const char *script)
{
    process_spec spec = {.folder = s->root};
    const char *output = NULL;
    text_list_add_all(s->a, &spec.argv, "sh", "-ec", text_format(s->a, "%s%s", functions, script),
                      NULL);
    if (process_capture(&output, s->a, &spec) != 0) {
        fail_msg("%s\n%s", script, output);
    }
    return text_trim(s->a, output);
}

static bool resolve(source *out, const playground *s, source_request request, error *err)
{
    request.url = strchr(request.url, ':') ? request.url : path_join(s->a, s->root, request.url);
    request.state = path_join(s->a, s->root, request.state ? request.state : "state");
    request.mirrors = path_join(s->a, request.state, "mirrors");
    request.subdir = request.subdir ? request.subdir : "";
    return source_resolve(out, s->a, &request, err);
}

source resolved(const playground *s, source_request request)
{
    source direct;
    source carried = {0};
    error err;
    if (!resolve(&direct, s, request, &err)) {
        fail_msg("%s", err.text);
    }
    record_from_json(&carried, s->a, document_own(s->a, record_to_json(&direct, source_fields)),
                     source_fields);
    return carried;
}

const char *refused(const playground *s, source_request request, status expected)
{
    source ignored;
    error err;
    assert_false(resolve(&ignored, s, request, &err));
    assert_int_equal(err.status, expected);
    return text_copy(s->a, err.text);
}

void check_out(const playground *s, const source *pinned)
{
    error err;
    if (!source_checkout(pinned, path_join(s->a, s->root, "out"), &err)) {
        fail_msg("%s", err.text);
    }
}
