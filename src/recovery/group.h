/* Checking and mending a file, one group at a time. */
#ifndef RU_RECOVERY_GROUP_H
#define RU_RECOVERY_GROUP_H

#include "recovery/medium.h"
#include "recovery/parity.h"

/* A sector that was bad once stays so, even if a later read of it succeeds. */
typedef enum ru_sector_state {
    RU_SECTOR_SOUND,     /* as far as it has been read */
    RU_SECTOR_UNCHECKED, /* the same, but both copies of its checksum are lost */
    RU_SECTOR_BAD,       /* and ru_group_mend has not yet tried it */
    RU_SECTOR_MENDED,
    RU_SECTOR_LOST
} ru_sector_state;

typedef struct ru_sector {
    uint64_t checksum;
    ru_sector_state state;
    bool has_checksum;
    uint8_t row; /* the parity row that holds it once it is mended */
} ru_sector;

/* The caller sets the first three fields and zeroes the rest. */
typedef struct ru_group {
    const ru_medium *file;
    const ru_medium *recovery;
    const ru_index_header *final; /* that of the last group that the recovery file still has */

    ru_group_layout layout;
    ru_sector *sectors;    /* those of the data, and then those of the parity */
    bool recovery_damaged; /* in what has been read of this group's index and parity */
    uint8_t *block;        /* has room for RU_BLOCK_SIZE bytes */
    ru_parity parity;
} ru_group;

void ru_group_clear(ru_group *group);

/* Turns to the group with this number and reads its index. */
RSAUTL_MUST_CHECK rsautl_status ru_group_load(ru_group *group, uint64_t number, rsautl_error *err);

/* The number of data sectors in the block that starts with sector `first`. */
size_t ru_group_block_sectors(const ru_group *group, size_t first);

/* The bytes of the file in a data sector. Only the last sector has fewer than RU_SECTOR. */
size_t ru_group_sector_length(const ru_group *group, size_t number);

/* Reads a block of data sectors into `buffer`, which has RU_BLOCK_SIZE, and marks the bad ones. */
RSAUTL_MUST_CHECK rsautl_status ru_group_read(ru_group *group, size_t first, uint8_t *buffer,
                                              rsautl_error *err);

/* Reads the parity sectors and marks the bad ones. */
RSAUTL_MUST_CHECK rsautl_status ru_group_check_parity(ru_group *group, rsautl_error *err);

/*
 * If one of these `count` data sectors is RU_SECTOR_BAD, reads the whole group again and leaves
 * every bad data sector of it mended or lost. It overwrites `block`.
 */
RSAUTL_MUST_CHECK rsautl_status ru_group_mend(ru_group *group, size_t first, size_t count,
                                              rsautl_error *err);

/* The content of a sector that is RU_SECTOR_MENDED, which matches its checksum. */
const uint8_t *ru_group_mended(const ru_group *group, size_t number);

#endif
