#include "os/process.h"

#include <sys/prctl.h>

void ru_forbid_core_dumps(void)
{
    /* Unlike a core size limit, this also stops dumps into a pipe, and exec resets it. */
    (void)prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}
