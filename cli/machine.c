#include "cli/machine.h"

#include "base/file.h"
#include "base/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number that is word `place` of a file, or 0: the file is absent, or says "max" or -1. */
static uint64_t read_limit(const char *dir, const char *name, int place)
{
    char *path = memory_format("%s/%s", dir, name);
    struct buffer content = {0};
    struct error absent;
    long long limit = 0;
    if (path_read(path, KIB, &content, &absent) == 0) {
        char *at = buffer_string(&content);
        for (int word = 0; word <= place; word++)
            limit = strtoll(at, &at, 10);
    }
    buffer_release(&content);
    free(path);
    return limit > 0 ? (uint64_t)limit : 0;
}

static void limit_memory(struct machine *machine, uint64_t limit)
{
    if (limit && limit < machine->memory)
        machine->memory = limit;
}

static void limit_cpus(struct machine *machine, uint64_t quota, uint64_t period)
{
    if (quota && period && quota / period < (uint64_t)machine->cpus)
        machine->cpus = (int)((quota + period - 1) / period);
}

static void apply_group(struct machine *machine, const char *dir, bool unified)
{
    if (unified) {
        limit_memory(machine, read_limit(dir, "memory.max", 0));
        limit_memory(machine, read_limit(dir, "memory.high", 0));
        limit_cpus(machine, read_limit(dir, "cpu.max", 0), read_limit(dir, "cpu.max", 1));
    } else {
        limit_memory(machine, read_limit(dir, "memory.limit_in_bytes", 0));
        limit_cpus(machine, read_limit(dir, "cpu.cfs_quota_us", 0),
                   read_limit(dir, "cpu.cfs_period_us", 0));
    }
}

void machine_apply_cgroups(struct machine *machine, const char *membership, const char *mount)
{
    char *lines = memory_string(membership);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line ||
            (*controllers && !strstr(controllers, "memory") && !strstr(controllers, "cpu")))
            continue;
        /* In a container the group's own folder is often the top one, so absent ones are passed. */
        for (char *end = strchr(line, '\0'); end; end = strrchr(line, '/')) {
            *end = '\0';
            char *dir = memory_format("%s/%s%s", mount, controllers, line);
            apply_group(machine, dir, !*controllers);
            free(dir);
        }
    }
    free(lines);
}

struct machine machine_measure(void)
{
    struct machine machine = {
        .cpus = omp_get_num_procs(),
        .memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
    };
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        limit_memory(&machine, address_space.rlim_cur);

    struct buffer membership = {0};
    struct error absent;
    if (path_read("/proc/self/cgroup", MIB, &membership, &absent) == 0)
        machine_apply_cgroups(&machine, buffer_string(&membership), "/sys/fs/cgroup");
    buffer_release(&membership);
    return machine;
}
