#include "cli/machine.h"
#include "base/file.h"
#include "base/memory.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static void put(const char *name, const char *content)
{
    struct error err;
    char *dir = path_parent(scratch_path(name));
    assert_ok(path_make_dirs(dir, &err));
    assert_ok(path_write(scratch_path(name), bytes_of_string(content), &err));
    free(dir);
}

static struct machine limited_by(const char *membership)
{
    struct machine machine = {.cpus = 64, .memory = 256 * GIB};
    machine_apply_cgroups(&machine, membership, scratch_dir());
    return machine;
}

Test(machine, the_lowest_limit_of_a_group_and_its_ancestors_counts)
{
    put("jobs/memory.max", "1073741824\n");
    put("jobs/cpu.max", "max 100000\n");
    put("jobs/night/memory.max", "max\n");
    put("jobs/night/memory.high", "2147483648\n");
    put("jobs/night/cpu.max", "250000 100000\n");
    struct machine machine = limited_by("0::/jobs/night\n");
    cr_assert_eq(machine.memory, GIB);
    cr_assert_eq(machine.cpus, 3);

    machine = limited_by("0::/\n");
    cr_assert_eq(machine.memory, 256 * GIB);
    cr_assert_eq(machine.cpus, 64);
}

Test(machine, a_container_of_version_1_has_its_own_group_at_the_top)
{
    put("memory/memory.limit_in_bytes", "536870912\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    struct machine machine = limited_by("5:memory:/docker/4f\n3:cpu,cpuacct:/docker/4f\n");
    cr_assert_eq(machine.memory, 512 * MIB);
    cr_assert_eq(machine.cpus, 1);
}

Test(machine, version_1_has_its_own_spellings_of_no_limit)
{
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    struct machine machine = limited_by("5:memory:/\n3:cpu:/\nnonsense\n");
    cr_assert_eq(machine.memory, 256 * GIB);
    cr_assert_eq(machine.cpus, 64);
}
