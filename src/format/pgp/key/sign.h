/* Making signatures over data. */
#ifndef RU_FORMAT_PGP_KEY_SIGN_H
#define RU_FORMAT_PGP_KEY_SIGN_H

#include "format/pgp/key/choose.h"

typedef struct ru_pgp_signer {
    const ru_pgp_key *key;
    ru_pgp_hash hash; /* SHA-256, unless the key needs or prefers another of its family */
    ru_pgp_salt salt; /* of one signature, so each message has its own copy of the signer */
} ru_pgp_signer;

/* Chooses and unlocks the signing key of a ring with one certificate. `ui` is for warnings. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signer_init(ru_pgp_signer *signer, const ru_pgp_ring *ring,
                                                   const rsautl_ui *ui, rsautl_error *err);

/* Begins one signature: draws its salt, and starts the hash that the data goes into. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sign_start(ru_pgp_signer *signer, EVP_MD_CTX **data,
                                                  rsautl_error *err);

/* Appends the one-pass packet that announces the binary signature which has been begun. */
void ru_pgp_one_pass_put(ru_buffer *out, const ru_pgp_signer *signer);

/*
 * Appends a whole binary-signature packet that names the recipients, of which there may be none.
 * `data` comes from ru_pgp_sign_start, has been fed the data, and stays as it is.
 * `metadata` is the literal packet's format, name and date, which a version 5 key signs too. The
 * packet's size varies, because integers lose their leading zeros.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sign(const ru_pgp_signer *signer, const EVP_MD_CTX *data,
                                            ru_span metadata, const ru_pgp_recipient *recipients,
                                            size_t count, ru_buffer *out, rsautl_error *err);

/* The same in one call, over the parts in a row and without recipients. At most 2200 bytes. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_sign_parts(const ru_pgp_signer *signer, const ru_span *parts,
                                                  size_t count, ru_buffer *out, rsautl_error *err);

#endif
