/*
 * Where things are in a recovery file. The protected file is cut into sectors, which fill the rows
 * of a group one after the other. Each column of a group has parity sectors of its own, so a run of
 * damage is spread over many columns. For each group the recovery file holds
 *
 *     | index | parity row 0 | parity row 1 | ... | index again |
 *
 * The index lists the checksums of the data sectors and then of the parity sectors. Every sector of
 * it also describes the recovery file, so there is no single header to lose:
 *
 *     0       8         9         10     11       12        14     15   16   24         32
 *     | magic | version | percent | data | parity | columns | last | 0  | ID | position | length |
 *     |       |         |         | rows | rows   |         |      |    |    |          |        |
 *
 *     40              4088
 *     | 506 checksums | checksum of all before it |
 */
#ifndef RU_RECOVERY_LAYOUT_H
#define RU_RECOVERY_LAYOUT_H

#include "base/bytes.h"

#define RU_SECTOR ((size_t)4096)
#define RU_CHECKSUM_SIZE ((size_t)8)
#define RU_INDEX_HEADER_SIZE ((size_t)40)
#define RU_INDEX_ENTRIES ((size_t)506)

#define RU_RECOVERY_VERSION 1
#define RU_COLUMNS_MAX ((size_t)256)
#define RU_PARITY_ROWS_MAX ((size_t)32)
/* Each data row and each parity row takes one element of GF(256). */
#define RU_ROWS_MAX ((size_t)256)

/* The shape of a full group. `columns` and `data_rows` have no common factor. */
typedef struct ru_geometry {
    size_t columns;
    size_t data_rows;
    size_t parity_rows;
} ru_geometry;

/* What an index sector says of the recovery file and of its own group. */
typedef struct ru_index_header {
    unsigned percent;
    ru_geometry geometry;
    uint64_t id;     /* the checksum of the first group's data checksums */
    uint64_t length; /* of the file, up to the end of this group */
    bool last;       /* the file ends with this group */
} ru_index_header;

typedef struct ru_group_layout {
    uint64_t offset; /* in the protected file, in bytes */
    size_t length;
    size_t data_sectors;
    size_t parity_rows;
    size_t parity_sectors;
    size_t index_sectors; /* of one copy */
    /* Positions count the sectors of the recovery file. */
    uint64_t index_positions[2];
    uint64_t parity_position;
    uint64_t end_position;
} ru_group_layout;

/* CRC-64 as xz has it. */
uint64_t ru_checksum(const uint8_t *data, size_t length);

/* The geometry for a file of more than one group. `percent` is from 1 to 30. */
ru_geometry ru_geometry_for_percent(unsigned percent);

/* The geometry for a file that ends within its first group. Its columns divide those of `full`. */
ru_geometry ru_geometry_narrowed(const ru_geometry *full, size_t data_sectors);

/* The number of groups in a file of this length. An empty file has one. */
uint64_t ru_group_count(const ru_geometry *geometry, uint64_t length);

ru_group_layout ru_group_layout_of(const ru_geometry *geometry, uint64_t length, uint64_t number);

/* Fills a sector. `checksums` are up to RU_INDEX_ENTRIES entries. */
void ru_index_write(const ru_index_header *header, uint64_t position, ru_span checksums,
                    uint8_t sector[RU_SECTOR]);

/* Whether the sector is intact and has just this header and position. */
bool ru_index_matches(const ru_index_header *header, uint64_t position,
                      const uint8_t sector[RU_SECTOR]);

/* Whether the sector starts as an index sector does, intact or not. */
bool ru_index_has_magic(const uint8_t sector[RU_SECTOR]);

/* The version of an intact index sector, and 0 for any other sector. */
unsigned ru_index_version(const uint8_t sector[RU_SECTOR]);

/* False unless the sector is intact, within the limits and in its right place. */
bool ru_index_read(const uint8_t sector[RU_SECTOR], uint64_t position, ru_index_header *header);

#endif
