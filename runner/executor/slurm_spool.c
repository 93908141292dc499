#include "executor/slurm_spool.h"

#include <sys/random.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"

static const field order_fields[] = {
    FIELD(slurm_order, run, LONG),
    FIELD(slurm_order, key, TEXT),
    FIELD(slurm_order, command, TEXT),
    FIELD(slurm_order, log, TEXT),
    FIELD(slurm_order, attempt, LONG),
    FIELD(slurm_order, attempts, LONG),
    FIELD(slurm_order, limits.cores, LONG),
    FIELD(slurm_order, limits.memory_mb, LONG),
    FIELD(slurm_order, limits.minutes, LONG),
    FIELD(slurm_order, alone, FLAG),
    FIELD(slurm_order, largest_kb, LONG),
    FIELD(slurm_order, scratch, TEXT),
    {0},
};

const char *spool_task_name(arena *a, const slurm_order *order)
{
    return text_format(a, "%s.%ld", order->array, order->index);
}

const char *spool_outcome_path(arena *a, const char *spool, const slurm_order *order)
{
    return text_format(a, "%s/" SPOOL_OUTCOMES "/%s", spool, spool_task_name(a, order));
}

const char *spool_log_path(arena *a, const slurm_order *order, long restart)
{
    return text_format(a, "%s.%s.%ld", order->log, spool_task_name(a, order), restart);
}

static const char *task_file(arena *a, const char *spool, const slurm_order *order,
                             const char *ending)
{
    return text_format(a, "%s/%s/%ld.%s", spool, order->array, order->index, ending);
}

const char *spool_new_array(arena *a, const char *spool, error *err)
{
    char noise[16];
    if (getentropy(noise, sizeof noise) != 0) {
        error_describe_system(err, "cannot name a job array");
        return NULL;
    }
    const char *name = text_slice(a, digest_bytes(a, noise, sizeof noise), 12);
    return folder_make(path_join(a, spool, SPOOL_OUTCOMES), err) &&
                   folder_make(path_join(a, spool, name), err)
               ? name
               : NULL;
}

bool spool_write_order(const char *spool, const slurm_order *order, const job *work, error *err)
{
    SCOPED_ARENA(a);
    json_t *document = document_own(a, record_to_json(order, order_fields));
    json_object_set(document, "description", work->description);
    return folder_make(path_parent(a, order->log), err) &&
           document_write(task_file(a, spool, order, "json"), document, err);
}

const json_t *spool_read_order(slurm_order *order, arena *a, const char *spool, error *err)
{
    const json_t *document = document_read(a, task_file(a, spool, order, "json"), err);
    record_from_json(order, a, document, order_fields);
    if (document && !order->log) {
        error_describe(err, STATUS_NO_ANSWER, "%s is no order", task_file(a, spool, order, "json"));
        return NULL;
    }
    return document;
}

const char *spool_read_output(arena *a, const char *spool, const slurm_order *order)
{
    error absent;
    const char *text = file_read(a, NULL, task_file(a, spool, order, "out"), &absent);
    return text ? text : "";
}

void spool_remove(const char *spool, const slurm_order *order)
{
    SCOPED_ARENA(a);
    unlink(task_file(a, spool, order, "json"));
    unlink(task_file(a, spool, order, "out"));
    unlink(spool_outcome_path(a, spool, order));
    for (long restart = 0; order->attempt + restart <= order->attempts; restart++) {
        unlink(spool_log_path(a, order, restart));
    }
    /* It goes with its last task. */
    rmdir(path_join(a, spool, order->array));
}
