/* Says at exit whether the kernel would have written a core dump of the process. */
#include <stdio.h>
#include <sys/prctl.h>

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "dumpable: %d\n", prctl(PR_GET_DUMPABLE, 0, 0, 0, 0));
}
