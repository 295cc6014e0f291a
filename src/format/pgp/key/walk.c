#include "format/pgp/key/walk.h"

#include "format/pgp/key/key_packet.h"

rsautl_status ru_pgp_walk_verify(ru_pgp_walk *w, const ru_pgp_signature *signature,
                                 const ru_pgp_key *signer, ru_pgp_component over, bool *good,
                                 rsautl_error *err)
{
    *good = false;
    if (ru_pgp_hash_md(signature->hash) == NULL ||
        !ru_pgp_may_be_issuer(signer, signature->issuer)) {
        return RSAUTL_OK;
    }
    if (++w->checks > RU_PGP_CHECKS_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "export it with gpg --export-options export-minimal --export",
                            "key %s has more than %d self-signatures to check",
                            w->cert->primary->description, RU_PGP_CHECKS_MAX);
    }
    EVP_MD_CTX *data = NULL;
    RU_TRY(
        ru_pgp_hash_component(signature, w->cert->primary, over.subkey, over.user_id, &data, err));
    const rsautl_status status =
        ru_pgp_signature_check(signature, signer, data, (ru_span){0}, good, err);
    EVP_MD_CTX_free(data);
    return status;
}

size_t ru_pgp_walk_find_identity(const ru_pgp_walk *w, ru_span user_id)
{
    size_t index = user_id.data != NULL;
    while (index > 0 && index < w->identity_count &&
           !ru_span_equal(w->identities[index].user_id, user_id)) {
        index++;
    }
    return index;
}

static rsautl_status enter_component(ru_pgp_walk *w, ru_pgp_tag tag, ru_span body,
                                     rsautl_error *err)
{
    w->current = (ru_pgp_component){0};
    if (!ru_pgp_tag_is_of_certificate(tag)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export the key again",
                            "key %s has a packet of type %u, which is critical and has no place "
                            "in a certificate",
                            w->cert->primary->description, (unsigned)tag);
    }
    if (tag == RU_PGP_TAG_USER_ID && body.length <= RU_PGP_USER_ID_MAX) {
        w->current.user_id = body;
    } else if (ru_pgp_tag_is_key(tag)) {
        w->current.subkey = ru_pgp_cert_subkey(w->cert, body);
    }
    return RSAUTL_OK;
}

static rsautl_status walk_copy(ru_pgp_walk *w, ru_span packets, ru_pgp_walk_fn act,
                               rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    ru_pgp_signature signature;
    while (ru_pgp_certificate_next(&in, &tag, &body)) {
        if (tag != RU_PGP_TAG_SIGNATURE) {
            RU_TRY(enter_component(w, tag, body, err));
        } else if (ru_pgp_signature_read(body, &signature)) {
            RU_TRY(act(w, &signature, err));
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_walk_signatures(ru_pgp_walk *w, ru_pgp_walk_fn act, rsautl_error *err)
{
    for (const ru_pgp_copy *copy = w->cert->copies; copy != NULL; copy = copy->next) {
        RU_TRY(walk_copy(w, copy->packets, act, err));
    }
    return RSAUTL_OK;
}
