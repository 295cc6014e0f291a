/*
 * The CFB packet with its modification detection code (tag 18, version 1; RFC 4880, 5.13).
 * The code is a SHA-1 over everything. It is serial, as is encryption, but runs beside the cipher.
 */
#ifndef RU_FORMAT_PGP_MESSAGE_CFB_H
#define RU_FORMAT_PGP_MESSAGE_CFB_H

#include "format/pgp/message/layer.h"

#define RU_PGP_CFB_VERSION 1
/* The plaintext starts with a random block and its last two bytes once more. */
#define RU_PGP_CFB_PREFIX_MAX (RU_CIPHER_BLOCK_MAX + 2)
/* It ends with this header and a SHA-1 of all that comes before the digest. */
#define RU_PGP_MDC_HEADER RU_SPAN_LITERAL("\xD3\x14")
#define RU_PGP_MDC_DIGEST_SIZE 20
#define RU_PGP_MDC_SIZE (2 + RU_PGP_MDC_DIGEST_SIZE)

static inline size_t ru_pgp_cfb_prefix_size(const ru_cipher_info *cipher)
{
    return cipher->block_size + 2;
}

/* Checks the version. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_cfb_header_read(ru_pgp_body *body, rsautl_error *err);

/* Ends `hash`, which has seen all that comes before the code, and writes the code. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_mdc_finish(EVP_MD_CTX *hash, uint8_t out[RU_PGP_MDC_SIZE],
                                                  rsautl_error *err);

/* In order. */
ru_step ru_pgp_cfb_seal;

/*
 * The input of any batch but the first starts with the block that came before it. Each ends in
 * RU_PGP_MDC_SIZE bytes, which only the last decrypts: they are the code.
 */
ru_step ru_pgp_cfb_unseal;

/* In order, after that: hashes the output, and checks and drops the code. */
ru_step ru_pgp_cfb_check;

#endif
