/*
 *     padded = 00 | seed ^ MGF1(masked body) | body ^ MGF1(seed)
 *     body   = hash(label) | 00 ... 00 | 01 | message
 *
 * MGF1 is many tiny hashes, which libgcrypt does in under half the time of OpenSSL's EVP.
 */
#include "rsa/oaep.h"

#include <stdlib.h>

#include "base/libgcrypt.h"
#include "rsa/context.h"

#define COUNTER_SIZE 4

struct ru_oaep {
    gcry_md_hd_t hash;
    size_t hash_size;
    size_t body_size;
};

rsautl_status ru_oaep_new(ru_rsa_hash hash, size_t size, ru_oaep **oaep, rsautl_error *err)
{
    gcry_md_hd_t handle = NULL;
    RU_TRY(ru_gcrypt_start(err));
    RU_TRY(ru_gcrypt_check(
        gcry_md_open(&handle, hash == RU_RSA_SHA1 ? GCRY_MD_SHA1 : GCRY_MD_SHA256, 0),
        "cannot start a hash", err));
    *oaep = malloc(sizeof **oaep);
    if (!*oaep) {
        gcry_md_close(handle);
        return RU_FAIL_MEMORY(err);
    }
    const size_t hash_size = ru_oaep_hash_size(hash);
    **oaep = (ru_oaep){handle, hash_size, size - 1 - hash_size};
    return RSAUTL_OK;
}

void ru_oaep_free(ru_oaep *oaep)
{
    if (oaep) {
        gcry_md_close(oaep->hash);
        free(oaep);
    }
}

/* The digest lasts until the next one. */
static const uint8_t *hash_label(const ru_oaep *oaep, const ru_rsa_label *label)
{
    gcry_md_reset(oaep->hash);
    gcry_md_write(oaep->hash, label->bytes, label->length);
    return gcry_md_read(oaep->hash, 0);
}

static void xor_into(uint8_t *target, const uint8_t *mask, size_t length)
{
    size_t i = 0;
    for (; i + sizeof(uint64_t) <= length; i += sizeof(uint64_t)) {
        uint64_t a;
        uint64_t b;
        memcpy(&a, target + i, sizeof a);
        memcpy(&b, mask + i, sizeof b);
        a ^= b;
        memcpy(target + i, &a, sizeof a);
    }
    for (; i < length; i++) {
        target[i] ^= mask[i];
    }
}

/* target ^= MGF1(source) */
static void apply_mask(const ru_oaep *oaep, const uint8_t *source, size_t source_length,
                       uint8_t *target, size_t length)
{
    for (size_t done = 0, round = 0; done < length; done += oaep->hash_size, round++) {
        uint8_t counter[COUNTER_SIZE];
        ru_store_be(counter, round, sizeof counter);
        gcry_md_reset(oaep->hash);
        gcry_md_write(oaep->hash, source, source_length);
        gcry_md_write(oaep->hash, counter, sizeof counter);
        xor_into(target + done, gcry_md_read(oaep->hash, 0),
                 ru_min(oaep->hash_size, length - done));
    }
}

void ru_oaep_encode(ru_oaep *oaep, const ru_rsa_message *message, const uint8_t *seed,
                    uint8_t *padded)
{
    const size_t hash_size = oaep->hash_size;
    const size_t start = oaep->body_size - message->data.length;
    uint8_t *body = padded + 1 + hash_size;

    padded[0] = 0;
    memcpy(padded + 1, seed, hash_size);
    memcpy(body, hash_label(oaep, &message->label), hash_size);
    memset(body + hash_size, 0, start - 1 - hash_size);
    body[start - 1] = 1;
    if (message->data.length > 0) {
        memcpy(body + start, message->data.data, message->data.length);
    }
    apply_mask(oaep, seed, hash_size, body, oaep->body_size);
    apply_mask(oaep, body, oaep->body_size, padded + 1, hash_size);
}

/* Whether zeros and then a one follow the label's hash. *start is where the message begins. */
static ru_mask find_message(const ru_oaep *oaep, const uint8_t *body, size_t *start)
{
    ru_mask in_zeros = ~(ru_mask)0;
    ru_mask found = 0;
    *start = oaep->hash_size + 1;
    for (size_t i = oaep->hash_size; i < oaep->body_size; i++) {
        found |= in_zeros & ru_ct_equal(body[i], 1);
        in_zeros &= ru_ct_is_zero(body[i]);
        *start += in_zeros & 1;
    }
    return found;
}

void ru_oaep_decode(ru_oaep *oaep, uint8_t *padded, bool in_range, ru_rsa_opening *opening,
                    uint8_t *payload)
{
    const size_t hash_size = oaep->hash_size;
    uint8_t *seed = padded + 1;
    uint8_t *body = seed + hash_size;
    apply_mask(oaep, body, oaep->body_size, seed, hash_size);
    apply_mask(oaep, seed, hash_size, body, oaep->body_size);

    ru_mask labelled = 0;
    size_t label = 0;
    for (size_t i = 0; i < opening->label_count; i++) {
        const ru_mask match =
            ru_ct_bytes_equal(body, hash_label(oaep, &opening->labels[i]), hash_size);
        label = ru_ct_select(match & ~labelled, i, label);
        labelled |= match;
    }
    size_t start = 0;
    const ru_mask valid = find_message(oaep, body, &start) & labelled & ru_ct_is_zero(padded[0]) &
                          ru_ct_equal(in_range, true);

    ru_rsa_refuse(opening);
    if (ru_ct_reveal(valid)) {
        RU_DECLASSIFY(&label, sizeof label);
        RU_DECLASSIFY(&start, sizeof start);
        opening->valid = true;
        opening->label = (uint8_t)label;
        opening->length = oaep->body_size - start;
        memcpy(payload, body + start, opening->length);
        RU_DECLASSIFY(payload, opening->length);
    }
}
