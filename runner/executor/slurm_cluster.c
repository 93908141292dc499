#include "executor/slurm_cluster.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "executor/worker.h"

/* How much to ask for. Nothing here touches the machine. */

enum {
    USUAL_CORES = 4,
    USUAL_MB_PER_CORE = 3072, /* one nvcc can take nearly this much for torch's headers */
    FEWEST_MB = 1024,
    MEMORY_STEP_MB = 512,
    UNCOUNTED_MB = 64, /* a node for which nobody has set RealMemory has 1 MB */
    MARGIN_MINUTES = 5 /* for the checkout and the proof, and for a slow file system */
};

static long round_up(long value, long step)
{
    return (value + step - 1) / step * step;
}

static long minutes_of(long seconds)
{
    return round_up(seconds, 60) / 60;
}

static long capped(long value, long most)
{
    return most > 0 ? MIN(value, most) : value;
}

/* With this much, the job's own time-out comes first. */
static long ample_minutes(const slurm_place *place, const job_demand *needs)
{
    return capped(minutes_of(needs->timeout_s) + MARGIN_MINUTES, place->most.minutes);
}

static long expected_minutes(const slurm_place *place, const job_demand *needs)
{
    long twice = round_up(minutes_of((long)(2 * needs->longest_s)), MARGIN_MINUTES);
    long wanted = MAX(twice + MARGIN_MINUTES, place->proven.minutes);
    long ample = ample_minutes(place, needs);
    return needs->longest_s > 0 ? MIN(wanted, ample) : ample;
}

static long expected_mb(const slurm_place *place, const job_demand *needs, long cores)
{
    if (place->most.memory_mb > 0 && place->most.memory_mb < UNCOUNTED_MB) {
        return 0;
    }
    /* The peak may be from a machine that ran many more compilers at once. */
    long peak_mb = MIN(needs->peak_kb, (cores + 1) * needs->largest_kb) / 1024;
    long wanted = peak_mb > 0 ? MAX(round_up(peak_mb + peak_mb / 2, MEMORY_STEP_MB), FEWEST_MB)
                              : cores * USUAL_MB_PER_CORE;
    return capped(MAX(wanted, place->proven.memory_mb), place->most.memory_mb);
}

slurm_limits slurm_limits_first(const slurm_place *place, const job_demand *needs)
{
    const matrix_slurm_request *asked = &place->asked;
    long cores = asked->cores ? asked->cores : capped(USUAL_CORES, place->most.cores);
    return (slurm_limits){
        cores, asked->memory_mb ? asked->memory_mb : expected_mb(place, needs, cores),
        asked->time_s ? minutes_of(asked->time_s) : expected_minutes(place, needs)};
}

static bool raise_to(long *value, long higher)
{
    bool raised = higher > *value;
    *value = raised ? higher : *value;
    return raised;
}

bool slurm_limits_more_memory(slurm_limits *limits, const slurm_place *place)
{
    return raise_to(&limits->memory_mb, capped(2 * limits->memory_mb, place->most.memory_mb));
}

bool slurm_limits_more_time(slurm_limits *limits, const slurm_place *place, const job_demand *needs,
                            bool last_try)
{
    long ample = ample_minutes(place, needs);
    return raise_to(&limits->minutes, last_try ? ample : MIN(2 * limits->minutes, ample));
}

void slurm_limits_learn(slurm_place *place, const slurm_limits *enough, const job_demand *needs)
{
    slurm_limits first = slurm_limits_first(place, needs);
    raise_to(&place->proven.memory_mb, enough->memory_mb > first.memory_mb ? enough->memory_mb : 0);
    raise_to(&place->proven.minutes, enough->minutes > first.minutes ? enough->minutes : 0);
}

/* Reads what Slurm's programs print. Nothing here touches the machine. */

enum {
    USUAL_ARRAY_SIZE = 1001,
    LONGEST_QUOTE = 600
};

typedef struct {
    const char *pattern;
    slurm_fate fate;
} sign;

/* Every other state, also one that is yet to be invented, is one on the way. */
static const sign states[] = {
    {"COMPLETED", SLURM_COMPLETED},
    {"TIMEOUT", SLURM_OUT_OF_TIME},
    {"OUT_OF_MEMORY", SLURM_OUT_OF_MEMORY},
    {"@(CANCELLED|FAILED|NODE_FAIL|BOOT_FAIL|PREEMPTED|DEADLINE|SPECIAL_EXIT)", SLURM_LOST},
    {"RESV_DEL_HOLD", SLURM_STUCK},
    {0},
};

static const char *const waiting_states[] = {"PENDING", "REQUEUE_HOLD", "RESV_DEL_HOLD", NULL};

/* InvalidAccount is not here: Slurm also shows it while it cannot reach its accounting. */
static const sign reasons_to_wait[] = {
    {"*[ _]requeued[ _]held", SLURM_LOST},
    {"JobHoldMaxRequeue", SLURM_LOST},
    {"@(QOS|Assoc)Max*Per@(Job|Node)*", SLURM_STUCK},
    {"QOSMin*", SLURM_STUCK},
    {"@(BadConstraints|DependencyNeverSatisfied|InvalidQOS|ReservationDeleted)", SLURM_STUCK},
    {0},
};

