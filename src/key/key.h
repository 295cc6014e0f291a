/* A bare key: RSA or Ed25519, in one of OpenSSL's forms. */
#ifndef RU_KEY_KEY_H
#define RU_KEY_KEY_H

#include <openssl/evp.h>

#include "base/bytes.h"
#include "base/error.h"
#include "key/numbers.h"
#include "rsautl/keys.h"

#define RU_KEY_DIGEST_SIZE 32

typedef enum ru_key_kind {
    RU_KEY_RSA,
    RU_KEY_ED25519
} ru_key_kind;

/* Read-only once it is made. An RSA key has a size and public exponent within our limits. */
typedef struct ru_key {
    EVP_PKEY *pkey;
    ru_key_kind kind;
    size_t bits;
    size_t primes; /* of a private RSA key, else 0 */
    bool is_private;
    bool is_der; /* how the file held it */
    bool is_openssh;
    bool stayed_locked; /* the file has the private key too, but only its public half was read */
    char *comment;      /* of an OpenSSH key, else NULL */
    uint8_t digest[RU_KEY_DIGEST_SIZE]; /* SHA-256 of the SubjectPublicKeyInfo, encoded afresh */
    char *name;                         /* of its file */
} ru_key;

/* Parses a key file's content. With RSAUTL_KEY_PUBLIC the result may still be private. */
RSAUTL_MUST_CHECK rsautl_status ru_key_parse(ru_span file, const char *name, rsautl_key_part part,
                                             const rsautl_ui *ui, ru_key **key, rsautl_error *err);

/* Whether a file holds a private key that ru_key_parse reads or names, even a damaged one. */
RSAUTL_MUST_CHECK rsautl_status ru_key_holds_secret(ru_span file, bool *found, rsautl_error *err);

/* Whether ru_key_parse may ask for a passphrase. */
RSAUTL_MUST_CHECK rsautl_status ru_key_needs_passphrase(ru_span file, bool *needed,
                                                        rsautl_error *err);

/* Checks `pkey` against our limits and wraps it, with a reference of its own. */
RSAUTL_MUST_CHECK rsautl_status ru_key_from_pkey(EVP_PKEY *pkey, const char *name, ru_key **key,
                                                 rsautl_error *err);

/* Both warn of an RSA key of fewer than 2048 bits. */
void ru_warn_if_weak_rsa(size_t bits, const char *name, const rsautl_ui *ui);
void ru_key_warn_if_weak(const ru_key *key, const rsautl_ui *ui);

void ru_key_free(ru_key *key);

#endif
