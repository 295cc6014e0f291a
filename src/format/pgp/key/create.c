#include "format/pgp/key/create.h"

#include <time.h>

#include "base/text.h"
#include "format/pgp/key/key_packet.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/signature.h"

enum {
    PREFERENCES_MAX = 32
};

/* A key whose packet is being written. */
typedef struct draft {
    ru_pgp_algorithm algorithm;
    ru_pgp_material material;
    ru_buffer body; /* the public part, which `key` points into */
    ru_pgp_key key;
} draft;

typedef struct work {
    const ru_pgp_blueprint *blueprint;
    ru_pgp_preferences preferences;
    uint8_t version;
    uint32_t created;
    draft primary;
    draft subkey;
    ru_buffer packet;
    ru_pgp_statement statement;
} work;

static rsautl_status put_key(work *w, draft *d, ru_buffer *out, rsautl_error *err)
{
    const bool is_primary = d == &w->primary;
    ru_pgp_tag tag = is_primary ? RU_PGP_TAG_PUBLIC_KEY : RU_PGP_TAG_PUBLIC_SUBKEY;
    ru_pgp_key_put(&d->body, w->version, w->created, d->algorithm, &d->material);
    RU_TRY(ru_buffer_check(&d->body, err));
    RU_TRY(ru_pgp_key_read(tag, ru_buffer_span(&d->body), &d->key, err));
    RU_TRY(ru_pgp_key_check_supported(&d->key, err));
    w->packet.length = 0;
    ru_buffer_put_span(&w->packet, d->key.body);
    if (w->blueprint->secret) {
        tag = is_primary ? RU_PGP_TAG_SECRET_KEY : RU_PGP_TAG_SECRET_SUBKEY;
        RU_TRY(ru_pgp_lock_put(&w->packet, &d->key, &d->material.secret_fields,
                               w->blueprint->passphrase, err));
    }
    ru_pgp_packet_put(out, tag, &w->packet);
    return RSAUTL_OK;
}

static void state_byte(work *w, ru_pgp_subpacket type, unsigned value)
{
    const uint8_t byte = (uint8_t)value;
    ru_pgp_subpacket_put(&w->statement.subpackets, type, (ru_span){&byte, 1});
}

static void state_list(work *w, ru_pgp_subpacket type, ru_span list)
{
    if (list.length > 0) {
        list.length = ru_min(list.length, PREFERENCES_MAX);
        ru_pgp_subpacket_put(&w->statement.subpackets, type, list);
    }
}

static void start_statement(work *w, ru_pgp_signature_type type, unsigned uses)
{
    w->statement.type = type;
    w->statement.subpackets.length = 0;
    state_byte(w, RU_PGP_SUB_KEY_FLAGS, uses);
}

rsautl_status ru_pgp_self_signature_put(ru_buffer *out, ru_pgp_statement *statement,
                                        const ru_pgp_key *subkey, ru_span user_id,
                                        rsautl_error *err)
{
    const ru_pgp_key *primary = statement->key;
    RU_TRY(ru_pgp_salt_new(primary, statement->hash, &statement->salt, err));
    const ru_pgp_signature form = {
        .version = primary->version, .hash = statement->hash, .salt = statement->salt};
    EVP_MD_CTX *data = NULL;
    RU_TRY(ru_pgp_hash_component(&form, primary, subkey, user_id, &data, err));
    const rsautl_status status = ru_pgp_signature_put(out, statement, data, err);
    EVP_MD_CTX_free(data);
    return status;
}

rsautl_status ru_pgp_lifetime_put(ru_buffer *out, const ru_pgp_key *key, uint64_t expires,
                                  rsautl_error *err)
{
    if (expires <= key->created) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the key would expire before it was made, on %s",
                       ru_pgp_date(key->created).text);
    }
    if (expires != RU_PGP_NEVER) {
        uint8_t lifetime[4];
        ru_store_be(lifetime, expires - key->created, sizeof lifetime);
        ru_pgp_subpacket_put(out, RU_PGP_SUB_KEY_LIFETIME, (ru_span){lifetime, sizeof lifetime});
    }
    return RSAUTL_OK;
}

/* Signs the primary key together with the subkey or the user ID. */
static rsautl_status put_statement(work *w, const ru_pgp_key *subkey, ru_span user_id,
                                   ru_buffer *out, rsautl_error *err)
{
    if (w->blueprint->expires != 0) {
        RU_TRY(ru_pgp_lifetime_put(&w->statement.subpackets, &w->primary.key, w->blueprint->expires,
                                   err));
    }
    return ru_pgp_self_signature_put(out, &w->statement, subkey, user_id, err);
}

static rsautl_status put_primary(work *w, ru_buffer *out, rsautl_error *err)
{
    const ru_key *bare = w->blueprint->primary;
    RU_TRY(ru_pgp_material_of(bare, w->version, w->blueprint->secret, &w->primary.algorithm,
                              &w->primary.material, err));
    RU_TRY(put_key(w, &w->primary, out, err));
    return ru_pgp_key_adopt(&w->primary.key, bare->pkey, err);
}

