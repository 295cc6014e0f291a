#include "format/pgp/message/reader.h"

#include <stdio.h>

#include "base/memory.h"
#include "compress/compress.h"
#include "format/pgp/key/keyring.h"
#include "format/pgp/message/aead_data.h"
#include "format/pgp/message/detect.h"
#include "stream/trailing.h"

/* Skips the packet if it is ignorable. */
static rsautl_status skip_ignorable(ru_pgp_body *body, bool *skipped, rsautl_error *err)
{
    ru_span first = {0};
    if (body->part.length > 0) {
        RU_TRY(ru_source_peek(body->in, 1, &first, err));
    }
    *skipped = ru_pgp_is_ignorable(&body->part, first.length > 0 ? first.data[0] : 0);
    return *skipped ? ru_pgp_body_skip(body, err) : RSAUTL_OK;
}

/* Opens the next packet that is not ignorable, unless `in` ends first. */
static rsautl_status next_packet(ru_pgp_reader *reader, rsautl_source *in, ru_pgp_body *body,
                                 bool *found, rsautl_error *err)
{
    for (bool skipped = true; skipped;) {
        reader->packet_offset = rsautl_source_position(in);
        RU_TRY(ru_pgp_body_open(in, body, found, err));
        skipped = false;
        if (*found) {
            RU_TRY(skip_ignorable(body, &skipped, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status add_level(ru_pgp_reader *reader, ru_pgp_level **level, rsautl_error *err)
{
    if (reader->depth == RU_PGP_LAYERS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the message has more than %d layers of encryption and compression",
                       RU_PGP_LAYERS_MAX);
    }
    *level = &reader->levels[++reader->depth];
    return RSAUTL_OK;
}

static rsautl_status check_layer(ru_pgp_reader *reader, const ru_pgp_layer *layer,
                                 rsautl_error *err)
{
    const ru_pgp_mode *mode = layer->suite.mode;
    reader->chunks_total += mode->is_aead ? ru_pgp_chunk_size(layer) : 0;
    if (reader->chunks_total > RU_PGP_CHUNKS_TOTAL_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the chunks of the message's layers take more than %zu MiB together",
                       RU_PGP_CHUNKS_TOTAL_MAX / RU_MIB);
    }
    if (reader->first_layer != NULL && mode->view == NULL) {
        return RU_FAIL_WHOLE_ONLY(
            err, "the message is in %s mode, which is verified only at its end", mode->title);
    }
    if (reader->mode != RSAUTL_MODE_AUTO && reader->mode != mode->id) {
        const ru_pgp_mode *wanted = ru_pgp_mode_by_id(reader->mode);
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message is in %s mode, and only %s is accepted",
                       mode->title, wanted != NULL ? wanted->title : "another");
    }
    return RSAUTL_OK;
}

static rsautl_status open_layer(ru_pgp_reader *reader, const ru_pgp_body *body,
                                ru_pgp_sealed *sealed, rsautl_error *err)
{
    ru_pgp_level *level = NULL;
    RU_TRY(add_level(reader, &level, err));
    RU_TRY(ru_pgp_body_source(body, &level->encrypted, err));
    sealed->data = level->encrypted;
    RU_TRY(ru_pgp_sealed_read(body->part.tag, sealed, err));
    RU_TRY(check_layer(reader, &sealed->layer, err));
    if (reader->keyless) {
        reader->suites[reader->suite_count++] = sealed->layer.suite;
        return RSAUTL_OK;
    }
    RU_TRY(ru_pgp_envelope_open(&reader->envelope, sealed, err));
    /* How many layers there are is not known, so each gets half as much as the one around it. */
    const size_t memory = ru_max(RU_PGP_MEMORY >> reader->suite_count, 4 * RU_PGP_BATCH_SIZE);
    reader->suites[reader->suite_count++] = sealed->layer.suite;
    reader->marked = sealed->layer.marked;
    reader->literal_offset = sealed->layer.literal_offset;
    if (reader->first_layer != NULL && reader->depth == 1) {
        *reader->first_layer = *sealed;
        return RSAUTL_OK;
    }
    const ru_pgp_mode *mode = sealed->layer.suite.mode;
    RU_TRY(mode->source(sealed, reader->pool, memory, &level->packets, err));
    level->unverified = !mode->is_aead;
    return RSAUTL_OK;
}

static rsautl_status enter_encrypted(ru_pgp_reader *reader, const ru_pgp_body *body,
                                     rsautl_error *err)
{
    ru_pgp_sealed sealed = {0};
    const rsautl_status status = open_layer(reader, body, &sealed, err);
    ru_wipe(&sealed, sizeof sealed);
    return status;
}

static rsautl_status enter_compressed(ru_pgp_reader *reader, ru_pgp_body *body, rsautl_error *err)
{
    static const ru_compression formats[] = {[RU_PGP_ZIP] = RU_COMPRESSION_RAW,
                                             [RU_PGP_ZLIB] = RU_COMPRESSION_ZLIB,
                                             [RU_PGP_BZIP2] = RU_COMPRESSION_BZIP2};
    ru_pgp_level *level = NULL;
    uint8_t algorithm = 0;
    RU_TRY(add_level(reader, &level, err));
    RU_TRY(ru_pgp_body_fill(body, &algorithm, 1, err));
    if (algorithm >= RU_COUNT(formats)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has the unknown compression %u",
                       algorithm);
    }
    if (algorithm == RU_PGP_UNCOMPRESSED) {
        return ru_pgp_body_source(body, &level->packets, err);
    }
    reader->compression = algorithm;
    RU_TRY(ru_pgp_body_source(body, &level->compressed, err));
    RU_TRY(ru_decompress_source(formats[algorithm], level->compressed, &level->packets, err));
    reader->progress.input = reader->levels[0].packets;
    return ru_pgp_limit_expansion(&reader->progress, &level->packets, err);
}

/*
 * The body is format | name length | name | date (4) | data. Only a version 5 signature covers more
 * than the data.
 */
static rsautl_status enter_literal(ru_pgp_reader *reader, ru_pgp_body *body, rsautl_error *err)
{
    uint8_t metadata[2 + UINT8_MAX + 4];
    RU_TRY(ru_pgp_signatures_start(&reader->signatures, err));
    RU_TRY(ru_pgp_body_fill(body, metadata, 2, err));
    RU_TRY(ru_pgp_body_fill(body, metadata + 2, metadata[1] + 4U, err));
    ru_buffer_put(&reader->signatures.metadata, metadata, 2 + metadata[1] + 4U);
    RU_TRY(ru_buffer_check(&reader->signatures.metadata, err));
    reader->literal = *body;
    reader->literal_header_size = 2U + metadata[1] + 4U;
    /* Anyone can change the format, so it must not alter what a binary signature vouches for. */
    const uint8_t format = metadata[0];
    reader->is_text =
        (format == 't' || format == 'u') && !ru_pgp_signatures_binary(&reader->signatures);
    return RSAUTL_OK;
}

static rsautl_status fail_misplaced(ru_pgp_tag tag, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA,
                   "the OpenPGP message is damaged: a packet of type %u is out of place",
                   (unsigned)tag);
}

