#include "format/pgp/key/lock.h"

#include <openssl/sha.h>

#include "base/ct.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/ui.h"
#include "format/pgp/aead.h"
#include "format/pgp/key/agent_key.h"
#include "format/pgp/s2k.h"

enum {
    USAGE_PLAIN = 0,
    USAGE_AEAD = 253,
    USAGE_SHA1 = 254,
    USAGE_CHECKSUM = 255,
    S2K_GNU = 101,
    CHECKSUM_SIZE = 2
};

typedef struct lock {
    const ru_pgp_key *key;
    unsigned usage;
    const ru_cipher_info *cipher;
    const ru_pgp_aead *aead;
    ru_pgp_s2k s2k;
    ru_span iv;
    ru_span locked;
    ru_buffer *fields;
} lock;

/* Reads all that stands before the S2K. */
static lock read_start(const ru_pgp_key *key, ru_cursor *in)
{
    lock l = {.key = key, .usage = ru_cursor_u8(in)};
    ru_cursor_take(in, key->version == 5 || (key->version == 6 && l.usage != USAGE_PLAIN));
    if (l.usage >= USAGE_AEAD) {
        l.cipher = ru_cipher_by_id(ru_cursor_u8(in));
        l.aead = l.usage == USAGE_AEAD ? ru_pgp_aead_by_id(ru_cursor_u8(in)) : NULL;
        ru_cursor_take(in, key->version == 6 && l.usage != USAGE_CHECKSUM);
    }
    return l;
}

/* gpg puts its agent's form behind an S2K of its own: 101 | hash | "GNU" | 03 | length (4). */
static ru_span agent_expression(const lock *l, ru_cursor in)
{
    const bool is_gnu = l->usage >= USAGE_SHA1 && ru_cursor_u8(&in) == S2K_GNU;
    ru_cursor_u8(&in);
    const bool is_agents = is_gnu && l->key->mlkem != NULL &&
                           ru_span_equal(ru_cursor_take(&in, 4), RU_SPAN_LITERAL("GNU\3"));
    return is_agents ? ru_cursor_take(&in, ru_cursor_be32(&in)) : (ru_span){0};
}

ru_pgp_secrecy ru_pgp_lock_state(const ru_pgp_key *key)
{
    static const ru_pgp_secrecy of_agent[] = {[RU_PGP_AGENT_UNUSABLE] = RU_PGP_SECRET_STUB,
                                              [RU_PGP_AGENT_LOCKED] = RU_PGP_SECRET_LOCKED,
                                              [RU_PGP_AGENT_OPEN] = RU_PGP_SECRET_OPEN};
    ru_cursor in = ru_cursor_over(key->stored_secret);
    const lock l = read_start(key, &in);
    if (l.usage == USAGE_PLAIN) {
        return key->stored_secret.length > 0 ? RU_PGP_SECRET_OPEN : RU_PGP_SECRET_ABSENT;
    }
    if (l.usage >= USAGE_SHA1 && in.rest.length > 0 && in.rest.data[0] == S2K_GNU) {
        return of_agent[ru_pgp_agent_key_state(agent_expression(&l, in))];
    }
    return RU_PGP_SECRET_LOCKED;
}

static size_t check_size(unsigned usage)
{
    return usage == USAGE_SHA1 ? SHA_DIGEST_LENGTH : CHECKSUM_SIZE;
}

/* Computes the checksum or hash that follows the secret numbers. */
static rsautl_status compute_check(unsigned usage, ru_span numbers, uint8_t *check,
                                   rsautl_error *err)
{
    if (usage == USAGE_SHA1) {
        return ru_hash_parts(EVP_sha1(), &numbers, 1, check, err);
    }
    ru_store_be(check, ru_pgp_checksum(numbers), CHECKSUM_SIZE);
    return RSAUTL_OK;
}

/* Takes the check off the end of `plain`. */
static rsautl_status strip_check(unsigned usage, ru_buffer *plain, bool *intact, rsautl_error *err)
{
    uint8_t check[SHA_DIGEST_LENGTH];
    const size_t size = check_size(usage);
    *intact = false;
    if (plain->length > size) {
        plain->length -= size;
        RU_TRY(compute_check(usage, ru_buffer_span(plain), check, err));
        *intact = ru_ct_reveal(ru_ct_bytes_equal(check, plain->data + plain->length, size));
    }
    return RSAUTL_OK;
}

