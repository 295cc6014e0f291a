#include "format/pgp/key/signature.h"

#include <openssl/err.h>
#include <time.h>

#include "base/random.h"
#include "key/import.h"

#define CRITICAL_BIT 0x80U

/* Lengths are as for packets, except that none is partial. */
static bool read_subpacket(ru_cursor *area, unsigned *type_byte, ru_span *value)
{
    uint32_t length = ru_cursor_u8(area);
    if (length == 255) {
        length = ru_cursor_be32(area);
    } else if (length >= 192) {
        length = ((length - 192) << 8) + ru_cursor_u8(area) + 192;
    }
    ru_cursor content = ru_cursor_over(ru_cursor_take(area, length));
    *type_byte = ru_cursor_u8(&content);
    *value = content.rest;
    return !content.overrun;
}

bool ru_pgp_subpacket_next(ru_cursor *area, ru_pgp_subpacket type, ru_span *value)
{
    unsigned type_byte = 0;
    ru_span candidate;
    while (read_subpacket(area, &type_byte, &candidate)) {
        if ((type_byte & ~CRITICAL_BIT) == type) {
            *value = candidate;
            return true;
        }
    }
    return false;
}

bool ru_pgp_subpacket_take(ru_cursor *area, ru_pgp_subpacket *type, ru_span *whole)
{
    unsigned type_byte = 0;
    *whole = area->rest;
    const bool found = read_subpacket(area, &type_byte, &(ru_span){0});
    *type = (ru_pgp_subpacket)(type_byte & ~CRITICAL_BIT);
    whole->length -= area->rest.length;
    return found;
}

static ru_span last_subpacket(ru_span subpackets, ru_pgp_subpacket type)
{
    ru_cursor area = ru_cursor_over(subpackets);
    ru_span value = {0};
    while (ru_pgp_subpacket_next(&area, type, &value)) {
    }
    return value;
}

ru_span ru_pgp_signature_field(const ru_pgp_signature *signature, ru_pgp_subpacket type)
{
    return last_subpacket(signature->hashed, type);
}

uint64_t ru_pgp_end_of(uint32_t start, ru_span lifetime)
{
    ru_cursor in = ru_cursor_over(lifetime);
    const uint64_t seconds = ru_cursor_be32(&in);
    return seconds == 0 ? RU_PGP_NEVER : start + seconds;
}

uint64_t ru_pgp_signature_end(const ru_pgp_signature *signature)
{
    return ru_pgp_end_of(signature->created,
                         ru_pgp_signature_field(signature, RU_PGP_SUB_LIFETIME));
}

/*
 * We understand all that RFC 9580 defines, except notations: a critical notation asks that its name
 * be understood.
 */
static bool is_understood(unsigned type)
{
    return (type >= RU_PGP_SUB_CREATED && type <= RU_PGP_SUB_REVOCABLE) ||
           type == RU_PGP_SUB_KEY_LIFETIME || type == RU_PGP_SUB_CIPHERS ||
           type == RU_PGP_SUB_REVOKER || type == RU_PGP_SUB_ISSUER_ID ||
           (type >= RU_PGP_SUB_HASHES && type <= RU_PGP_SUB_RECIPIENT) ||
           type == RU_PGP_SUB_AEAD_SUITES;
}

static bool survey_hashed(ru_pgp_signature *signature)
{
    ru_cursor area = ru_cursor_over(signature->hashed);
    while (area.rest.length > 0) {
        unsigned type_byte = 0;
        ru_span value;
        if (!read_subpacket(&area, &type_byte, &value)) {
            return false;
        }
        if (type_byte >= CRITICAL_BIT && !is_understood(type_byte - CRITICAL_BIT)) {
            signature->unknown_critical = type_byte;
        }
    }
    return true;
}

static ru_span issuer_in(ru_span subpackets)
{
    ru_cursor in = ru_cursor_over(last_subpacket(subpackets, RU_PGP_SUB_ISSUER));
    const size_t size = ru_cursor_u8(&in) == 4 ? RU_PGP_FINGERPRINT_SIZE : RU_PGP_FINGERPRINT_MAX;
    if (in.rest.length == size) {
        return ru_pgp_id_in(in.rest);
    }
    const ru_span id = last_subpacket(subpackets, RU_PGP_SUB_ISSUER_ID);
    return id.length == RU_PGP_KEY_ID_SIZE ? id : (ru_span){0};
}

