/* For the tests of src/format/pgp/key: rings of the keys in tests/fixtures/pgp. */
#ifndef TEST_SUPPORT_PGP_H
#define TEST_SUPPORT_PGP_H

#include "format/pgp/key/cert.h"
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

#endif