/* Takes one of the packets that may only stand within encryption. */
static rsautl_status take_content(ru_pgp_reader *reader, ru_pgp_body *body, rsautl_error *err)
{
    const ru_pgp_tag tag = body->part.tag;
    if (reader->envelope.count > 0) {
        return fail_misplaced(tag, err);
    }
    if (reader->suite_count == 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "anyone can have made it; gpg -d reads it",
                            "the OpenPGP message is not encrypted");
    }
    if (tag == RU_PGP_TAG_COMPRESSED) {
        return enter_compressed(reader, body, err);
    }
    if (tag == RU_PGP_TAG_LITERAL) {
        return enter_literal(reader, body, err);
    }
    reader->levels[reader->depth].signatures_due += tag == RU_PGP_TAG_ONE_PASS;
    return ru_pgp_signatures_read_before(&reader->signatures, body, err);
}

static rsautl_status take_packet(ru_pgp_reader *reader, ru_pgp_body *body, rsautl_error *err)
{
    const ru_pgp_tag tag = body->part.tag;
    switch (tag) {
    case RU_PGP_TAG_PUBLIC_SESSION:
    case RU_PGP_TAG_SYMMETRIC_SESSION:
        return ru_pgp_envelope_add(&reader->envelope, body, err);
    case RU_PGP_TAG_SEIPD:
    case RU_PGP_TAG_OCB:
        /* A signature around ciphertext would not be over what we output. */
        return reader->signatures.announced > 0 ? fail_misplaced(tag, err)
                                                : enter_encrypted(reader, body, err);
    case RU_PGP_TAG_COMPRESSED:
    case RU_PGP_TAG_ONE_PASS:
    case RU_PGP_TAG_SIGNATURE:
    case RU_PGP_TAG_LITERAL:
        return take_content(reader, body, err);
    case RU_PGP_TAG_UNPROTECTED:
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                            "if you trust where it has been, gpg --ignore-mdc-error -d reads it",
                            "the message has no integrity protection (no MDC), so anyone can have "
                            "changed it");
    case RU_PGP_TAG_SECRET_KEY:
    case RU_PGP_TAG_PUBLIC_KEY:
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "a key goes with -k",
                            "this is an OpenPGP key, not an encrypted message");
    default:
        return fail_misplaced(tag, err);
    }
}

