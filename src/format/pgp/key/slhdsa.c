/* SLH-DSA (RFC 9980, 6), which we only verify. Each kind has OpenSSL's name for its parameters. */
#include <stdio.h>

#include "format/pgp/key/pkey.h"

static bool accept(ru_pgp_key *key)
{
    key->post_quantum = key->kind->name;
    key->post_quantum_key = key->numbers[0];
    key->digest_min = 32;
    snprintf(key->kind_name, sizeof key->kind_name, "%s", key->kind->name);
    return ru_pgp_accept_if(key, key->version == 6);
}

static bool verify(const ru_pgp_key *key, EVP_PKEY *pkey, const ru_span *fields,
                   const ru_pgp_digest *digest)
{
    (void)key;
    return ru_pgp_pkey_verify_pure(pkey, fields[0], digest);
}

#define KIND(kind_name, key_size, signature_size)                                                  \
    {                                                                                              \
        .name = (kind_name), .public_layout = {key_size}, .signature_layout = {signature_size},    \
        .accept = accept, .public_key = ru_pgp_post_quantum_key, .verify = verify                  \
    }

const ru_pgp_kind ru_pgp_slhdsa128s = KIND("SLH-DSA-SHAKE-128s", 32, 7856);
const ru_pgp_kind ru_pgp_slhdsa128f = KIND("SLH-DSA-SHAKE-128f", 32, 17088);
const ru_pgp_kind ru_pgp_slhdsa256s = KIND("SLH-DSA-SHAKE-256s", 64, 29792);