/* The self-signature on the key itself or on its user ID. */
static rsautl_status put_preferences(work *w, ru_pgp_signature_type type, ru_span user_id,
                                     ru_buffer *out, rsautl_error *err)
{
    const ru_pgp_preferences *preferences = &w->preferences;
    const unsigned uses = ru_pgp_algorithm_uses(w->primary.key.algorithm);
    start_statement(w, type, uses & ~(unsigned)RU_PGP_USE_AUTHENTICATE);
    state_list(w, RU_PGP_SUB_CIPHERS, preferences->ciphers);
    state_list(w, RU_PGP_SUB_HASHES, preferences->hashes);
    state_list(w, RU_PGP_SUB_COMPRESSIONS, preferences->compressions);
    state_list(w, RU_PGP_SUB_AEAD_SUITES, preferences->aead_suites);
    if (preferences->ocb) {
        state_byte(w, RU_PGP_SUB_AEAD_MODES, RU_PGP_AEAD_OCB);
    }
    state_byte(w, RU_PGP_SUB_FEATURES,
               RU_PGP_FEATURE_MDC | (preferences->ocb ? RU_PGP_FEATURE_OCB : 0) |
                   (preferences->seipd2 ? RU_PGP_FEATURE_SEIPD2 : 0));
    return put_statement(w, NULL, user_id, out, err);
}

static rsautl_status put_subkey(work *w, ru_buffer *out, rsautl_error *err)
{
    const ru_span group[] = {w->blueprint->p, w->blueprint->g};
    w->subkey.algorithm = w->blueprint->subkey;
    const ru_pgp_kind *kind = ru_pgp_kind_of(w->subkey.algorithm);
    RU_TRY(kind->generate(kind, group, &w->subkey.material, err));
    RU_TRY(put_key(w, &w->subkey, out, err));
    start_statement(w, RU_PGP_SIGNS_SUBKEY, RU_PGP_USE_ENCRYPT);
    return put_statement(w, &w->subkey.key, (ru_span){0}, out, err);
}

rsautl_status ru_pgp_check_user_id(const char *user_id, rsautl_error *err)
{
    const size_t length = strlen(user_id);
    if (length == 0 || length > RU_PGP_USER_ID_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "a user ID has 1 to %d bytes", RU_PGP_USER_ID_MAX);
    }
    return RSAUTL_OK;
}

static rsautl_status create(work *w, ru_buffer *out, rsautl_error *err)
{
    const ru_pgp_blueprint *blueprint = w->blueprint;
    RU_TRY(blueprint->user_id != NULL ? ru_pgp_check_user_id(blueprint->user_id, err) : RSAUTL_OK);
    if (blueprint->secret && blueprint->primary->primes > 2) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "gpg could not decrypt with it; rsarecrypt moves a file to another key",
                            "the key has %zu primes, and OpenPGP holds only two",
                            blueprint->primary->primes);
    }
    RU_TRY(put_primary(w, out, err));
    if (blueprint->is_v6) {
        RU_TRY(put_preferences(w, RU_PGP_SIGNS_KEY, (ru_span){0}, out, err));
    }
    if (blueprint->user_id != NULL) {
        const ru_span user_id = ru_span_of(blueprint->user_id);
        ru_pgp_packet_put_span(out, RU_PGP_TAG_USER_ID, user_id);
        RU_TRY(put_preferences(w, RU_PGP_SIGNS_USER_ID, user_id, out, err));
    }
    return blueprint->subkey != 0 ? put_subkey(w, out, err) : RSAUTL_OK;
}

static void clear_draft(draft *d)
{
    ru_pgp_key_clear(&d->key);
    ru_buffer_free(&d->body);
    ru_pgp_material_clear(&d->material);
}

/* RFC 9580 forbids encrypting with the 64-bit ciphers, and has no OCB packet. */
static ru_pgp_preferences v6_preferences(void)
{
    static const uint8_t ciphers[] = {RSAUTL_CIPHER_AES256, RSAUTL_CIPHER_AES128};
    static const uint8_t suites[] = {RSAUTL_CIPHER_AES256, RU_PGP_AEAD_OCB, RSAUTL_CIPHER_AES128,
                                     RU_PGP_AEAD_OCB};
    return (ru_pgp_preferences){.ciphers = {ciphers, sizeof ciphers},
                                .hashes = ru_pgp_default_preferences.hashes,
                                .compressions = ru_pgp_default_preferences.compressions,
                                .seipd2 = true,
                                .aead_suites = {suites, sizeof suites}};
}

rsautl_status ru_pgp_create(const ru_pgp_blueprint *blueprint, ru_buffer *out, rsautl_error *err)
{
    work w = {.blueprint = blueprint,
              .version = blueprint->is_v6 ? 6 : 4,
              .preferences = blueprint->preferences != NULL ? *blueprint->preferences
                             : blueprint->is_v6             ? v6_preferences()
                                                            : ru_pgp_default_preferences,
              .created = blueprint->is_bare ? RU_PGP_BARE_CREATED : (uint32_t)time(NULL)};
    const ru_span hashes = w.preferences.hashes;
    w.statement.key = &w.primary.key;
    w.statement.hash = hashes.length > 0 ? (ru_pgp_hash)hashes.data[0] : RU_PGP_SHA256;
    const rsautl_status status = create(&w, out, err);
    clear_draft(&w.primary);
    clear_draft(&w.subkey);
    ru_buffer_free(&w.packet);
    ru_buffer_free(&w.statement.subpackets);
    return status;
}
