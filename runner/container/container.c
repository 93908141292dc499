#include "container/container.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "container/engine.h"

#define ANSWER "\ncusweep-answer "

enum {
    HURRIED_S = 1,
    PATIENCE_S = 60,
    ASK_TIMEOUT_S = 600
};

const field container_command_fields[] = {
    FIELD(process_spec, argv, TEXTS),
    FIELD(process_spec, folder, TEXT),
    FIELD(process_spec, env, TEXTS),
    {0},
};

const field container_report_fields[] = {
    FIELD(container_report, code, LONG),    FIELD(container_report, missing, FLAG),
    FIELD(container_report, cpu_s, DOUBLE), FIELD(container_report, largest_kb, LONG),
    FIELD(container_report, peak_kb, LONG), {0},
};

struct container {
    arena *a;
    const char *engine, *name, *image;
    int lifeline; /* the engine's standard input */
    int output;
    int said; /* a file with its standard error */
};

/* The engine's command up to the image. */
static bool add_options(text_list *out, arena *a, const container_spec *spec, error *err)
{
    const char *engine = engine_find(a, err);
    const char *user = engine ? engine_user(a, engine, err) : NULL;
    if (!user) {
        return false;
    }
    /* Relabelling for SELinux would change the machine's own files. */
    text_list_add_all(a, out, engine, "run", "--rm", "--interactive", "--pull=never", "--read-only",
                      "--log-driver=none", "--cap-drop=ALL", "--security-opt=no-new-privileges",
                      "--security-opt=label=disable", "--label=cusweep", "--workdir=/",
                      spec->network ? "--network=host" : "--network=none",
                      text_format(a, "--user=%s", user), NULL);
    text_list_extend(a, out, &spec->mounts);
    return carried_bring(a, out, CARRIED_SELF, process_own_path(a), err);
}

static void add_task(text_list *words, arena *a, const toolchain *home, const char *task)
{
    text_list self = carried_words(a, CARRIED_SELF);
    /* By its id, so that a name which moves on during a sweep changes nothing. */
    text_list_add_all(a, words, "--entrypoint", self.items[0], home->image_id, NULL);
    text_list_extend(a, words, &(text_list){self.items + 1, self.count - 1});
    text_list_add_all(a, words, INSIDE_COMMAND, task, NULL);
}

static const char *command_text(arena *a, const container_spec *spec)
{
    process_spec command = spec->command;
    command.env = (text_list){0};
    text_list_extend(a, &command.env, &spec->home->variables);
    text_list_extend(a, &command.env, &spec->command.env);
    return document_dump(a, document_own(a, record_to_json(&command, container_command_fields)));
}

bool container_attended(process_spec *out, arena *a, const container_spec *spec, bool terminal,
                        error *err)
{
    *out = (process_spec){.folder = "/", .clear_env = true};
    if (!add_options(&out->argv, a, spec, err)) {
        return false;
    }
    text_list_add_all(a, &out->argv, "--env=" CONTAINER_COMMAND, terminal ? "--tty" : NULL, NULL);
    add_task(&out->argv, a, spec->home, INSIDE_BECOME);
    for (char **entry = environ; *entry; entry++) {
        text_list_add(a, &out->env, *entry);
    }
    text_list_add(a, &out->env, text_format(a, CONTAINER_COMMAND "=%s", command_text(a, spec)));
    return true;
}

static _Noreturn void become_engine(const text_list *words, const int streams[3])
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    process_become(&(process_spec){.argv = *words}, streams);
}

/* As an orphan that this process does not adopt, where it would be killed at the end of a step. */
static bool start_detached(const text_list *words, const int streams[3])
{
    int adopting = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopting);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    pid_t between = process_fork(0);
    if (between == 0) {
        pid_t engine = process_fork(0);
        if (engine == 0) {
            become_engine(words, streams);
        }
        _exit(engine < 0 ? errno : 0);
    }
    int code = between > 0 ? process_wait(between) : -1;
    int reason = code < 0 ? errno : code;
    prctl(PR_SET_CHILD_SUBREAPER, adopting);
    errno = reason;
    return code == 0;
}

static void close_all(const container *c)
{
    close(c->lifeline);
    close(c->output);
    close(c->said);
}

static bool connect_engine(container *c, const text_list *words)
{
    /* A socket, because writing to a pipe that the engine has left would end this process. */
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    c->said = memfd_create("engine", MFD_CLOEXEC);
    bool started = c->said >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0 &&
                   pipe2(output, O_CLOEXEC) == 0 &&
                   start_detached(words, (const int[]){input[0], output[1], c->said});
    int reason = errno;
    close(input[0]);
    close(output[1]);
    c->lifeline = input[1];
    c->output = output[0];
    errno = reason;
    return started;
}

/* An engine that does not take it has failed, and says why at its end. */
static void send_command(const container *c, const container_spec *spec)
{
    const char *line = text_format(c->a, "%s\n", command_text(c->a, spec));
    for (ssize_t sent = 0; *line && sent >= 0; line += sent > 0 ? sent : 0) {
        sent = TEMP_FAILURE_RETRY(send(c->lifeline, line, strlen(line), MSG_NOSIGNAL));
    }
}

