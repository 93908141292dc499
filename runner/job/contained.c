#include "job/contained.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "container/container.h"
#include "container/engine.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/kit.h"
#include "sandbox/view.h"
#include "source/checkout.h"
#include "toolchain/toolchain.h"

/* What cusweep does in a container, or for one; see container/container.h. */

enum {
    SAMPLE_MS = 250,
    NOT_FOUND = 127
};

static const json_t *read_command(arena *a)
{
    buffer line = {0};
    char chunk[4096];
    for (ssize_t got; !text_ends(buffer_text(&line), "\n") &&
                      (got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk, sizeof chunk))) > 0;) {
        buffer_add(a, &line, chunk, (size_t)got);
    }
    return document_parse(a, buffer_text(&line));
}

/* Until the command ends, or whoever started the container has gone. */
static void watch(container_report *report, pid_t command, int signals)
{
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = signals, .events = POLLIN}};
    report->code = STATUS_SIGNAL + SIGKILL;
    while (!sources[0].revents) {
        if (poll(sources, COUNT_OF(sources), SAMPLE_MS) == 0) {
            long held = descendants_memory_kb();
            report->peak_kb = held > report->peak_kb ? held : report->peak_kb;
        }
        struct signalfd_siginfo info;
        if (sources[1].revents && read(signals, &info, sizeof info) < 0) {
            continue;
        }
        int wait_status = 0;
        for (pid_t ended; (ended = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
            if (ended == command) {
                report->code = process_code(wait_status);
                return;
            }
        }
    }
}

static bool run_command(container_report *report, const process_spec *command)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    /* An engine may be set up to put an init of its own above this process. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int signals = signalfd(-1, &endings, SFD_CLOEXEC);
    pid_t child = signals >= 0 ? process_start(command, STDOUT_FILENO) : -1;
    if (child < 0) {
        return false;
    }
    watch(report, child, signals);
    descendants_end();
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    report->cpu_s = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                    (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
    report->largest_kb = used.ru_maxrss;
    return true;
}

/* With its variables alone: the engine adds some of the machine's, such as its proxies. */
static bool take_command(process_spec *out, arena *a, const json_t *description)
{
    *out = (process_spec){0};
    record_from_json(out, a, description, container_command_fields);
    clearenv();
    for (size_t i = 0; i < out->env.count; i++) {
        putenv((char *)out->env.items[i]);
    }
    return out->argv.count > 0;
}

static int become(arena *a)
{
    process_spec command;
    if (take_command(&command, a, document_parse(a, getenv(CONTAINER_COMMAND)))) {
        process_become(&command, (const int[]){-1, -1, -1});
    }
    clearenv(); /* it points into the arena */
    return NOT_FOUND;
}

static int lead(arena *a)
{
    process_spec command;
    if (!take_command(&command, a, read_command(a))) {
        return STATUS_USAGE;
    }
    container_report report = {.code = NOT_FOUND,
                               .missing = !path_find_program(a, command.argv.items[0], NULL)};
    bool ran = report.missing || run_command(&report, &command);
    if (ran) {
        const json_t *said = document_own(a, record_to_json(&report, container_report_fields));
        fprintf(stderr, CONTAINER_REPORT "%s\n", document_dump(a, said));
    } else {
        fprintf(stderr, "cannot start %s: %s\n", command.argv.items[0], strerror(errno));
    }
    clearenv(); /* it points into the arena */
    return ran ? STATUS_OK : STATUS_NO_ANSWER;
}

/* The part of that which runs in the container. NULL on failure. */
static const json_t *contained_make_kit(arena *a, const json_t *question, error *err)
{
    build_order order = {0};
    record_from_json(&order.tools, a, json_object_get(question, "tools"), toolset_fields);
    const workspace w = {.a = a,
                         .order = &order,
                         .outside = SANDBOX_ROOT,
                         .inside = SANDBOX_ROOT,
                         .tools = order.tools};
    text_list self = carried_words(a, CARRIED_SELF);
    return kit_make_in_image(&w, &self, err) ? json_true() : NULL;
}

