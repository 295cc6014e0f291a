/* For the tests of src/rsa: keys, every way to run them, and OpenSSL as the oracle. */
#ifndef TEST_SUPPORT_RSA_H
#define TEST_SUPPORT_RSA_H

#include "modexp/backend.h"
#include "rsa/context.h"
#include "rsa/rsa.h"
#include "support/backends.h"
#include "support/unit.h"

/* A private key under tests/fixtures. */
ru_key *test_rsa_key(const char *path);

/* The fastest back end of ours that runs here. */
const ru_backend *test_rsa_fastest(void);

typedef struct test_rsa {
    ru_rsa *rsa;
    ru_rsa_worker *worker;
} test_rsa;

/* Runs on `back end` whatever the number of blocks. OpenSSL's stands for its own OAEP too. */
test_rsa test_rsa_open(const ru_key *key, ru_rsa_hash hash, ru_rsa_direction direction,
                       const ru_backend *backend);
void test_rsa_close(test_rsa *opened);

/* One block through OpenSSL, with no padding. */
void test_rsa_raw(const ru_key *key, ru_rsa_direction direction, const uint8_t *in, uint8_t *out);

ru_rsa_label test_rsa_label(test_rng *rng, size_t length);

#endif
