/*
 * The kinds that use HPKE: mlkem768x25519, and the two for hardware, which only plugins can open.
 *
 *     hybrid recipient:  ML-KEM key (1184) | point         share:  ciphertext (1088) | point
 *     hint = the start of HMAC(info, share | the start of SHA-256(the recipient's point))
 */
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "format/age/hpke.h"
#include "format/age/native.h"
#include "key/agree.h"
#include "key/mlkem.h"

#define COMPRESSED_POINT_SIZE 33

typedef struct suite {
    ru_hpke_kem kem;
    const char *info;
    const ru_curve *curve;
    const char *label; /* of a hybrid */
} suite;

static const suite x_wing = {RU_HPKE_MLKEM768_X25519, RU_AGE_MAGIC "mlkem768x25519", &ru_x25519,
                             "\\.//^\\"};
static const suite p256 = {RU_HPKE_DHKEM_P256, RU_AGE_MAGIC "p256tag", &ru_p256, NULL};
static const suite mlkem_p256 = {RU_HPKE_MLKEM768_P256, RU_AGE_MAGIC "mlkem768p256tag", &ru_p256,
                                 "MLKEM768-P256"};

/* Everything secret that one exchange computes, so that it can be wiped at once. */
typedef struct exchange {
    uint8_t seeds[RU_MLKEM_SEED_SIZE + RU_X25519_SIZE]; /* an identity's two private keys */
    uint8_t lattice_secret[RU_MLKEM_SECRET_SIZE];
    uint8_t curve_secret[RU_AGE_KEY_SIZE];
    uint8_t secret[RU_AGE_KEY_SIZE];
    ru_age_cipher_key key;
} exchange;

/* The point ends the recipient, and is all of it unless that is a hybrid. */
static ru_span point_of(const suite *with, const ru_age_key *key)
{
    return ru_span_after(ru_buffer_span(&key->public_key),
                         with->label != NULL ? RU_MLKEM768_PUBLIC_SIZE : 0);
}

/* Makes a hybrid's shared secret from those of ML-KEM and of the curve. */
static rsautl_status combine(const suite *with, const ru_age_key *key, const ru_age_fields *fields,
                             exchange *x, rsautl_error *err)
{
    const ru_span parts[] = {
        RU_SPAN_ARRAY(x->lattice_secret),
        RU_SPAN_ARRAY(x->curve_secret),
        {fields->share + RU_MLKEM768_CIPHERTEXT_SIZE, with->curve->public_size},
        point_of(with, key),
        ru_span_of(with->label)};
    return ru_hash_parts(EVP_sha3_256(), parts, RU_COUNT(parts), x->secret, err);
}

static rsautl_status encapsulate_hybrid(const suite *with, const ru_age_key *key,
                                        ru_age_fields *fields, exchange *x, rsautl_error *err)
{
    const ru_span lattice_key = {key->public_key.data, RU_MLKEM768_PUBLIC_SIZE};
    RU_TRY(ru_mlkem_encapsulate(&ru_mlkem768, lattice_key, fields->share, x->lattice_secret, err));
    RU_TRY(ru_agree_ephemeral(with->curve, point_of(with, key),
                              fields->share + RU_MLKEM768_CIPHERTEXT_SIZE, x->curve_secret, err));
    return combine(with, key, fields, x, err);
}

static rsautl_status encapsulate_p256(const ru_age_key *key, ru_age_fields *fields, exchange *x,
                                      rsautl_error *err)
{
    uint8_t points[2 * RU_P256_POINT_SIZE];
    const ru_span recipient = ru_buffer_span(&key->public_key);
    RU_TRY(ru_curve_uncompress(&ru_p256, recipient, points + RU_P256_POINT_SIZE, err));
    RU_TRY(ru_agree_ephemeral(&ru_p256, recipient, points, x->curve_secret, err));
    memcpy(fields->share, points, RU_P256_POINT_SIZE);
    return ru_hpke_dhkem_secret(RU_SPAN_ARRAY(x->curve_secret), RU_SPAN_ARRAY(points), x->secret,
                                err);
}

static rsautl_status compute_hint(const suite *with, const ru_age_key *key, ru_age_fields *fields,
                                  rsautl_error *err)
{
    const size_t size = key->kind->share_size;
    uint8_t input[RU_AGE_SHARE_MAX + RU_AGE_HINT_SIZE];
    uint8_t mac[RU_AGE_KEY_SIZE];
    memcpy(input, fields->share, size);
    RU_TRY(ru_age_short_hash(point_of(with, key), input + size, err));
    RU_TRY(
        ru_age_hmac(ru_span_of(with->info), (ru_span){input, size + RU_AGE_HINT_SIZE}, mac, err));
    memcpy(fields->hint, mac, sizeof fields->hint);
    return RSAUTL_OK;
}

