/*
 * ML-KEM (FIPS 203) from OpenSSL 3.5 or later. It is asked for by name at run time, so a program
 * that was built against OpenSSL 3.0 has it wherever it runs with a newer one. Where it is missing,
 * every call here fails with RSAUTL_ERR_SYSTEM and says so.
 */
#ifndef RU_KEY_MLKEM_H
#define RU_KEY_MLKEM_H

#include "base/bytes.h"
#include "base/error.h"

#define RU_MLKEM_SEED_SIZE 64 /* d, then z */
#define RU_MLKEM_SECRET_SIZE 32
#define RU_MLKEM768_PUBLIC_SIZE 1184
#define RU_MLKEM768_CIPHERTEXT_SIZE 1088
#define RU_MLKEM1024_PUBLIC_SIZE 1568
#define RU_MLKEM1024_CIPHERTEXT_SIZE 1568

/* A parameter set. */
typedef struct ru_mlkem {
    const char *name;
    size_t public_size;
    size_t expanded_size; /* of a private key that is not a seed */
    size_t ciphertext_size;
} ru_mlkem;

extern const ru_mlkem ru_mlkem768;
extern const ru_mlkem ru_mlkem1024;

RSAUTL_MUST_CHECK rsautl_status ru_mlkem_check(const ru_mlkem *kem, rsautl_error *err);

/*
 * A private key is a seed or an expanded key, as its length tells, and any 64 random bytes make a
 * new one. A key that fails the checks of FIPS 203 gives RSAUTL_ERR_KEY.
 */
RSAUTL_MUST_CHECK rsautl_status ru_mlkem_public(const ru_mlkem *kem, ru_span private_key,
                                                uint8_t *public_key, rsautl_error *err);

/* The caller wipes `secret`. */
RSAUTL_MUST_CHECK rsautl_status ru_mlkem_encapsulate(const ru_mlkem *kem, ru_span public_key,
                                                     uint8_t *ciphertext,
                                                     uint8_t secret[RU_MLKEM_SECRET_SIZE],
                                                     rsautl_error *err);

/* `ciphertext` has the set's size. A wrong one is no error: it gives an unrelated secret. */
RSAUTL_MUST_CHECK rsautl_status ru_mlkem_decapsulate(const ru_mlkem *kem, ru_span private_key,
                                                     const uint8_t *ciphertext,
                                                     uint8_t secret[RU_MLKEM_SECRET_SIZE],
                                                     rsautl_error *err);

#endif
