#include "executor/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "executor/slurm.h"
#include "job/build.h"
#include "sandbox/secrets.h"
#include "toolchain/probe.h"
#include "toolchain/toolchain.h"

/* A cluster's node may be unlike the scheduler's host, where the toolchains were found and probed.
 * A build then fails through no fault of its own. */

static const char *node_name(arena *a)
{
    struct utsname here;
    uname(&here);
    return text_copy(a, here.nodename);
}

json_t *node_failure(arena *a, cause why, const char *what, const char *advice)
{
    result r = result_from_cause(why, text_format(a, "on node %s, %s", node_name(a), what), advice);
    return answer_to_json(a, &(task_answer){.failure = r});
}

/* What keeps an empty kernel from building here, if that is no refusal. */
static const char *probe_here(arena *a, const build_order *order, const char *scratch)
{
    error absent;
    const char *boot = file_read(a, NULL, "/proc/sys/kernel/random/boot_id", &absent);
    toolset tools = {.gcc = order->tools.gcc, .cuda = order->tools.cuda};
    /* Answers are remembered by fingerprint, and this one holds only until the node restarts. */
    tools.gcc.fingerprint =
        text_format(a, "%s %s %s", tools.gcc.fingerprint, node_name(a), boot ? boot : "");

    const refusal_list refused =
        probe_toolchain(a, &tools, &(text_list){(const char *[]){order->target}, 1}, scratch);
    const refusal *found = refusal_for(&refused, order->target);
    found = found ? found : refusal_for(&refused, NULL);
    return found && found->cause == CAUSE_TOOLCHAIN_UNAVAILABLE ? found->evidence : NULL;
}

/* Such an answer where the build did not pass and its toolchains do not work here, else NULL. */
static json_t *node_doubt(arena *a, const build_order *order, const result *r, const char *scratch)
{
    bool blames_project = r->verdict == VERDICT_FAIL || r->verdict == VERDICT_UNPROVEN ||
                          r->cause == CAUSE_DEPENDENCY_MISSING;
    const char *trouble = r->cause == CAUSE_TOOLCHAIN_UNAVAILABLE ? r->evidence
                          : blames_project                        ? probe_here(a, order, scratch)
                                                                  : NULL;
    return trouble ? node_failure(a, CAUSE_TOOLCHAIN_UNAVAILABLE, trouble,
                                  "Every node needs the C library's headers, and the same "
                                  "toolchains at the same paths. Put CUSWEEP_TOOLCHAINS, and those "
                                  "under `toolchains`, on the shared file system.")
                   : NULL;
}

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
