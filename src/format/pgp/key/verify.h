/*
 * Checking signatures over data. Binary and text signatures are both over the bytes of the literal
 * packet as they are stored. A signature that is not good is RSAUTL_ERR_DATA, and so is one by
 * a key that is revoked or had expired when it signed.
 */
#ifndef RU_FORMAT_PGP_KEY_VERIFY_H
#define RU_FORMAT_PGP_KEY_VERIFY_H

#include "format/pgp/key/ring.h"
#include "format/pgp/packet.h"
#include "rsautl/format.h"

/* What is settled before the data is hashed. */
typedef struct ru_pgp_preamble {
    ru_pgp_hash hash;
    ru_pgp_salt salt;
    ru_span metadata; /* for the caller to set: the literal packet's format, name and date */
} ru_pgp_preamble;

/*
 * Before the data: given the body of a one-pass packet or of a leading signature, says which hash
 * to run. Fails, naming the cause, unless it announces a signature that `signers` could vouch for;
 * where there are several, one that passes is enough.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_verify_start(const ru_pgp_ring *signers, ru_pgp_tag tag,
                                                    ru_span body, ru_pgp_preamble *preamble,
                                                    rsautl_error *err);

/* The keys that opened the layers around a signature, as ru_pgp_session_unwrap gave them. */
typedef struct ru_pgp_audience {
    const ru_pgp_ring *ring; /* stands in for a key that is NULL: any of its keys will do */
    const ru_pgp_key *const *keys;
    size_t count;         /* 0 when only passphrases opened the message */
    bool passphrase_only; /* no layer has a public-key packet, so nobody named is a recipient */
    const ru_pgp_ring *former; /* or NULL: recipients from before a rotation, which count too */
} ru_pgp_audience;

/*
 * After the data: checks the body of a signature packet. `data` has hashed the preamble's salt and
 * the data, and stays as it is. A signature with another hash or salt fails. Where the signature
 * names its recipients, one of a non-empty `audience` must be among them. A good signature fills in
 * `signer` and `signed_at` of `summary`, which may be NULL. `ui` is for warnings.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_verify(const ru_pgp_ring *signers, ru_span body,
                                              const ru_pgp_preamble *preamble,
                                              const EVP_MD_CTX *data,
                                              const ru_pgp_audience *audience, const rsautl_ui *ui,
                                              rsautl_summary *summary, rsautl_error *err);

/* Checks a whole packet, as ru_pgp_sign_parts makes it, over the parts in a row. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_verify_parts(const ru_pgp_ring *signers, ru_span packet,
                                                    const ru_span *parts, size_t count,
                                                    const rsautl_ui *ui, rsautl_summary *summary,
                                                    rsautl_error *err);

#endif
