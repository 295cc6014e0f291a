#include "recovery/group.h"

#include <stdlib.h>

#include "base/memory.h"

void ru_group_clear(ru_group *group)
{
    free(group->sectors);
    free(group->block);
    ru_parity_clear(&group->parity);
}

static size_t sector_count(const ru_group_layout *layout)
{
    return layout->data_sectors + layout->parity_sectors;
}

/* No group is larger than the first. */
static rsautl_status allocate(ru_group *group, rsautl_error *err)
{
    const ru_group_layout first =
        ru_group_layout_of(&group->final->geometry, group->final->length, 0);
    if (group->sectors == NULL) {
        group->sectors = calloc(sector_count(&first), sizeof *group->sectors);
    }
    if (group->block == NULL) {
        group->block = ru_alloc_aligned(RU_BLOCK_SIZE);
    }
    return group->sectors != NULL && group->block != NULL ? RSAUTL_OK : RU_FAIL_MEMORY(err);
}

/* Takes the checksums from the index sector with this number in its copy. */
static void take_checksums(ru_group *group, size_t number, const uint8_t *index)
{
    const size_t first = number * RU_INDEX_ENTRIES;
    const size_t count = ru_min(RU_INDEX_ENTRIES, sector_count(&group->layout) - first);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = index + RU_INDEX_HEADER_SIZE + i * RU_CHECKSUM_SIZE;
        group->sectors[first + i] =
            (ru_sector){.checksum = ru_load_be(entry, RU_CHECKSUM_SIZE), .has_checksum = true};
    }
}

