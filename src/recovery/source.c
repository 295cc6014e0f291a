/* Reading a file and mending it on the way. It is a view, so ranges and salvage work through it. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/ui.h"
#include "recovery/pair.h"
#include "stream/view.h"

typedef struct mending_view {
    ru_view view;
    rsautl_recovery *pair;
    bool exact;
    const rsautl_ui *ui;
    uint64_t covered; /* the bytes that the recovery file has checksums for */
    uint64_t length;  /* of all that the view gives */
    bool has_group;   /* the pair's group has been loaded by this view */
    bool has_mended;  /* each kind of damage is warned of once */
    bool has_lost;
    uint8_t *block;
    uint64_t block_offset;
    size_t block_length;
} mending_view;

static rsautl_status refuse(const mending_view *self, uint64_t offset, bool unchecked,
                            rsautl_error *err)
{
    return ru_about(self->pair->file.name,
                    RU_FAIL(err, RSAUTL_ERR_DATA,
                            unchecked ? "cannot be checked at byte %" PRIu64
                                        ", since the recovery file has lost that part"
                                      : "is damaged beyond repair at byte %" PRIu64,
                            offset),
                    err);
}

/* Puts the mended sectors into the block, which starts with sector `first` of the group. */
static rsautl_status patch(mending_view *self, size_t first, size_t count, rsautl_error *err)
{
    const rsautl_recovery *pair = self->pair;
    for (size_t i = 0; i < count; i++) {
        const ru_sector_state state = pair->group.sectors[first + i].state;
        const uint64_t offset = self->block_offset + i * RU_SECTOR;
        if (state == RU_SECTOR_MENDED) {
            memcpy(self->block + i * RU_SECTOR, ru_group_mended(&pair->group, first + i),
                   RU_SECTOR);
            if (!self->has_mended) {
                ru_warn(self->ui, pair->file.name,
                        "is damaged at byte %" PRIu64 ", and is being mended from %s as it is read",
                        offset, pair->recovery.name);
            }
            self->has_mended = true;
        } else if (state != RU_SECTOR_SOUND && self->exact) {
            return refuse(self, offset, state == RU_SECTOR_UNCHECKED, err);
        } else if (state == RU_SECTOR_LOST && !self->has_lost) {
            ru_warn(self->ui, pair->file.name,
                    "is damaged at byte %" PRIu64 " beyond what %s can mend", offset,
                    pair->recovery.name);
            self->has_lost = true;
        }
    }
    return RSAUTL_OK;
}

static rsautl_status load_covered(mending_view *self, uint64_t offset, rsautl_error *err)
{
    ru_group *group = &self->pair->group;
    const ru_group_layout *layout = &group->layout;
    if (!self->has_group || offset < layout->offset || offset - layout->offset >= layout->length) {
        self->has_group = false;
        RU_TRY(ru_group_load(group, ru_group_count(&group->final->geometry, offset + 1) - 1, err));
        self->has_group = true;
    }
    const size_t first = (size_t)(offset - layout->offset) / RU_SECTOR;
    const size_t count = ru_group_block_sectors(group, first);
    self->block_offset = layout->offset + first * RU_SECTOR;
    RU_TRY(ru_group_read(group, first, self->block, err));
    RU_TRY(ru_group_mend(group, first, count, err));
    RU_TRY(patch(self, first, count, err));
    self->block_length = ru_min(RU_BLOCK_SIZE, layout->length - first * RU_SECTOR);
    return RSAUTL_OK;
}

static rsautl_status load_uncovered(mending_view *self, uint64_t offset, rsautl_error *err)
{
    bool complete[RU_BLOCK_SECTORS];
    self->block_offset = offset - offset % RU_SECTOR;
    const size_t length = ru_clamp(RU_BLOCK_SIZE, self->length - self->block_offset);
    RU_TRY(
        ru_medium_read(&self->pair->file, self->block_offset, length, self->block, complete, err));
    self->block_length = length;
    return RSAUTL_OK;
}

static rsautl_status mending_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                                  rsautl_error *err)
{
    (void)wanted;
    mending_view *self = (mending_view *)view;
    if (offset >= self->covered && self->exact && !self->pair->final.last) {
        return refuse(self, offset, true, err);
    }
    if (offset >= self->length) {
        *piece = (ru_piece){.kind = RU_PIECE_END, .end = self->length};
        return RSAUTL_OK;
    }
    if (offset < self->block_offset || offset - self->block_offset >= self->block_length) {
        self->block_length = 0;
        RU_TRY(offset < self->covered ? load_covered(self, offset, err)
                                      : load_uncovered(self, offset, err));
    }
    const size_t skipped = (size_t)(offset - self->block_offset);
    *piece = (ru_piece){
        .data = self->block + skipped, .length = self->block_length - skipped, .origin = offset};
    return RSAUTL_OK;
}

static void mending_clear(ru_view *view)
{
    free(((mending_view *)view)->block);
}

static rsautl_status start(mending_view *self, rsautl_error *err)
{
    const rsautl_recovery *pair = self->pair;
    if (self->exact) {
        RU_TRY(ru_recovery_check_belongs(pair, err));
    }
    self->length = pair->file.length;
    if (!pair->belongs) {
        ru_warn(self->ui, pair->recovery.name, "belongs to another file, and is not used");
    } else {
        self->covered = pair->final.length;
        if (pair->final.last && self->length > self->covered) {
            ru_warn(self->ui, pair->file.name,
                    "the %" PRIu64 " bytes after its end, at byte %" PRIu64 ", are left out",
                    self->length - self->covered, self->covered);
        }
        if (pair->final.last || self->length < self->covered) {
            self->length = self->covered;
        }
    }
    self->block = ru_alloc_aligned(RU_BLOCK_SIZE);
    return self->block != NULL ? RSAUTL_OK : RU_FAIL_MEMORY(err);
}

rsautl_status rsautl_recovery_source(rsautl_recovery *recovery, rsautl_mending mending,
                                     const rsautl_ui *ui, rsautl_source **source, rsautl_error *err)
{
    static const ru_view_ops ops = {.read = mending_read, .clear = mending_clear};
    ru_view *view = NULL;
    mending_view *made = ru_view_push(&ops, sizeof *made, &view);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->pair = recovery;
    made->exact = mending == RSAUTL_MEND_EXACTLY;
    made->ui = ui;
    const rsautl_status status = start(made, err);
    if (status != RSAUTL_OK) {
        ru_view_free(view);
        return status;
    }
    return ru_view_source(view, true, 0, RSAUTL_LENGTH_UNKNOWN, source, err);
}
