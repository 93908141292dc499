/* What the files of the Slurm executor share. */
#ifndef CUSWEEP_EXECUTOR_SLURM_INTERNAL_H
#define CUSWEEP_EXECUTOR_SLURM_INTERNAL_H

#include "executor/slurm_spool.h"

enum {
    SLURM_PATIENCE = 90 /* polls for which a cluster may stay silent, or keep refusing */
};

typedef struct ticket ticket;

/* One job, through all its attempts. */
struct ticket {
    arena *a;
    job *work; /* NULL while it is an earlier scheduler's, which the plan has not asked for yet */
    slurm_order order;
    const char *name; /* of its task; NULL while it waits to be submitted */
    bool submitting;  /* sbatch has not answered yet */
    bool ended;       /* by the last poll */
    bool peeked;      /* its outcome was read, and needs Slurm's word */
    double ended_at;
    result setback; /* why the last attempt did not count, if there was one */
    ticket *next;
};

/* It runs one of Slurm's programs at a time. So a task that a poll does not show is really gone. */
typedef struct {
    slurm_setup setup;
    slurm_cluster cluster;
    executor local;
    const char *spool;

    uv_loop_t *loop; /* NULL until the first portable job */
    uv_timer_t timer;
    capture *command;
    ticket *tickets; /* oldest first */
    long run;
    bool stopping, finishing;
    bool loose_ends; /* tasks may be alive that have no ticket */

    double poll_at, silent_since;
    json_t *strays;  /* the ids of those at the last poll */
    json_t *reasons; /* for waiting, that were told */

    double submit_at, refused_since;
    long array_size; /* lowered while Slurm refuses */
} slurm;

void slurm_say(const slurm *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Starts `spec` as the one command. `done` must begin with slurm_command_ended. */
void slurm_command(slurm *s, const process_spec *spec, capture_done *done);

/* False when the sweep is ending, and the command's output no longer matters. */
bool slurm_command_ended(slurm *s);

/* Gives up the ticket's task, which then waits to be submitted again. */
void ticket_withdraw(const slurm *s, ticket *t);

/* Hands the job its answer, and the ticket is gone. Others may have been added. */
void ticket_answer(slurm *s, ticket *t, const json_t *reply);
void ticket_fail(slurm *s, ticket *t, const result *why);

/* Starts an sbatch, if tickets are waiting and there is room. */
void slurm_submit(slurm *s);

/* Starts an squeue, if there is a task to ask about. */
void slurm_poll(slurm *s);

/* Answers the jobs whose outcomes have appeared, and need no word from Slurm. */
void slurm_collect(slurm *s);

#endif
