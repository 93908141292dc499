/* A shell in a build's workspace. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "build/contained.h"
#include "build/sandbox.h"
#include "build/secrets.h"
#include "repro/repro.h"
#include "repro/steps.h"
#include "repro/terminal.h"
#include "toolchain/engine.h"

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
        text_list_add_all(a, &spec.env, text_format(a, "PS1=(%s) \\W \\$ ", w->order->cell),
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

/* As a container's first process, a shell may ignore the signal that ends the engine. */
static bool run_contained(int *code, process_spec spec, const workspace *w, error *err)
{
    if (!contained_shell(&spec, w, terminal_is_present(), err)) {
        return false;
    }
    const text_list words = spec.argv;
    const char *name = text_format(w->a, "cusweep-%ld-%lx", (long)getpid(), (long)time(NULL));
    spec.argv = (text_list){0};
    text_list_add_all(w->a, &spec.argv, words.items[0], words.items[1], "--name", name, NULL);
    text_list_extend(w->a, &spec.argv, &(text_list){words.items + 2, words.count - 2});
    bool ran = terminal_run(code, &spec, err);
    if (ran && *code > STATUS_SIGNAL) {
        engine_remove(words.items[0], name);
    }
    return ran;
}

bool repro_shell(int *code, const repro_case *c, const char *folder, error *err)
{
    SCOPED_ARENA(a);
    workspace w = workspace_at(a, &c->order, folder);
    bool contained = w.tools.cuda.image;
    result why;
    if (!workspace_fill(&w, err)) {
        const error first = *err;
        bool checked_out = path_exists(workspace_outside(&w, WORK_KIT));
        return !checked_out && first.system_code != ENOSPC &&
               error_set(err, first.status,
                         "%s; name the matrix file after the cell to fetch it again", first.text);
    }
    if (contained && !contained_furnish(&why, &w)) {
        return error_set(err, STATUS_NO_ANSWER, "%s", why.evidence);
    }
    process_spec spec = describe_shell(&w);
    return add_build_command(&w, err) &&
           (contained ? run_contained(code, spec, &w, err) : terminal_run(code, &spec, err));
}
