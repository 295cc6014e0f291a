/* A file and its recovery file, once they are open. */
#ifndef RU_RECOVERY_PAIR_H
#define RU_RECOVERY_PAIR_H

#include "recovery/group.h"
#include "rsautl/recovery.h"

struct rsautl_recovery {
    ru_medium file;
    ru_medium recovery;
    bool has_path; /* the file's name is its path */
    /* From the last index sector that is intact. Without `last`, the file's end is not known. */
    ru_index_header final;
    uint64_t group_count;
    bool belongs;
    ru_group group;
};

/* Fails with RSAUTL_ERR_DATA if the recovery file belongs to another file. */
RSAUTL_MUST_CHECK rsautl_status ru_recovery_check_belongs(const rsautl_recovery *recovery,
                                                          rsautl_error *err);

#endif
