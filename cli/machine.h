/* What this process may use of the machine. */
#pragma once

#include <stdint.h>

struct machine {
    int cpus;
    uint64_t memory;
};

/* The hardware, less what affinity, resource limits and control groups withhold. */
struct machine machine_measure(void);

/* Lowers it to the limits of the control groups that `membership` lists, in the form of
 * /proc/self/cgroup, and of their ancestors. `mount` is where the groups' files are. */
void machine_apply_cgroups(struct machine *machine, const char *membership, const char *mount);
