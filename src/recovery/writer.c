#include "recovery/writer.h"

#include "chunk/async_sink.h"
#include "recovery/parity.h"
#include "stream/sink.h"

/* It uses no pool, because the sink that writes to it may itself be running on one. */
typedef struct writer {
    rsautl_sink sink;
    rsautl_sink *data; /* or NULL */
    rsautl_sink *out;
    ru_index_header header; /* its length counts the sectors that have been added */
    uint64_t groups_written;
    ru_parity parity;
    ru_buffer checksums; /* of the group so far */
    size_t partial_length;
    uint8_t partial[RU_SECTOR];
} writer;

static size_t sectors_in_group(const writer *self)
{
    return self->checksums.length / RU_CHECKSUM_SIZE;
}

static rsautl_status write_index(writer *self, uint64_t position, rsautl_error *err)
{
    for (ru_span rest = ru_buffer_span(&self->checksums); rest.length > 0; position++) {
        const size_t length = ru_min(rest.length, RU_INDEX_ENTRIES * RU_CHECKSUM_SIZE);
        uint8_t sector[RU_SECTOR];
        ru_index_write(&self->header, position, (ru_span){rest.data, length}, sector);
        RU_TRY(rsautl_sink_write(self->out, sector, sizeof sector, err));
        rest = ru_span_after(rest, length);
    }
    return RSAUTL_OK;
}

static rsautl_status write_group(writer *self, rsautl_error *err)
{
    ru_index_header *header = &self->header;
    const ru_group_layout group =
        ru_group_layout_of(&header->geometry, header->length, self->groups_written);
    if (self->groups_written++ == 0) {
        header->id = ru_checksum(self->checksums.data, self->checksums.length);
    }
    uint8_t *parity = self->parity.sectors;
    for (size_t i = 0; i < group.parity_sectors; i++) {
        ru_buffer_put_be(&self->checksums, ru_checksum(parity + i * RU_SECTOR, RU_SECTOR),
                         RU_CHECKSUM_SIZE);
    }
    RU_TRY(ru_buffer_check(&self->checksums, err));
    RU_TRY(write_index(self, group.index_positions[0], err));
    RU_TRY(rsautl_sink_write(self->out, parity, group.parity_sectors * RU_SECTOR, err));
    RU_TRY(write_index(self, group.index_positions[1], err));
    memset(parity, 0, group.parity_sectors * RU_SECTOR);
    self->checksums.length = 0;
    return RSAUTL_OK;
}

/*
 * Adds sectors that fit into the group. The parity is larger than the processor's cache, so going
 * down the columns, which visits each part of it once, is much faster than going along the rows.
 */
static rsautl_status add_within_group(writer *self, ru_span data, rsautl_error *err)
{
    const size_t columns = self->header.geometry.columns;
    const size_t first = sectors_in_group(self);
    const size_t count = ru_div_up(data.length, RU_SECTOR);
    uint8_t *checksums = ru_buffer_extend(&self->checksums, count * RU_CHECKSUM_SIZE);
    RU_TRY(ru_buffer_check(&self->checksums, err));
    for (size_t top = 0; top < ru_min(columns, count); top++) {
        for (size_t i = top; i < count; i += columns) {
            const uint8_t *sector = data.data + i * RU_SECTOR;
            const size_t length = ru_min(RU_SECTOR, data.length - i * RU_SECTOR);
            ru_store_be(checksums + i * RU_CHECKSUM_SIZE, ru_checksum(sector, length),
                        RU_CHECKSUM_SIZE);
            ru_parity_add(&self->parity, first + i, sector);
        }
    }
    self->header.length += data.length;
    return RSAUTL_OK;
}

/* Adds whole sectors, or the file's last one if zeros follow it up to a sector's length. */
static rsautl_status add_sectors(writer *self, ru_span data, rsautl_error *err)
{
    const size_t full = self->header.geometry.columns * self->header.geometry.data_rows;
    while (data.length > 0) {
        /* A full group waits until more follows, since its index says whether it is the last. */
        if (sectors_in_group(self) == full) {
            RU_TRY(write_group(self, err));
        }
        const size_t step = ru_min(data.length, (full - sectors_in_group(self)) * RU_SECTOR);
        RU_TRY(add_within_group(self, (ru_span){data.data, step}, err));
        data = ru_span_after(data, step);
    }
    return RSAUTL_OK;
}

