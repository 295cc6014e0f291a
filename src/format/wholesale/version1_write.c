#include <unistd.h>

#include "base/hash.h"
#include "format/wholesale/block_stream.h"
#include "os/unnamed.h"
#include "rsautl/file.h"

/*
 * The first block holds the length. If that is known, all goes through `blocks` to `hashed`.
 * If not, the first block's data waits in `head`, and the other blocks in the spool.
 */
typedef struct writer {
    rsautl_sink sink;
    const ru_rsa *rsa;
    uint64_t promised;
    uint64_t written;
    rsautl_sink *blocks;
    rsautl_sink *hashed;
    rsautl_sink *out;
    EVP_MD_CTX *digest;
    ru_buffer head;
    rsautl_sink *to_spool;
    rsautl_sink *spool; /* NULL until a block needs it */
    int spool_fd;
    const char *spool_folder;
} writer;

static rsautl_status hash_and_write(void *context, const void *data, size_t length,
                                    rsautl_error *err)
{
    const writer *self = context;
    RU_TRY(ru_hash_add(self->digest, (ru_span){data, length}, err));
    return rsautl_sink_write(self->out, data, length, err);
}

static rsautl_status spool_write(void *context, const void *data, size_t length, rsautl_error *err)
{
    writer *self = context;
    if (self->spool == NULL) {
        RU_TRY(ru_scratch_open(&self->spool_fd, &self->spool_folder, err));
        RU_TRY(rsautl_fd_sink(self->spool_fd, self->spool_folder, &self->spool, err));
    }
    return rsautl_sink_write(self->spool, data, length, err);
}

static rsautl_status spool_replay(writer *self, rsautl_error *err)
{
    RU_TRY(rsautl_sink_finish(self->spool, err));
    if (lseek(self->spool_fd, 0, SEEK_SET) != 0) {
        return RU_FAIL_ERRNO(err, self->spool_folder, "cannot seek");
    }
    rsautl_source *spooled = NULL;
    RU_TRY(rsautl_fd_source(self->spool_fd, self->spool_folder, &spooled, err));
    const rsautl_status status = rsautl_copy(spooled, self->hashed, err);
    rsautl_source_free(spooled);
    return status;
}

static void store_header(uint8_t *header, uint64_t length)
{
    ru_store_be(header, RU_WHOLESALE_MAGIC, 4);
    ru_store_be(header + 4, 1, 4);
    ru_store_be(header + RU_WHOLESALE_MAGIC_SIZE, RU_WHOLESALE1_HEADER_SIZE + length, 8);
}

static rsautl_status size_changed(rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, "use -f rsa, which needs no length in advance",
                        "the input changed its size while it was read");
}

static rsautl_status writer_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    writer *self = (writer *)sink;
    self->written += data.length;
    if (self->promised == RSAUTL_LENGTH_UNKNOWN) {
        const size_t length =
            ru_min(data.length, ru_rsa_payload_size(self->rsa) - self->head.length);
        ru_buffer_put(&self->head, data.data, length);
        data = ru_span_after(data, length);
    } else if (self->written > self->promised) {
        return size_changed(err);
    }
    return rsautl_sink_write(self->blocks, data.data, data.length, err);
}

static rsautl_status writer_flush(rsautl_sink *sink, rsautl_error *err)
{
    const writer *self = (writer *)sink;
    RU_TRY(ru_sink_flush(self->blocks, err));
    return ru_sink_flush(self->out, err);
}

static rsautl_status writer_finish(rsautl_sink *sink, rsautl_error *err)
{
    writer *self = (writer *)sink;
    const ru_span no_label = {0};
    if (self->promised != RSAUTL_LENGTH_UNKNOWN && self->written != self->promised) {
        return size_changed(err);
    }
    RU_TRY(rsautl_sink_finish(self->blocks, err));
    if (self->promised == RSAUTL_LENGTH_UNKNOWN) {
        store_header(self->head.data, self->written);
        RU_TRY(ru_block_write(self->rsa, ru_buffer_span(&self->head), no_label, self->hashed, err));
    }
    if (self->spool != NULL) {
        RU_TRY(spool_replay(self, err));
    }
    uint8_t trailer[RU_WHOLESALE1_TRAILER_SIZE];
    RU_TRY(ru_hash_end(self->digest, trailer, err));
    return ru_block_write(self->rsa, (ru_span){trailer, sizeof trailer}, no_label, self->out, err);
}

static void writer_clear(rsautl_sink *sink)
{
    writer *self = (writer *)sink;
    rsautl_sink_free(self->blocks);
    rsautl_sink_free(self->hashed);
    rsautl_sink_free(self->to_spool);
    rsautl_sink_free(self->spool);
    if (self->spool_fd >= 0) {
        close(self->spool_fd);
    }
    EVP_MD_CTX_free(self->digest);
    ru_buffer_free(&self->head);
}

static rsautl_status start(writer *self, rsautl_pool *pool, rsautl_error *err)
{
    RU_TRY(ru_hash_start(EVP_sha256(), &self->digest, err));
    RU_TRY(rsautl_callback_sink(hash_and_write, self, &self->hashed, err));
    RU_TRY(ru_buffer_reserve(&self->head, ru_rsa_payload_size(self->rsa), err));
    self->head.length = RU_WHOLESALE1_HEADER_SIZE;
    if (self->promised == RSAUTL_LENGTH_UNKNOWN) {
        RU_TRY(rsautl_callback_sink(spool_write, self, &self->to_spool, err));
        return ru_block_sink(self->rsa, NULL, pool, self->to_spool, &self->blocks, err);
    }
    RU_TRY(ru_block_sink(self->rsa, NULL, pool, self->hashed, &self->blocks, err));
    store_header(self->head.data, self->promised);
    return rsautl_sink_write(self->blocks, self->head.data, self->head.length, err);
}

rsautl_status ru_wholesale1_sink(const ru_wholesale_writing *writing, uint64_t length,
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
    made->rsa = writing->rsa;
    made->promised = length;
    made->out = out;
    made->spool_fd = -1;
    return ru_sink_deliver(&made->sink, start(made, writing->pool, err), sink);
}
