/* Reading a file and mending it on the way, without writing to it. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/ui.h"
#include "recovery/pair.h"
#include "stream/source.h"

typedef struct mending_source {
    rsautl_source source;
    rsautl_recovery *pair;
    bool exact;
    const rsautl_ui *ui;
    uint64_t offset;     /* of the next block */
    uint64_t covered;    /* the bytes for which the recovery file speaks */
    uint64_t length;     /* of all that the source gives */
    uint64_t next_group; /* the number of the one after that which is loaded */
    uint64_t group_end;
    bool has_mended; /* each kind of damage is warned of once */
    bool has_lost;
    uint8_t *block;
} mending_source;

static rsautl_status refuse(const mending_source *self, uint64_t offset, bool unchecked,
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
static rsautl_status patch(mending_source *self, size_t first, size_t count, rsautl_error *err)
{
    const rsautl_recovery *pair = self->pair;
    for (size_t i = 0; i < count; i++) {
        const ru_sector_state state = pair->group.sectors[first + i].state;
        const uint64_t offset = self->offset + i * RU_SECTOR;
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

static rsautl_status read_covered(mending_source *self, size_t *length, rsautl_error *err)
{
    ru_group *group = &self->pair->group;
    if (self->offset == self->group_end) {
        RU_TRY(ru_group_load(group, self->next_group++, err));
        self->group_end += group->layout.length;
    }
    const size_t first = (size_t)(self->offset - group->layout.offset) / RU_SECTOR;
    const size_t count = ru_group_block_sectors(group, first);
    *length = ru_clamp(RU_BLOCK_SIZE, self->group_end - self->offset);
    RU_TRY(ru_group_read(group, first, self->block, err));
    RU_TRY(ru_group_mend(group, first, count, err));
    return patch(self, first, count, err);
}

static rsautl_status mending_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    mending_source *self = (mending_source *)source;
    size_t length = 0;
    if (self->offset < self->covered) {
        RU_TRY(read_covered(self, &length, err));
    } else if (self->exact && !self->pair->final.last) {
        return refuse(self, self->offset, true, err);
    } else {
        bool complete[RU_BLOCK_SECTORS];
        length = ru_clamp(RU_BLOCK_SIZE, self->length - self->offset);
        RU_TRY(ru_medium_read(&self->pair->file, self->offset, length, self->block, complete, err));
    }
    self->offset += length;
    *out = (ru_span){self->block, length};
    return RSAUTL_OK;
}

static void mending_clear(rsautl_source *source)
{
    free(((mending_source *)source)->block);
}

static rsautl_status start(mending_source *self, rsautl_error *err)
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
    static const ru_source_ops ops = {.next = mending_next, .clear = mending_clear};
    mending_source *made = ru_source_new(&ops, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->pair = recovery;
    made->exact = mending == RSAUTL_MEND_EXACTLY;
    made->ui = ui;
    return ru_source_deliver(&made->source, start(made, err), source);
}
