/*
 * The kinds X25519 and ssh-ed25519. E is the stanza's share, R the recipient's point and S their
 * shared secret. For an SSH key with the wire form W, S is first multiplied by HKDF("", W, label).
 *
 *     wrapping key = HKDF(S, E | R, label)
 */
#include <openssl/bn.h>
#include <openssl/sha.h>

#include "base/memory.h"
#include "format/age/native.h"
#include "key/agree.h"
#include "key/openssh/openssh.h"

#define NATIVE_LABEL RU_AGE_MAGIC "v1/X25519"
#define SSH_LABEL RU_AGE_MAGIC "v1/ssh-ed25519"

/* Everything that one exchange computes, so that it can be wiped at once. */
typedef struct exchange {
    uint8_t points[2][RU_X25519_SIZE]; /* E and R */
    uint8_t seed[RU_ED25519_SIZE];
    uint8_t scalar[SHA512_DIGEST_LENGTH]; /* only its first half counts */
    uint8_t shared[RU_X25519_SIZE];
    ru_age_cipher_key key;
} exchange;

/*
 * u = (1 + y) / (1 - y) modulo 2^255 - 19 (RFC 7748, 4.1). That is a point of the curve, and not
 * of its twist, if u^3 + 486662 u^2 + u is a square. Every number here is public.
 */
static bool map_to_montgomery(BN_CTX *scratch, const uint8_t *edwards, uint8_t *out, bool *valid)
{
    BN_CTX_start(scratch);
    BIGNUM *p = BN_CTX_get(scratch);
    BIGNUM *y = BN_CTX_get(scratch);
    BIGNUM *u = BN_CTX_get(scratch);
    BIGNUM *t = BN_CTX_get(scratch);
    bool done = t != NULL && BN_set_bit(p, 255) && BN_sub_word(p, 19) &&
                BN_lebin2bn(edwards, RU_ED25519_SIZE, y) != NULL &&
                (!BN_is_bit_set(y, 255) || BN_clear_bit(y, 255)) &&
                BN_mod_sub(t, BN_value_one(), y, p, scratch);
    if (done && !BN_is_zero(t)) {
        done = BN_mod_inverse(u, t, p, scratch) != NULL && BN_add_word(y, 1) &&
               BN_mod_mul(u, u, y, p, scratch) && BN_bn2lebinpad(u, out, RU_X25519_SIZE) > 0 &&
               BN_copy(t, u) != NULL && BN_add_word(t, 486662) && BN_mul(t, t, u, scratch) &&
               BN_add_word(t, 1) && BN_mod_mul(t, t, u, p, scratch);
        const int symbol = done ? BN_kronecker(t, p, scratch) : -2;
        done = symbol != -2;
        *valid = symbol == 1;
    }
    BN_CTX_end(scratch);
    return done;
}

static rsautl_status load_recipient(const ru_age_key *key, exchange *x, rsautl_error *err)
{
    /* The wire form of an SSH key ends with its point. */
    const uint8_t *point = key->public_key.data + key->public_key.length - RU_X25519_SIZE;
    if (key->bare == NULL) {
        memcpy(x->points[1], point, RU_X25519_SIZE);
        return RSAUTL_OK;
    }
    bool valid = false;
    BN_CTX *scratch = BN_CTX_new();
    const bool done = scratch != NULL && map_to_montgomery(scratch, point, x->points[1], &valid);
    BN_CTX_free(scratch);
    if (!done) {
        return RU_FAIL_OPENSSL(err, "cannot convert the Ed25519 key");
    }
    return valid ? RSAUTL_OK
                 : RU_FAIL(err, RSAUTL_ERR_KEY, "the key is damaged: it is no point of Ed25519");
}

static rsautl_status load_scalar(const ru_age_key *key, exchange *x, rsautl_error *err)
{
    if (key->bare == NULL) {
        memcpy(x->scalar, key->secret, sizeof key->secret);
        return RSAUTL_OK;
    }
    size_t length = sizeof x->seed;
    const bool done = EVP_PKEY_get_raw_private_key(key->bare->pkey, x->seed, &length) == 1 &&
                      SHA512(x->seed, length, x->scalar) != NULL;
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot convert the Ed25519 key");
}

