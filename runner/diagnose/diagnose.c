#include "diagnose/diagnose.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "diagnose/scan.h"

/* Diagnosis by a given list of rules. */

static const char unknown_advice[] =
    "The log shows no reason for the failure. The first error is often far above the last lines: "
    "keep the whole output, with standard error, of a build that is verbose and runs one job at a "
    "time (pip install -v, make VERBOSE=1, MAX_JOBS=1).";

static void report_facts(diagnosis *out, arena *a, const facts *known)
{
    out->gcc = text_copy(a, known->gcc.value);
    out->cuda = text_copy(a, known->cuda.value);
    out->torch = text_copy(a, known->torch.value);
    for (size_t i = 0; i < known->targets.count; i++) {
        text_list_add(a, &out->targets, text_copy(a, known->targets.items[i]));
    }
    text_list_sort(&out->targets);
}

static void report_cause(diagnosis *out, arena *a, const judge *j, const facts *known, bool failed)
{
    const finding *root = judge_cause(j, failed);
    if (root || failed) {
        out->cause = CAUSE_UNKNOWN;
        out->advice = unknown_advice;
    }
    if (!root) {
        return;
    }
    out->line = root->line;
    out->evidence = text_copy(a, root->evidence);
    out->rule = text_copy(a, root->rule->name);
    if (root->rule->advice) {
        out->advice = finding_text(a, root->rule->advice, root, known);
    }
    if (root->rule->role == ROLE_FAULT) {
        out->cause = root->rule->cause;
        const char *lacks =
            root->rule->lacks ? finding_text(a, root->rule->lacks, root, known) : NULL;
        out->lacks = lacks && !strchr(lacks, '{') ? lacks : NULL;
        out->also = judge_others(j, a, root);
    }
}

const char *engine_run(diagnosis *out, arena *a, const rule_list *rules, int descriptor,
                       const diagnose_hints *hints)
{
    SCOPED_ARENA(scratch);
    *out = (diagnosis){0};
    input *in = input_open(scratch, descriptor);
    judge *j = judge_new(scratch);
    facts known = facts_from_hints(scratch, hints);
    scan_log(j, &known, scratch, rules, window_open(scratch, in, hints->first_line));
    report_facts(out, a, &known);
    report_cause(out, a, j, &known, hints->failed);
    out->no_log = input_no_log(in, out->cause != CAUSE_NONE);
    return input_failure(in);
}

static bool diagnose_named(diagnosis *out, arena *a, int descriptor, const char *name,
                           const diagnose_hints *hints, error *err)
{
    SCOPED_ARENA(scratch);
    rule_list rules;
    if (!rules_load(&rules, scratch, err)) {
        return false;
    }
    const char *failure = engine_run(out, a, &rules, descriptor, hints);
    return !failure || error_set(err, STATUS_NO_ANSWER, "cannot read %s: %s", name, failure);
}

bool diagnose_stream(diagnosis *out, arena *a, int descriptor, const diagnose_hints *hints,
                     error *err)
{
    return diagnose_named(out, a, descriptor, "the log", hints, err);
}

bool diagnose_file(diagnosis *out, arena *a, const char *path, const diagnose_hints *hints,
                   error *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return error_system(err, "cannot read %s", path);
    }
    bool ok = diagnose_named(out, a, descriptor, path, hints, err);
    close(descriptor);
    return ok;
}