int inside_main(const text_list *arguments)
{
    static const struct {
        const char *name;
        const json_t *(*answer)(arena *a, const json_t *question, error *err);
    } tasks[] = {{INSIDE_FIND, image_find}, {INSIDE_KIT, contained_make_kit}};
    SCOPED_ARENA(a);
    error err = {0};
    const char *name = arguments->count > 0 ? arguments->items[0] : NULL;
    const char *question = arguments->count > 1 ? arguments->items[1] : NULL;
    if (text_equal(name, INSIDE_LEAD)) {
        return lead(a);
    }
    if (text_equal(name, INSIDE_BECOME)) {
        return become(a);
    }
    if (question && text_equal(name, INSIDE_RELAY)) {
        return file_send(STDOUT_FILENO, question, &err) ? STATUS_OK : STATUS_NO_ANSWER;
    }
    for (size_t i = 0; question && i < COUNT_OF(tasks); i++) {
        if (text_equal(tasks[i].name, name)) {
            container_answer(tasks[i].answer(a, document_parse(a, question), &err), &err);
            return STATUS_OK;
        }
    }
    fputs("cusweep: this is started in containers, not by hand\n", stderr);
    return STATUS_USAGE;
}

#define COVER WORK_KIT "/cover" /* mounted on a folder to hide it */

static result unavailable(const workspace *w, const error *err)
{
    return result_from_error(w->a, err, CAUSE_TOOLCHAIN_UNAVAILABLE);
}

/* `build.show`, and the mirrors without which git cannot read the checkout. */
static text_list shown_paths(const workspace *w)
{
    text_list shown = source_borrowed(w->a, &w->order->source);
    text_list_merge(w->a, &shown, &w->order->build.show);
    return shown;
}

/* Docker would make them as root, and the workspace could then not be removed. */
static bool make_mount_places(const workspace *w, error *err)
{
    text_list shown = shown_paths(w);
    bool made = folder_make(workspace_outside(w, WORK_CACHE), err);
    for (size_t i = 0; made && i < shown.count; i++) {
        const char *parent = path_parent(w->a, shown.items[i]);
        const char *below = path_below(parent, text_starts(parent, "/var/") ? "/var/tmp" : "/tmp");
        made = !below || folder_make(path_join(w->a, workspace_outside(w, WORK_TMP), below), err);
    }
    return made;
}

bool contained_furnish(result *failure, const workspace *w)
{
    arena *a = w->a;
    container_spec spec = {.home = &w->tools.cuda};
    carried_mount(a, &spec.mounts, w->outside, w->inside, true);
    const json_t *question =
        document_own(a, json_pack("{so}", "tools", record_to_json(&w->tools, toolset_fields)));
    error err;
    if (make_mount_places(w, &err) && container_ask(a, spec, INSIDE_KIT, question, &err)) {
        return true;
    }
    *failure = unavailable(w, &err);
    return false;
}

/* A list of folders with the image's in the place of the machine's. */
static void move_search(text_list *env, const workspace *w, const char *name, const char *otherwise)
{
    arena *a = w->a;
    if (workspace_variable(&w->order->build.env, name)) {
        return;
    }
    const char *ours = workspace_variable(env, name);
    const char *theirs = workspace_variable(&w->tools.cuda.variables, name);
    text_list folders = text_split(a, ours ? ours : "", ":");
    text_list kept = {0};
    for (size_t i = 0; i < folders.count; i++) {
        const toolchain *torch = &w->tools.torch;
        const char *folder = folders.items[i];
        if (path_below(folder, w->inside) || text_equal(folder, torch->cmake_prefix) ||
            (torch->kind && text_equal(folder, path_parent(a, torch->program)))) {
            text_list_add_once(a, &kept, folder);
        }
    }
    text_list_add_all(a, &kept, theirs && *theirs ? theirs : otherwise, NULL);
    if (ours || kept.count > 0) {
        text_list_add(a, env, text_format(a, "%s=%s", name, text_list_join(a, &kept, ":")));
    }
}

static text_list moved_environment(const workspace *w, const text_list *given)
{
    text_list env = {0};
    /* A rootless engine calls the user root, who still cannot give files away. */
    text_list_add(w->a, &env, "TAR_OPTIONS=--no-same-owner");
    text_list_extend(w->a, &env, given);
    move_search(&env, w, "PATH", "/usr/local/bin:/usr/bin:/bin");
    for (const char *const *name = workspace_search_variables; *name; name++) {
        move_search(&env, w, *name, NULL);
    }
    return env;
}

