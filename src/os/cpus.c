#include "os/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "rsautl/pool.h"

/* Reads the first or the second number in a file. It gives 0 for a missing file and for "max". */
static long long read_number(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return 0;
    }
    const char *text = fgets(line, sizeof line, file);
    fclose(file);
    if (text != NULL && second) {
        text = strchr(text, ' ');
    }
    return text != NULL ? strtoll(text, NULL, 10) : 0;
}

static size_t quota_of(const char *folder, bool version2)
{
    const long long quota = read_number(folder, version2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    if (quota <= 0) {
        return SIZE_MAX;
    }
    const long long period =
        read_number(folder, version2 ? "cpu.max" : "cpu.cfs_period_us", version2);
    return period > 0 ? ru_clamp(SIZE_MAX, (uint64_t)((quota - 1) / period + 1)) : SIZE_MAX;
}

/* `line` is "ID:CONTROLLERS:PATH", with no controllers in version 2. */
static size_t quota_along(char *line, const char *mount)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    char *path = strsep(&line, "\n");
    if (path == NULL) {
        return SIZE_MAX;
    }
    const bool version2 = controllers[0] == '\0';
    bool limits_cpu = version2;
    for (const char *name; (name = strsep(&controllers, ",")) != NULL;) {
        limits_cpu = limits_cpu || strcmp(name, "cpu") == 0;
    }
    size_t cpus = SIZE_MAX;
    while (limits_cpu) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", mount, version2 ? "" : "/cpu", path);
        cpus = ru_min(cpus, quota_of(folder, version2));
        char *slash = strrchr(path, '/');
        if (slash == NULL) {
            break;
        }
        *slash = '\0';
    }
    return cpus;
}

size_t ru_cgroup_cpus(const char *membership, const char *mount)
{
    size_t cpus = SIZE_MAX;
    FILE *file = fopen(membership, "re");
    if (file != NULL) {
        for (char line[PATH_MAX]; fgets(line, sizeof line, file) != NULL;) {
            cpus = ru_min(cpus, quota_along(line, mount));
        }
        fclose(file);
    }
    return cpus;
}

size_t rsautl_cpu_count(void)
{
    /* Room for the 8192 CPUs that Linux can be built for. */
    cpu_set_t allowed[8];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0) {
        return 1;
    }
    const size_t cpus = ru_min((size_t)CPU_COUNT_S(sizeof allowed, allowed),
                               ru_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup"));
    return ru_min(cpus, RSAUTL_THREADS_MAX);
}