container *container_start(arena *a, const container_spec *spec, error *err)
{
    text_list words = {0};
    if (!add_options(&words, a, spec, err)) {
        return NULL;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    container *c = arena_alloc(a, 1, sizeof *c);
    *c = (container){.a = a,
                     .engine = words.items[0],
                     .image = spec->home->image,
                     .name = text_format(a, "cusweep-%ld-%lx%08lx", (long)getpid(),
                                         (long)now.tv_sec, now.tv_nsec)};
    text_list_add_all(a, &words, "--name", c->name, NULL);
    add_task(&words, a, spec->home, INSIDE_LEAD);
    if (!connect_engine(c, &words)) {
        error_describe_system(err, "cannot start %s", c->engine);
        close_all(c);
        return NULL;
    }
    send_command(c, spec);
    return c;
}

process_spec container_relay(const container *c)
{
    process_spec relay = {0};
    text_list_add_all(c->a, &relay.argv, process_own_path(c->a), INSIDE_COMMAND, INSIDE_RELAY,
                      text_format(c->a, "/proc/%ld/fd/%d", (long)getpid(), c->output), NULL);
    return relay;
}

/* The engine holds the pipe until it has removed the container. */
static bool await_engine(const container *c, double seconds)
{
    for (double deadline = process_clock() + seconds; process_clock() < deadline;) {
        char discarded[65536];
        if (poll(&(struct pollfd){.fd = c->output, .events = POLLIN}, 1, 50) > 0 &&
            read(c->output, discarded, sizeof discarded) == 0) {
            return true;
        }
    }
    return false;
}

bool container_finish(container_report *out, container *c, bool hurry, error *err)
{
    arena *a = c->a;
    shutdown(c->lifeline, SHUT_WR);
    await_engine(c, hurry ? HURRIED_S : PATIENCE_S);
    const char *said = file_read(a, NULL, text_format(a, "/proc/self/fd/%d", c->said), err);
    close_all(c);
    const json_t *report =
        document_parse(a, said ? text_after(a, said, CONTAINER_REPORT, "\n") : NULL);
    *out = (container_report){0};
    record_from_json(out, a, report, container_report_fields);
    if (report) {
        return true;
    }
    if (!hurry) {
        engine_remove(c->engine, c->name);
    }
    return said && error_set(err, STATUS_NO_ANSWER, "%s could not run a container of %s: %s",
                             path_name(c->engine), c->image, engine_reason(a, said));
}

/* False when the engine failed. */
static bool capture(int *code, const char **output, arena *a, const container_spec *spec,
                    error *err)
{
    container *c = container_start(a, spec, err);
    if (!c) {
        return false;
    }
    process_spec relay = container_relay(c);
    relay.timeout_s = spec->command.timeout_s;
    bool relayed = process_capture(output, a, &relay) == 0;
    container_report report;
    bool ran = container_finish(&report, c, false, err);
    *code = relayed ? (int)report.code : -1;
    return ran;
}

int container_capture(const char **output, arena *a, const toolchain *home,
                      const process_spec *command)
{
    if (!home->image) {
        return process_capture(output, a, command);
    }
    container_spec spec = {.home = home, .command = *command};
    if (command->folder) {
        carried_mount(a, &spec.mounts, command->folder, command->folder, true);
    }
    int code = -1;
    error err;
    if (!capture(&code, output, a, &spec, &err)) {
        *output = text_format(a, "%s\n", err.text);
        return -1;
    }
    return code;
}

const json_t *container_ask(arena *a, container_spec spec, const char *task, const json_t *question,
                            error *err)
{
    spec.command.argv = carried_words(a, CARRIED_SELF);
    spec.command.timeout_s = ASK_TIMEOUT_S;
    text_list_add_all(a, &spec.command.argv, INSIDE_COMMAND, task, document_dump(a, question),
                      NULL);
    int code = -1;
    const char *output = NULL;
    if (!capture(&code, &output, a, &spec, err)) {
        return NULL;
    }
    const json_t *said = document_parse(a, text_after(a, output, ANSWER, "\n"));
    const json_t *answer = json_object_get(said, "answer");
    const char *failure = document_text(said, "failure");
    if (failure) {
        error_describe(err, STATUS_NO_ANSWER, "%s", failure);
        err->system_code = (int)document_number(said, "system_code");
    } else if (!answer) {
        error_describe(err, STATUS_NO_ANSWER, "cusweep does not run in the image %s: %s",
                       spec.home->image, engine_reason(a, output));
    }
    return answer;
}

void container_answer(const json_t *answer, const error *err)
{
    SCOPED_ARENA(a);
    json_t *said = answer ? json_pack("{sO}", "answer", answer)
                          : json_pack("{so si}", "failure", document_string(err->text),
                                      "system_code", err->system_code);
    printf(ANSWER "%s\n", document_dump(a, document_own(a, said)));
    fflush(stdout);
}
