#include "format/pgp/key/secret.h"

#include "format/pgp/key/pkey.h"
#include "key/import.h"

ru_pgp_secrecy ru_pgp_key_secrecy(const ru_pgp_key *key)
{
    return key->unlocked ? RU_PGP_SECRET_OPEN : ru_pgp_lock_state(key);
}

/* The seed comes from the first secret number, so a bare key and its export have the same. */
static rsautl_status finish_unlocking(ru_pgp_key *key, ru_span first, rsautl_error *err)
{
    const ru_span parts[] = {RU_SPAN_LITERAL("rsautl stand-in session key"), first};
    RU_TRY(ru_hash_parts(EVP_sha256(), parts, RU_COUNT(parts), key->seed, err));
    key->unlocked = true;
    return RSAUTL_OK;
}

/* Unlocks `key` with the secret that `copy` has, which is the key itself or a twin. */
static rsautl_status unlock(ru_pgp_key *key, const ru_pgp_key *copy, ru_buffer *fields,
                            rsautl_error *err)
{
    if (!ru_pgp_key_has_secret(key)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "it is kept elsewhere, or on a smart card that only gpg can use",
                            "holds no secret for key %s", key->description);
    }
    RU_TRY(ru_pgp_lock_open(copy, fields, err));
    ru_cursor in = ru_cursor_over(ru_buffer_span(fields));
    ru_span secrets[RU_PGP_FIELDS_MAX] = {{0}};
    ru_pgp_fields_read(&in, key->kind->secret_layout, key->version == 6, secrets);
    errno = 0;
    if (ru_cursor_done(&in) && key->kind->load_secret(key, secrets)) {
        return finish_unlocking(key, secrets[0], err);
    }
    RU_TRY(ru_check_memory(err));
    return RU_PGP_FAIL_DAMAGED_SECRET(err, key);
}

rsautl_status ru_pgp_key_unlock(ru_pgp_key *key, rsautl_error *err)
{
    rsautl_status status = key->unlocked ? RSAUTL_OK : RSAUTL_ERR_KEY;
    for (ru_pgp_key *copy = key; copy != NULL && status == RSAUTL_ERR_KEY; copy = copy->twin) {
        ru_buffer fields = {0};
        status = ru_about(copy->origin.name, unlock(key, copy, &fields, err), err);
        if (status == RSAUTL_OK) {
            ru_pgp_key_warn_if_weak(key, key->origin.ui);
        } else {
            ru_pgp_key_lock(key);
        }
        ru_buffer_free(&fields);
    }
    return status;
}

rsautl_status ru_pgp_key_adopt(ru_pgp_key *key, EVP_PKEY *pkey, rsautl_error *err)
{
    ru_pgp_key_lock(key);
    if (EVP_PKEY_up_ref(pkey) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot keep the key");
    }
    key->private_key = pkey;
    /* An RSA key needs the seed, which comes from d. An Ed25519 key only signs. */
    ru_buffer d = {0};
    rsautl_status status = RSAUTL_OK;
    if (key->kind->decrypt != NULL) {
        status = ru_pgp_parameter_put(&d, pkey, OSSL_PKEY_PARAM_RSA_D)
                     ? ru_buffer_check(&d, err)
                     : RU_FAIL_OPENSSL(err, "cannot read the RSA key");
    }
    if (status == RSAUTL_OK) {
        ru_cursor in = ru_cursor_over(ru_buffer_span(&d));
        status = finish_unlocking(key, ru_pgp_mpi_read(&in), err);
    }
    ru_buffer_free(&d);
    return status;
}
