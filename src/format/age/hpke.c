#include "format/age/hpke.h"

#include "base/buffer.h"
#include "base/text.h"
#include "cipher/kdf.h"

#define HKDF_SHA256 0x0001
#define CHACHA20_POLY1305 0x0003

/* Appends "HPKE-v1" | suite | label | data, which is how HPKE labels the inputs of HKDF. */
static void put_labeled(ru_buffer *out, ru_span suite, const char *label, ru_span data)
{
    ru_buffer_put_span(out, RU_SPAN_LITERAL("HPKE-v1"));
    ru_buffer_put_span(out, suite);
    ru_buffer_put_span(out, ru_span_of(label));
    ru_buffer_put_span(out, data);
}

/* LabeledExtract with an empty salt. */
static rsautl_status extract(ru_span suite, const char *label, ru_span data, uint8_t *out,
                             rsautl_error *err)
{
    ru_buffer input = {0};
    put_labeled(&input, suite, label, data);
    rsautl_status status = ru_buffer_check(&input, err);
    if (status == RSAUTL_OK) {
        status = ru_age_hmac(RU_SPAN_LITERAL("\0"), ru_buffer_span(&input), out, err);
    }
    ru_buffer_free(&input);
    return status;
}

/* LabeledExtract and then LabeledExpand, which together are one HKDF. */
typedef struct derivation {
    ru_span suite;
    ru_span salt;
    const char *secret_label;
    ru_span secret;
    ru_span context;
} derivation;

static rsautl_status derive(const derivation *from, const char *label, uint8_t *out, size_t length,
                            rsautl_error *err)
{
    ru_buffer secret = {0};
    ru_buffer info = {0};
    put_labeled(&secret, from->suite, from->secret_label, from->secret);
    ru_buffer_put_be(&info, length, 2);
    put_labeled(&info, from->suite, label, from->context);
    const rsautl_status status = secret.failed || info.failed
                                     ? RU_FAIL_MEMORY(err)
                                     : ru_hkdf(EVP_sha256(), ru_buffer_span(&secret), from->salt,
                                               ru_buffer_span(&info), out, length, err);
    ru_buffer_free(&secret);
    ru_buffer_free(&info);
    return status;
}

rsautl_status ru_hpke_schedule(ru_hpke_kem kem, const uint8_t secret[RU_AGE_KEY_SIZE],
                               const char *info, ru_age_cipher_key *key, rsautl_error *err)
{
    uint8_t suite[10] = "HPKE";
    ru_store_be(suite + 4, kem, 2);
    ru_store_be(suite + 6, HKDF_SHA256, 2);
    ru_store_be(suite + 8, CHACHA20_POLY1305, 2);
    uint8_t context[1 + 2 * RU_AGE_KEY_SIZE] = {0}; /* the mode, and two hashes */
    const derivation from = {.suite = RU_SPAN_ARRAY(suite),
                             .salt = {secret, RU_AGE_KEY_SIZE},
                             .secret_label = "secret",
                             .context = RU_SPAN_ARRAY(context)};
    RU_TRY(extract(from.suite, "psk_id_hash", (ru_span){0}, context + 1, err));
    RU_TRY(extract(from.suite, "info_hash", ru_span_of(info), context + 1 + RU_AGE_KEY_SIZE, err));
    RU_TRY(derive(&from, "key", key->key, sizeof key->key, err));
    return derive(&from, "base_nonce", key->nonce, sizeof key->nonce, err);
}

rsautl_status ru_hpke_dhkem_secret(ru_span agreed, ru_span points, uint8_t secret[RU_AGE_KEY_SIZE],
                                   rsautl_error *err)
{
    uint8_t suite[5] = "KEM";
    ru_store_be(suite + 3, RU_HPKE_DHKEM_P256, 2);
    const derivation from = {.suite = RU_SPAN_ARRAY(suite),
                             .secret_label = "eae_prk",
                             .secret = agreed,
                             .context = points};
    return derive(&from, "shared_secret", secret, RU_AGE_KEY_SIZE, err);
}