static rsautl_status derive_key(const ru_age_key *key, exchange *x, rsautl_error *err)
{
    if (key->bare != NULL) {
        uint8_t tweak[RU_AGE_KEY_SIZE];
        RU_TRY(ru_age_hkdf(RU_SPAN_LITERAL(""), ru_buffer_span(&key->public_key), SSH_LABEL, tweak,
                           err));
        RU_TRY(ru_age_agree(tweak, x->shared, x->shared, err));
    }
    return ru_age_hkdf(RU_SPAN_ARRAY(x->shared), (ru_span){(uint8_t *)x->points, sizeof x->points},
                       key->bare != NULL ? SSH_LABEL : NATIVE_LABEL, x->key.key, err);
}

static rsautl_status send(const ru_age_key *key, ru_age_fields *fields, exchange *x,
                          rsautl_error *err)
{
    RU_TRY(ru_age_short_hash(ru_buffer_span(&key->public_key), fields->hint, err));
    RU_TRY(load_recipient(key, x, err));
    RU_TRY(
        ru_agree_ephemeral(&ru_x25519, RU_SPAN_ARRAY(x->points[1]), x->points[0], x->shared, err));
    memcpy(fields->share, x->points[0], RU_X25519_SIZE);
    return derive_key(key, x, err);
}

static rsautl_status receive(const ru_age_key *key, const ru_age_fields *fields, exchange *x,
                             rsautl_error *err)
{
    memcpy(x->points[0], fields->share, RU_X25519_SIZE);
    RU_TRY(load_recipient(key, x, err));
    RU_TRY(load_scalar(key, x, err));
    RU_TRY(ru_age_agree(x->scalar, x->points[0], x->shared, err));
    return derive_key(key, x, err);
}

static rsautl_status seal(const ru_age_key *key, const ru_age_file_key *file_key,
                          ru_age_fields *fields, ru_buffer *body, rsautl_error *err)
{
    exchange x = {0};
    rsautl_status status = send(key, fields, &x, err);
    if (status == RSAUTL_OK) {
        status = ru_age_put_wrapped(&x.key, file_key, body, err);
    }
    ru_wipe(&x, sizeof x);
    return status;
}

static rsautl_status unseal(const ru_age_key *key, const ru_age_fields *fields, ru_span body,
                            ru_age_search *search, rsautl_error *err)
{
    exchange x = {0};
    rsautl_status status = receive(key, fields, &x, err);
    if (status == RSAUTL_OK) {
        status = ru_age_unwrap(&x.key, body.data, &search->file_key, &search->found, err);
    }
    ru_wipe(&x, sizeof x);
    return status;
}

static rsautl_status derive_public(const uint8_t *secret, ru_buffer *out, rsautl_error *err)
{
    uint8_t *point = ru_buffer_extend(out, RU_X25519_SIZE);
    return point != NULL ? ru_curve_public(&ru_x25519, secret, point, err) : RU_FAIL_MEMORY(err);
}

const ru_age_kind ru_age_x25519 = {
    .type = "X25519",
    .recipient_prefix = "age",
    .identity_prefix = "AGE-SECRET-KEY-",
    .public_size = RU_X25519_SIZE,
    .derive_public = derive_public,
    .wrap = ru_age_native_wrap,
    .unwrap = ru_age_native_unwrap,
    .share_size = RU_X25519_SIZE,
    .body_size = RU_AGE_WRAPPED_SIZE,
    .seal = seal,
    .open = unseal,
};

const ru_age_kind ru_age_ssh_ed25519 = {
    .type = "ssh-ed25519",
    .wrap = ru_age_native_wrap,
    .unwrap = ru_age_native_unwrap,
    .has_hint = true,
    .share_size = RU_X25519_SIZE,
    .body_size = RU_AGE_WRAPPED_SIZE,
    .seal = seal,
    .open = unseal,
};
