/* One layer of encryption, and the table of the modes in which its data packet can be. */
#ifndef RU_FORMAT_PGP_MESSAGE_LAYER_H
#define RU_FORMAT_PGP_MESSAGE_LAYER_H

#include "cipher/cipher.h"
#include "format/pgp/aead.h"
#include "format/pgp/algorithm.h"
#include "format/pgp/message/body.h"
#include "rsautl/pool.h"
#include "stream/sink.h"
#include "stream/view.h"

#define RU_PGP_BATCH_SIZE (512 * RU_KIB)
/* The layers of a cascade share this much for their batches, however many threads there are. */
#define RU_PGP_MEMORY (16 * RU_MIB)

#define RU_PGP_SALT_SIZE 32

typedef struct ru_pgp_mode ru_pgp_mode;

typedef struct ru_pgp_suite {
    const ru_cipher_info *cipher;
    const ru_pgp_mode *mode;
} ru_pgp_suite;

typedef struct ru_pgp_layer {
    ru_pgp_suite suite;
    uint8_t key[RU_CIPHER_KEY_MAX]; /* the session key */
    /* What the header of an AEAD packet holds. */
    uint8_t chunk_code;
    uint8_t iv[RU_PGP_SALT_SIZE]; /* or the salt */
    /* Whether `iv` starts with the mark of layout.h, and what that says. */
    bool marked;
    uint8_t literal_offset;
} ru_pgp_layer;

/* A data packet whose header has been read. */
typedef struct ru_pgp_sealed {
    ru_pgp_layer layer;
    rsautl_source *data; /* the rest of its body */
    /* If nothing has checked the key, what to say when the first check of the data fails. */
    const char *doubt;
} ru_pgp_sealed;

/* What a worker keeps from one chunk to the next. It starts as zeros. */
typedef struct ru_pgp_aead_state {
    ru_cipher *cipher;
    uint8_t nonce[RU_PGP_AEAD_NONCE_MAX]; /* of the first chunk */
} ru_pgp_aead_state;

struct ru_pgp_mode {
    rsautl_mode id;    /* RSAUTL_MODE_AUTO if no option asks for it */
    const char *name;  /* as a summary has it */
    const char *title; /* as a sentence has it */
    ru_pgp_tag tag;
    uint8_t version; /* the first byte of the packet's body */
    /* The packet names its cipher, and each chunk is verified before it is given. */
    bool is_aead;
    uint8_t aead;     /* the algorithm, which is the third byte of an AEAD packet's body */
    bool derives_key; /* from the session key and a salt */
    /* The session key packets that we write in front of it. */
    uint8_t pkesk_version;
    uint8_t skesk_version;
    /* Reads what follows the version. An AEAD mode fills in all of the layer but its key. */
    rsautl_status (*read_header)(ru_pgp_sealed *sealed, rsautl_error *err);
    /*
     * Tests the layer's cipher and key on the start of `data`, and consumes nothing. With CFB the
     * answer is an oracle, so ask only about a key that has no other check (RFC 9580, 13.4).
     */
    rsautl_status (*try_key)(const ru_pgp_sealed *sealed, bool *fits, rsautl_error *err);
    /* The layer's plaintext. `memory` bounds its batches, and `data` must outlive it. */
    rsautl_status (*source)(const ru_pgp_sealed *sealed, rsautl_pool *pool, size_t memory,
                            rsautl_source **source, rsautl_error *err);
    /* AEAD only: the same at any offset, over a view of the packet's whole body. */
    rsautl_status (*view)(const ru_pgp_sealed *sealed, rsautl_pool *pool, ru_view **top,
                          rsautl_error *err);
    /* Writes the packet's body, from its version on, for a layer that has its suite and key. */
    rsautl_status (*sink)(ru_pgp_layer *layer, rsautl_pool *pool, size_t memory, rsautl_sink *out,
                          rsautl_sink **sink, rsautl_error *err);
    /* AEAD only: begins chunk `index` or, given the plaintext's `total` length, the final tag. */
    rsautl_status (*start_chunk)(const ru_pgp_layer *layer, ru_direction direction,
                                 ru_pgp_aead_state *state, uint64_t index, const uint64_t *total,
                                 rsautl_error *err);
};

extern const ru_pgp_mode ru_pgp_ocb;
extern const ru_pgp_mode ru_pgp_eax;
extern const ru_pgp_mode ru_pgp_seipd2;
extern const ru_pgp_mode ru_pgp_seipd2_gcm;
extern const ru_pgp_mode ru_pgp_seipd2_eax;
extern const ru_pgp_mode ru_pgp_cfb;

/* The mode that we write for this option, or NULL if there is none. */
const ru_pgp_mode *ru_pgp_mode_by_id(rsautl_mode id);

/* Finds the mode of a packet with this tag, and reads its header from `sealed->data`. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sealed_read(ru_pgp_tag tag, ru_pgp_sealed *sealed,
                                                   rsautl_error *err);

/* Reads exactly `length` bytes of that header. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sealed_fill(ru_pgp_sealed *sealed, uint8_t *out,
                                                   size_t length, rsautl_error *err);

/* Fills in the format and the method. The suites are innermost first. */
void ru_pgp_summarize(rsautl_summary *summary, const ru_pgp_suite *suites, size_t count,
                      ru_pgp_compression compression);

#endif