static void summarize(const ru_pgp_reader *reader, rsautl_summary *summary)
{
    ru_pgp_suite suites[RU_PGP_LAYERS_MAX];
    for (size_t i = 0; i < reader->suite_count; i++) {
        suites[i] = reader->suites[reader->suite_count - 1 - i];
    }
    ru_pgp_summarize(summary, suites, reader->suite_count, reader->compression);
    summary->is_compressed = reader->compression != RU_PGP_UNCOMPRESSED;
    summary->is_signed = reader->signatures.announced > 0;
    snprintf(summary->key, sizeof summary->key, "%s", reader->envelope.opened_by);
}

rsautl_status ru_pgp_reader_descend(ru_pgp_reader *reader, rsautl_error *err)
{
    while (reader->literal.in == NULL) {
        rsautl_source *packets = reader->levels[reader->depth].packets;
        bool stops = packets == NULL;
        if (!stops && reader->look_ahead != NULL) {
            RU_TRY(reader->look_ahead(reader, &stops, err));
        }
        if (stops) {
            return RSAUTL_OK;
        }
        ru_pgp_body body;
        bool found = false;
        RU_TRY(next_packet(reader, packets, &body, &found, err));
        RU_TRY(found ? take_packet(reader, &body, err) : RU_PGP_FAIL_CUT(err));
    }
    ru_pgp_envelope_clear(&reader->envelope);
    return RSAUTL_OK;
}

rsautl_status ru_pgp_reader_start(ru_pgp_reader *reader, const rsautl_decrypt_options *options,

                                  rsautl_source *in, rsautl_error *err)
{
    reader->mode = options->mode;
    reader->pool = options->pool;
    reader->levels[0].packets = in;
    reader->envelope.ui = options->ui;
    reader->signatures.ui = options->ui;
    reader->signatures.summary = options->summary;
    RU_TRY(ru_keys_as_ring(options->keys, &reader->envelope.ring, err));
    RU_TRY(ru_keys_as_ring(options->signers, &reader->signatures.signers, err));
    RU_TRY(ru_keys_as_ring(options->signed_for, &reader->signed_for, err));
    RU_TRY(ru_pgp_reader_descend(reader, err));
    if (options->summary != NULL) {
        summarize(reader, options->summary);
    }
    return RSAUTL_OK;
}

