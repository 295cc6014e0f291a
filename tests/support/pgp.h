/* For the tests of src/format/pgp/key: rings of the keys in tests/fixtures/pgp. */
#ifndef TEST_SUPPORT_PGP_H
#define TEST_SUPPORT_PGP_H

#include "format/pgp/key/choose.h"
#include "support/unit.h"

/* The packets of a fixture such as "rsa.sec". */
ru_buffer test_pgp_packets(const char *name);

/* Adds a fixture, making the ring if it is NULL. */
ru_pgp_ring *test_pgp_add(ru_pgp_ring *ring, const char *name, const rsautl_ui *ui);

ru_pgp_ring *test_pgp_ring_of(ru_span file);

/* 0 is the first primary key. */
ru_pgp_key *test_pgp_key(const ru_pgp_ring *ring, size_t index);

/* The body of packet number `index`. */
ru_span test_pgp_body(const ru_buffer *packets, size_t index);

/* Appends a signature packet, and frees `data`. A date among the subpackets overrides the usual
 * one. */
void test_pgp_sign(ru_buffer *out, ru_pgp_statement statement, ru_span subpackets,
                   EVP_MD_CTX *data);

/* The same over a primary key and its subkey or user ID, if one is given. */
void test_pgp_certify(ru_buffer *out, ru_pgp_statement statement, ru_span subpackets,
                      const ru_pgp_key *primary, const ru_pgp_key *subkey, ru_span user_id);

#endif