/*  version | 05 | type | date (4) | key ID (8) | algorithm | hash  */
static bool read_v3_head(ru_cursor *in, ru_pgp_signature *signature)
{
    signature->head = ru_cursor_take(in, ru_cursor_u8(in));
    ru_cursor head = ru_cursor_over(signature->head);
    signature->type = (ru_pgp_signature_type)ru_cursor_u8(&head);
    signature->created = ru_cursor_be32(&head);
    signature->issuer = ru_cursor_take(in, RU_PGP_KEY_ID_SIZE);
    signature->algorithm = (ru_pgp_algorithm)ru_cursor_u8(in);
    signature->hash = (ru_pgp_hash)ru_cursor_u8(in);
    return ru_cursor_done(&head);
}

/* The size of the length in front of an area of subpackets. */
static size_t area_length_size(uint8_t version)
{
    return version == 6 ? 4 : 2;
}

/*  version | type | algorithm | hash | length | hashed subpackets | length | unhashed ones  */
static bool read_head(ru_cursor *in, ru_span body, ru_pgp_signature *signature)
{
    signature->type = (ru_pgp_signature_type)ru_cursor_u8(in);
    signature->algorithm = (ru_pgp_algorithm)ru_cursor_u8(in);
    signature->hash = (ru_pgp_hash)ru_cursor_u8(in);
    const size_t width = area_length_size(signature->version);
    signature->hashed = ru_cursor_take(in, (size_t)ru_cursor_be(in, width));
    signature->head = (ru_span){body.data, body.length - in->rest.length};
    signature->unhashed = ru_cursor_take(in, (size_t)ru_cursor_be(in, width));
    signature->issuer = issuer_in(signature->hashed);
    if (signature->issuer.length == 0) {
        signature->issuer = issuer_in(signature->unhashed);
    }
    ru_cursor created = ru_cursor_over(ru_pgp_signature_field(signature, RU_PGP_SUB_CREATED));
    signature->created = ru_cursor_be32(&created);
    return ru_cursor_done(&created) && survey_hashed(signature);
}

bool ru_pgp_salt_read(ru_cursor *in, ru_pgp_hash hash, ru_pgp_salt *salt)
{
    const ru_span bytes = ru_cursor_take(in, ru_cursor_u8(in));
    if (bytes.length == 0 || bytes.length != ru_pgp_salt_size(hash)) {
        return false;
    }
    salt->length = (uint8_t)bytes.length;
    memcpy(salt->bytes, bytes.data, bytes.length);
    return true;
}

/*  head | start of the digest (2) | in version 6, a length and the salt | fields  */
bool ru_pgp_signature_read(ru_span body, ru_pgp_signature *signature)
{
    ru_cursor in = ru_cursor_over(body);
    const uint8_t version = ru_cursor_u8(&in);
    /* Version 2 differs from version 3 in its number only. */
    *signature = (ru_pgp_signature){.version = version == 2 ? 3 : version};
    if (version < 2 || version > 6 ||
        !(version <= 3 ? read_v3_head(&in, signature) : read_head(&in, body, signature))) {
        return false;
    }
    signature->digest_start = ru_cursor_take(&in, 2);
    if (version == 6 && !ru_pgp_salt_read(&in, signature->hash, &signature->salt)) {
        return false;
    }
    const ru_pgp_kind *kind = ru_pgp_kind_of(signature->algorithm);
    if (kind != NULL) {
        ru_pgp_fields_read(&in, kind->signature_layout, version == 6, signature->values);
    }
    return !in.overrun && (kind == NULL || in.rest.length == 0);
}

bool ru_pgp_hash_suits(ru_pgp_hash hash, const ru_pgp_key *key)
{
    const EVP_MD *md = ru_pgp_hash_md(hash);
    return md != NULL && (size_t)EVP_MD_get_size(md) >= key->digest_min;
}

bool ru_pgp_version_suits(const ru_pgp_signature *signature, const ru_pgp_key *key)
{
    const ru_span issuer = ru_pgp_signature_field(signature, RU_PGP_SUB_ISSUER);
    const bool is_v6 = signature->version == 6;
    return is_v6 == (key->version == 6) && (issuer.length == 0 || is_v6 == (issuer.data[0] == 6)) &&
           (signature->version != 3 || (key->curve == NULL && key->version == 4));
}

