#include "format/pgp/key/curve.h"

#include <openssl/buffer.h>
#include <stdio.h>

#include "base/memory.h"
#include "key/import.h"

#define OID(bytes)                                                                                 \
    {                                                                                              \
        (const uint8_t *)(bytes), sizeof(bytes) - 1                                                \
    }
#define POINT_PREFIX 0x40

/* clang-format off */
const ru_pgp_curve
    ru_pgp_curve_ed25519_legacy = {"ed25519", "ED25519", 32,
        OID("\x2b\x06\x01\x04\x01\xda\x47\x0f\x01"), RU_PGP_EDWARDS, true, true,
        RU_PGP_READ_BY_ALL},
    ru_pgp_curve_cv25519 = {"cv25519", "X25519", 32,
        OID("\x2b\x06\x01\x04\x01\x97\x55\x01\x05\x01"), RU_PGP_MONTGOMERY, true, true,
        RU_PGP_READ_BY_ALL},
    ru_pgp_curve_ed25519 = {"ed25519", "ED25519", 32,
        OID("\x2b\x65\x70"), RU_PGP_EDWARDS, true, false, RU_PGP_READ_BY_GPG_2_5},
    ru_pgp_curve_x25519 = {"cv25519", "X25519", 32,
        OID("\x2b\x65\x6e"), RU_PGP_MONTGOMERY, true, false, RU_PGP_READ_BY_GPG_2_5},
    ru_pgp_curve_ed448 = {"ed448", "ED448", 57,
        OID("\x2b\x65\x71"), RU_PGP_EDWARDS, false, false, RU_PGP_READ_BY_GPG_2_5},
    ru_pgp_curve_x448 = {"cv448", "X448", 56,
        OID("\x2b\x65\x6f"), RU_PGP_MONTGOMERY, false, false, RU_PGP_READ_BY_GPG_2_5};

#define WEIERSTRASS(name, openssl, size, oid, readers) \
    (&(const ru_pgp_curve){name, openssl, size, OID(oid), RU_PGP_WEIERSTRASS, false, \
                           (readers) == RU_PGP_READ_BY_ALL, readers})
/* clang-format on */

/* Whether Sequoia has the Brainpool curves depends on how it was built. */
static const ru_pgp_curve *const curves[] = {
    &ru_pgp_curve_ed25519_legacy,
    &ru_pgp_curve_cv25519,
    &ru_pgp_curve_ed25519,
    &ru_pgp_curve_x25519,
    &ru_pgp_curve_ed448,
    &ru_pgp_curve_x448,
    WEIERSTRASS("nistp256", "prime256v1", 32, "\x2a\x86\x48\xce\x3d\x03\x01\x07",
                RU_PGP_READ_BY_ALL),
    WEIERSTRASS("nistp384", "secp384r1", 48, "\x2b\x81\x04\x00\x22", RU_PGP_READ_BY_ALL),
    WEIERSTRASS("nistp521", "secp521r1", 66, "\x2b\x81\x04\x00\x23", RU_PGP_READ_BY_ALL),
    WEIERSTRASS("brainpoolP256r1", "brainpoolP256r1", 32, "\x2b\x24\x03\x03\x02\x08\x01\x01\x07",
                RU_PGP_READ_BY_GPG),
    WEIERSTRASS("brainpoolP384r1", "brainpoolP384r1", 48, "\x2b\x24\x03\x03\x02\x08\x01\x01\x0b",
                RU_PGP_READ_BY_GPG),
    WEIERSTRASS("brainpoolP512r1", "brainpoolP512r1", 64, "\x2b\x24\x03\x03\x02\x08\x01\x01\x0d",
                RU_PGP_READ_BY_GPG),
    WEIERSTRASS("secp256k1", "secp256k1", 32, "\x2b\x81\x04\x00\x0a", RU_PGP_READ_BY_GPG_2_2),
};

/* Restores the leading zeros of an Edwards or Montgomery point, or takes its prefix off. */
static bool read_native(const ru_pgp_curve *curve, ru_span point, uint8_t *out)
{
    const bool has_prefix = point.length == 1 + curve->size && point.data[0] == POINT_PREFIX;
    return (has_prefix || !curve->is_baseline) &&
           ru_pgp_mpi_pad(ru_span_after(point, has_prefix), out, curve->size);
}

/* Ed25519 signs a hash of at least 256 bits, and Ed448 one of 512. */
static void take_point(ru_pgp_key *key, const char *name, ru_span point)
{
    snprintf(key->kind_name, sizeof key->kind_name, "%s", name);
    key->point = point;
    if (key->curve->family == RU_PGP_EDWARDS) {
        key->digest_min = key->curve->size > 32 ? 64 : 32;
    }
}

bool ru_pgp_accept_curve(ru_pgp_key *key, unsigned families)
{
    for (size_t i = 0; i < RU_COUNT(curves); i++) {
        if (ru_span_equal(key->numbers[0], curves[i]->oid)) {
            key->curve = curves[i];
        }
    }
    const ru_pgp_curve *curve = key->curve;
    if (curve == NULL) {
        snprintf(key->kind_name, sizeof key->kind_name, "unknown-curve");
        return false;
    }
    take_point(key, curve->name, key->numbers[1]);
    /* Version 6 has algorithms of their own for the Edwards and Montgomery curves. */
    uint8_t native[RU_PGP_POINT_MAX];
    return (curve->family & families) != 0 &&
           ru_pgp_accept_if(key, curve->family == RU_PGP_WEIERSTRASS ||
                                     (key->version != 6 && read_native(curve, key->point, native)));
}

