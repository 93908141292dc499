#include "executor/slurm_cluster.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "executor/slurm_words.h"
#include "executor/worker.h"

enum {
    ANSWER_WITHIN_S = 180 /* sbatch itself tries for two minutes when the queue is full */
};

const char *slurm_job_name(arena *a, const char *state)
{
    const char *real = path_real(a, state);
    return text_format(a, "cusweep-%.12s", digest_text(a, real ? real : state));
}

/* A user's defaults must neither hide our tasks nor make a command wait. Where the scheduler is a
 * job itself, what Slurm told that job must not pass for what it tells a task. */
static process_spec command(arena *a, const char *program)
{
    static const char unwanted[] =
        "@(SQUEUE_*|SINFO_*|SCANCEL_*|SBATCH_@(WAIT|CLUSTERS|ERROR|MEM_PER_*)|"
        "SLURM_@(CLUSTERS|RESTART_COUNT|TMPDIR|MEM_PER_*))=*";
    process_spec spec = {.clear_env = true, .timeout_s = ANSWER_WITHIN_S};
    for (char **entry = environ; *entry; entry++) {
        if (fnmatch(unwanted, *entry, FNM_EXTMATCH) != 0) {
            text_list_add(a, &spec.env, *entry);
        }
    }
    text_list_add(a, &spec.argv, program);
    return spec;
}

static void add_option(arena *a, process_spec *spec, const char *name, const char *value)
{
    if (value) {
        text_list_add(a, &spec->argv, text_format(a, "--%s=%s", name, value));
    }
}

static process_spec request(arena *a, const slurm_place *place, const slurm_limits *limits)
{
    process_spec spec = command(a, "sbatch");
    /* First, so that cusweep's own options win over any abbreviation among them. */
    text_list_extend(a, &spec.argv, &place->asked.args);
    add_option(a, &spec, "partition", place->asked.partition);
    add_option(a, &spec, "account", place->asked.account);
    add_option(a, &spec, "gres", place->asked.gres);
    add_option(a, &spec, "cpus-per-task", text_format(a, "%ld", limits->cores));
    add_option(a, &spec, "mem",
               limits->memory_mb ? text_format(a, "%ldM", limits->memory_mb) : NULL);
    add_option(a, &spec, "time", text_format(a, "%ld", limits->minutes));
    text_list_add_all(a, &spec.argv, "--nodes=1", "--ntasks=1", "--export=ALL", NULL);
    return spec;
}

process_spec slurm_submit_command(arena *a, const slurm_cluster *c, const slurm_place *place,
                                  const slurm_limits *limits, const char *folder, size_t count)
{
    process_spec spec = request(a, place, limits);
    add_option(a, &spec, "job-name", c->job_name);
    add_option(a, &spec, "array", text_format(a, "0-%zu", count - 1));
    add_option(a, &spec, "chdir", folder);
    /* Slurm expands % in the whole path, also where the name that it is given is relative. */
    add_option(a, &spec, "output", path_join(a, text_replace(a, folder, "%", "%%"), "%a.out"));
    /* So that after a requeue it tells of the last start alone. */
    add_option(a, &spec, "open-mode", "truncate");
    add_option(a, &spec, "wrap",
               text_format(a, "exec %s " WORKER_COMMAND " " SLURM_TASK_OPTION " %s",
                           text_quote(a, c->program), text_quote(a, folder)));
    return spec;
}

static process_spec command_on_ours(arena *a, const slurm_cluster *c, const char *program)
{
    process_spec spec = command(a, program);
    add_option(a, &spec, "user", text_format(a, "%lu", (unsigned long)getuid()));
    add_option(a, &spec, "name", c->job_name);
    return spec;
}

process_spec slurm_queue_command(arena *a, const slurm_cluster *c)
{
    process_spec spec = command_on_ours(a, c, "squeue");
    text_list_add_all(a, &spec.argv, "--noheader", "--all", "--array", "--states=all", NULL);
    add_option(a, &spec, "format", SLURM_QUEUE_FORMAT);
    return spec;
}

