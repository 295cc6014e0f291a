/* Keys and whole messages in memory, through the calls that rsaencmt and rsadecmt make. */
#ifndef SYMBENCH_MESSAGE_H
#define SYMBENCH_MESSAGE_H

#include "cipher/cipher.h"
#include "format/pgp/key/ring.h"
#include "rsautl/crypt.h"
#include "symbench/bench.h"

/* One key, loaded for both uses. Free it after a failure too. */
typedef struct bench_keys {
    rsautl_keys *public_part;
    rsautl_keys *private_part;
} bench_keys;

RSAUTL_MUST_CHECK rsautl_status bench_keys_bare(EVP_PKEY *pkey, bench_keys *keys,
                                                rsautl_error *err);

/* An OpenPGP key on `pkey`; with NULL, on a fresh Ed25519 key with a subkey to encrypt to. */
RSAUTL_MUST_CHECK rsautl_status bench_keys_pgp(EVP_PKEY *pkey,
                                               const ru_pgp_preferences *preferences,
                                               bench_keys *keys, rsautl_error *err);

void bench_keys_free(bench_keys *keys);

/* Appends the message to the bench's `sealed`. */
RSAUTL_MUST_CHECK rsautl_status bench_encrypt(bench *b, const rsautl_encrypt_options *options,
                                              ru_span plain, rsautl_error *err);

/* Appends the plaintext of `sealed` to `opened`, stopping after `limit` + 1 bytes. */
RSAUTL_MUST_CHECK rsautl_status bench_decrypt(bench *b, const rsautl_decrypt_options *options,
                                              size_t limit, rsautl_error *err);

/* Room for the ciphertext of `length` bytes in OpenPGP. */
size_t bench_pgp_room(size_t length);

/* The options of rsaencmt that a case varies. At most one of the two levels is not 0. */
typedef struct bench_recipe {
    const ru_cipher_info *cipher;
    rsautl_mode mode;
    unsigned zstd;
    unsigned zlib;
} bench_recipe;

/* Times an OpenPGP encryption into `row` and its decryption into the next, and compares the data.
 */
RSAUTL_MUST_CHECK rsautl_status bench_pgp_round_trip(bench *b, const bench_job *job,
                                                     const bench_keys *keys,
                                                     const bench_recipe *recipe, bench_trial *trial,
                                                     size_t row, rsautl_error *err);

/*
 * Gives the time that `plain` takes in the middle of a long message, where every thread is at work
 * and has its memory. It must be long enough to fill the encryptor's buffers.
 */
RSAUTL_MUST_CHECK rsautl_status bench_pgp_steady(const bench_job *job, const bench_keys *keys,
                                                 const bench_recipe *recipe, ru_span plain,
                                                 uint64_t *nanoseconds, rsautl_error *err);

static inline const char *bench_mode_name(rsautl_mode mode)
{
    return mode == RSAUTL_MODE_OCB ? "ocb" : "cfb";
}

#endif
