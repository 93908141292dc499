/* What this process may use of the machine, with the limits of its cgroups taken into account. */
#ifndef CUSWEEP_BASE_MACHINE_H
#define CUSWEEP_BASE_MACHINE_H

typedef struct {
    long cores;
    long memory_kb; /* available now */
} machine;

machine machine_measure(void);

/* Lowers `whole` to the limits that the files below `root` show: /proc/self/cgroup and
 * /sys/fs/cgroup, of version 1 or 2. */
machine machine_limit(machine whole, const char *root);

/* How often those cgroups have refused to make a process or a thread. */
long long machine_refused_processes(const char *root);

/* The number after the first `label` in a file of the kernel's; 0 where either is absent. */
long machine_number(const char *path, const char *label);

#endif
