/* Opening a file with a recovery file, and finding out whether the two belong together. */
#include "recovery/pair.h"

#include <inttypes.h>
#include <stdlib.h>

/* How far from its end an index is looked for, in a file that does not start with one. */
#define SEARCH_LIMIT ((uint64_t)64 * RU_MIB / RU_SECTOR)

/*
 * Two encrypted files never have this many bytes in common, even if they hold the same data. A
 * shorter last sector may hold no more than the line that ends the armor.
 */
#define CONVINCING_LENGTH ((size_t)512)

/* Searches backwards, since the last intact index sector tells the most about the file's length. */
static rsautl_status find_final_header(rsautl_recovery *self, uint8_t *block, rsautl_error *err)
{
    const ru_medium *medium = &self->recovery;
    bool complete[RU_BLOCK_SECTORS];
    RU_TRY(ru_medium_read(medium, 0, RU_SECTOR, block, complete, err));
    const bool has_magic = ru_index_has_magic(block);
    uint64_t end = medium->length / RU_SECTOR;
    const uint64_t limit = has_magic || end < SEARCH_LIMIT ? 0 : end - SEARCH_LIMIT;
    unsigned version = 0;
    while (end > limit) {
        const size_t count = ru_clamp(RU_BLOCK_SECTORS, end - limit);
        end -= count;
        RU_TRY(ru_medium_read(medium, end * RU_SECTOR, count * RU_SECTOR, block, complete, err));
        for (size_t i = count; i-- > 0;) {
            if (ru_index_read(block + i * RU_SECTOR, end + i, &self->final)) {
                return RSAUTL_OK;
            }
            version = (unsigned)ru_max(version, ru_index_version(block + i * RU_SECTOR));
        }
    }
    if (version > RU_RECOVERY_VERSION) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "use a newer release of rsautl",
                            "is a recovery file of version %u, which this release cannot read",
                            version);
    }
    return RU_FAIL(err, RSAUTL_ERR_DATA, "%s",
                   has_magic ? "is a recovery file that is too damaged to use"
                             : "is not a recovery file, or is too damaged to use");
}

