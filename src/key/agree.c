#include "key/agree.h"

#include "key/import.h"

const ru_curve ru_x25519 = {"X25519", NULL, RU_X25519_SIZE, RU_X25519_SIZE};
const ru_curve ru_p256 = {"EC", "P-256", RU_P256_POINT_SIZE, 32};

static rsautl_status refuse_point(const ru_curve *curve, rsautl_error *err)
{
    RU_TRY(ru_check_memory(err));
    return RU_FAIL(err, RSAUTL_ERR_KEY, "the public key is no usable point of %s",
                   curve->group != NULL ? curve->group : curve->type);
}

static EVP_PKEY *import_public(const ru_curve *curve, ru_span point)
{
    return curve->group != NULL
               ? ru_pkey_import_ec(curve->group, point, NULL)
               : EVP_PKEY_new_raw_public_key_ex(NULL, curve->type, NULL, point.data, point.length);
}

static EVP_PKEY *import_private(const ru_curve *curve, const uint8_t *private_key)
{
    return EVP_PKEY_new_raw_private_key_ex(NULL, curve->type, NULL, private_key,
                                           curve->secret_size);
}

static bool export_public(const ru_curve *curve, const EVP_PKEY *pkey, uint8_t *out)
{
    size_t length = 0;
    return pkey != NULL &&
           EVP_PKEY_get_octet_string_param(pkey, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, out,
                                           curve->public_size, &length) == 1 &&
           length == curve->public_size;
}

bool ru_agree_pkeys(EVP_PKEY *own, EVP_PKEY *peer, uint8_t *shared, size_t *length)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, own, NULL);
    const bool agreed = peer != NULL && context != NULL && EVP_PKEY_derive_init(context) == 1 &&
                        EVP_PKEY_derive_set_peer(context, peer) == 1 &&
                        EVP_PKEY_derive(context, shared, length) == 1;
    EVP_PKEY_CTX_free(context);
    return agreed;
}

static bool derive(const ru_curve *curve, EVP_PKEY *own, ru_span point, uint8_t *shared)
{
    size_t length = curve->secret_size;
    EVP_PKEY *peer = import_public(curve, point);
    const bool agreed = ru_agree_pkeys(own, peer, shared, &length);
    EVP_PKEY_free(peer);
    return agreed;
}

rsautl_status ru_curve_public(const ru_curve *curve, const uint8_t *private_key,
                              uint8_t *public_key, rsautl_error *err)
{
    EVP_PKEY *pkey = import_private(curve, private_key);
    const bool done = export_public(curve, pkey, public_key);
    EVP_PKEY_free(pkey);
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot compute the public key");
}

rsautl_status ru_agree(const ru_curve *curve, const uint8_t *private_key, ru_span peer,
                       uint8_t *shared, bool *agreed, rsautl_error *err)
{
    EVP_PKEY *own = import_private(curve, private_key);
    if (own == NULL) {
        return RU_FAIL_OPENSSL(err, "cannot load the private key");
    }
    errno = 0;
    *agreed = derive(curve, own, peer, shared);
    const rsautl_status status = *agreed ? RSAUTL_OK : ru_check_memory(err);
    EVP_PKEY_free(own);
    return status;
}

rsautl_status ru_agree_ephemeral(const ru_curve *curve, ru_span recipient, uint8_t *ephemeral,
                                 uint8_t *shared, rsautl_error *err)
{
    EVP_PKEY *own = EVP_PKEY_Q_keygen(NULL, NULL, curve->type, curve->group);
    rsautl_status status = RSAUTL_OK;
    errno = 0;
    if (!export_public(curve, own, ephemeral)) {
        status = RU_FAIL_OPENSSL(err, "cannot make an ephemeral key");
    } else if (!derive(curve, own, recipient, shared)) {
        status = refuse_point(curve, err);
    }
    EVP_PKEY_free(own);
    return status;
}

rsautl_status ru_curve_uncompress(const ru_curve *curve, ru_span point, uint8_t *public_key,
                                  rsautl_error *err)
{
    errno = 0;
    EVP_PKEY *pkey = import_public(curve, point);
    const rsautl_status status =
        export_public(curve, pkey, public_key) ? RSAUTL_OK : refuse_point(curve, err);
    EVP_PKEY_free(pkey);
    return status;
}