process_spec slurm_cancel_command(arena *a, const slurm_cluster *c, const text_list *ids)
{
    process_spec spec = command_on_ours(a, c, "scancel");
    text_list_add(a, &spec.argv, "--quiet");
    text_list_extend(a, &spec.argv, ids);
    return spec;
}

static bool find_programs(arena *a, error *err)
{
    static const char *const programs[] = {"sbatch", "squeue", "scancel", "scontrol", "sinfo"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (!path_find_program(a, programs[i], NULL)) {
            return error_set(err, STATUS_NO_ANSWER,
                             "--executor slurm needs %s, which is not on PATH; run it on a host "
                             "that can submit jobs",
                             programs[i]);
        }
    }
    return true;
}

static const char *ask(arena *a, const char *program, const char *words, error *err)
{
    process_spec spec = command(a, program);
    text_list more = text_split(a, words, " ");
    text_list_extend(a, &spec.argv, &more);
    const char *output = NULL;
    if (process_capture(&output, a, &spec) != 0) {
        error_describe(err, STATUS_NO_ANSWER,
                       "Slurm does not answer %s: %s; see whether its controller is up", program,
                       slurm_quote(a, output));
        return NULL;
    }
    return output;
}

/* A mistake in the file shows now, and not once for each build. */
static bool try_place(arena *a, const slurm_place *place, const char *key, error *err)
{
    const job_demand least = {.peak_kb = 1024, .largest_kb = 1024};
    slurm_limits limits = slurm_limits_first(place, &least);
    if (place->most.minutes > 0 && limits.minutes > place->most.minutes) {
        return error_set(err, STATUS_USAGE,
                         "%s.time is more than the partition's %s; lower it, or leave it out", key,
                         text_duration(a, 60.0 * (double)place->most.minutes));
    }
    process_spec spec = request(a, place, &limits);
    text_list_add_all(a, &spec.argv, "--test-only", "--wrap=true", NULL);
    const char *output = NULL;
    return process_capture(&output, a, &spec) == 0 || slurm_may_relent(output) ||
           error_set(err, STATUS_USAGE,
                     "Slurm refuses what the matrix file's %s key asks for: %s; `sinfo` shows "
                     "what it offers",
                     key, slurm_quote(a, output));
}

bool slurm_cluster_open(slurm_cluster *out, arena *a, const slurm_setup *setup, error *err)
{
    SCOPED_ARENA(scratch);
    const matrix_slurm *settings = setup->settings;
    *out = (slurm_cluster){.job_name = slurm_job_name(a, setup->state),
                           .program = process_own_path(a),
                           .places = arena_alloc(a, settings->count, sizeof *out->places)};
    if (strpbrk(setup->state, "\\\n")) {
        return error_set(err, STATUS_USAGE,
                         "Slurm cannot use %s, which has a backslash or a line break in its path; "
                         "choose another --state",
                         setup->state);
    }
    const char *config =
        find_programs(scratch, err) ? ask(scratch, "scontrol", "show config", err) : NULL;
    const char *partitions =
        config ? ask(scratch, "sinfo", "--noheader --all --exact --format=" SLURM_PARTITION_FORMAT,
                     err)
               : NULL;
    if (!partitions) {
        return false;
    }
    out->array_size = slurm_read_array_size(scratch, config);
    if (out->array_size < 1) {
        return error_set(err, STATUS_NO_ANSWER,
                         "this cluster allows no job arrays; ask for a MaxArraySize above 0, or "
                         "run cusweep inside one job, without --executor slurm");
    }
    for (size_t i = 0; i < settings->count; i++) {
        const char *named = settings->items[i].partition;
        out->places[i] =
            (slurm_place){.asked = settings->items[i],
                          .most = slurm_read_partitions(
                              scratch, partitions, named ? named : getenv("SBATCH_PARTITION"))};
        if (!try_place(scratch, &out->places[i], i == 0 ? "slurm" : "slurm.gpu", err)) {
            return false;
        }
    }
    return true;
}