static rsautl_status read_final_header(rsautl_recovery *self, rsautl_error *err)
{
    uint8_t *block = malloc(RU_BLOCK_SIZE);
    if (block == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const rsautl_status status = find_final_header(self, block, err);
    free(block);
    return ru_about(self->recovery.name, status, err);
}

/* Lost sectors often read as these bytes, which therefore do not show which file this is. */
static bool is_filler(uint8_t byte)
{
    return byte == 0x00 || byte == 0xff;
}

static bool is_all_filler(const uint8_t *data, size_t length)
{
    size_t i = 0;
    while (i < length && is_filler(data[i])) {
        i++;
    }
    return i == length;
}

/*
 * Sets `belongs` at the first sector that proves it. *more_data says whether anything but filler
 * was seen after the first block.
 */
static rsautl_status look_for_sound_sector(rsautl_recovery *self, bool *more_data,
                                           rsautl_error *err)
{
    ru_group *group = &self->group;
    for (uint64_t number = 0; number < self->group_count && !self->belongs; number++) {
        RU_TRY(ru_group_load(group, number, err));
        for (size_t first = 0; first < group->layout.data_sectors && !self->belongs;
             first += RU_BLOCK_SECTORS) {
            const size_t count = ru_group_block_sectors(group, first);
            RU_TRY(ru_group_read(group, first, group->block, err));
            for (size_t i = first; i < first + count; i++) {
                self->belongs |= group->sectors[i].state == RU_SECTOR_SOUND &&
                                 ru_group_sector_length(group, i) >= CONVINCING_LENGTH;
            }
            if (!*more_data && (number > 0 || first > 0)) {
                *more_data = !is_all_filler(group->block, count * RU_SECTOR);
            }
        }
    }
    return RSAUTL_OK;
}

/*
 * A file of a few sectors can be rebuilt from parity alone, so one flipped bit and a whole new file
 * look alike by their checksums. They differ in their bytes: a new encrypted file shares only its
 * framing with the old one, which is less than half of even the shortest.
 */
static rsautl_status compare_bytes(rsautl_recovery *self, rsautl_error *err)
{
    ru_group *group = &self->group;
    RU_TRY(ru_group_load(group, 0, err));
    const size_t count = ru_group_block_sectors(group, 0);
    RU_TRY(ru_group_read(group, 0, group->block, err));
    RU_TRY(ru_group_mend(group, 0, count, err));
    RU_TRY(ru_group_read(group, 0, group->block, err));
    size_t same = 0;
    size_t different = 0;
    const size_t length = ru_clamp(ru_min(RU_BLOCK_SIZE, group->layout.length), self->file.length);
    for (size_t i = 0; i < length; i++) {
        const ru_sector_state state = group->sectors[i / RU_SECTOR].state;
        const uint8_t byte = group->block[i];
        if (state == RU_SECTOR_SOUND ||
            (state == RU_SECTOR_MENDED &&
             byte == ru_group_mended(group, i / RU_SECTOR)[i % RU_SECTOR])) {
            same++;
        } else if (!is_filler(byte)) {
            different++;
        }
    }
    /* Of a file that is all blank, only the length is left to go by. */
    self->belongs = 3 * different <= same && (same > 0 || self->file.length == self->final.length);
    return RSAUTL_OK;
}

static rsautl_status open_pair(rsautl_recovery *self, const char *path, const char *recovery_path,
                               rsautl_error *err)
{
    RU_TRY(ru_medium_open(&self->recovery, recovery_path, err));
    RU_TRY(read_final_header(self, err));
    RU_TRY(ru_medium_open(&self->file, path, err));
    self->has_path = path != NULL;
    self->group_count = ru_group_count(&self->final.geometry, self->final.length);
    self->group =
        (ru_group){.file = &self->file, .recovery = &self->recovery, .final = &self->final};
    bool more_data = false;
    RU_TRY(look_for_sound_sector(self, &more_data, err));
    return self->belongs || more_data ? RSAUTL_OK : compare_bytes(self, err);
}

rsautl_status rsautl_recovery_open(const char *path, const char *recovery_path,
                                   rsautl_recovery **recovery, rsautl_error *err)
{
    rsautl_recovery *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->file.fd = -1;
    made->recovery.fd = -1;
    const rsautl_status status = open_pair(made, path, recovery_path, err);
    if (status != RSAUTL_OK) {
        rsautl_recovery_free(made);
        return status;
    }
    *recovery = made;
    return RSAUTL_OK;
}

void rsautl_recovery_free(rsautl_recovery *recovery)
{
    if (recovery != NULL) {
        ru_group_clear(&recovery->group);
        ru_medium_close(&recovery->file);
        ru_medium_close(&recovery->recovery);
        free(recovery);
    }
}

uint64_t rsautl_recovery_length(const rsautl_recovery *recovery)
{
    return recovery->file.length;
}

unsigned rsautl_recovery_percent(const rsautl_recovery *recovery)
{
    return recovery->final.percent;
}

bool rsautl_recovery_belongs(const rsautl_recovery *recovery)
{
    return recovery->belongs;
}

bool rsautl_recovery_in_place(const rsautl_recovery *recovery)
{
    struct stat named;
    return recovery->has_path && stat(recovery->file.name, &named) == 0 &&
           ru_medium_is(&recovery->file, &named);
}

rsautl_status ru_recovery_check_belongs(const rsautl_recovery *recovery, rsautl_error *err)
{
    if (recovery->belongs) {
        return RSAUTL_OK;
    }
    return ru_about(recovery->recovery.name,
                    RU_FAIL(err, RSAUTL_ERR_DATA,
                            "belongs to another file, of %s%" PRIu64
                            " bytes: no part of %s matches it",
                            recovery->final.last ? "" : "more than ", recovery->final.length,
                            recovery->file.name),
                    err);
}