/* The packet's type and the public key are bound to the secret, so neither can be swapped. */
static rsautl_status run_aead(const lock *l, const uint8_t *key, ru_direction direction,
                              bool *intact, rsautl_error *err)
{
    const ru_pgp_tag tag = l->key->is_primary ? RU_PGP_TAG_SECRET_KEY : RU_PGP_TAG_SECRET_SUBKEY;
    const uint8_t info[] = {(uint8_t)(RU_PGP_NEW_HEADER | tag), l->key->version,
                            (uint8_t)l->cipher->id, l->aead->id};
    ru_buffer ad = {0};
    ru_buffer_put(&ad, info, 1);
    ru_buffer_put_span(&ad, l->key->body);
    const ru_pgp_aead_key aead = {l->cipher,           l->aead,    key,
                                  {info, sizeof info}, l->iv.data, ru_buffer_span(&ad)};
    ru_buffer *data = l->fields;
    const ru_span whole = ru_buffer_span(data);
    const ru_span text = {data->data, data->length - ru_min(data->length, RU_CIPHER_TAG_SIZE)};
    rsautl_status status = ru_buffer_check(&ad, err);
    if (status == RSAUTL_OK && direction == RU_ENCRYPT) {
        status = ru_pgp_aead_encrypt(&aead, data->data, text, err);
    } else if (status == RSAUTL_OK) {
        status = ru_pgp_aead_decrypt(&aead, data->data, whole, intact, err);
        data->length = text.length;
    }
    ru_buffer_free(&ad);
    return status;
}

/* Works in place on the fields and the check behind them. Decrypting takes the check off. */
static rsautl_status run_lock(const lock *l, ru_span passphrase, ru_direction direction,
                              bool *intact, rsautl_error *err)
{
    uint8_t key[RU_CIPHER_KEY_MAX];
    RU_TRY(ru_buffer_check(l->fields, err));
    rsautl_status status = ru_pgp_s2k_derive(&l->s2k, passphrase, key, l->cipher->key_size, err);
    if (status == RSAUTL_OK) {
        status = l->aead != NULL ? run_aead(l, key, direction, intact, err)
                                 : ru_cipher_cfb(l->cipher, key, l->iv.data, direction,
                                                 l->fields->data, ru_buffer_span(l->fields), err);
    }
    ru_wipe(key, sizeof key);
    const bool has_check = status == RSAUTL_OK && l->aead == NULL && direction == RU_DECRYPT;
    return has_check ? strip_check(l->usage, l->fields, intact, err) : status;
}

static rsautl_status try_passphrase(void *context, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    const lock *l = context;
    l->fields->length = 0;
    if (l->iv.length == 0) {
        return ru_pgp_agent_key_open(l->locked, passphrase, l->fields, opened, err);
    }
    /*
     * Argon2 cannot take an empty passphrase. It counts as a wrong one, so the next is still tried.
     */
    if (passphrase.length == 0 && l->s2k.kind == RU_PGP_S2K_ARGON2) {
        return RSAUTL_OK;
    }
    ru_buffer_put_span(l->fields, l->locked);
    return run_lock(l, passphrase, RU_DECRYPT, opened, err);
}

/* RFC 9580, 3.7.2.1 and 9.5. LibrePGP's usage 253 is another one, which gpg does not write. */
static bool is_allowed(const lock *l)
{
    const unsigned version = l->key->version;
    if (l->usage == USAGE_AEAD &&
        (l->aead == NULL || version == 5 || l->cipher->block_size != RU_PGP_AEAD_BLOCK_SIZE)) {
        return false;
    }
    if (l->s2k.kind == RU_PGP_S2K_ARGON2) {
        return l->usage == USAGE_AEAD;
    }
    return version != 6 || (l->usage != USAGE_CHECKSUM && l->s2k.hash >= RU_PGP_SHA256);
}

