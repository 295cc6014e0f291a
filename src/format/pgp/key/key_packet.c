#include "format/pgp/key/key_packet.h"

#include <stdio.h>

/* Early versions of gpg put comment packets into their key files. */
#define TAG_OLD_COMMENT 16

bool ru_pgp_certificate_next(ru_cursor *in, ru_pgp_tag *tag, ru_span *body)
{
    while (in->rest.length > 0) {
        if (!ru_pgp_packet_read(in, tag, body)) {
            *in = (ru_cursor){.overrun = true};
        } else if (!ru_pgp_tag_is_ignorable(*tag) && *tag != TAG_OLD_COMMENT) {
            return true;
        }
    }
    return false;
}

/* Moves past the public fields and sets body_is_public, if it can tell where they end. */
static void read_fields(ru_cursor *in, ru_pgp_key *key)
{
    const bool has_length = key->version == 5 || key->version == 6;
    ru_cursor within = ru_cursor_over(ru_cursor_take(in, has_length ? ru_cursor_be32(in) : 0));
    key->kind = has_length || key->version == 4 ? ru_pgp_kind_of(key->algorithm) : NULL;
    key->body_is_public = has_length || key->kind != NULL;
    if (!has_length && key->version != 4) {
        snprintf(key->kind_name, sizeof key->kind_name, "version %u", key->version);
    } else if (key->kind == NULL) {
        snprintf(key->kind_name, sizeof key->kind_name, "algorithm-%u", (unsigned)key->algorithm);
    } else {
        ru_pgp_fields_read(has_length ? &within : in, key->kind->public_layout, key->version == 6,
                           key->numbers);
        if (!ru_pgp_accept_if(key, ru_cursor_done(&within)) || !key->kind->accept(key)) {
            key->kind = NULL;
        }
    }
}

static rsautl_status compute_fingerprint(ru_pgp_key *key, rsautl_error *err)
{
    const bool is_v4 = key->version == 4;
    key->fingerprint.version = key->version;
    key->fingerprint.length = is_v4 ? RU_PGP_FINGERPRINT_SIZE : RU_PGP_FINGERPRINT_MAX;
    ru_buffer hashed = {0};
    ru_pgp_key_put_hashed(&hashed, key);
    const ru_span part = ru_buffer_span(&hashed);
    rsautl_status status = ru_buffer_check(&hashed, err);
    if (status == RSAUTL_OK) {
        status =
            ru_hash_parts(is_v4 ? EVP_sha1() : EVP_sha256(), &part, 1, key->fingerprint.bytes, err);
    }
    ru_buffer_free(&hashed);
    return status;
}

rsautl_status ru_pgp_key_read(ru_pgp_tag tag, ru_span body, ru_pgp_key *key, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(body);
    *key = (ru_pgp_key){
        .body = body, .is_primary = ru_pgp_tag_is_primary(tag), .version = ru_cursor_u8(&in)};
    key->created = ru_cursor_be32(&in);
    key->algorithm = (ru_pgp_algorithm)ru_cursor_u8(&in);
    read_fields(&in, key);
    if (in.overrun || body.length > UINT16_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "an OpenPGP key packet is damaged");
    }
    if (!ru_pgp_tag_is_secret(tag)) {
        key->body_is_public = true;
    } else if (key->body_is_public) {
        key->stored_secret = ru_cursor_take_rest(&in);
        key->body.length -= key->stored_secret.length;
    }
    return ru_pgp_key_has_known_version(key) && key->body_is_public ? compute_fingerprint(key, err)
                                                                    : RSAUTL_OK;
}

void ru_pgp_key_put(ru_buffer *out, uint8_t version, uint32_t created, ru_pgp_algorithm algorithm,
                    const ru_pgp_material *material)
{
    ru_buffer_put_be(out, version, 1);
    ru_buffer_put_be(out, created, 4);
    ru_buffer_put_be(out, algorithm, 1);
    ru_buffer_put_be(out, material->public_fields.length, version == 4 ? 0 : 4);
    ru_buffer_put_span(out, ru_buffer_span(&material->public_fields));
    out->failed |= material->public_fields.failed || material->secret_fields.failed;
}

rsautl_status ru_pgp_material_of(const ru_key *bare, uint8_t version, bool with_secret,
                                 ru_pgp_algorithm *algorithm, ru_pgp_material *out,
                                 rsautl_error *err)
{
    *algorithm = bare->kind == RU_KEY_RSA ? RU_PGP_RSA
                 : version == 4           ? RU_PGP_EDDSA
                                          : RU_PGP_ED25519;
    return ru_pgp_kind_of(*algorithm)->encode(bare->pkey, with_secret, out)
               ? RSAUTL_OK
               : RU_FAIL_OPENSSL(err, "cannot read the key");
}

void ru_pgp_material_clear(ru_pgp_material *material)
{
    ru_buffer_free(&material->public_fields);
    ru_buffer_free(&material->secret_fields);
}
