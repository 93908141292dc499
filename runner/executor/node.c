#include "executor/node.h"

#include <sys/utsname.h>

#include "base/file.h"
#include "toolchain/probe.h"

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

json_t *node_doubt(arena *a, const build_order *order, const result *r, const char *scratch)
{
    bool blames_project = r->verdict == VERDICT_FAIL || r->verdict == VERDICT_UNPROVEN;
    const char *trouble = r->cause == CAUSE_TOOLCHAIN_UNAVAILABLE ? r->evidence
                          : blames_project                        ? probe_here(a, order, scratch)
                                                                  : NULL;
    return trouble ? node_failure(a, CAUSE_TOOLCHAIN_UNAVAILABLE, trouble,
                                  "Every node needs the C library's headers, and the same "
                                  "toolchains at the same paths. Put CUSWEEP_TOOLCHAINS, and those "
                                  "under `toolchains`, on the shared file system.")
                   : NULL;
}
