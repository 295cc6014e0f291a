/* Checking a file against its recovery file, and mending it in place. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "os/replace.h"
#include "recovery/pair.h"
#include "stream/trailing.h"

typedef struct scrub {
    rsautl_recovery *pair;
    const rsautl_scrub_options *options;
    rsautl_scrub_result *result;
    rsautl_damage run; /* the damage that has not been reported yet, since it may go on */
    uint64_t end;      /* of the file, with the mendable sectors so far */
    int fd;            /* for writing, or -1 while nothing has had to be written */
    struct stat before;
} scrub;

static void end_run(scrub *self)
{
    if (self->run.length > 0 && self->options->damage != NULL) {
        self->options->damage(self->options->context, &self->run);
    }
    self->run.length = 0;
}

static void note(scrub *self, rsautl_damage_kind kind, uint64_t offset, uint64_t length)
{
    rsautl_scrub_result *result = self->result;
    uint64_t *const totals[] = {[RSAUTL_DAMAGE_MENDABLE] = &result->mendable,
                                [RSAUTL_DAMAGE_LOST] = &result->lost,
                                [RSAUTL_DAMAGE_UNCHECKED] = &result->unchecked,
                                [RSAUTL_DAMAGE_SURPLUS] = &result->surplus};
    *totals[kind] += length;
    if (kind != self->run.kind || offset != self->run.offset + self->run.length) {
        end_run(self);
        self->run = (rsautl_damage){kind, offset, 0};
    }
    self->run.length += length;
}

/* This waits for the first write, so that a whole file passes a repair even if it is read-only. */
static rsautl_status open_for_writing(scrub *self, rsautl_error *err)
{
    const ru_medium *file = &self->pair->file;
    if (self->fd >= 0) {
        return RSAUTL_OK;
    }
    if (!self->pair->has_path) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "cannot be mended in place");
    }
    self->fd = open(file->name, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (self->fd < 0 || fstat(self->fd, &self->before) != 0) {
        return RU_FAIL_ERRNO(err, NULL, "cannot open for writing");
    }
    return ru_medium_is(file, &self->before)
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_SYSTEM,
                         "cannot be mended in place: it is a pipe, or has just been replaced");
}

static rsautl_status write_sector(scrub *self, ru_span data, uint64_t offset, rsautl_error *err)
{
    RU_TRY(open_for_writing(self, err));
    while (data.length > 0) {
        const ssize_t written = pwrite(self->fd, data.data, data.length, (off_t)offset);
        if (written > 0) {
            data = ru_span_after(data, (size_t)written);
            offset += (uint64_t)written;
        } else if (written == 0 || errno != EINTR) {
            errno = written == 0 ? ENOSPC : errno;
            return RU_FAIL_ERRNO(err, NULL, "cannot write");
        }
    }
    return RSAUTL_OK;
}

static rsautl_status settle_sector(scrub *self, size_t number, rsautl_error *err)
{
    const ru_group *group = &self->pair->group;
    const ru_sector_state state = group->sectors[number].state;
    const uint64_t offset = group->layout.offset + number * RU_SECTOR;
    const size_t length = ru_group_sector_length(group, number);
    /* Writing past a lost part of the tail would leave a hole, which reads as wrong data. */
    if (state == RU_SECTOR_MENDED && offset <= self->end) {
        note(self, RSAUTL_DAMAGE_MENDABLE, offset, length);
        self->end = offset + length > self->end ? offset + length : self->end;
        if (self->options->repair) {
            return write_sector(self, (ru_span){ru_group_mended(group, number), length}, offset,
                                err);
        }
    } else if (state != RU_SECTOR_SOUND) {
        note(self, state == RU_SECTOR_UNCHECKED ? RSAUTL_DAMAGE_UNCHECKED : RSAUTL_DAMAGE_LOST,
             offset, length);
    }
    return RSAUTL_OK;
}