bool ru_pgp_accept_native(ru_pgp_key *key)
{
    key->curve = key->kind->curve;
    take_point(key, key->kind->name, key->numbers[0]);
    return true;
}

EVP_PKEY *ru_pgp_curve_generate(const ru_pgp_curve *curve)
{
    return curve->family == RU_PGP_WEIERSTRASS ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", curve->openssl)
                                               : EVP_PKEY_Q_keygen(NULL, NULL, curve->openssl);
}

EVP_PKEY *ru_pgp_curve_point(const ru_pgp_curve *curve, ru_span point)
{
    uint8_t native[RU_PGP_POINT_MAX];
    if (curve->family == RU_PGP_WEIERSTRASS) {
        return ru_pkey_import_ec(curve->openssl, point, NULL);
    }
    return read_native(curve, point, native)
               ? EVP_PKEY_new_raw_public_key_ex(NULL, curve->openssl, NULL, native, curve->size)
               : NULL;
}

EVP_PKEY *ru_pgp_curve_public_key(const ru_pgp_key *key)
{
    return ru_pgp_curve_point(key->curve, key->point);
}

/* A Cv25519 secret is stored as a big-endian number, and X25519 takes it little-endian. */
static EVP_PKEY *native_key(const ru_pgp_key *key, ru_span secret, bool is_reversed)
{
    const ru_pgp_curve *curve = key->curve;
    uint8_t raw[RU_PGP_POINT_MAX];
    if (!ru_pgp_mpi_pad(secret, raw, curve->size)) {
        return NULL;
    }
    if (is_reversed) {
        BUF_reverse(raw, NULL, curve->size);
    }
    EVP_PKEY *pkey = EVP_PKEY_new_raw_private_key_ex(NULL, curve->openssl, NULL, raw, curve->size);
    ru_wipe(raw, sizeof raw);
    ru_pgp_point point;
    if (pkey != NULL && ru_pgp_point_of(pkey, false, &point) &&
        read_native(curve, key->point, raw) && memcmp(raw, point.bytes, curve->size) == 0) {
        return pkey;
    }
    EVP_PKEY_free(pkey);
    return NULL;
}

/* gpg reverses a Cv25519 secret in some places and not in others, so the public key decides. */
bool ru_pgp_curve_load_secret(ru_pgp_key *key, const ru_span *secrets)
{
    const ru_pgp_curve *curve = key->curve;
    const bool is_reversed = curve == &ru_pgp_curve_cv25519;
    key->private_key = curve->family == RU_PGP_WEIERSTRASS
                           ? ru_pkey_import_ec(curve->openssl, key->point, secrets)
                           : native_key(key, secrets[0], is_reversed);
    if (key->private_key == NULL && curve->family == RU_PGP_MONTGOMERY) {
        key->private_key = native_key(key, secrets[0], !is_reversed);
    }
    return key->private_key != NULL;
}

bool ru_pgp_point_of(EVP_PKEY *pkey, bool with_prefix, ru_pgp_point *point)
{
    const char *name = EVP_PKEY_is_a(pkey, "EC") == 1 ? OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY
                                                      : OSSL_PKEY_PARAM_PUB_KEY;
    *point = (ru_pgp_point){.bytes = {POINT_PREFIX}};
    const bool found = EVP_PKEY_get_octet_string_param(pkey, name, point->bytes + with_prefix,
                                                       RU_PGP_POINT_MAX, &point->length) == 1;
    point->length += with_prefix;
    return found;
}

bool ru_pgp_curve_encode(const ru_pgp_curve *curve, EVP_PKEY *pkey, bool with_secret,
                         ru_pgp_material *out)
{
    static const ru_pgp_layout layout = {RU_PGP_SHORT, RU_PGP_MPI};
    uint8_t raw[RU_PGP_POINT_MAX];
    size_t length = curve->size;
    ru_pgp_point point;
    if (!ru_pgp_point_of(pkey, curve->is_prefixed, &point) ||
        (with_secret && EVP_PKEY_get_raw_private_key(pkey, raw, &length) != 1)) {
        return false;
    }
    ru_pgp_fields_put(&out->public_fields, layout,
                      (const ru_span[]){curve->oid, ru_pgp_point_span(&point)});
    if (with_secret && curve->family == RU_PGP_MONTGOMERY) {
        BUF_reverse(raw, NULL, length);
    }
    if (with_secret) {
        ru_pgp_mpi_put(&out->secret_fields, (ru_span){raw, length});
    }
    ru_wipe(raw, sizeof raw);
    return true;
}

bool ru_pgp_native_encode(const ru_pgp_curve *curve, EVP_PKEY *pkey, bool with_secret,
                          ru_pgp_material *out)
{
    size_t length = curve->size;
    uint8_t *point = ru_buffer_extend(&out->public_fields, length);
    uint8_t *secret = with_secret ? ru_buffer_extend(&out->secret_fields, length) : NULL;
    return point != NULL && EVP_PKEY_get_raw_public_key(pkey, point, &length) == 1 &&
           (secret == NULL || EVP_PKEY_get_raw_private_key(pkey, secret, &length) == 1);
}

rsautl_status ru_pgp_native_generate(const ru_pgp_kind *kind, const ru_span *group,
                                     ru_pgp_material *out, rsautl_error *err)
{
    (void)group;
    EVP_PKEY *pkey = ru_pgp_curve_generate(kind->curve);
    const bool made = pkey != NULL && ru_pgp_native_encode(kind->curve, pkey, true, out);
    EVP_PKEY_free(pkey);
    return made ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot make the subkey");
}
