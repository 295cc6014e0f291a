/* Tells the formats apart and opens the one found. Once one is chosen there is no falling back. */
#include "format/pgp/message/decrypt.h"
#include "crypt/foreign.h"
#include "crypt/keys.h"
#include "crypt/summary.h"
#include "format/pgp/key/verify.h"
#include "stream/armor/armor.h"

/* How much text may come before an armored message. */
#define ARMOR_SEARCH_LIMIT RU_MIB

typedef rsautl_status (*is_for_fn)(rsautl_source *in, const ru_key *key, bool *matches,
                                   rsautl_error *err);

static rsautl_status find_key(const rsautl_keys *keys, rsautl_source *in, is_for_fn is_for,
                              const ru_key **key, rsautl_error *err)
{
    *key = NULL;
    for (const ru_bare_entry *entry = keys != NULL ? keys->bare : NULL;
         entry != NULL && *key == NULL; entry = entry->next) {
        bool matches = false;
        if (entry->key->kind == RU_KEY_RSA && entry->key->is_private) {
            RU_TRY(is_for(in, entry->key, &matches, err));
        }
        *key = matches ? entry->key : NULL;
    }
    return RSAUTL_OK;
}

static rsautl_status verify(const void *signers, ru_span signature, const ru_span *parts,
                            size_t count, rsautl_error *err)
{
    return ru_pgp_verify_parts(signers, signature, parts, count, err);
}

static rsautl_status open_wholesale(const rsautl_decrypt_options *options, rsautl_format format,
                                    const ru_key *key, rsautl_source *in, rsautl_source **plain,
                                    rsautl_error *err)
{
    ru_wholesale_reading reading = {.key = key, .backend = options->backend, .pool = options->pool};
    const ru_pgp_ring *signers = NULL;
    RU_TRY(ru_keys_as_ring(options->signers, &signers, err));
    if (signers != NULL) {
        reading.verifier = (ru_wholesale_verifier){verify, signers};
    }
    ru_wholesale_facts facts;
    RU_TRY(format == RSAUTL_FORMAT_RSA1 ? ru_wholesale1_source(&reading, in, &facts, plain, err)
                                        : ru_wholesale2_source(&reading, in, &facts, plain, err));
    if (options->summary != NULL) {
        ru_summarize_wholesale(format, key, &facts, options->summary);
    }
    return RSAUTL_OK;
}

static rsautl_status open_version2(const rsautl_decrypt_options *options, rsautl_source *in,
                                   rsautl_source **plain, rsautl_error *err)
{
    const ru_key *key = NULL;
    RU_TRY(find_key(options->keys, in, ru_wholesale2_is_for, &key, err));
    if (key != NULL) {
        return open_wholesale(options, RSAUTL_FORMAT_RSA, key, in, plain, err);
    }
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_WHOLESALE_MAGIC_SIZE + sizeof(uint64_t), &start, err));
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                        "give the matching private RSA key, in PEM or DER, with -k",
                        "is encrypted for %s RSA key, with the identifier %016llx",
                        ru_keys_any(options->keys) ? "another" : "an",
                        (unsigned long long)ru_wholesale2_key_id(start));
}

static rsautl_status open_pgp(const rsautl_decrypt_options *options, rsautl_source *in,
                              rsautl_source **plain, rsautl_error *err)
{
    const ru_pgp_ring *keys = NULL;
    const ru_pgp_ring *signers = NULL;
    RU_TRY(ru_keys_as_ring(options->keys, &keys, err));
    RU_TRY(ru_keys_as_ring(options->signers, &signers, err));
    return ru_pgp_decrypt_open(options, keys, signers, in, plain, err);
}

/*
 * The search for armor doubles its reach, so that a pipe is not kept waiting for a megabyte. It
 * ends at a NUL, or an archive would pass for an armored file within it.
 */
static rsautl_status is_pgp(rsautl_source *in, bool *found, rsautl_error *err)
{
    ru_span start;
    for (size_t reach = RU_PGP_DETECT_SIZE;; reach = ru_min(2 * start.length, ARMOR_SEARCH_LIMIT)) {
        RU_TRY(ru_source_peek(in, reach, &start, err));
        const bool binary = ru_pgp_is_binary(start);
        start.length = strnlen((const char *)start.data, ru_min(start.length, ARMOR_SEARCH_LIMIT));
        *found = binary || ru_armor_detect(start) != RU_ARMOR_NONE;
        if (*found || start.length < reach || start.length == ARMOR_SEARCH_LIMIT) {
            return RSAUTL_OK;
        }
    }
}

static rsautl_status refuse_format(const char *found, rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "leave out -f and --mode to accept it",
                        "is in the %s format, which is not the one asked for", found);
}

static rsautl_status refuse_unknown(rsautl_format wanted, rsautl_source *in, rsautl_error *err)
{
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_FOREIGN_DETECT_SIZE, &start, err));
    RU_TRY(ru_refuse_foreign(start, err));
    if (wanted == RSAUTL_FORMAT_RSA || wanted == RSAUTL_FORMAT_PGP) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "is not in the %s format",
                       wanted == RSAUTL_FORMAT_RSA ? "rsa" : "pgp");
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                        "the rsa1 format names no key, so the two look the same",
                        "is an rsa1 file for another key, or no encrypted file of ours");
}

static rsautl_status open_detected(const rsautl_decrypt_options *options, rsautl_format wanted,
                                   rsautl_source *in, rsautl_source **plain, rsautl_error *err)
{
    const bool any = wanted == RSAUTL_FORMAT_AUTO;
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_WHOLESALE_MAGIC_SIZE, &start, err));
    if (start.length < RU_WHOLESALE_MAGIC_SIZE) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "is %s: cut off, or not an encrypted file",
                       start.length == 0 ? "empty" : "only a few bytes long");
    }
    if (ru_wholesale_version(start) == 2) {
        return any || wanted == RSAUTL_FORMAT_RSA ? open_version2(options, in, plain, err)
                                                  : refuse_format("rsa", err);
    }
    const ru_key *key = NULL;
    RU_TRY(find_key(options->keys, in, ru_wholesale1_is_for, &key, err));
    if (key != NULL) {
        return any || wanted == RSAUTL_FORMAT_RSA1
                   ? open_wholesale(options, RSAUTL_FORMAT_RSA1, key, in, plain, err)
                   : refuse_format("rsa1", err);
    }
    bool pgp = false;
    RU_TRY(is_pgp(in, &pgp, err));
    if (pgp) {
        return any || wanted == RSAUTL_FORMAT_PGP ? open_pgp(options, in, plain, err)
                                                  : refuse_format("pgp", err);
    }
    return refuse_unknown(wanted, in, err);
}

rsautl_status rsautl_decrypt_open(const rsautl_decrypt_options *options, rsautl_source *in,
                                  rsautl_source **plain, rsautl_error *err)
{
    rsautl_format wanted = options->format;
    if (options->mode != RSAUTL_MODE_AUTO) {
        if (wanted != RSAUTL_FORMAT_AUTO && wanted != RSAUTL_FORMAT_PGP) {
            return RU_FAIL(err, RSAUTL_ERR_USAGE, "only the pgp format has a mode");
        }
        wanted = RSAUTL_FORMAT_PGP;
    }
    if (options->signers != NULL && !ru_keys_any(options->signers)) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "a signature is required, but no signer is given");
    }
    RU_TRY(rsautl_backend_check(options->backend, err));
    return open_detected(options, wanted, in, plain, err);
}
