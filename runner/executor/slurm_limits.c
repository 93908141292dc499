#include "executor/slurm_limits.h"

#include <sys/param.h>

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
