#include "format/pgp/key/padding.h"

#include "base/memory.h"
#include "base/random.h"

enum {
    PAYLOAD_OVERHEAD = 3, /* the cipher before the key, and the checksum after it */
    WRAP_BLOCK = 8
};

static const size_t key_sizes[] = {16, 24, 32};

static bool pads_at_end(const ru_pgp_key *key)
{
    return key->kind->padding == RU_PGP_PADDING_PKCS5;
}

static void put_payload(uint8_t *payload, const ru_pgp_session_key *session, size_t key_size)
{
    payload[0] = (uint8_t)session->cipher;
    memcpy(payload + 1, session->bytes, key_size);
    ru_store_be(payload + 1 + key_size, ru_pgp_checksum((ru_span){session->bytes, key_size}), 2);
}

rsautl_status ru_pgp_pad(const ru_pgp_key *key, const ru_pgp_session_key *session,
                         ru_pgp_padded *out, rsautl_error *err)
{
    const size_t key_size = ru_cipher_by_id(session->cipher)->key_size;
    const size_t payload_size = key_size + PAYLOAD_OVERHEAD;
    if (pads_at_end(key)) {
        const size_t padding = WRAP_BLOCK - payload_size % WRAP_BLOCK;
        out->length = payload_size + padding;
        put_payload(out->bytes, session, key_size);
        memset(out->bytes + payload_size, (int)padding, padding);
        return RSAUTL_OK;
    }
    out->length = key->numbers[0].length;
    const size_t separator = out->length - payload_size - 1;
    RU_TRY(ru_random(out->bytes, separator, err));
    for (size_t i = 2; i < separator; i++) {
        while (out->bytes[i] == 0) {
            RU_TRY(ru_random(&out->bytes[i], 1, err));
        }
    }
    out->bytes[0] = 0;
    out->bytes[1] = 2;
    out->bytes[separator] = 0;
    put_payload(out->bytes + separator + 1, session, key_size);
    return RSAUTL_OK;
}

/* The fields are hashed without their leading zeros, so no other spelling gives another key. */
rsautl_status ru_pgp_stand_in(const ru_pgp_key *key, const ru_span *fields, rsautl_cipher cipher,
                              ru_pgp_candidate *out, rsautl_error *err)
{
    uint8_t lengths[4];
    ru_store_be(lengths, fields[0].length << 16 | fields[1].length, sizeof lengths);
    const ru_span parts[] = {
        {key->seed, sizeof key->seed}, {lengths, sizeof lengths}, fields[0], fields[1]};
    uint8_t digest[EVP_MAX_MD_SIZE];
    RU_TRY(ru_pgp_hash_parts(RU_PGP_SHA512, parts, RU_COUNT(parts), digest, err));
    RU_CLASSIFY(digest, sizeof digest);
    *out = (ru_pgp_candidate){.cipher = cipher};
    memcpy(out->key, digest, sizeof out->key);
    if (cipher == 0) {
        /* Were it always the same, the speed of the cipher would give a stand-in away. */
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

static ru_mask check_payload(const uint8_t *payload, size_t key_size, rsautl_cipher cipher)
{
    ru_mask known = 0;
    const ru_cipher_info *info = NULL;
    for (size_t i = 0; (info = ru_cipher_at(i)) != NULL; i++) {
        if (info->key_size == key_size && (cipher == 0 || cipher == info->id)) {
            known |= ru_ct_equal(payload[0], info->id);
        }
    }
    return known & ru_ct_equal(ru_pgp_checksum((ru_span){payload + 1, key_size}),
                               (size_t)ru_load_be(payload + 1 + key_size, 2));
}

/* Each size of key is tried where it would lie, so that no secret length becomes an address. */
void ru_pgp_unpad(const ru_pgp_key *key, const ru_pgp_padded *padded, rsautl_cipher cipher,
                  ru_pgp_candidate *candidate)
{
    RU_CLASSIFY(padded->bytes, padded->length);
    for (size_t i = 0; i < RU_COUNT(key_sizes); i++) {
        const size_t key_size = key_sizes[i];
        const size_t payload_size = key_size + PAYLOAD_OVERHEAD;
        if (padded->length <= payload_size) {
            return;
        }
        const size_t padding = padded->length - payload_size;
        const uint8_t *payload = pads_at_end(key) ? padded->bytes : padded->bytes + padding;
        const ru_mask padded_well = pads_at_end(key)
                                        ? check_end_padding(payload + payload_size, padding)
                                        : check_front_padding(padded->bytes, padding);
        const ru_mask take =
            padded_well & check_payload(payload, key_size, cipher) & ~candidate->genuine;
        candidate->genuine |= take;
        candidate->cipher = ru_ct_select(take, payload[0], candidate->cipher);
        for (size_t at = 0; at < key_size; at++) {
            candidate->key[at] = (uint8_t)ru_ct_select(take, payload[1 + at], candidate->key[at]);
        }
    }
}