/* Hides what the sandbox would hide below a shown path. Other shown paths may lie in that again. */
static void cover_hidden(text_list *mounts, const workspace *w, const text_list *shown,
                         const char *path, const view_marks *marks)
{
    arena *a = w->a;
    const char *cover = workspace_outside(w, COVER);
    const char *real = path_real(a, path);
    const char *covered = NULL;
    error ignored; /* the engine then refuses the mount */
    for (const view_mark *m = marks->items; real && m < marks->items + marks->count; m++) {
        const char *below = path_below(m->path, real);
        if (m->kind != MARK_HIDDEN || !below || !*below ||
            (covered && path_below(m->path, covered))) {
            continue;
        }
        covered = m->path;
        const char *place = path_join(a, path, below);
        folder_make(cover, &ignored);
        carried_mount(a, mounts, path_is_folder(m->path) ? cover : "/dev/null", place, false);
        for (size_t i = 0; i < shown->count; i++) {
            const char *within = path_below(shown->items[i], place);
            if (within) {
                folder_make(path_join(a, cover, within), &ignored);
            }
        }
    }
}

static void add_shown(text_list *mounts, const workspace *w)
{
    const text_list shown = shown_paths(w);
    const view_marks marks =
        w->order->build.show.count > 0 ? view_changes(view_of(w)) : (view_marks){0};
    for (size_t i = 0; i < shown.count; i++) {
        if (path_exists(shown.items[i])) {
            carried_mount(w->a, mounts, shown.items[i], shown.items[i], false);
            cover_hidden(mounts, w, &shown, shown.items[i], &marks);
        }
    }
}

static text_list step_mounts(const workspace *w)
{
    arena *a = w->a;
    text_list mounts = {0};
    const char *tmp = workspace_outside(w, WORK_TMP);
    carried_mount(a, &mounts, w->outside, w->inside, true);
    /* What is mounted from the workspace is mounted in its own place too. One step then cannot
     * replace it with a link, which the engine would follow on the machine for the next. */
    carried_mount(a, &mounts, tmp, workspace_inside(w, WORK_TMP), true);
    carried_mount(a, &mounts, tmp, "/tmp", true);
    carried_mount(a, &mounts, tmp, "/var/tmp", true);
    carried_mount(a, &mounts, workspace_outside(w, WORK_KIT), workspace_inside(w, WORK_KIT), false);
    carried_mount(a, &mounts, workspace_outside(w, WORK_KIT "/bin/nvcc"),
                  path_join(a, w->tools.cuda.bin, "nvcc"), false);
    if (w->order->cache) {
        carried_mount(a, &mounts, w->order->cache, workspace_inside(w, WORK_CACHE), true);
    }
    add_shown(&mounts, w);
    return mounts;
}

static container_spec describe(const workspace *w, const process_spec *step)
{
    return (container_spec){.home = &w->tools.cuda,
                            .mounts = step_mounts(w),
                            .network = w->order->build.network,
                            .command = {.argv = step->argv,
                                        .folder = workspace_inside(w, w->project),
                                        .env = moved_environment(w, &step->env)}};
}

bool contained_shell(process_spec *shell, const workspace *w, bool terminal, error *err)
{
    const container_spec spec = describe(w, shell);
    return container_attended(shell, w->a, &spec, terminal, err);
}

bool contained_run(int *code, result *failure, usage *used, supervisor *boss, const workspace *w,
                   const process_spec *step)
{
    error err;
    const container_spec spec = describe(w, step);
    container *c = container_start(w->a, &spec, &err);
    if (!c) {
        *failure = unavailable(w, &err);
        return false;
    }
    const process_spec relay = container_relay(c);
    *code = supervise_run(boss, &relay);
    container_report report;
    bool ran = container_finish(&report, c, *code == SUPERVISE_STOPPED, &err);
    used->cpu_s += report.cpu_s;
    used->largest_kb = report.largest_kb > used->largest_kb ? report.largest_kb : used->largest_kb;
    boss->peak_kb = report.peak_kb > boss->peak_kb ? report.peak_kb : boss->peak_kb;
    if (*code < 0) {
        return true;
    }
    if (*code > 0) {
        *failure =
            result_from_cause(CAUSE_WORKER_LOST, "the container's output was lost", "Run again.");
    } else if (!ran) {
        *failure = unavailable(w, &err);
    } else if (report.missing) {
        *failure = result_from_cause(CAUSE_TOOL_MISSING,
                                     text_format(w->a, "the image %s has no %s on its PATH",
                                                 spec.home->image, step->argv.items[0]),
                                     "Add it to the image, or choose another build.recipe.");
    } else {
        *code = (int)report.code;
        return true;
    }
    return false;
}