static rsautl_status read_index(ru_group *group, const ru_index_header *header, uint64_t position,
                                rsautl_error *err)
{
    const size_t total = group->layout.index_sectors;
    for (size_t first = 0; first < total; first += RU_BLOCK_SECTORS) {
        const size_t count = ru_min(RU_BLOCK_SECTORS, total - first);
        bool complete[RU_BLOCK_SECTORS];
        RU_TRY(ru_medium_read(group->recovery, (position + first) * RU_SECTOR, count * RU_SECTOR,
                              group->block, complete, err));
        for (size_t i = 0; i < count; i++) {
            const uint8_t *index = group->block + i * RU_SECTOR;
            if (!complete[i] || !ru_index_matches(header, position + first + i, index)) {
                group->recovery_damaged = true;
            } else if (!group->sectors[(first + i) * RU_INDEX_ENTRIES].has_checksum) {
                take_checksums(group, first + i, index);
            }
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_group_load(ru_group *group, uint64_t number, rsautl_error *err)
{
    RU_TRY(allocate(group, err));
    ru_index_header header = *group->final;
    group->layout = ru_group_layout_of(&header.geometry, header.length, number);
    group->recovery_damaged = false;
    for (size_t i = 0; i < sector_count(&group->layout); i++) {
        group->sectors[i] = (ru_sector){.state = RU_SECTOR_UNCHECKED};
    }
    header.length = group->layout.offset + group->layout.length;
    header.last = header.last && header.length == group->final->length;
    RU_TRY(read_index(group, &header, group->layout.index_positions[0], err));
    return read_index(group, &header, group->layout.index_positions[1], err);
}

size_t ru_group_block_sectors(const ru_group *group, size_t first)
{
    return ru_min(RU_BLOCK_SECTORS, group->layout.data_sectors - first);
}

size_t ru_group_sector_length(const ru_group *group, size_t number)
{
    return ru_min(RU_SECTOR, group->layout.length - number * RU_SECTOR);
}

static bool is_usable(const ru_sector *sector)
{
    return sector->state == RU_SECTOR_SOUND || sector->state == RU_SECTOR_UNCHECKED;
}

static rsautl_status read_and_mark(const ru_medium *medium, uint64_t offset, size_t length,
                                   uint8_t *buffer, ru_sector *sectors, rsautl_error *err)
{
    bool complete[RU_BLOCK_SECTORS];
    RU_TRY(ru_medium_read(medium, offset, length, buffer, complete, err));
    for (size_t i = 0, start = 0; start < length; i++, start += RU_SECTOR) {
        ru_sector *sector = &sectors[i];
        const size_t size = ru_min(RU_SECTOR, length - start);
        if (is_usable(sector) &&
            (!complete[i] ||
             (sector->has_checksum && sector->checksum != ru_checksum(buffer + start, size)))) {
            sector->state = RU_SECTOR_BAD;
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_group_read(ru_group *group, size_t first, uint8_t *buffer, rsautl_error *err)
{
    const size_t start = first * RU_SECTOR;
    return read_and_mark(group->file, group->layout.offset + start,
                         ru_min(RU_BLOCK_SIZE, group->layout.length - start), buffer,
                         group->sectors + first, err);
}

/* Reads the parity into `kept`, or only checks it if that is NULL. */
static rsautl_status read_parity(ru_group *group, uint8_t *kept, rsautl_error *err)
{
    const ru_group_layout *layout = &group->layout;
    ru_sector *sectors = group->sectors + layout->data_sectors;
    for (size_t first = 0; first < layout->parity_sectors; first += RU_BLOCK_SECTORS) {
        const size_t count = ru_min(RU_BLOCK_SECTORS, layout->parity_sectors - first);
        RU_TRY(read_and_mark(
            group->recovery, (layout->parity_position + first) * RU_SECTOR, count * RU_SECTOR,
            kept != NULL ? kept + first * RU_SECTOR : group->block, sectors + first, err));
    }
    for (size_t i = 0; i < layout->parity_sectors; i++) {
        group->recovery_damaged |= sectors[i].state != RU_SECTOR_SOUND;
    }
    return RSAUTL_OK;
}

rsautl_status ru_group_check_parity(ru_group *group, rsautl_error *err)
{
    return read_parity(group, NULL, err);
}

/* Leaves in the parity only what the bad data sectors had added to it. */
static rsautl_status take_out_usable_data(ru_group *group, rsautl_error *err)
{
    for (size_t first = 0; first < group->layout.data_sectors; first += RU_BLOCK_SECTORS) {
        RU_TRY(ru_group_read(group, first, group->block, err));
        for (size_t i = 0; i < ru_group_block_sectors(group, first); i++) {
            if (is_usable(&group->sectors[first + i])) {
                ru_parity_add(&group->parity, first + i, group->block + i * RU_SECTOR);
            }
        }
    }
    return RSAUTL_OK;
}

/* An unchecked sector is taken on trust here, since a wrong one only spoils the checksums below. */
static void mend_column(ru_group *group, size_t column)
{
    const ru_group_layout *layout = &group->layout;
    const size_t columns = group->parity.geometry.columns;
    size_t missing[RU_ROWS_MAX];
    size_t missing_count = 0;
    for (size_t number = column; number < layout->data_sectors; number += columns) {
        if (!is_usable(&group->sectors[number])) {
            group->sectors[number].state = RU_SECTOR_LOST;
            missing[missing_count++] = number;
        }
    }
    size_t rows[RU_PARITY_ROWS_MAX];
    size_t row_count = 0;
    for (size_t row = 0; row < layout->parity_rows; row++) {
        const ru_sector *sector = &group->sectors[layout->data_sectors + row * columns + column];
        if (sector->state == RU_SECTOR_SOUND) {
            rows[row_count++] = row;
        }
    }
    if (missing_count == 0 || missing_count > row_count) {
        return;
    }
    ru_parity_solve(&group->parity, missing, rows, missing_count);
    for (size_t i = 0; i < missing_count; i++) {
        ru_sector *sector = &group->sectors[missing[i]];
        sector->row = (uint8_t)i;
        if (sector->has_checksum &&
            sector->checksum == ru_checksum(ru_group_mended(group, missing[i]),
                                            ru_group_sector_length(group, missing[i]))) {
            sector->state = RU_SECTOR_MENDED;
        }
    }
}

rsautl_status ru_group_mend(ru_group *group, size_t first, size_t count, rsautl_error *err)
{
    bool needed = false;
    for (size_t i = first; i < first + count; i++) {
        needed |= group->sectors[i].state == RU_SECTOR_BAD;
    }
    if (!needed) {
        return RSAUTL_OK;
    }
    const ru_geometry *geometry = &group->final->geometry;
    if (group->parity.sectors == NULL) {
        RU_TRY(ru_parity_start(&group->parity, geometry, err));
    }
    RU_TRY(read_parity(group, group->parity.sectors, err));
    RU_TRY(take_out_usable_data(group, err));
    for (size_t column = 0; column < geometry->columns; column++) {
        mend_column(group, column);
    }
    return RSAUTL_OK;
}

const uint8_t *ru_group_mended(const ru_group *group, size_t number)
{
    return ru_parity_sector(&group->parity, group->sectors[number].row,
                            number % group->parity.geometry.columns);
}