static const sign refusals_of_partition[] = {
    {"@(PartitionTimeLimit|PartitionConfig|MaxMemPerLimit)", SLURM_STUCK},
    {"@(AccountNotAllowed|QOSNotAllowed)", SLURM_STUCK},
    /* squeue prints a description in place of the code, where the job has one. */
    {"*not permitted to use this partition*", SLURM_STUCK},
    {0},
};

static const sign last_words[] = {
    {"*@(oom[-_]kill|Exceeded job memory limit|exceeded memory limit)*", SLURM_OUT_OF_MEMORY},
    {"*DUE TO TIME LIMIT*", SLURM_OUT_OF_TIME},
    {"*CANCELLED AT*", SLURM_LOST},
    {0},
};

static slurm_fate fate_by(const sign *signs, const char *text, slurm_fate otherwise)
{
    for (; signs->pattern; signs++) {
        if (fnmatch(signs->pattern, text, FNM_EXTMATCH) == 0) {
            return signs->fate;
        }
    }
    return otherwise;
}

static slurm_fate fate_of(const slurm_row *row)
{
    slurm_fate shown = fate_by(states, row->state, SLURM_ALIVE);
    return row->waiting ? fate_by(reasons_to_wait, row->reason,
                                  fate_by(refusals_of_partition, row->reason, shown))
                        : shown;
}

bool slurm_has_ended(const slurm_row *row, const char *partitions)
{
    bool may_run_in_another =
        partitions && strchr(partitions, ',') && row->waiting &&
        fate_by(refusals_of_partition, row->reason, SLURM_ALIVE) == SLURM_STUCK;
    return row->fate != SLURM_ALIVE && !may_run_in_another;
}

slurm_rows slurm_read_queue(arena *a, const char *output)
{
    slurm_rows rows = {0};
    text_list lines = text_split(a, output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        text_list parts = text_split(a, lines.items[i], "|");
        if (parts.count < 6 || !text_equal(parts.items[0], "task")) {
            continue;
        }
        slurm_row row = {.name = text_format(a, "%s.%s", path_name(lines.items[i]), parts.items[2]),
                         .id = text_format(a, "%s_%s", parts.items[1], parts.items[2]),
                         .state = parts.items[3],
                         .reason = parts.items[4]};
        row.waiting = text_among(row.state, waiting_states);
        row.fate = fate_of(&row);
        LIST_ADD(a, &rows, row);
    }
    return rows;
}

slurm_fate slurm_read_ending(slurm_fate shown, const char *output)
{
    return shown == SLURM_COMPLETED || shown == SLURM_LOST ? fate_by(last_words, output, shown)
                                                           : shown;
}

long slurm_read_array_size(arena *a, const char *output)
{
    const char *line = text_after(a, output, "MaxArraySize", "\n");
    long size = line ? strtol(line + strspn(line, " ="), NULL, 10) : USUAL_ARRAY_SIZE;
    const char *tasks = text_after(a, output, "max_array_tasks=", ",\n");
    return tasks ? MIN(size, strtol(tasks, NULL, 10)) : size;
}

/* [[DAYS-]HOURS:]MINUTES:SECONDS; 0 for "infinite". */
static long read_minutes(arena *a, const char *text)
{
    static const long minutes_in[] = {0, 1, 60, 24L * 60};
    text_list parts = text_split(a, text, "-:");
    long minutes = 0;
    for (size_t i = 0; i < parts.count && i < COUNT_OF(minutes_in); i++) {
        minutes += minutes_in[i] * strtol(parts.items[parts.count - 1 - i], NULL, 10);
    }
    return minutes;
}

/* A partition has a row for each kind of node. Its time holds for all, and one node is enough. */
slurm_limits slurm_read_partitions(arena *a, const char *output, const char *names)
{
    slurm_limits most = {0};
    text_list wanted = text_split(a, names ? names : "", ",");
    text_list lines = text_split(a, output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        text_list parts = text_split(a, lines.items[i], "|");
        if (parts.count != 5 || !text_equal(parts.items[0], "partition") ||
            !(names ? text_list_has(&wanted, text_replace(a, parts.items[1], "*", ""))
                    : text_ends(parts.items[1], "*"))) {
            continue;
        }
        long minutes = read_minutes(a, parts.items[2]);
        if (minutes > 0 && (most.minutes == 0 || minutes < most.minutes)) {
            most.minutes = minutes;
        }
        most.memory_mb = MAX(most.memory_mb, strtol(parts.items[3], NULL, 10));
        most.cores = MAX(most.cores, strtol(parts.items[4], NULL, 10));
    }
    return most;
}

bool slurm_may_relent(const char *output)
{
    static const char *const signs[] = {"timed out",         "gave no answer",
                                        "Unable to contact", "Zero Bytes",
                                        "temporarily",       "SubmitJob",
                                        "try again",         "Required node not available",
                                        "standby mode",      "Communication connection failure"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strcasestr(output, signs[i])) {
            return true;
        }
    }
    return false;
}

const char *slurm_quote(arena *a, const char *output)
{
    text_list lines = text_split(a, output, "\n");
    return text_format(a, "%.*s", LONGEST_QUOTE, text_list_join(a, &lines, "; "));
}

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
