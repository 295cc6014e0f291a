/*
 * Builds OpenPGP messages in memory that our writer never would, for the reader to meet. The
 * layers are made straight with libgcrypt. Each call replaces `message` with the result.
 */
#ifndef TEST_SUPPORT_FORGE_H
#define TEST_SUPPORT_FORGE_H

#include "format/pgp/key/session.h"
#include "format/pgp/packet.h"
#include "support/unit.h"

/* Every forged layer has this key, for AES-256. */
extern const ru_pgp_session_key forged_session;

/* Starts afresh with these bytes. */
void forge_set(ru_buffer *message, ru_span bytes);
void forge_prepend(ru_buffer *message, ru_span bytes);

/* The message becomes a packet's body. */
void forge_packet(ru_buffer *message, ru_pgp_tag tag);
/* The same in parts, of random sizes from 2^low to 2^high bytes. */
void forge_parts(ru_buffer *message, ru_pgp_tag tag, test_rng *rng, unsigned low, unsigned high);

/* A whole literal packet of the data. */
void forge_literal(ru_buffer *message, char format, ru_span data);
/* A whole ZLIB packet of the message. */
void forge_compressed(ru_buffer *message);

/* The message becomes the body of a data packet. */
void forge_ocb(ru_buffer *message, unsigned chunk_code);
/* Version 2 data with AEAD algorithm 1 (EAX), 2 (OCB) or 3 (GCM). */
void forge_seipd2(ru_buffer *message, unsigned aead, unsigned chunk_code);
void forge_cfb(ru_buffer *message, bool right_quick_check);

/* Puts a version 6 packet in front that gives forged_session to the passphrase "sesame". */
void forge_skesk6(ru_buffer *message, unsigned aead);

/* Puts a packet in front that gives forged_session to the first of these keys. */
void forge_address(ru_buffer *message, rsautl_keys *keys);

/* All of a layer: tag 18 or 20, with chunks of 64 bytes. */
void forge_layer(ru_buffer *message, ru_pgp_tag tag, rsautl_keys *keys);

#endif