/* Moves as much from *data into the partial sector as that has room for. */
static rsautl_status gather(writer *self, ru_span *data, rsautl_error *err)
{
    const size_t step = ru_min(data->length, RU_SECTOR - self->partial_length);
    memcpy(self->partial + self->partial_length, data->data, step);
    *data = ru_span_after(*data, step);
    self->partial_length += step;
    if (self->partial_length < RU_SECTOR) {
        return RSAUTL_OK;
    }
    self->partial_length = 0;
    return add_sectors(self, (ru_span){self->partial, RU_SECTOR}, err);
}

static rsautl_status writer_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    writer *self = (writer *)sink;
    if (self->data != NULL) {
        RU_TRY(rsautl_sink_write(self->data, data.data, data.length, err));
    }
    if (self->partial_length > 0) {
        RU_TRY(gather(self, &data, err));
    }
    const size_t whole = data.length - data.length % RU_SECTOR;
    RU_TRY(add_sectors(self, (ru_span){data.data, whole}, err));
    data = ru_span_after(data, whole);
    return gather(self, &data, err);
}

static rsautl_status writer_flush(rsautl_sink *sink, rsautl_error *err)
{
    const writer *self = (writer *)sink;
    return self->data != NULL ? ru_sink_flush(self->data, err) : RSAUTL_OK;
}

static rsautl_status writer_finish(rsautl_sink *sink, rsautl_error *err)
{
    writer *self = (writer *)sink;
    memset(self->partial + self->partial_length, 0, RU_SECTOR - self->partial_length);
    RU_TRY(add_sectors(self, (ru_span){self->partial, self->partial_length}, err));
    ru_index_header *header = &self->header;
    if (self->groups_written == 0) {
        header->geometry = ru_geometry_narrowed(&header->geometry, sectors_in_group(self));
        ru_parity_narrow(&self->parity, &header->geometry, sectors_in_group(self));
    }
    header->last = true;
    return write_group(self, err);
}

static void writer_clear(rsautl_sink *sink)
{
    writer *self = (writer *)sink;
    ru_parity_clear(&self->parity);
    ru_buffer_free(&self->checksums);
}

rsautl_status ru_recovery_tee(unsigned percent, const ru_geometry *geometry, rsautl_sink *data,
                              rsautl_sink *out, rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = writer_write,
                                    .flush = writer_flush,
                                    .finish = writer_finish,
                                    .clear = writer_clear};
    writer *made = ru_sink_new(&ops, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    made->data = data;
    made->out = out;
    made->header = (ru_index_header){.percent = percent, .geometry = *geometry};
    return ru_sink_deliver(&made->sink, ru_parity_start(&made->parity, geometry, err), sink);
}

rsautl_status rsautl_recovery_tee(unsigned percent, rsautl_sink *data, rsautl_sink *out,
                                  rsautl_sink **sink, rsautl_error *err)
{
    if (percent > RSAUTL_RECOVERY_PERCENT_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a recovery file takes from 1 to %d percent",
                       RSAUTL_RECOVERY_PERCENT_MAX);
    }
    percent = percent != 0 ? percent : RSAUTL_RECOVERY_PERCENT_DEFAULT;
    const ru_geometry geometry = ru_geometry_for_percent(percent);
    return ru_recovery_tee(percent, &geometry, data, out, sink, err);
}

rsautl_status rsautl_recovery_sink(unsigned percent, rsautl_pool *pool, rsautl_sink *out,
                                   rsautl_sink **sink, rsautl_error *err)
{
    if (pool == NULL) {
        return rsautl_recovery_tee(percent, NULL, out, sink, err);
    }
    rsautl_sink *inner = NULL;
    RU_TRY(rsautl_recovery_tee(percent, NULL, out, &inner, err));
    /* A batch has four rows, and one is added while the caller fills the next. */
    const rsautl_status status = ru_async_sink(1024 * RU_SECTOR, pool, inner, sink, err);
    if (status == RSAUTL_OK) {
        ru_sink_adopt(*sink, inner);
    } else {
        rsautl_sink_free(inner);
    }
    return status;
}
