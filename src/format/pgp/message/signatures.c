#include "format/pgp/message/signatures.h"

#include "format/pgp/key/signature.h"

/* Whether a one-pass packet or a signature is for text. */
static bool is_text(ru_span body)
{
    ru_cursor in = ru_cursor_over(body);
    ru_cursor_u8(&in); /* the version */
    return ru_cursor_u8(&in) == RU_PGP_SIGNS_TEXT;
}

static rsautl_status start_hash(const ru_pgp_signatures *all, ru_pgp_claim *candidate,
                                rsautl_error *err)
{
    for (const ru_pgp_claim *earlier = all->candidates; earlier < candidate; earlier++) {
        if (earlier->hash == candidate->hash) {
            candidate->data = earlier->data;
            return RSAUTL_OK;
        }
    }
    candidate->owns_data = true;
    return ru_pgp_hash_start(candidate->hash, &candidate->data, err);
}

rsautl_status ru_pgp_signatures_lead(ru_pgp_signatures *all, ru_pgp_body *body, rsautl_error *err)
{
    if (all->announced == RU_PGP_SIGNATURES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the message has more than %d signatures",
                       RU_PGP_SIGNATURES_MAX);
    }
    const ru_pgp_tag tag = body->part.tag;
    ru_pgp_claim *candidate = &all->candidates[all->candidate_count];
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
    const rsautl_status status =
        ru_pgp_verify_start(all->signers, tag, packet, &candidate->hash, &all->rejection);
    if (status == RSAUTL_ERR_SYSTEM) {
        *err = all->rejection;
        return status;
    }
    if (status != RSAUTL_OK) {
        return RSAUTL_OK;
    }
    candidate->is_text = is_text(packet);
    all->candidate_count++;
    return start_hash(all, candidate, err);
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
        binary = binary || !all->candidates[i].is_text;
    }
    return binary;
}

rsautl_status ru_pgp_signatures_hash(ru_pgp_signatures *all, ru_span data, rsautl_error *err)
{
    for (size_t i = 0; i < all->candidate_count; i++) {
        if (all->candidates[i].owns_data) {
            RU_TRY(ru_pgp_hash_add(all->candidates[i].data, data, err));
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_signatures_trail(ru_pgp_signatures *all, ru_pgp_body *body, rsautl_error *err)
{
    const size_t ordinal = all->due[--all->due_count];
    for (size_t i = 0; i < all->candidate_count; i++) {
        ru_pgp_claim *candidate = &all->candidates[i];
        if (candidate->ordinal == ordinal) {
            candidate->body.length = 0;
            RU_TRY(ru_pgp_body_slurp(body, RU_PGP_SIGNATURE_PACKET_MAX, &candidate->body, err));
            /* Nothing signs the one-pass packet, and it has already decided about line ends. */
            return is_text(ru_buffer_span(&candidate->body)) == candidate->is_text
                       ? RSAUTL_OK
                       : RU_PGP_FAIL_MALFORMED(err, "a signature is not the one announced");
        }
    }
    return ru_pgp_body_skip(body, err);
}

rsautl_status ru_pgp_signatures_verify(const ru_pgp_signatures *all,
                                       const ru_pgp_audience *audience, rsautl_error *err)
{
    rsautl_error failure = {0};
    for (size_t i = 0; i < all->candidate_count && failure.status != RSAUTL_ERR_SYSTEM; i++) {
        const ru_pgp_claim *candidate = &all->candidates[i];
        if (ru_pgp_verify(all->signers, ru_buffer_span(&candidate->body), candidate->data, audience,
                          &failure) == RSAUTL_OK) {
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
    for (size_t i = 0; i < RU_COUNT(all->candidates); i++) {
        if (all->candidates[i].owns_data) {
            EVP_MD_CTX_free(all->candidates[i].data);
        }
        ru_buffer_free(&all->candidates[i].body);
    }
}