rsautl_status ru_pgp_hash_component(const ru_pgp_signature *signature, const ru_pgp_key *primary,
                                    const ru_pgp_key *subkey, ru_span user_id, EVP_MD_CTX **data,
                                    rsautl_error *err)
{
    ru_buffer hashed = {0};
    ru_pgp_key_put_hashed(&hashed, primary);
    if (subkey != NULL) {
        ru_pgp_key_put_hashed(&hashed, subkey);
    } else if (user_id.data != NULL && signature->version > 3) {
        ru_buffer_put_be(&hashed, 0xb4, 1);
        ru_buffer_put_be(&hashed, user_id.length, 4);
    }
    const ru_span parts[] = {ru_buffer_span(&hashed), user_id};
    rsautl_status status = ru_buffer_check(&hashed, err);
    if (status == RSAUTL_OK) {
        status = ru_pgp_hash_start_with(signature->hash, &signature->salt, parts, RU_COUNT(parts),
                                        data, err);
    }
    ru_buffer_free(&hashed);
    return status;
}

/*
 * After what `data` has hashed come the signed part of the packet, version 5's metadata and, from
 * version 4 on, a trailer: version | ff | length of the signed part (4, or 8 in version 5).
 */
static rsautl_status finish_digest(const EVP_MD_CTX *data, const ru_pgp_signature *signature,
                                   ru_span metadata, ru_pgp_digest *out, rsautl_error *err)
{
    const uint8_t version = signature->version;
    const ru_span head = signature->head;
    const size_t width = version == 5 ? 8 : 4;
    uint8_t trailer[10] = {version, 0xff};
    ru_store_be(trailer + 2, head.length, width);
    if (version != 5 || signature->type > RU_PGP_SIGNS_TEXT) {
        metadata.length = 0;
    } else if (metadata.length == 0) {
        metadata = RU_SPAN_LITERAL("\0\0\0\0\0\0");
    }
    EVP_MD_CTX *state = EVP_MD_CTX_new();
    unsigned size = 0;
    const bool done = state != NULL && EVP_MD_CTX_copy_ex(state, data) == 1 &&
                      EVP_DigestUpdate(state, head.data, head.length) == 1 &&
                      EVP_DigestUpdate(state, metadata.data, metadata.length) == 1 &&
                      EVP_DigestUpdate(state, trailer, version > 3 ? 2 + width : 0) == 1 &&
                      EVP_DigestFinal_ex(state, out->bytes, &size) == 1;
    EVP_MD_CTX_free(state);
    out->md = ru_pgp_hash_md(signature->hash);
    out->size = size;
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot hash");
}

static bool check_values(const ru_pgp_key *key, const ru_span *values, const ru_pgp_digest *digest)
{
    const ru_pgp_kind *kind = key->kind;
    EVP_PKEY *pkey = kind->public_key != NULL ? kind->public_key(key) : NULL;
    const bool good =
        (pkey != NULL || kind->public_key == NULL) && kind->verify(key, pkey, values, digest);
    EVP_PKEY_free(pkey);
    ERR_clear_error();
    return good;
}

rsautl_status ru_pgp_signature_check(const ru_pgp_signature *signature, const ru_pgp_key *key,
                                     const EVP_MD_CTX *data, ru_span metadata, bool *good,
                                     rsautl_error *err)
{
    const EVP_MD *md = ru_pgp_hash_md(signature->hash);
    *good = false;
    if (md == NULL || EVP_MD_get_type(md) != EVP_MD_CTX_get_type(data) ||
        !ru_pgp_key_fits(key, signature->algorithm) ||
        (ru_pgp_algorithm_uses(key->algorithm) & RU_PGP_USE_SIGN) == 0) {
        return RSAUTL_OK;
    }
    ru_pgp_digest digest;
    RU_TRY(finish_digest(data, signature, metadata, &digest, err));
    errno = 0;
    *good = ru_span_equal(signature->digest_start, (ru_span){digest.bytes, 2}) &&
            check_values(key, signature->values, &digest);
    return *good ? RSAUTL_OK : ru_check_memory(err);
}

void ru_pgp_subpacket_put(ru_buffer *out, ru_pgp_subpacket type, ru_span value)
{
    ru_buffer_put_be(out, 1 + value.length, 1);
    ru_buffer_put_be(out, type, 1);
    ru_buffer_put_span(out, value);
}

void ru_pgp_subpacket_put_fingerprint(ru_buffer *out, ru_pgp_subpacket type,
                                      const ru_pgp_fingerprint *fingerprint)
{
    uint8_t value[1 + RU_PGP_FINGERPRINT_MAX] = {fingerprint->version};
    memcpy(value + 1, fingerprint->bytes, fingerprint->length);
    ru_pgp_subpacket_put(out, type, (ru_span){value, 1U + fingerprint->length});
}

