#include "format/pgp/key/verify.h"

#include <stdio.h>
#include <time.h>

#include "format/pgp/key/choose.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/signature.h"

/* Fills in what the packet announces. Its version 3 stands for signatures of versions 3 to 5. */
static bool read_one_pass(ru_span body, ru_pgp_signature *signature)
{
    ru_cursor in = ru_cursor_over(body);
    const bool is_v6 = ru_cursor_u8(&in) == 6;
    *signature = (ru_pgp_signature){.version = is_v6 ? 6 : 4};
    signature->type = (ru_pgp_signature_type)ru_cursor_u8(&in);
    signature->hash = (ru_pgp_hash)ru_cursor_u8(&in);
    signature->algorithm = (ru_pgp_algorithm)ru_cursor_u8(&in);
    const bool has_salt = !is_v6 || ru_pgp_salt_read(&in, signature->hash, &signature->salt);
    signature->issuer = ru_cursor_take(&in, RU_PGP_KEY_ID_SIZE);
    ru_cursor_take(&in, is_v6 ? RU_PGP_FINGERPRINT_MAX - RU_PGP_KEY_ID_SIZE : 0);
    ru_cursor_u8(&in); /* whether it is the last */
    return has_salt && ru_cursor_done(&in);
}

static rsautl_status read_signature(ru_pgp_tag tag, ru_span body, ru_pgp_signature *signature,
                                    rsautl_error *err)
{
    const unsigned version = body.length > 0 ? body.data[0] : 0;
    const bool one_pass = tag == RU_PGP_TAG_ONE_PASS;
    if (one_pass ? version != 3 && version != 6 : version < 2 || version > 6) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "version %u signatures are not supported", version);
    }
    return (one_pass ? read_one_pass : ru_pgp_signature_read)(body, signature)
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_DATA, "the signature is damaged");
}

/*
 * rsautl 1.0 signed with SHA-224 where the signer's certificate lists that and not SHA-256, also
 * with Ed25519. Those backups must verify. No other key is affected, and the hash is as safe here
 * as it is under RSA.
 */
static bool is_long_enough(ru_pgp_hash hash, const ru_pgp_key *signer)
{
    const ru_span listed = signer->cert->preferences.hashes;
    return ru_pgp_hash_suits(hash, signer) ||
           (hash == RU_PGP_SHA224 && ru_pgp_key_is_baseline(signer) &&
            ru_pgp_lists(listed, RU_PGP_SHA224) && !ru_pgp_lists(listed, RU_PGP_SHA256));
}

static rsautl_status check_form(const ru_pgp_signature *signature, const ru_pgp_key *signer,
                                rsautl_error *err)
{
    if (signature->type != RU_PGP_SIGNS_BINARY && signature->type != RU_PGP_SIGNS_TEXT) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the signature is not of a type that covers data");
    }
    if (signature->hash < RU_PGP_SHA256 || ru_pgp_hash_md(signature->hash) == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "sign with gpg --digest-algo SHA256",
                            "the signature is made with %s, which is not accepted",
                            ru_pgp_hash_name(signature->hash));
    }
    const bool version_suits = ru_pgp_version_suits(signature, signer);
    if (!version_suits || !is_long_enough(signature->hash, signer)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the signature is not accepted: %s for key %s",
                       version_suits ? "its hash is too short" : "its version is not allowed",
                       signer->description);
    }
    if (signature->unknown_critical != 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the signature has a critical subpacket (type %u) that is not understood",
                       signature->unknown_critical & 0x7f);
    }
    return RSAUTL_OK;
}

/* A subkey can be put into any certificate, so the one that it signs for is preferred. */
static rsautl_status find_signer(const ru_pgp_ring *signers, ru_span issuer,
                                 const ru_pgp_key **signer, rsautl_error *err)
{
    const ru_pgp_key *unfit = NULL;
    const ru_pgp_key *key = NULL;
    while ((key = ru_pgp_ring_next_key(signers, key)) != NULL) {
        if (ru_pgp_key_has_fingerprint(key) && ru_span_equal(ru_pgp_key_id(key), issuer)) {
            RU_TRY(ru_about(key->cert->file, ru_pgp_key_check_supported(key, err), err));
            RU_TRY(ru_about(key->cert->file, ru_pgp_key_check_supported(key->cert->primary, err),
                            err));
            RU_TRY(ru_pgp_cert_validate(key->cert, err));
            if (key->standing.bound && (key->standing.uses & RU_PGP_USE_SIGN) != 0) {
                *signer = key;
                return RSAUTL_OK;
            }
            unfit = key;
        }
    }
    if (unfit != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "signed by key %s, which is not certified to sign",
                       unfit->description);
    }
    return RU_FAIL(err, RSAUTL_ERR_DATA, "signed by another key (%s), not by a required signer",
                   issuer.length > 0 ? ru_pgp_hex(issuer).text : "unnamed");
}