static rsautl_status scrub_group(scrub *self, uint64_t number, rsautl_error *err)
{
    ru_group *group = &self->pair->group;
    RU_TRY(ru_group_load(group, number, err));
    const size_t count = group->layout.data_sectors;
    for (size_t first = 0; first < count; first += RU_BLOCK_SECTORS) {
        RU_TRY(ru_group_read(group, first, group->block, err));
        if (self->options->progress != NULL) {
            self->options->progress(self->options->context,
                                    group->layout.offset + first * RU_SECTOR);
        }
    }
    RU_TRY(ru_group_check_parity(group, err));
    RU_TRY(ru_group_mend(group, 0, count, err));
    self->result->recovery_damaged |= group->recovery_damaged;
    for (size_t i = 0; i < count; i++) {
        RU_TRY(settle_sector(self, i, err));
    }
    return RSAUTL_OK;
}

/* Zeros are the padding of a tape or a disc. Anything else may be data that someone has added. */
static rsautl_status refuse_added_data(scrub *self, rsautl_error *err)
{
    const ru_medium *file = &self->pair->file;
    const uint64_t recorded = self->pair->final.length;
    uint8_t *block = self->pair->group.block;
    for (uint64_t offset = recorded; offset < file->length; offset += RU_BLOCK_SIZE) {
        const size_t length = ru_clamp(RU_BLOCK_SIZE, file->length - offset);
        bool complete[RU_BLOCK_SECTORS];
        RU_TRY(ru_medium_read(file, offset, length, block, complete, err));
        if (!ru_all_zeros((ru_span){block, length})) {
            return RU_FAIL(err, RSAUTL_ERR_DATA,
                           "has grown from %" PRIu64 " to %" PRIu64
                           " bytes, and a repair would cut off what was added",
                           recorded, file->length);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status finish_repair(scrub *self, rsautl_error *err)
{
    if (self->result->surplus > 0) {
        RU_TRY(open_for_writing(self, err));
        if (ftruncate(self->fd, (off_t)self->pair->final.length) != 0) {
            return RU_FAIL_ERRNO(err, NULL, "cannot cut off what follows its end");
        }
    }
    if (self->fd < 0) {
        return RSAUTL_OK;
    }
    /* Backups are often kept or deleted by their age. Only the owner may restore the times. */
    (void)futimens(self->fd, (struct timespec[]){self->before.st_atim, self->before.st_mtim});
    return ru_sync_fd(self->fd) ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot sync");
}

static rsautl_status scrub_file(scrub *self, rsautl_error *err)
{
    const rsautl_recovery *pair = self->pair;
    const ru_index_header *final = &pair->final;
    RU_TRY(ru_recovery_check_belongs(pair, err));
    if (self->options->repair && !self->options->cut_surplus && final->last) {
        RU_TRY(refuse_added_data(self, err));
    }
    for (uint64_t number = 0; number < pair->group_count; number++) {
        RU_TRY(scrub_group(self, number, err));
    }
    self->result->recovery_damaged |=
        !final->last || pair->recovery.length != pair->group.layout.end_position * RU_SECTOR;
    if (pair->file.length > final->length) {
        note(self, final->last ? RSAUTL_DAMAGE_SURPLUS : RSAUTL_DAMAGE_UNCHECKED, final->length,
             pair->file.length - final->length);
    } else if (!final->last) {
        /* Both files have lost their ends, and all that is known is that more followed. */
        note(self, RSAUTL_DAMAGE_LOST, final->length, 1);
    }
    end_run(self);
    return self->options->repair ? finish_repair(self, err) : RSAUTL_OK;
}

rsautl_status rsautl_recovery_scrub(rsautl_recovery *recovery, const rsautl_scrub_options *options,
                                    rsautl_scrub_result *result, rsautl_error *err)
{
    *result = (rsautl_scrub_result){.recorded_length = recovery->final.length,
                                    .length = recovery->file.length};
    scrub self = {.pair = recovery,
                  .options = options,
                  .result = result,
                  .end = recovery->file.length,
                  .fd = -1};
    const rsautl_status status = scrub_file(&self, err);
    if (self.fd >= 0) {
        close(self.fd);
    }
    if (status == RSAUTL_OK && options->repair) {
        recovery->file.length = self.end - result->surplus;
    }
    return ru_about(recovery->file.name, status, err);
}
