#include "format/pgp/key/padding.h"

#include "base/memory.h"
#include "base/random.h"

#define WRAP_BLOCK 8

static const size_t key_sizes[] = {16, 24, 32};

/* The sizes of a payload's parts. */
typedef struct shape {
    size_t cipher, key, checksum, whole;
} shape;

static shape shape_of(const ru_pgp_key *key, unsigned version, size_t key_size)
{
    shape s = {version == 3, key_size, key->kind->padding == RU_PGP_PADDING_NONE ? 0 : 2, 0};
    s.whole = s.cipher + s.key + s.checksum;
    return s;
}

static void put_payload(uint8_t *payload, const ru_pgp_session_key *session, shape s)
{
    payload[0] = (uint8_t)session->cipher;
    memcpy(payload + s.cipher, session->bytes, s.key);
    ru_store_be(payload + s.cipher + s.key, ru_pgp_checksum((ru_span){session->bytes, s.key}),
                s.checksum);
}

rsautl_status ru_pgp_pad(const ru_pgp_key *key, unsigned version, const ru_pgp_session_key *session,
                         ru_pgp_padded *out, rsautl_error *err)
{
    const shape s = shape_of(key, version, ru_cipher_by_id(session->cipher)->key_size);
    const ru_pgp_padding form = key->kind->padding;
    if (form != RU_PGP_PADDING_PKCS1) {
        const size_t padding = form == RU_PGP_PADDING_NONE ? 0 : WRAP_BLOCK - s.whole % WRAP_BLOCK;
        out->length = s.whole + padding;
        put_payload(out->bytes, session, s);
        memset(out->bytes + s.whole, (int)padding, padding);
        return RSAUTL_OK;
    }
    out->length = key->numbers[0].length;
    const size_t separator = out->length - s.whole - 1;
    RU_TRY(ru_random(out->bytes, separator, err));
    for (size_t i = 2; i < separator; i++) {
        while (out->bytes[i] == 0) {
            RU_TRY(ru_random(&out->bytes[i], 1, err));
        }
    }
    out->bytes[0] = 0;
    out->bytes[1] = 2;
    out->bytes[separator] = 0;
    put_payload(out->bytes + separator + 1, session, s);
    return RSAUTL_OK;
}

/* The fields are hashed without their leading zeros, so no other spelling gives another key. */
rsautl_status ru_pgp_stand_in(const ru_pgp_key *key, const ru_span *fields, rsautl_cipher cipher,
                              ru_pgp_candidate *out, rsautl_error *err)
{
    uint8_t lengths[2 * RU_PGP_FIELDS_MAX];
    ru_span parts[2 + RU_PGP_FIELDS_MAX] = {{key->seed, sizeof key->seed},
                                            {lengths, sizeof lengths}};
    for (size_t i = 0; i < RU_PGP_FIELDS_MAX; i++) {
        ru_store_be(lengths + 2 * i, fields[i].length, 2);
        parts[2 + i] = fields[i];
    }
    uint8_t digest[EVP_MAX_MD_SIZE];
    RU_TRY(ru_hash_parts(EVP_sha512(), parts, RU_COUNT(parts), digest, err));
    RU_CLASSIFY(digest, sizeof digest);
    *out = (ru_pgp_candidate){.cipher = cipher};
    memcpy(out->key, digest, sizeof out->key);
    if (cipher == 0) {
        /*
         * The cipher is chosen by the hash too, because a fixed one would reveal a stand-in key by
         * its speed.
         */
        size_t count = 0;
        while (ru_cipher_at(count) != NULL) {
            count++;
        }
        const size_t pick = (size_t)ru_load_be(digest + sizeof out->key, 2) * count >> 16;
        for (size_t i = 0; i < count; i++) {
            out->cipher |= ru_ct_equal(i, pick) & ru_cipher_at(i)->id;
        }
    }
    ru_wipe(digest, sizeof digest);
    return RSAUTL_OK;
}

static ru_mask check_front_padding(const uint8_t *bytes, size_t length)
{
    ru_mask good =
        ru_ct_is_zero(bytes[0]) & ru_ct_equal(bytes[1], 2) & ru_ct_is_zero(bytes[length - 1]);
    for (size_t i = 2; i < length - 1; i++) {
        good &= ~ru_ct_is_zero(bytes[i]);
    }
    return good;
}

static ru_mask check_end_padding(const uint8_t *bytes, size_t length)
{
    ru_mask good = ~(ru_mask)0;
    for (size_t i = 0; i < length; i++) {
        good &= ru_ct_equal(bytes[i], length);
    }
    return good;
}

/* `named` is the cipher that the payload stands for. */
static ru_mask check_payload(const uint8_t *payload, shape s, size_t named, rsautl_cipher cipher)
{
    ru_mask good = 0;
    const ru_cipher_info *info = NULL;
    for (size_t i = 0; (info = ru_cipher_at(i)) != NULL; i++) {
        if (info->key_size == s.key && (cipher == 0 || cipher == info->id)) {
            good |= ru_ct_equal(named, info->id);
        }
    }
    if (s.checksum > 0) {
        good &= ru_ct_equal(ru_pgp_checksum((ru_span){payload + s.cipher, s.key}),
                            (size_t)ru_load_be(payload + s.cipher + s.key, s.checksum));
    }
    return good;
}

/* Each size of key is tried where it would lie, so that no secret length becomes an address. */
void ru_pgp_unpad(const ru_pgp_key *key, unsigned version, const ru_pgp_padded *padded,
                  rsautl_cipher cipher, ru_pgp_candidate *candidate)
{
    const ru_pgp_padding form = key->kind->padding;
    RU_CLASSIFY(padded->bytes, padded->length);
    for (size_t i = 0; i < RU_COUNT(key_sizes); i++) {
        const shape s = shape_of(key, version, key_sizes[i]);
        if (form == RU_PGP_PADDING_NONE ? padded->length != s.whole : padded->length <= s.whole) {
            continue;
        }
        const size_t padding = padded->length - s.whole;
        const bool in_front = form == RU_PGP_PADDING_PKCS1;
        const uint8_t *payload = padded->bytes + (in_front ? padding : 0);
        const size_t named = s.cipher > 0 ? payload[0] : (size_t)cipher;
        const ru_mask padded_well = in_front ? check_front_padding(padded->bytes, padding)
                                             : check_end_padding(payload + s.whole, padding);
        const ru_mask take =
            padded_well & check_payload(payload, s, named, cipher) & ~candidate->genuine;
        candidate->genuine |= take;
        candidate->cipher = ru_ct_select(take, named, candidate->cipher);
        for (size_t at = 0; at < s.key; at++) {
            candidate->key[at] =
                (uint8_t)ru_ct_select(take, payload[s.cipher + at], candidate->key[at]);
        }
    }
}