static rsautl_status send(const suite *with, const ru_age_key *key, ru_age_fields *fields,
                          exchange *x, rsautl_error *err)
{
    RU_TRY(with->label != NULL ? encapsulate_hybrid(with, key, fields, x, err)
                               : encapsulate_p256(key, fields, x, err));
    RU_TRY(ru_hpke_schedule(with->kem, x->secret, with->info, &x->key, err));
    return key->kind->has_hint ? compute_hint(with, key, fields, err) : RSAUTL_OK;
}

static rsautl_status seal(const ru_age_key *key, const ru_age_file_key *file_key,
                          ru_age_fields *fields, ru_buffer *body, rsautl_error *err)
{
    exchange x;
    rsautl_status status = send(key->kind->details, key, fields, &x, err);
    if (status == RSAUTL_OK) {
        status = ru_age_put_wrapped(&x.key, file_key, body, err);
    }
    ru_wipe(&x, sizeof x);
    return status;
}

static rsautl_status expand_identity(const uint8_t *secret, exchange *x, rsautl_error *err)
{
    return ru_shake256(&(ru_span){secret, RU_AGE_SECRET_SIZE}, 1, x->seeds, sizeof x->seeds, err);
}

static rsautl_status receive(const ru_age_key *key, const ru_age_fields *fields, exchange *x,
                             rsautl_error *err)
{
    RU_TRY(expand_identity(key->secret, x, err));
    RU_TRY(ru_mlkem_decapsulate(&ru_mlkem768, (ru_span){x->seeds, RU_MLKEM_SEED_SIZE},
                                fields->share, x->lattice_secret, err));
    RU_TRY(ru_age_agree(x->seeds + RU_MLKEM_SEED_SIZE, fields->share + RU_MLKEM768_CIPHERTEXT_SIZE,
                        x->curve_secret, err));
    RU_TRY(combine(&x_wing, key, fields, x, err));
    return ru_hpke_schedule(x_wing.kem, x->secret, x_wing.info, &x->key, err);
}

static rsautl_status unseal(const ru_age_key *key, const ru_age_fields *fields, ru_span body,
                            ru_age_search *search, rsautl_error *err)
{
    exchange x;
    rsautl_status status = receive(key, fields, &x, err);
    if (status == RSAUTL_OK) {
        status = ru_age_unwrap(&x.key, body.data, &search->file_key, &search->found, err);
    }
    ru_wipe(&x, sizeof x);
    return status;
}

static rsautl_status compute_public(const uint8_t *secret, exchange *x, uint8_t *out,
                                    rsautl_error *err)
{
    RU_TRY(expand_identity(secret, x, err));
    RU_TRY(ru_mlkem_public(&ru_mlkem768, (ru_span){x->seeds, RU_MLKEM_SEED_SIZE}, out, err));
    return ru_curve_public(&ru_x25519, x->seeds + RU_MLKEM_SEED_SIZE, out + RU_MLKEM768_PUBLIC_SIZE,
                           err);
}

static rsautl_status derive_public(const uint8_t *secret, ru_buffer *out, rsautl_error *err)
{
    exchange x;
    uint8_t *room = ru_buffer_extend(out, ru_age_mlkem768x25519.public_size);
    const rsautl_status status =
        room != NULL ? compute_public(secret, &x, room, err) : RU_FAIL_MEMORY(err);
    ru_wipe(&x, sizeof x);
    return status;
}

const ru_age_kind ru_age_mlkem768x25519 = {
    .type = "mlkem768x25519",
    .is_post_quantum = true,
    .recipient_prefix = "age1pq",
    .identity_prefix = "AGE-SECRET-KEY-PQ-",
    .public_size = RU_MLKEM768_PUBLIC_SIZE + RU_X25519_SIZE,
    .derive_public = derive_public,
    .wrap = ru_age_native_wrap,
    .unwrap = ru_age_native_unwrap,
    .share_size = RU_MLKEM768_CIPHERTEXT_SIZE + RU_X25519_SIZE,
    .body_size = RU_AGE_WRAPPED_SIZE,
    .seal = seal,
    .open = unseal,
    .details = &x_wing,
};

const ru_age_kind ru_age_p256tag = {
    .type = "p256tag",
    .recipient_prefix = "age1tag",
    .public_size = COMPRESSED_POINT_SIZE,
    .wrap = ru_age_native_wrap,
    .has_hint = true,
    .share_size = RU_P256_POINT_SIZE,
    .seal = seal,
    .details = &p256,
};

const ru_age_kind ru_age_mlkem768p256tag = {
    .type = "mlkem768p256tag",
    .is_post_quantum = true,
    .recipient_prefix = "age1tagpq",
    .public_size = RU_MLKEM768_PUBLIC_SIZE + RU_P256_POINT_SIZE,
    .wrap = ru_age_native_wrap,
    .has_hint = true,
    .share_size = RU_MLKEM768_CIPHERTEXT_SIZE + RU_P256_POINT_SIZE,
    .seal = seal,
    .details = &mlkem_p256,
};
