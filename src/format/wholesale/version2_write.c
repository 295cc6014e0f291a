#include "base/memory.h"
#include "base/random.h"
#include "compress/compress.h"
#include "format/wholesale/block_stream.h"
#include "format/wholesale/version2.h"

static rsautl_status write_signature(const rsautl_keys *signer, ru_span preamble, ru_span header,
                                     rsautl_sink *blocks, rsautl_error *err)
{
    ru_span parts[RU_WHOLESALE2_SIGNED_PARTS];
    ru_wholesale2_signed_parts(preamble, header, parts);
    ru_buffer field = {0};
    ru_buffer_put_be(&field, 0, 2);
    rsautl_status status = signer->signatures->sign(signer, parts, RU_COUNT(parts), &field, err);
    if (status == RSAUTL_OK) {
        status = ru_buffer_check(&field, err);
    }
    if (status == RSAUTL_OK) {
        ru_store_be(field.data, field.length - 2, 2);
        status = rsautl_sink_write(blocks, field.data, field.length, err);
    }
    ru_buffer_free(&field);
    return status;
}

/* Leaves in *top whatever it has built, also when it fails. */
static rsautl_status build(const ru_wholesale_writing *writing,
                           uint8_t header_bytes[RU_WHOLESALE2_HEADER_SIZE], rsautl_sink *out,
                           rsautl_sink **top, rsautl_error *err)
{
    const bool signs = writing->signer != NULL;
    uint8_t preamble_bytes[RU_WHOLESALE2_PREAMBLE_SIZE];
    const ru_span preamble = {preamble_bytes, sizeof preamble_bytes};
    const ru_span header = {header_bytes, RU_WHOLESALE2_HEADER_SIZE};
    ru_wholesale2_preamble(writing->key, preamble_bytes);
    RU_TRY(ru_random(header_bytes, RU_WHOLESALE_SECRET_SIZE, err));
    header_bytes[RU_WHOLESALE_SECRET_SIZE] =
        (uint8_t)((writing->compression > 0 ? RU_WHOLESALE2_COMPRESSED : 0) |
                  (signs ? RU_WHOLESALE2_SIGNED : 0));

    RU_TRY(rsautl_sink_write(out, preamble.data, preamble.length, err));
    RU_TRY(ru_block_write(writing->rsa, header, preamble, out, err));
    RU_TRY(ru_block_sink(writing->rsa, header_bytes, writing->pool, out, top, err));
    if (signs) {
        RU_TRY(write_signature(writing->signer, preamble, header, *top, err));
    }
    if (writing->compression > 0) {
        rsautl_sink *deflating = NULL;
        RU_TRY(ru_deflate_sink(RU_COMPRESSION_ZLIB, writing->compression, writing->pool, *top,
                               &deflating, err));
        ru_sink_adopt(deflating, *top);
        *top = deflating;
    }
    return RSAUTL_OK;
}

rsautl_status ru_wholesale2_sink(const ru_wholesale_writing *writing, rsautl_sink *out,
                                 rsautl_sink **sink, rsautl_error *err)
{
    uint8_t header[RU_WHOLESALE2_HEADER_SIZE];
    rsautl_sink *top = NULL;
    const rsautl_status status = build(writing, header, out, &top, err);
    ru_wipe(header, sizeof header);
    return ru_sink_deliver(top, status, sink);
}