rsautl_status ru_pgp_salt_new(const ru_pgp_key *key, ru_pgp_hash hash, ru_pgp_salt *salt,
                              rsautl_error *err)
{
    salt->length = key->version == 6 ? ru_pgp_salt_size(hash) : 0;
    return salt->length > 0 ? ru_random(salt->bytes, salt->length, err) : RSAUTL_OK;
}

static rsautl_status put_head(ru_buffer *body, const ru_pgp_statement *statement, rsautl_error *err)
{
    const ru_pgp_key *key = statement->key;
    const uint32_t now = (uint32_t)time(NULL);
    const bool covers_data = statement->type <= RU_PGP_SIGNS_TEXT;
    /* The key was valid when it was chosen, which may be hours ago. */
    if (covers_data && key->standing.bound && key->standing.expires <= now) {
        return ru_about(key->origin.name,
                        RU_FAIL(err, RSAUTL_ERR_KEY, "key %s has expired since the run began",
                                key->description),
                        err);
    }
    /*
     * A signature must not be older than its key, as a slow clock would make it. A self-signature
     * has its key's date, because Sequoia rejects whatever the key signed before that.
     */
    uint8_t created[4];
    const uint64_t usual = covers_data && now > key->created ? now : key->created;
    ru_store_be(created, statement->created != 0 ? statement->created : usual, sizeof created);

    const size_t width = area_length_size(key->version);
    ru_buffer_put_be(body, key->version, 1);
    ru_buffer_put_be(body, statement->type, 1);
    ru_buffer_put_be(body, key->algorithm, 1);
    ru_buffer_put_be(body, statement->hash, 1);
    ru_buffer_put_be(body, 0, width);
    const size_t start = body->length;
    ru_pgp_subpacket_put(body, RU_PGP_SUB_CREATED, (ru_span){created, sizeof created});
    ru_pgp_subpacket_put_fingerprint(body, RU_PGP_SUB_ISSUER, &key->fingerprint);
    if (key->version == 4) {
        ru_pgp_subpacket_put(body, RU_PGP_SUB_ISSUER_ID, ru_pgp_key_id(key));
    }
    ru_buffer_put_span(body, ru_buffer_span(&statement->subpackets));
    RU_TRY(ru_buffer_check(&statement->subpackets, err));
    RU_TRY(ru_buffer_check(body, err));
    ru_store_be(body->data + start - width, body->length - start, width);
    return RSAUTL_OK;
}

/* A damaged key signs wrongly and without an error, which would show only at the restore. */
static rsautl_status check_own(const ru_pgp_key *key, ru_span encoded, const ru_pgp_digest *digest,
                               rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(encoded);
    ru_span values[RU_PGP_FIELDS_MAX];
    ru_pgp_fields_read(&in, key->kind->signature_layout, key->version == 6, values);
    errno = 0;
    if (check_values(key, values, digest)) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_check_memory(err));
    return ru_about(key->origin.name,
                    RU_FAIL(err, RSAUTL_ERR_KEY, "the key is damaged: it makes bad signatures"),
                    err);
}

static rsautl_status put_body(ru_buffer *body, const ru_pgp_statement *statement,
                              const EVP_MD_CTX *data, rsautl_error *err)
{
    const ru_pgp_key *key = statement->key;
    ru_pgp_digest digest;
    RU_TRY(put_head(body, statement, err));
    const ru_pgp_signature form = {.version = key->version,
                                   .type = statement->type,
                                   .hash = statement->hash,
                                   .head = ru_buffer_span(body)};
    RU_TRY(finish_digest(data, &form, statement->metadata, &digest, err));
    ru_buffer_put_be(body, 0, area_length_size(key->version)); /* no unhashed subpackets */
    ru_buffer_put(body, digest.bytes, 2);
    ru_buffer_put_be(body, statement->salt.length, key->version == 6);
    ru_buffer_put_span(body, ru_pgp_salt_span(&statement->salt));
    const size_t values_at = body->length;
    if (!key->kind->sign(key, &digest, body)) {
        return RU_FAIL_OPENSSL(err, "cannot sign");
    }
    RU_TRY(ru_buffer_check(body, err));
    return check_own(key, ru_span_after(ru_buffer_span(body), values_at), &digest, err);
}

rsautl_status ru_pgp_signature_put(ru_buffer *out, const ru_pgp_statement *statement,
                                   const EVP_MD_CTX *data, rsautl_error *err)
{
    ru_buffer body = {0};
    rsautl_status status = put_body(&body, statement, data, err);
    if (status == RSAUTL_OK) {
        ru_pgp_packet_put(out, RU_PGP_TAG_SIGNATURE, &body);
        status = ru_buffer_check(out, err);
    }
    ru_buffer_free(&body);
    return status;
}
