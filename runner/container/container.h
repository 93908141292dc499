/* One command in a container of its own.
 *
 * The container's first process is cusweep. It reads the command from its standard input, so that
 * no variable's value shows in a list of processes, and ends the container when that input closes.
 * The container therefore cannot outlive this process, however that ends. The engine is no
 * descendant of ours and is never killed, so it always gets to remove the container. */
#ifndef CUSWEEP_CONTAINER_CONTAINER_H
#define CUSWEEP_CONTAINER_CONTAINER_H

#include "base/process.h"
#include "model/toolchain.h"

#define INSIDE_COMMAND "__inside"
#define INSIDE_LEAD "lead"     /* the container's first process */
#define INSIDE_RELAY "relay"   /* on the machine: prints what the container does */
#define INSIDE_BECOME "become" /* turns into the command that CONTAINER_COMMAND holds */
#define CONTAINER_COMMAND "CUSWEEP_COMMAND"
#define CONTAINER_REPORT "cusweep-report "

typedef struct {
    const toolchain *home; /* any toolchain of the image */
    text_list mounts;      /* see carried_mount */
    bool network;
    process_spec command; /* its `argv`, `folder` and `env`, and for container_capture its time */
} container_spec;

/* What the first process says at the end, on its standard error. */
typedef struct {
    long code;
    bool missing; /* the image has no such program */
    double cpu_s;
    long largest_kb, peak_kb;
} container_report;

extern const field container_command_fields[];
extern const field container_report_fields[];

typedef struct container container;

/* The engine's `argv` and its whole `env`, for a command that gets the engine's own standard input
 * and output. That container is not watched, and ends when its command does. */
bool container_attended(process_spec *out, arena *a, const container_spec *spec, bool terminal,
                        error *err);

/* NULL on failure. Otherwise container_finish must follow. */
container *container_start(arena *a, const container_spec *spec, error *err);

/* A process of this machine that prints the command's output, and ends with it. */
process_spec container_relay(const container *c);

/* Ends the container if it still runs, and waits until it is removed; with `hurry`, for a moment
 * only. False when the command was never started, or its end is not known. */
bool container_finish(container_report *out, container *c, bool hurry, error *err);

/* As process_capture, but in the image of `home` if it has one. The process's folder is shown there
 * under its own path. Where the engine fails, the output says so. */
int container_capture(const char **output, arena *a, const toolchain *home,
                      const process_spec *command);

/* Has cusweep do one of the tasks of job/contained.h in a container. Returns its answer, or NULL.
 */
const json_t *container_ask(arena *a, container_spec spec, const char *task, const json_t *question,
                            error *err);

/* For that task: prints `answer` or, where that is NULL, `err`. */
void container_answer(const json_t *answer, const error *err);

#endif
