#include "format/pgp/message/signatures.h"

#include "format/pgp/key/signature.h"

/* The type follows the version, except that a version 3 signature has a length between them. */
static bool is_text(ru_pgp_tag tag, ru_span body)
{
    ru_cursor in = ru_cursor_over(body);
    if (ru_cursor_u8(&in) <= 3 && tag == RU_PGP_TAG_SIGNATURE) {
        ru_cursor_u8(&in);
    }
    return ru_cursor_u8(&in) == RU_PGP_SIGNS_TEXT;
}

rsautl_status ru_pgp_signatures_read_before(ru_pgp_signatures *all, ru_pgp_body *body,
                                            rsautl_error *err)
{
    if (all->announced == RU_PGP_SIGNATURES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has more than %d signatures",
                       RU_PGP_SIGNATURES_MAX);
    }
    const ru_pgp_tag tag = body->part.tag;
    ru_pgp_candidate_signature *candidate = &all->candidates[all->candidate_count];
    candidate->ordinal = all->announced++;
    if (tag == RU_PGP_TAG_ONE_PASS) {
        all->due[all->due_count++] = candidate->ordinal;
    }
    candidate->body.length = 0;
    RU_TRY(ru_pgp_body_slurp(body, RU_PGP_SIGNATURE_PACKET_MAX, &candidate->body, err));
    const ru_span packet = ru_buffer_span(&candidate->body);
    if (all->signers == NULL) {
        return RSAUTL_OK;
    }
    ru_pgp_preamble *preamble = &candidate->preamble;
    rsautl_error rejection;
    if (ru_pgp_verify_start(all->signers, tag, packet, preamble, &rejection) != RSAUTL_OK) {
        /* An algorithm that OpenSSL lacks is the better explanation, unless another one passes. */
        if (all->rejection.status != RSAUTL_ERR_SYSTEM) {
            all->rejection = rejection;
        }
        return RSAUTL_OK;
    }
    all->candidate_count++;
    RU_TRY(ru_pgp_hash_start_with(preamble->hash, &preamble->salt, NULL, 0, &candidate->data, err));
    return is_text(tag, packet) ? ru_pgp_hash_start_with(preamble->hash, &preamble->salt, NULL, 0,
                                                         &candidate->text, err)
                                : RSAUTL_OK;
}

rsautl_status ru_pgp_signatures_start(const ru_pgp_signatures *all, rsautl_error *err)
{
    if (all->signers == NULL || all->candidate_count > 0) {
        return RSAUTL_OK;
    }
    if (all->announced == 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message is not signed");
    }
    *err = all->rejection;
    return err->status;
}

bool ru_pgp_signatures_binary(const ru_pgp_signatures *all)
{
    bool binary = false;
    for (size_t i = 0; i < all->candidate_count; i++) {
        binary = binary || all->candidates[i].text == NULL;
    }
    return binary;
}

/* Hashes `text` with a CR before each LF that has none (RFC 9580, 5.2.4). */
static rsautl_status hash_text(EVP_MD_CTX *hash, ru_span text, bool after_cr, rsautl_error *err)
{
    size_t done = 0;
    for (size_t i = 0; i < text.length; after_cr = text.data[i++] == '\r') {
        if (text.data[i] == '\n' && !after_cr) {
            RU_TRY(ru_hash_add(hash, (ru_span){text.data + done, i - done}, err));
            RU_TRY(ru_hash_add(hash, RU_SPAN_LITERAL("\r"), err));
            done = i;
        }
    }
    return ru_hash_add(hash, ru_span_after(text, done), err);
}

rsautl_status ru_pgp_signatures_hash(ru_pgp_signatures *all, ru_span data, rsautl_error *err)
{
    for (size_t i = 0; i < all->candidate_count; i++) {
        RU_TRY(ru_hash_add(all->candidates[i].data, data, err));
        if (all->candidates[i].text != NULL) {
            RU_TRY(hash_text(all->candidates[i].text, data, all->after_cr, err));
        }
    }
    /* Without a signature to check, the data is not touched, since it is in another CPU's cache. */
    if (all->candidate_count > 0 && data.length > 0) {
        all->after_cr = data.data[data.length - 1] == '\r';
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_signatures_read_after(ru_pgp_signatures *all, ru_pgp_body *body,
                                           rsautl_error *err)
{
    const size_t ordinal = all->due[--all->due_count];
    for (size_t i = 0; i < all->candidate_count; i++) {
        ru_pgp_candidate_signature *candidate = &all->candidates[i];
        if (candidate->ordinal == ordinal) {
            candidate->body.length = 0;
            return ru_pgp_body_slurp(body, RU_PGP_SIGNATURE_PACKET_MAX, &candidate->body, err);
        }
    }
    return ru_pgp_body_skip(body, err);
}

static rsautl_status verify(const ru_pgp_signatures *all,
                            const ru_pgp_candidate_signature *candidate,
                            const ru_pgp_audience *audience, rsautl_error *err)
{
    const ru_span body = ru_buffer_span(&candidate->body);
    /* Nothing signs the one-pass packet, and it has already decided about line ends. */
    if (is_text(RU_PGP_TAG_SIGNATURE, body) != (candidate->text != NULL)) {
        return RU_PGP_FAIL_MALFORMED(err, "a signature is not the one announced");
    }
    ru_pgp_preamble preamble = candidate->preamble;
    preamble.metadata = ru_buffer_span(&all->metadata);
    /* gpg checks a text signature over the bytes as they are stored, so either form will do. */
    const rsautl_status status = ru_pgp_verify(all->signers, body, &preamble, candidate->data,
                                               audience, all->ui, all->summary, err);
    return status == RSAUTL_ERR_DATA && candidate->text != NULL
               ? ru_pgp_verify(all->signers, body, &preamble, candidate->text, audience, all->ui,
                               all->summary, err)
               : status;
}

rsautl_status ru_pgp_signatures_verify(const ru_pgp_signatures *all,
                                       const ru_pgp_audience *audience, rsautl_error *err)
{
    rsautl_error failure = {0};
    for (size_t i = 0; i < all->candidate_count && failure.status != RSAUTL_ERR_SYSTEM; i++) {
        if (verify(all, &all->candidates[i], audience, &failure) == RSAUTL_OK) {
            return RSAUTL_OK;
        }
    }
    if (all->candidate_count == 0) {
        return ru_pgp_signatures_start(all, err);
    }
    *err = failure;
    return failure.status;
}

void ru_pgp_signatures_clear(ru_pgp_signatures *all)
{
    ru_buffer_free(&all->metadata);
    for (size_t i = 0; i < RU_COUNT(all->candidates); i++) {
        EVP_MD_CTX_free(all->candidates[i].data);
        EVP_MD_CTX_free(all->candidates[i].text);
        ru_buffer_free(&all->candidates[i].body);
    }
}
