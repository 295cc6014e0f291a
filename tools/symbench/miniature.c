#include "symbench/miniature.h"

#include "base/libgcrypt.h"
#include "base/random.h"
#include "symbench/workload.h"

#define MAC_SIZE 32
#define AEAD_NONCE_SIZE 12
#define SALSA_NONCE_SIZE 8

typedef struct message {
    const bench_scheme *scheme;
    ru_direction direction;
    const uint8_t *from;
    uint8_t *to;
    size_t length; /* of the plaintext */
} message;

/* One thread's. */
typedef struct tools {
    ru_cipher *cipher;
    gcry_mac_hd_t mac;
    ru_rng *rng;
} tools;

/* The lengths of a record's parts. */
typedef struct shape {
    size_t iv;
    size_t direct; /* what goes through the cipher as it is */
    size_t tail;   /* what is left for CBC's last block, which is padded */
    size_t body;
    size_t check;
} shape;

bool bench_mode_fits(const ru_cipher_info *cipher, ru_cipher_mode mode)
{
    switch (mode) {
    case RU_CIPHER_STREAM:
        return cipher->block_size == 1;
    case RU_CIPHER_POLY1305:
        return cipher->algorithm == GCRY_CIPHER_CHACHA20;
    case RU_CIPHER_OCB:
    case RU_CIPHER_GCM:
        return cipher->block_size == RU_CIPHER_BLOCK_MAX;
    default:
        return cipher->block_size > 1;
    }
}

static bool has_tag(const bench_scheme *scheme)
{
    return scheme->mode >= RU_CIPHER_OCB;
}

/* RC4 has no IV, and libgcrypt wants one byte for it to ignore. */
static shape shape_of(const bench_scheme *scheme, size_t length)
{
    const size_t block = scheme->cipher.block_size;
    shape s = {.iv = block, .direct = length, .body = length, .check = MAC_SIZE};
    if (has_tag(scheme)) {
        s.iv = AEAD_NONCE_SIZE;
        s.check = RU_CIPHER_TAG_SIZE;
    } else if (scheme->mode == RU_CIPHER_CBC) {
        s.tail = length % block;
        s.direct = length - s.tail;
        s.body = s.direct + block;
    } else if (block == 1 && scheme->cipher.algorithm != GCRY_CIPHER_ARCFOUR) {
        s.iv = SALSA_NONCE_SIZE;
    }
    return s;
}

static size_t record_length(const bench_scheme *scheme, size_t length)
{
    const shape s = shape_of(scheme, length);
    return length > 0 ? s.iv + s.body + s.check : 0;
}

size_t bench_sealed_length(const bench_scheme *scheme, size_t length)
{
    return length / BENCH_RECORD_SIZE * record_length(scheme, BENCH_RECORD_SIZE) +
           record_length(scheme, length % BENCH_RECORD_SIZE);
}

rsautl_status bench_scheme_key(bench_scheme *scheme, rsautl_error *err)
{
    RU_TRY(ru_cipher_random_key(&scheme->cipher, scheme->key, err));
    return ru_random(scheme->mac_key, sizeof scheme->mac_key, err);
}

static rsautl_status check_mac_call(gcry_error_t code, rsautl_error *err)
{
    return ru_gcrypt_check(code, "HMAC failed", err);
}

static rsautl_status feed_mac(const tools *t, const uint8_t *data, size_t length, rsautl_error *err)
{
    RU_TRY(check_mac_call(gcry_mac_reset(t->mac), err));
    return check_mac_call(gcry_mac_write(t->mac, data, length), err);
}

static rsautl_status seal_record(const tools *t, shape s, const uint8_t *plain, uint8_t *record,
                                 rsautl_error *err)
{
    uint8_t *body = record + s.iv;
    RU_TRY(ru_rng_fill(t->rng, record, s.iv, err));
    RU_TRY(ru_cipher_start(t->cipher, (ru_span){record, s.iv}, (ru_span){0}, err));
    if (t->mac == NULL) {
        return ru_cipher_seal(t->cipher, body, (ru_span){plain, s.body}, body + s.body, err);
    }
    RU_TRY(ru_cipher_update(t->cipher, body, (ru_span){plain, s.direct}, err));
    const ru_span last = {body + s.direct, s.body - s.direct};
    memset(body + s.direct, (int)(last.length - s.tail), last.length);
    memcpy(body + s.direct, plain + s.direct, s.tail);
    RU_TRY(ru_cipher_update(t->cipher, body + s.direct, last, err));
    RU_TRY(feed_mac(t, record, s.iv + s.body, err));
    return check_mac_call(gcry_mac_read(t->mac, body + s.body, &s.check), err);
}

