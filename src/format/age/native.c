#include "format/age/native.h"

#include <openssl/sha.h>

#include "base/hash.h"
#include "base/text.h"
#include "key/agree.h"

rsautl_status ru_age_native_wrap(const ru_age_key *key, const ru_age_file_key *file_key,
                                 ru_age_header *header, ru_buffer *labels, rsautl_error *err)
{
    const ru_age_kind *kind = key->kind;
    ru_age_stanza *stanza = NULL;
    ru_age_fields fields;
    RU_TRY(ru_age_header_add(header, RSAUTL_ERR_KEY, &stanza, err));
    RU_TRY(kind->seal(key, file_key, &fields, &stanza->body, err));
    ru_buffer_put_span(&stanza->words, ru_span_of(kind->type));
    if (kind->has_hint) {
        ru_age_add_word(stanza, RU_SPAN_ARRAY(fields.hint));
    }
    if (kind->share_size > 0) {
        ru_age_add_word(stanza, (ru_span){fields.share, kind->share_size});
    }
    if (kind->is_post_quantum) {
        ru_buffer_put_span(labels, RU_SPAN_LITERAL(RU_AGE_POST_QUANTUM));
    }
    return RSAUTL_OK;
}

rsautl_status ru_age_refuse_stanza(const char *type, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_DATA, "the age header is damaged: its %s stanza is malformed",
                   type);
}

static rsautl_status read_fields(const ru_age_kind *kind, const ru_age_stanza *stanza,
                                 ru_age_fields *fields, rsautl_error *err)
{
    size_t index = 1;
    bool valid = kind->body_size == 0 || stanza->body.length == kind->body_size;
    if (valid && kind->has_hint) {
        RU_TRY(ru_age_decode_word(stanza, index++, fields->hint, sizeof fields->hint, &valid, err));
    }
    if (valid && kind->share_size > 0) {
        RU_TRY(ru_age_decode_word(stanza, index++, fields->share, kind->share_size, &valid, err));
    }
    return valid && ru_age_word(stanza, index).length == 0 ? RSAUTL_OK
                                                           : ru_age_refuse_stanza(kind->type, err);
}

rsautl_status ru_age_native_unwrap(ru_age_key *key, ru_age_search *search, rsautl_error *err)
{
    const ru_age_kind *kind = key->kind;
    uint8_t hint[RU_AGE_HINT_SIZE] = {0};
    if (kind->has_hint) {
        RU_TRY(ru_age_short_hash(ru_buffer_span(&key->public_key), hint, err));
    }
    for (size_t i = 0; i < search->header->count && !search->found; i++) {
        const ru_age_stanza *stanza = &search->header->stanzas[i];
        if (!ru_age_word_is(stanza, 0, kind->type)) {
            continue;
        }
        ru_age_fields fields = {0};
        RU_TRY(read_fields(kind, stanza, &fields, err));
        const bool is_named = memcmp(fields.hint, hint, sizeof hint) == 0;
        if (is_named || search->is_salvaging) {
            RU_TRY(ru_about(key->name, ru_age_key_complete(key, err), err));
            RU_TRY(kind->open(key, &fields, ru_buffer_span(&stanza->body), search, err));
            search->is_damaged |= kind->has_hint && is_named && !search->found;
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_age_short_hash(ru_span bytes, uint8_t out[RU_AGE_HINT_SIZE], rsautl_error *err)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    RU_TRY(ru_hash_parts(EVP_sha256(), &bytes, 1, digest, err));
    memcpy(out, digest, RU_AGE_HINT_SIZE);
    return RSAUTL_OK;
}

rsautl_status ru_age_agree(const uint8_t *secret, const uint8_t *share, uint8_t *shared,
                           rsautl_error *err)
{
    bool agreed = false;
    RU_TRY(ru_agree(&ru_x25519, secret, (ru_span){share, RU_X25519_SIZE}, shared, &agreed, err));
    return agreed ? RSAUTL_OK
                  : RU_FAIL(err, RSAUTL_ERR_DATA,
                            "the age header is forged: it holds a point of small order");
}

rsautl_status ru_age_put_wrapped(const ru_age_cipher_key *key, const ru_age_file_key *file_key,
                                 ru_buffer *body, rsautl_error *err)
{
    uint8_t *wrapped = ru_buffer_extend(body, RU_AGE_WRAPPED_SIZE);
    return wrapped != NULL ? ru_age_wrap(key, file_key, wrapped, err) : RU_FAIL_MEMORY(err);
}
