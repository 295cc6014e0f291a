#include "base/cursor.h"
#include "base/memory.h"
#include "compress/compress.h"
#include "format/wholesale/block_stream.h"
#include "format/wholesale/version2.h"

static rsautl_status accept(ru_block_reader *reader, ru_valid_block *block, rsautl_error *err)
{
    const size_t length = block->payload.length;
    const bool fits =
        block->last ? length > 0 || block->index == 1 : length == ru_rsa_payload_size(reader->rsa);
    return fits ? RSAUTL_OK : RU_FAIL_BLOCK(err, block->index);
}

static rsautl_status read_signature(const rsautl_decrypt_options *options, ru_span preamble,
                                    ru_span header, rsautl_source *blocks, rsautl_error *err)
{
    ru_span field;
    RU_TRY(ru_source_peek(blocks, 2, &field, err));
    ru_cursor cursor = ru_cursor_over(field);
    const size_t length = ru_cursor_be16(&cursor);
    RU_TRY(ru_source_peek(blocks, 2 + length, &field, err));
    cursor = ru_cursor_over(field);
    ru_cursor_take(&cursor, 2);
    const ru_span signature = ru_cursor_take(&cursor, length);
    if (cursor.overrun) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "malformed: the data ends inside its signature");
    }
    if (options->signers != NULL) {
        ru_span parts[RU_WHOLESALE2_SIGNED_PARTS];
        ru_wholesale2_signed_parts(preamble, header, parts);
        RU_TRY(options->signers->signatures->verify(options->signers, signature, parts,
                                                    RU_COUNT(parts), options->ui, options->summary,
                                                    err));
    }
    ru_source_consume(blocks, 2 + length);
    return RSAUTL_OK;
}

static rsautl_status read_header(const ru_rsa *rsa, rsautl_source *in, ru_span preamble,
                                 ru_buffer *header, ru_wholesale_facts *facts, rsautl_error *err)
{
    bool cut = false;
    ru_source_consume(in, preamble.length);
    RU_TRY(ru_block_peek(rsa, in, preamble, header, &cut, err));
    if (header->length != RU_WHOLESALE2_HEADER_SIZE) {
        return cut ? RU_FAIL_CUT_OFF(err) : RU_FAIL_BLOCK(err, 0);
    }
    ru_source_consume(in, ru_rsa_block_size(rsa));

    const unsigned content = header->data[RU_WHOLESALE_SECRET_SIZE];
    const unsigned unknown = content & ~(unsigned)(RU_WHOLESALE2_COMPRESSED | RU_WHOLESALE2_SIGNED);
    if (unknown != 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "a newer rsautl may have written it",
                            "unknown content flags 0x%02x", unknown);
    }
    *facts = (ru_wholesale_facts){.backend = ru_rsa_backend(rsa),
                                  .compressed = (content & RU_WHOLESALE2_COMPRESSED) != 0,
                                  .is_signed = (content & RU_WHOLESALE2_SIGNED) != 0};
    return RSAUTL_OK;
}

/* Reads up to block 1. After a success, the reader must go to a source or a view. */
static rsautl_status start(const rsautl_decrypt_options *options, const ru_key *key,
                           rsautl_source *in, ru_buffer *header, ru_wholesale_facts *facts,
                           ru_block_reader *reader, rsautl_error *err)
{
    uint8_t preamble[RU_WHOLESALE2_PREAMBLE_SIZE];
    ru_wholesale2_preamble(key, preamble);
    *reader = (ru_block_reader){.accept = accept};
    RU_TRY(ru_rsa_new(key, RU_RSA_SHA256, RU_RSA_DECRYPT, options->backend, &reader->rsa, err));
    const rsautl_status status =
        read_header(reader->rsa, in, (ru_span){preamble, sizeof preamble}, header, facts, err);
    if (status != RSAUTL_OK) {
        ru_rsa_free(reader->rsa);
        return status;
    }
    ru_block_context_init(&reader->context, reader->rsa, header->data);
    return RSAUTL_OK;
}

