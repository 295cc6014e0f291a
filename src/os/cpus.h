/* How much of the machine this process may use. */
#ifndef RU_OS_CPUS_H
#define RU_OS_CPUS_H

#include <stddef.h>

/*
 * The tightest CPU quota, rounded up, of the cgroups that the file `membership` lists and of
 * their parents, in the hierarchies under `mount`. SIZE_MAX where there is none.
 */
size_t ru_cgroup_cpus(const char *membership, const char *mount);

#endif
