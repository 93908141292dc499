/* A shell in a build's workspace. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "build/sandbox.h"
#include "build/secrets.h"
#include "repro/repro.h"
#include "repro/steps.h"
#include "repro/terminal.h"

static bool add_build_command(const workspace *w, error *err)
{
    const char *steps = steps_text(w, err);
    const char *text = steps ? text_format(w->a, "#!/bin/sh\nset -e\n%s", steps) : NULL;
    const char *path = workspace_outside(w, WORK_KIT "/bin/" REPRO_BUILD_COMMAND);
    return text && file_write(path, text, strlen(text), err) &&
           (chmod(path, 0755) == 0 || error_system(err, "cannot make %s", path));
}

static process_spec describe_shell(const workspace *w)
{
    arena *a = w->a;
    process_spec spec = {.env = workspace_environment(w, false),
                         .folder = workspace_outside(w, w->project)};
    text_list secrets = secrets_environment(a, &w->order->build);
    text_list_extend(a, &spec.env, &secrets);
    bool live = terminal_is_present();
    if (live) {
        const char *term = getenv("TERM");
        text_list_add_all(a, &spec.env,
                          text_format(a, "PS1=(%s) \\W \\$ ", w->order->cells.items[0]),
                          term ? text_format(a, "TERM=%s", term) : NULL, NULL);
    }
    text_list sandbox = w->order->sandbox ? sandbox_command(w) : (text_list){0};
    for (size_t i = 0; i < sandbox.count; i++) {
        /* It has a session and a terminal of its own already, and needs them for Ctrl-C. */
        if (!live || !text_equal(sandbox.items[i], "--new-session")) {
            text_list_add(a, &spec.argv, sandbox.items[i]);
        }
    }
    /* Not the user's own shell: its start-up files would undo the variables. */
    text_list_add_all(a, &spec.argv, "/bin/sh", "-c",
                      "command -v bash >/dev/null && exec bash --norc; PS1='$ ' exec sh", NULL);
    return spec;
}

bool repro_shell(int *code, const repro_case *c, const char *folder, error *err)
{
    SCOPED_ARENA(a);
    workspace w = workspace_at(a, &c->order, folder);
    if (!workspace_fill(&w, err) || !add_build_command(&w, err)) {
        return false;
    }
    process_spec spec = describe_shell(&w);
    return terminal_run(code, &spec, err);
}
