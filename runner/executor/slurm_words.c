#include "executor/slurm_words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"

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