static rsautl_status read_rest(lock *l, ru_cursor *in, rsautl_error *err)
{
    if (l->cipher != NULL && ru_pgp_s2k_read(in, &l->s2k, err) != RSAUTL_OK) {
        err->status = RSAUTL_ERR_KEY;
        return RSAUTL_ERR_KEY;
    }
    if (l->cipher == NULL || !is_allowed(l)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "set its passphrase anew with the program that made it",
                            "key %s is locked in a way that is not supported", l->key->description);
    }
    l->iv = ru_cursor_take(in, l->aead != NULL ? l->aead->nonce_size : l->cipher->block_size);
    ru_cursor_take(in, l->key->version == 5 ? 4 : 0);
    l->locked = ru_cursor_take_rest(in);
    return l->locked.length > 0 ? RSAUTL_OK : RU_PGP_FAIL_DAMAGED_SECRET(err, l->key);
}

rsautl_status ru_pgp_lock_open(const ru_pgp_key *key, ru_buffer *fields, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(key->stored_secret);
    lock l = read_start(key, &in);
    l.fields = fields;
    l.locked = agent_expression(&l, in);
    bool intact = key->version == 6;
    if (l.usage == USAGE_PLAIN) {
        ru_cursor_take(&in, key->version == 5 ? 4 : 0);
        ru_buffer_put_span(fields, in.rest);
        RU_TRY(ru_buffer_check(fields, err));
        RU_TRY(intact ? RSAUTL_OK : strip_check(USAGE_PLAIN, fields, &intact, err));
    } else if (ru_pgp_lock_state(key) == RU_PGP_SECRET_OPEN) {
        RU_TRY(try_passphrase(&l, (ru_span){0}, &intact, err));
    } else {
        RU_TRY(l.locked.length > 0 ? RSAUTL_OK : read_rest(&l, &in, err));
        return ru_unlock(key->origin.ui, key->origin.name, try_passphrase, &l, err);
    }
    return intact ? RSAUTL_OK : RU_PGP_FAIL_DAMAGED_SECRET(err, key);
}

/* Encrypts the fields, and appends the lock. */
static rsautl_status put_lock(ru_buffer *out, lock l, ru_span passphrase, rsautl_error *err)
{
    const bool is_v6 = l.key->version == 6;
    uint8_t iv[RU_CIPHER_BLOCK_MAX];
    bool unused = false;
    l.cipher = ru_cipher_by_id(RSAUTL_CIPHER_AES256);
    l.aead = is_v6 ? ru_pgp_aead_by_id(RU_PGP_AEAD_OCB) : NULL;
    l.iv = (ru_span){iv, is_v6 ? l.aead->nonce_size : l.cipher->block_size};
    RU_TRY(is_v6 ? ru_pgp_s2k_new_argon2(&l.s2k, err) : ru_pgp_s2k_new(&l.s2k, err));
    RU_TRY(ru_random(iv, sizeof iv, err));
    RU_TRY(run_lock(&l, passphrase, RU_ENCRYPT, &unused, err));
    if (is_v6) {
        const uint8_t s2k_size = 20; /* of Argon2's */
        const uint8_t start[] = {(uint8_t)(3 + s2k_size + l.iv.length), (uint8_t)l.cipher->id,
                                 l.aead->id, s2k_size};
        ru_buffer_put(out, start, sizeof start);
    } else {
        ru_buffer_put_be(out, l.cipher->id, 1);
    }
    ru_pgp_s2k_put(out, &l.s2k);
    ru_buffer_put_span(out, l.iv);
    return RSAUTL_OK;
}

rsautl_status ru_pgp_lock_put(ru_buffer *out, const ru_pgp_key *key, ru_buffer *fields,
                              const rsautl_passphrase *passphrase, rsautl_error *err)
{
    const unsigned locked = key->version == 6 ? USAGE_AEAD : USAGE_SHA1;
    const lock l = {
        .key = key, .usage = passphrase != NULL ? locked : USAGE_PLAIN, .fields = fields};
    uint8_t check[SHA_DIGEST_LENGTH] = {0};
    if (key->version != 6) {
        RU_TRY(compute_check(l.usage, ru_buffer_span(fields), check, err));
        ru_buffer_put(fields, check, check_size(l.usage));
    } else if (passphrase != NULL) {
        ru_buffer_put(fields, check, RU_CIPHER_TAG_SIZE); /* room for the tag */
    }
    ru_buffer_put_be(out, l.usage, 1);
    if (passphrase != NULL) {
        RU_TRY(put_lock(out, l, (ru_span){passphrase->bytes, passphrase->length}, err));
    }
    RU_TRY(ru_buffer_check(fields, err));
    ru_buffer_put_span(out, ru_buffer_span(fields));
    return ru_buffer_check(out, err);
}