static rsautl_status start(const ru_pgp_ring *signers, ru_pgp_tag tag, ru_span body,
                           ru_pgp_signature *signature, const ru_pgp_key **signer,
                           rsautl_error *err)
{
    RU_TRY(read_signature(tag, body, signature, err));
    RU_TRY(find_signer(signers, signature->issuer, signer, err));
    RU_TRY(check_form(signature, *signer, err));
    /* A one-pass packet has the date 0, so only a revocation that voids all signatures stops it. */
    if (signature->created >= (*signer)->standing.revoked_from) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "signed by key %s, which is revoked",
                       (*signer)->description);
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_verify_start(const ru_pgp_ring *signers, ru_pgp_tag tag, ru_span body,
                                  ru_pgp_preamble *preamble, rsautl_error *err)
{
    ru_pgp_signature signature;
    const ru_pgp_key *signer = NULL;
    RU_TRY(start(signers, tag, body, &signature, &signer, err));
    *preamble = (ru_pgp_preamble){.hash = signature.hash, .salt = signature.salt};
    return RSAUTL_OK;
}

static bool names(ru_span value, const ru_pgp_key *key)
{
    ru_cursor in = ru_cursor_over(value);
    return ru_cursor_u8(&in) >= 4 &&
           (ru_span_equal(in.rest, ru_pgp_key_fingerprint(key->cert->primary)) ||
            ru_span_equal(in.rest, ru_pgp_key_fingerprint(key)));
}

static bool is_among(ru_span value, const ru_pgp_audience *audience)
{
    bool hidden = false;
    for (size_t i = 0; i < audience->count; i++) {
        if (audience->keys[i] == NULL) {
            hidden = true;
        } else if (names(value, audience->keys[i])) {
            return true;
        }
    }
    const ru_pgp_key *key = NULL;
    while ((key = ru_pgp_ring_next_key(audience->former, key)) != NULL) {
        if (names(value, key)) {
            return true;
        }
    }
    while (hidden && (key = ru_pgp_ring_next_key(audience->ring, key)) != NULL) {
        if (ru_pgp_key_has_secret(key) && names(value, key)) {
            return true;
        }
    }
    return false;
}

static rsautl_status check_audience(const ru_pgp_signature *signature,
                                    const ru_pgp_audience *audience, rsautl_error *err)
{
    ru_cursor area = ru_cursor_over(signature->hashed);
    ru_span value = {0};
    while (ru_pgp_subpacket_next(&area, RU_PGP_SUB_RECIPIENT, &value)) {
        if (is_among(value, audience)) {
            return RSAUTL_OK;
        }
    }
    if (value.data == NULL || (audience->count == 0 && !audience->passphrase_only)) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                        "someone has encrypted it anew; if that was your own rotation, give the "
                        "former public key with --signed-for",
                        "the signature is good, but was made for another recipient");
}

static rsautl_status check_dates(const ru_pgp_signature *signature, const ru_pgp_key *signer,
                                 rsautl_error *err)
{
    if (signature->created < signer->created) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "signed on %s by key %s, which was made later, on %s",
                       ru_pgp_date(signature->created).text, signer->description,
                       ru_pgp_date(signer->created).text);
    }
    if (signature->created >= signer->standing.expires) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "if the key was extended, export it again",
                            "signed on %s by key %s, which expired on %s",
                            ru_pgp_date(signature->created).text, signer->description,
                            ru_pgp_date(signer->standing.expires).text);
    }
    const uint64_t expires = ru_pgp_signature_end(signature);
    if (expires <= (uint64_t)time(NULL)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the signature expired on %s",
                       ru_pgp_date(expires).text);
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_verify(const ru_pgp_ring *signers, ru_span body,
                            const ru_pgp_preamble *preamble, const EVP_MD_CTX *data,
                            const ru_pgp_audience *audience, const rsautl_ui *ui,
                            rsautl_summary *summary, rsautl_error *err)
{
    ru_pgp_signature signature;
    const ru_pgp_key *signer = NULL;
    bool good = false;
    RU_TRY(start(signers, RU_PGP_TAG_SIGNATURE, body, &signature, &signer, err));
    /* The salt must be the announced one, or bytes could be moved between the salt and the data. */
    if (ru_span_equal(ru_pgp_salt_span(&signature.salt), ru_pgp_salt_span(&preamble->salt))) {
        RU_TRY(ru_pgp_signature_check(&signature, signer, data, preamble->metadata, &good, err));
    }
    if (!good) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "bad signature: key %s did not sign this data",
                       signer->description);
    }
    RU_TRY(check_dates(&signature, signer, err));
    RU_TRY(check_audience(&signature, audience, err));
    ru_pgp_cert_warn_if_maybe_revoked(signer->cert, ui);
    if (summary != NULL) {
        snprintf(summary->signer, sizeof summary->signer, "%s", signer->description);
        summary->signed_at = signature.created;
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_verify_parts(const ru_pgp_ring *signers, ru_span packet, const ru_span *parts,
                                  size_t count, const rsautl_ui *ui, rsautl_summary *summary,
                                  rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(packet);
    ru_pgp_tag tag;
    ru_span body;
    if (!ru_pgp_packet_read(&in, &tag, &body) || tag != RU_PGP_TAG_SIGNATURE ||
        !ru_cursor_done(&in)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the signature is damaged");
    }
    ru_pgp_preamble preamble;
    EVP_MD_CTX *data = NULL;
    RU_TRY(ru_pgp_verify_start(signers, tag, body, &preamble, err));
    RU_TRY(ru_pgp_hash_start_with(preamble.hash, &preamble.salt, parts, count, &data, err));
    const rsautl_status status =
        ru_pgp_verify(signers, body, &preamble, data, &(ru_pgp_audience){0}, ui, summary, err);
    EVP_MD_CTX_free(data);
    return status;
}
