#include "build/inside.h"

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

#include "base/document.h"
#include "base/file.h"
#include "build/contained.h"
#include "build/descendants.h"
#include "toolchain/container.h"
#include "toolchain/image.h"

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