static rsautl_status leave_level(ru_pgp_reader *reader, const ru_pgp_level *level,
                                 rsautl_error *err)
{
    ru_pgp_body body;
    bool found = false;
    for (size_t i = 0; i < level->signatures_due; i++) {
        RU_TRY(next_packet(reader, level->packets, &body, &found, err));
        if (!found || body.part.tag != RU_PGP_TAG_SIGNATURE) {
            return RU_PGP_FAIL_MALFORMED(err, "no signature follows the signed data");
        }
        RU_TRY(ru_pgp_signatures_read_after(&reader->signatures, &body, err));
    }
    RU_TRY(next_packet(reader, level->packets, &body, &found, err));
    if (found) {
        return RU_PGP_FAIL_TRAILING(err);
    }
    /* Sequoia hides a message's length with filler after the compressed stream. */
    return level->compressed != NULL ? ru_source_drain(level->compressed, err) : RSAUTL_OK;
}

/* Whole ignorable packets are still part of the message. Whatever else follows is trailing data. */
static rsautl_status leave_input(rsautl_source *in, rsautl_error *err)
{
    for (;;) {
        const uint64_t end = rsautl_source_position(in);
        ru_span rest;
        RU_TRY(ru_source_peek(in, 1, &rest, err));
        if (rest.length == 0 || rest.data[0] == 0) {
            return ru_expect_end(in, err);
        }
        ru_pgp_body body;
        bool skipped = false;
        rsautl_status status = ru_pgp_body_open(in, &body, &skipped, err);
        if (status == RSAUTL_OK) {
            status = skip_ignorable(&body, &skipped, err);
        }
        if (status == RSAUTL_ERR_DATA || (status == RSAUTL_OK && !skipped)) {
            return ru_fail_trailing(in, end, false, err);
        }
        RU_TRY(status);
    }
}

rsautl_status ru_pgp_reader_finish(ru_pgp_reader *reader, rsautl_error *err)
{
    if (reader->keyless) {
        RU_TRY(ru_source_drain(reader->levels[1].encrypted, err));
        return leave_input(reader->levels[0].packets, err);
    }
    for (size_t i = reader->depth; i > 0; i--) {
        RU_TRY(leave_level(reader, &reader->levels[i], err));
    }
    const ru_pgp_envelope *envelope = &reader->envelope;
    const ru_pgp_audience audience = {envelope->ring, envelope->keys, envelope->key_count,
                                      !envelope->has_pkesk, reader->signed_for};
    RU_TRY(ru_pgp_signatures_verify(&reader->signatures, &audience, err));
    return leave_input(reader->levels[0].packets, err);
}

rsautl_status ru_pgp_reader_settle(ru_pgp_reader *reader, rsautl_status status, rsautl_error *err)
{
    for (size_t i = reader->depth; status != RSAUTL_OK && i > 0; i--) {
        if (reader->levels[i].unverified &&
            ru_source_drain(reader->levels[i].packets, err) != RSAUTL_OK) {
            status = err->status;
            if (status == RSAUTL_ERR_DATA &&
                !ru_cipher_available(ru_cipher_by_id(RSAUTL_CIPHER_3DES))) {
                rsautl_error_hint(err, "in FIPS mode, a cipher other than AES fails this way too");
            }
        }
    }
    /* Do not suggest salvage, which cannot read a cascade or compressed data. */
    if (status != RSAUTL_OK && reader->depth > 1 && strcmp(err->hint, ru_salvage_hint) == 0) {
        err->hint[0] = '\0';
    }
    return status;
}

void ru_pgp_reader_clear(ru_pgp_reader *reader)
{
    for (size_t i = reader->depth; i > 0; i--) {
        rsautl_source_free(reader->levels[i].packets);
        rsautl_source_free(reader->levels[i].compressed);
        rsautl_source_free(reader->levels[i].encrypted);
    }
    ru_pgp_envelope_clear(&reader->envelope);
    ru_pgp_signatures_clear(&reader->signatures);
}
