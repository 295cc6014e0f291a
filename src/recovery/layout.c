#include "recovery/layout.h"

#include <isa-l/crc64.h>

#include "base/cpu.h"
#include "base/cursor.h"
#include "rsautl/recovery.h"

#define MAGIC RU_SPAN_LITERAL("RSAUTREC")
#define CHECKED_SIZE (RU_SECTOR - RU_CHECKSUM_SIZE)
#define LENGTH_MAX ((uint64_t)1 << 60)

/*
 * A row is nearly 1 MiB. With 256 columns, damage that recurs at a power of two, as that of a RAID
 * stripe or a flash block does, would all fall into one. 252 also has many divisors to narrow to.
 */
#define FULL_COLUMNS ((size_t)252)

/* A small file keeps this many parity rows, since it costs little and damage comes in sectors. */
#define SMALL_FILE_PARITY_ROWS ((size_t)6)

uint64_t ru_checksum(const uint8_t *data, size_t length)
{
    const uint64_t crc = crc64_ecma_refl(0, data, length);
    ru_cpu_zero_upper();
    return crc;
}

static bool are_coprime(size_t a, size_t b)
{
    while (b != 0) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

static size_t group_size(const ru_geometry *geometry)
{
    return geometry->columns * geometry->data_rows * RU_SECTOR;
}

/* The layout of a group of `length` bytes, given where it starts in both files. */
static ru_group_layout lay_out(const ru_geometry *geometry, uint64_t offset, size_t length,
                               uint64_t position)
{
    ru_group_layout group = {.offset = offset, .length = length};
    group.data_sectors = ru_div_up(length, RU_SECTOR);
    /* Two rows more than the data has can replace all of it and still have damage of their own. */
    group.parity_rows =
        ru_min(geometry->parity_rows, ru_div_up(group.data_sectors, geometry->columns) + 2);
    group.parity_sectors = group.parity_rows * geometry->columns;
    group.index_sectors = ru_div_up(group.data_sectors + group.parity_sectors, RU_INDEX_ENTRIES);
    group.index_positions[0] = position;
    group.parity_position = position + group.index_sectors;
    group.index_positions[1] = group.parity_position + group.parity_sectors;
    group.end_position = group.index_positions[1] + group.index_sectors;
    return group;
}

/* The sectors that a full group takes in the recovery file. */
static uint64_t group_stride(const ru_geometry *geometry)
{
    return lay_out(geometry, 0, group_size(geometry), 0).end_position;
}

ru_geometry ru_geometry_for_percent(unsigned percent)
{
    ru_geometry geometry = {FULL_COLUMNS, 1, percent + 1};
    for (size_t rows = 1; rows + geometry.parity_rows <= RU_ROWS_MAX; rows++) {
        if (are_coprime(rows, FULL_COLUMNS)) {
            geometry.data_rows = rows;
            if (100 * group_stride(&geometry) <= (uint64_t)percent * rows * FULL_COLUMNS) {
                break;
            }
        }
    }
    return geometry;
}

ru_geometry ru_geometry_narrowed(const ru_geometry *full, size_t data_sectors)
{
    size_t columns = 1;
    while (full->columns % columns != 0 || columns * full->data_rows < data_sectors) {
        columns++;
    }
    const size_t rows = ru_div_up(data_sectors, columns);
    const size_t in_proportion = ru_div_up(full->parity_rows * rows, full->data_rows);
    return (ru_geometry){columns, full->data_rows,
                         ru_min(full->parity_rows, ru_max(in_proportion, SMALL_FILE_PARITY_ROWS))};
}

uint64_t ru_group_count(const ru_geometry *geometry, uint64_t length)
{
    return length == 0 ? 1 : (length - 1) / group_size(geometry) + 1;
}

ru_group_layout ru_group_layout_of(const ru_geometry *geometry, uint64_t length, uint64_t number)
{
    const size_t size = group_size(geometry);
    const uint64_t offset = number * size;
    return lay_out(geometry, offset, ru_clamp(size, length - offset),
                   number * group_stride(geometry));
}

static void write_header(const ru_index_header *header, uint64_t position,
                         uint8_t out[RU_INDEX_HEADER_SIZE])
{
    memcpy(out, MAGIC.data, MAGIC.length);
    out[8] = RU_RECOVERY_VERSION;
    out[9] = (uint8_t)header->percent;
    out[10] = (uint8_t)header->geometry.data_rows;
    out[11] = (uint8_t)header->geometry.parity_rows;
    ru_store_be(out + 12, header->geometry.columns, 2);
    out[14] = header->last;
    out[15] = 0;
    ru_store_be(out + 16, header->id, 8);
    ru_store_be(out + 24, position, 8);
    ru_store_be(out + 32, header->length, 8);
}

void ru_index_write(const ru_index_header *header, uint64_t position, ru_span checksums,
                    uint8_t sector[RU_SECTOR])
{
    memset(sector, 0, RU_SECTOR);
    write_header(header, position, sector);
    memcpy(sector + RU_INDEX_HEADER_SIZE, checksums.data, checksums.length);
    ru_store_be(sector + CHECKED_SIZE, ru_checksum(sector, CHECKED_SIZE), RU_CHECKSUM_SIZE);
}

bool ru_index_has_magic(const uint8_t sector[RU_SECTOR])
{
    return ru_span_starts_with((ru_span){sector, RU_SECTOR}, MAGIC);
}

unsigned ru_index_version(const uint8_t sector[RU_SECTOR])
{
    const bool intact =
        ru_index_has_magic(sector) &&
        ru_load_be(sector + CHECKED_SIZE, RU_CHECKSUM_SIZE) == ru_checksum(sector, CHECKED_SIZE);
    return intact ? sector[MAGIC.length] : 0;
}

bool ru_index_matches(const ru_index_header *header, uint64_t position,
                      const uint8_t sector[RU_SECTOR])
{
    uint8_t expected[RU_INDEX_HEADER_SIZE];
    write_header(header, position, expected);
    return memcmp(sector, expected, sizeof expected) == 0 && ru_index_version(sector) != 0;
}

static bool is_within_limits(const ru_index_header *header)
{
    const ru_geometry *geometry = &header->geometry;
    return header->percent >= 1 && header->percent <= RSAUTL_RECOVERY_PERCENT_MAX &&
           geometry->columns >= 1 && geometry->columns <= RU_COLUMNS_MAX &&
           geometry->parity_rows >= 1 && geometry->parity_rows <= RU_PARITY_ROWS_MAX &&
           geometry->data_rows >= 1 && geometry->data_rows + geometry->parity_rows <= RU_ROWS_MAX &&
           are_coprime(geometry->columns, geometry->data_rows) && header->length <= LENGTH_MAX &&
           (header->last || (header->length > 0 && header->length % group_size(geometry) == 0));
}

bool ru_index_read(const uint8_t sector[RU_SECTOR], uint64_t position, ru_index_header *header)
{
    ru_cursor in = ru_cursor_over((ru_span){sector, RU_INDEX_HEADER_SIZE});
    ru_cursor_take(&in, MAGIC.length + 1);
    header->percent = ru_cursor_u8(&in);
    header->geometry.data_rows = ru_cursor_u8(&in);
    header->geometry.parity_rows = ru_cursor_u8(&in);
    header->geometry.columns = ru_cursor_be16(&in);
    header->last = ru_cursor_be16(&in) != 0;
    header->id = ru_cursor_be(&in, 8);
    ru_cursor_take(&in, 8);
    header->length = ru_cursor_be(&in, 8);
    /* Writing the header again and comparing checks the fields that were passed over. */
    if (!ru_index_matches(header, position, sector) || !is_within_limits(header)) {
        return false;
    }
    const ru_group_layout group = ru_group_layout_of(
        &header->geometry, header->length, ru_group_count(&header->geometry, header->length) - 1);
    return (position >= group.index_positions[0] && position < group.parity_position) ||
           (position >= group.index_positions[1] && position < group.end_position);
}
