#include "executor/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "build/secrets.h"
#include "executor/node.h"
#include "executor/slurm.h"
#include "toolchain/probe.h"
#include "toolchain/toolchain.h"

static json_t *provide(arena *a, const json_t *description, const char *folder)
{
    (void)folder;
    toolchain_request request = {0};
    record_from_json(&request, a, description, toolchain_request_fields);
    toolchain found;
    error err;
    if (toolchain_provide(&found, a, &request, &err)) {
        return answer_to_json(a, &(task_answer){.toolchain = found});
    }
    fprintf(stderr, "cusweep: %s\n", err.text);
    result failure = result_from_error(a, &err, CAUSE_TOOLCHAIN_UNAVAILABLE);
    if (failure.cause == CAUSE_TOOLCHAIN_UNAVAILABLE) {
        failure.advice = toolchain_remedy(a, &request);
    }
    return answer_to_json(a, &(task_answer){.failure = failure});
}

static json_t *probe(arena *a, const json_t *description, const char *folder)
{
    toolset tools;
    record_from_json(&tools, a, json_object_get(description, "tools"), toolset_fields);
    text_list targets = document_texts(a, description, "targets");
    return answer_to_json(a,
                          &(task_answer){.refusals = probe_toolchain(a, &tools, &targets, folder)});
}

static json_t *build(arena *a, const json_t *description, const char *folder)
{
    build_order order = {0};
    record_from_json(&order, a, description, build_order_fields);
    text_list missing = {0};
    order.concealed = order.build;
    order.build = secrets_reveal(a, &order.concealed, &missing);
    if (missing.count > 0) {
        result why = result_from_cause(
            CAUSE_WORKER_LOST,
            text_format(a, "the job did not get the variable " SECRETS_PREFIX "%s",
                        missing.items[0]),
            "A job needs the environment of its sweep. Let Slurm export it.");
        return answer_to_json(a, &(task_answer){.failure = why});
    }
    outcome made = build_run(a, &order, path_join(a, folder, "w"));
    json_t *unfit = json_is_true(json_object_get(description, NODE_FLAG))
                        ? node_doubt(a, &order, &made.result, folder)
                        : NULL;
    return unfit ? unfit : answer_to_json(a, &(task_answer){.outcome = made});
}

int worker_serve(const text_list *arguments, worker_job *work)
{
    static worker_job *const by_kind[TASK_KINDS] = {
        [TASK_PROVIDE] = provide, [TASK_PROBE] = probe, [TASK_BUILD] = build};
    SCOPED_ARENA(a);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (arguments->count != 2 || getppid() != strtol(arguments->items[1], NULL, 10)) {
        fputs("cusweep: a job is started by a sweep, and ends with it\n", stderr);
        return STATUS_USAGE;
    }
    const char *folder = arguments->items[0];
    error err = {.text = "the job is of no known kind"};
    const json_t *order = document_read(a, path_join(a, folder, WORKER_JOB), &err);
    size_t kind = (size_t)document_number(order, "kind");
    work = work ? work : kind < TASK_KINDS ? by_kind[kind] : NULL;
    if (order && work &&
        document_write(path_join(a, folder, WORKER_ANSWER),
                       work(a, json_object_get(order, "description"), folder), &err)) {
        return STATUS_OK;
    }
    fprintf(stderr, "cusweep: %s\n", err.text);
    return err.system_code == ENOSPC ? ENOSPC : STATUS_NO_ANSWER;
}

int worker_main(const text_list *arguments)
{
    return arguments->count == 2 && text_equal(arguments->items[0], SLURM_TASK_OPTION)
               ? slurm_task_main(arguments->items[1])
               : worker_serve(arguments, NULL);
}
