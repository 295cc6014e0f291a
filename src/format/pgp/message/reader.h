/*
 * The grammar of a message (RFC 9580, 10.3), with ignorable packets allowed everywhere:
 *
 *     message = session key packets | encrypted packet of (message or content)
 *     content = literal packet  or  compressed packet of (message or content)
 *               or  signature | content  or  one-pass packet | content | signature
 *
 * Each level of encryption or compression is a source of the packets within it. The reader goes
 * down through them to the literal packet. When that has ended it goes back up, and each level may
 * then hold only the signatures that it announced.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_READER_H
#define RU_FORMAT_PGP_MESSAGE_READER_H

#include "format/pgp/message/envelope.h"
#include "format/pgp/message/expansion.h"
#include "format/pgp/message/signatures.h"
#include "rsautl/crypt.h"

#define RU_PGP_FAIL_TRAILING(err)                                                                  \
    RU_FAIL(err, RSAUTL_ERR_DATA, "there is more data after the end of the message")

typedef struct ru_pgp_level {
    rsautl_source *packets;
    rsautl_source *compressed; /* what `packets` inflates, or NULL */
    rsautl_source *encrypted;  /* what `packets` decrypts, or NULL */
    bool unverified;           /* CFB, whose packets mean nothing until it has ended */
    size_t signatures_due;
} ru_pgp_level;

typedef struct ru_pgp_reader {
    rsautl_mode mode;
    rsautl_pool *pool;
    ru_pgp_level levels[1 + RU_PGP_LAYERS_MAX]; /* the first is the input, and is borrowed */
    size_t depth;                               /* the index of the innermost level */
    ru_pgp_envelope envelope;
    ru_pgp_signatures signatures;
    const ru_pgp_ring *signed_for; /* as in rsautl_decrypt_options */
    /* The layers of encryption, outermost first. */
    ru_pgp_suite suites[RU_PGP_LAYERS_MAX];
    size_t suite_count;
    size_t chunks_total;
    ru_pgp_compression compression;
    ru_pgp_progress progress; /* whoever reads the literal packet counts its data here */
    uint64_t packet_offset;   /* of the latest packet, in its level */
    /* If set, the first layer is copied here, and the caller must give that level its packets. */
    ru_pgp_sealed *first_layer;
    /* If set, it stops at the first layer's ciphertext, and finishing only passes over that. */
    bool keyless;
    /* If set, it is called in front of each packet on the way down, and may stop the reader. */
    rsautl_status (*look_ahead)(struct ru_pgp_reader *reader, bool *stops, rsautl_error *err);
    /* The mark of the latest layer, as in ru_pgp_layer. */
    bool marked;
    uint8_t literal_offset;
    /* The data. */
    ru_pgp_body literal;
    size_t literal_header_size;
    bool is_text;
} ru_pgp_reader;

/* Sets up a zeroed reader and reads up to the literal packet's data. Clear it also on failure. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_reader_start(ru_pgp_reader *reader,
                                                    const rsautl_decrypt_options *options,
                                                    rsautl_source *in, rsautl_error *err);

/* Goes on to the literal packet's data, after a start that stopped at `first_layer`. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_reader_descend(ru_pgp_reader *reader, rsautl_error *err);

/* Reads from the end of the literal packet to that of the input, and checks the signatures. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_reader_finish(ru_pgp_reader *reader, rsautl_error *err);

/*
 * Every failure passes through here. What went wrong inside a CFB layer would tell a forger about
 * its plaintext, so such layers are read to their end, and if one fails, that is the error.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_reader_settle(ru_pgp_reader *reader, rsautl_status status,
                                                     rsautl_error *err);

void ru_pgp_reader_clear(ru_pgp_reader *reader);

#endif