static rsautl_status unseal_record(const tools *t, shape s, const uint8_t *record, uint8_t *plain,
                                   bool *good, rsautl_error *err)
{
    const uint8_t *body = record + s.iv;
    RU_TRY(ru_cipher_start(t->cipher, (ru_span){record, s.iv}, (ru_span){0}, err));
    if (t->mac == NULL) {
        return ru_cipher_unseal(t->cipher, plain, (ru_span){body, s.body}, body + s.body, good,
                                err);
    }
    RU_TRY(feed_mac(t, record, s.iv + s.body, err));
    *good = gcry_mac_verify(t->mac, body + s.body, s.check) == 0;
    uint8_t last[RU_CIPHER_BLOCK_MAX];
    const size_t last_length = s.body - s.direct;
    RU_TRY(ru_cipher_update(t->cipher, plain, (ru_span){body, s.direct}, err));
    RU_TRY(ru_cipher_update(t->cipher, last, (ru_span){body + s.direct, last_length}, err));
    memcpy(plain + s.direct, last, s.tail);
    for (size_t i = s.tail; i < last_length; i++) {
        *good &= last[i] == last_length - s.tail;
    }
    return RSAUTL_OK;
}

static rsautl_status work_with(tools *t, const message *m, bench_items *records, rsautl_error *err)
{
    const bench_scheme *scheme = m->scheme;
    RU_TRY(
        ru_cipher_new(&scheme->cipher, scheme->mode, m->direction, scheme->key, &t->cipher, err));
    if (!has_tag(scheme)) {
        RU_TRY(check_mac_call(gcry_mac_open(&t->mac, GCRY_MAC_HMAC_SHA256, 0, NULL), err));
        RU_TRY(
            check_mac_call(gcry_mac_setkey(t->mac, scheme->mac_key, sizeof scheme->mac_key), err));
    }
    if (m->direction == RU_ENCRYPT) {
        RU_TRY(ru_rng_new(&t->rng, err));
    }
    bool good = true;
    for (size_t i = 0; good && bench_claim(records, &i);) {
        const size_t plain_at = i * BENCH_RECORD_SIZE;
        const size_t sealed_at = bench_sealed_length(scheme, plain_at);
        const shape s = shape_of(scheme, ru_min(BENCH_RECORD_SIZE, m->length - plain_at));
        RU_TRY(m->direction == RU_ENCRYPT
                   ? seal_record(t, s, m->from + plain_at, m->to + sealed_at, err)
                   : unseal_record(t, s, m->from + sealed_at, m->to + plain_at, &good, err));
    }
    return good ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_DATA, "a record failed its check");
}

static rsautl_status work(const void *context, bench_items *records, rsautl_error *err)
{
    tools t = {0};
    const rsautl_status status = work_with(&t, context, records, err);
    ru_cipher_free(t.cipher);
    gcry_mac_close(t.mac);
    ru_rng_free(t.rng);
    return status;
}

/* NOLINTBEGIN(readability-non-const-parameter): written through the message */
rsautl_status bench_seal(const bench_scheme *scheme, rsautl_pool *pool, ru_span plain,
                         uint8_t *sealed, rsautl_error *err)
{
    const message m = {scheme, RU_ENCRYPT, plain.data, sealed, plain.length};
    return bench_share_out(pool, ru_div_up(m.length, BENCH_RECORD_SIZE), work, &m, err);
}

rsautl_status bench_unseal(const bench_scheme *scheme, rsautl_pool *pool, const uint8_t *sealed,
                           uint8_t *plain, size_t length, rsautl_error *err)
{
    const message m = {scheme, RU_DECRYPT, sealed, plain, length};
    return bench_share_out(pool, ru_div_up(m.length, BENCH_RECORD_SIZE), work, &m, err);
}
/* NOLINTEND(readability-non-const-parameter) */