/* Leaves in *top whatever it has built, also when it fails. */
static rsautl_status build(const rsautl_decrypt_options *options, const ru_key *key,
                           rsautl_source *in, ru_buffer *header, ru_wholesale_facts *facts,
                           rsautl_source **top, rsautl_error *err)
{
    uint8_t preamble_bytes[RU_WHOLESALE2_PREAMBLE_SIZE];
    const ru_span preamble = {preamble_bytes, sizeof preamble_bytes};
    ru_wholesale2_preamble(key, preamble_bytes);
    ru_block_reader reader;
    RU_TRY(start(options, key, in, header, facts, &reader, err));
    RU_TRY(ru_block_source(&reader, options->pool, in, top, err));
    if (facts->is_signed) {
        RU_TRY(read_signature(options, preamble, ru_buffer_span(header), *top, err));
    } else if (options->signers != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "not signed, and a signature is required");
    }
    return facts->compressed ? ru_decompress_all(RU_COMPRESSION_ZLIB, top, err) : RSAUTL_OK;
}

uint64_t ru_wholesale2_key_id(ru_span bytes)
{
    ru_cursor cursor = ru_cursor_over(bytes);
    ru_cursor_take(&cursor, RU_WHOLESALE_MAGIC_SIZE);
    return ru_cursor_be(&cursor, RU_WHOLESALE2_KEY_ID_SIZE);
}

rsautl_status ru_wholesale2_is_for(rsautl_source *in, const ru_key *key, bool *matches,
                                   rsautl_error *err)
{
    uint8_t preamble[RU_WHOLESALE2_PREAMBLE_SIZE];
    ru_wholesale2_preamble(key, preamble);
    ru_span start;
    RU_TRY(ru_source_peek(in, sizeof preamble, &start, err));
    *matches = ru_span_starts_with(start, (ru_span){preamble, sizeof preamble});
    return start.length < sizeof preamble ? RU_FAIL_CUT_OFF(err) : RSAUTL_OK;
}

rsautl_status ru_wholesale2_source(const rsautl_decrypt_options *options, const ru_key *key,
                                   rsautl_source *in, ru_wholesale_facts *facts,
                                   rsautl_source **source, rsautl_error *err)
{
    ru_buffer header = {0};
    rsautl_source *top = NULL;
    const rsautl_status status = build(options, key, in, &header, facts, &top, err);
    ru_buffer_free(&header);
    return ru_source_deliver(top, status, source);
}

rsautl_status ru_wholesale2_opens(rsautl_source *in, const ru_key *key, bool *matches,
                                  rsautl_error *err)
{
    ru_span bytes;
    rsautl_source *copy = NULL;
    RU_TRY(ru_source_peek(in, RU_WHOLESALE2_PREAMBLE_SIZE + RU_RSA_BLOCK_MAX, &bytes, err));
    if (bytes.length < RU_WHOLESALE2_PREAMBLE_SIZE) {
        return RU_FAIL_CUT_OFF(err);
    }
    RU_TRY(rsautl_memory_source(bytes.data, bytes.length, &copy, err));
    ru_buffer header = {0};
    ru_wholesale_facts facts;
    ru_block_reader reader;
    rsautl_error ignored;
    *matches = start(&(rsautl_decrypt_options){0}, key, copy, &header, &facts, &reader, &ignored) ==
               RSAUTL_OK;
    if (*matches) {
        ru_rsa_free(reader.rsa);
        ru_wipe(&reader, sizeof reader);
    }
    ru_buffer_free(&header);
    rsautl_source_free(copy);
    return RSAUTL_OK;
}

rsautl_status ru_wholesale2_view(const rsautl_decrypt_options *options, const ru_key *key,
                                 rsautl_source *in, ru_wholesale_facts *facts, ru_view **top,
                                 rsautl_error *err)
{
    ru_buffer header = {0};
    ru_block_reader reader;
    const rsautl_status status = start(options, key, in, &header, facts, &reader, err);
    ru_buffer_free(&header);
    if (status == RSAUTL_ERR_DATA && err->hint[0] == '\0') {
        rsautl_error_hint(err, "it holds the file's secret, without which nothing can be restored");
    }
    RU_TRY(status);
    RU_TRY(ru_block_view(&reader, options->pool, rsautl_source_position(in), top, err));
    if (facts->compressed) {
        return RU_FAIL_WHOLE_ONLY(err, "the file is compressed (-z)");
    }
    if (!facts->is_signed) {
        return RSAUTL_OK;
    }
    uint8_t length[2];
    size_t got = 0;
    ru_piece piece;
    RU_TRY(ru_view_fill(*top, 0, length, sizeof length, &got, &piece, err));
    return got == sizeof length
               ? ru_view_skip(sizeof length + ru_load_be(length, sizeof length), top, err)
               : RU_FAIL(err, RSAUTL_ERR_DATA,
                         "block 1 is lost, and with it the offset of the data");
}
