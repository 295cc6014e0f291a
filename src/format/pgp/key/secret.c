#include "format/pgp/key/secret.h"

#include <openssl/sha.h>

#include "base/ct.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/ui.h"
#include "cipher/cipher.h"
#include "format/pgp/key/pkey.h"
#include "format/pgp/s2k.h"

enum {
    USAGE_PLAIN = 0,
    USAGE_AEAD = 253,
    USAGE_SHA1 = 254,
    USAGE_CHECKSUM = 255,
    S2K_GNU_STUB = 101,
    CHECKSUM_SIZE = 2
};

typedef struct protection {
    unsigned usage;
    const ru_cipher_info *cipher;
    ru_pgp_s2k s2k;
    ru_span iv;
} protection;

typedef struct attempt {
    protection lock;
    ru_span locked;
    ru_buffer plain;
} attempt;

ru_pgp_secrecy ru_pgp_key_secrecy(const ru_pgp_key *key)
{
    ru_cursor in = ru_cursor_over(key->stored_secret);
    const unsigned usage = ru_cursor_u8(&in);
    if (key->unlocked) {
        return RU_PGP_SECRET_OPEN;
    }
    if (in.overrun) {
        return RU_PGP_SECRET_ABSENT;
    }
    if (usage == USAGE_PLAIN) {
        return RU_PGP_SECRET_OPEN;
    }
    ru_cursor_u8(&in); /* the cipher */
    const bool is_stub = usage >= USAGE_SHA1 && ru_cursor_u8(&in) == S2K_GNU_STUB;
    return is_stub ? RU_PGP_SECRET_STUB : RU_PGP_SECRET_LOCKED;
}

static size_t check_size(unsigned usage)
{
    return usage == USAGE_SHA1 ? SHA_DIGEST_LENGTH : CHECKSUM_SIZE;
}

/* What follows the numbers and shows that they are intact. */
static rsautl_status compute_check(unsigned usage, ru_span numbers, uint8_t *check,
                                   rsautl_error *err)
{
    if (usage == USAGE_SHA1) {
        return ru_pgp_hash_parts(RU_PGP_SHA1, &numbers, 1, check, err);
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

static rsautl_status run_cfb(const protection *lock, ru_span passphrase, ru_direction direction,
                             ru_buffer *data, rsautl_error *err)
{
    uint8_t key[RU_CIPHER_KEY_MAX];
    RU_TRY(ru_buffer_check(data, err));
    rsautl_status status =
        ru_pgp_s2k_derive(&lock->s2k, passphrase, key, lock->cipher->key_size, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_cfb(lock->cipher, key, lock->iv.data, direction, data->data,
                               ru_buffer_span(data), err);
    }
    ru_wipe(key, sizeof key);
    return status;
}

static rsautl_status try_passphrase(void *context, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    attempt *a = context;
    a->plain.length = 0;
    ru_buffer_put_span(&a->plain, a->locked);
    RU_TRY(run_cfb(&a->lock, passphrase, RU_DECRYPT, &a->plain, err));
    return strip_check(a->lock.usage, &a->plain, opened, err);
}

static rsautl_status fail_damaged(const ru_pgp_key *key, rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_KEY, "the secret of key %s is damaged", key->description);
}

static rsautl_status read_numbers(const ru_pgp_key *key, const ru_pgp_key *copy, attempt *a,
                                  rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(copy->stored_secret);
    a->lock.usage = ru_cursor_u8(&in);
    if (a->lock.usage == USAGE_PLAIN) {
        bool intact = false;
        ru_buffer_put_span(&a->plain, in.rest);
        RU_TRY(ru_buffer_check(&a->plain, err));
        RU_TRY(strip_check(USAGE_PLAIN, &a->plain, &intact, err));
        return intact ? RSAUTL_OK : fail_damaged(key, err);
    }
    if (a->lock.usage == USAGE_AEAD) {
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_KEY, "remove the passphrase with the program that set it",
            "key %s is locked with AEAD (RFC 9580), which is not supported", key->description);
    }
    a->lock.cipher = ru_cipher_by_id(ru_cursor_u8(&in));
    if (a->lock.usage < USAGE_SHA1 || a->lock.cipher == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "import it into gpg and export it again",
                            "key %s is locked in a way that is not supported", key->description);
    }
    if (ru_pgp_s2k_read(&in, &a->lock.s2k, err) != RSAUTL_OK) {
        err->status = RSAUTL_ERR_KEY;
        return RSAUTL_ERR_KEY;
    }
    a->lock.iv = ru_cursor_take(&in, a->lock.cipher->block_size);
    a->locked = ru_cursor_take_rest(&in);
    if (a->locked.length == 0) {
        return fail_damaged(key, err);
    }
    return ru_unlock(copy->origin.ui, copy->origin.name, try_passphrase, a, err);
}

/* The seed comes from the first secret number, so a bare key and its export have the same. */
static rsautl_status finish_unlocking(ru_pgp_key *key, ru_span first, rsautl_error *err)
{
    const ru_span parts[] = {RU_SPAN_LITERAL("rsautl stand-in session key"), first};
    RU_TRY(ru_pgp_hash_parts(RU_PGP_SHA256, parts, RU_COUNT(parts), key->seed, err));
    key->unlocked = true;
    return RSAUTL_OK;
}

static rsautl_status load_numbers(ru_pgp_key *key, ru_span numbers, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(numbers);
    ru_span secrets[RU_PGP_FIELDS_MAX] = {{0}};
    ru_pgp_fields_read(&in, key->kind->secret_layout, secrets);
    errno = 0;
    if (ru_cursor_done(&in) && key->kind->load_secret(key, secrets)) {
        return finish_unlocking(key, secrets[0], err);
    }
    RU_TRY(ru_pgp_check_memory(err));
    return fail_damaged(key, err);
}

/* Unlocks `key` with the secret that `copy` has, which is the key itself or a twin. */
static rsautl_status unlock(ru_pgp_key *key, const ru_pgp_key *copy, attempt *a, rsautl_error *err)
{
    if (!ru_pgp_key_has_secret(key)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "it is kept elsewhere, or on a smart card that only gpg can use",
                            "holds no secret for key %s", key->description);
    }
    RU_TRY(read_numbers(key, copy, a, err));
    return load_numbers(key, ru_buffer_span(&a->plain), err);
}

rsautl_status ru_pgp_key_unlock(ru_pgp_key *key, rsautl_error *err)
{
    rsautl_status status = key->unlocked ? RSAUTL_OK : RSAUTL_ERR_KEY;
    for (ru_pgp_key *copy = key; copy != NULL && status == RSAUTL_ERR_KEY; copy = copy->twin) {
        attempt a = {0};
        status = ru_about(copy->origin.name, unlock(key, copy, &a, err), err);
        if (status == RSAUTL_OK) {
            ru_pgp_key_warn_if_weak(key, key->origin.ui);
        } else {
            ru_pgp_key_lock(key);
        }
        ru_buffer_free(&a.plain);
    }
    return status;
}

rsautl_status ru_pgp_key_adopt(ru_pgp_key *key, EVP_PKEY *pkey, rsautl_error *err)
{
    ru_pgp_key_lock(key);
    if (EVP_PKEY_up_ref(pkey) != 1) {
        return RU_FAIL_OPENSSL(err, "cannot keep the key");
    }
    key->private_key = pkey;
    /* An RSA key needs the seed, which comes from d. An Ed25519 key only signs. */
    ru_buffer d = {0};
    rsautl_status status = RSAUTL_OK;
    if (key->kind->decrypt != NULL) {
        status = ru_pgp_parameter_put(&d, pkey, OSSL_PKEY_PARAM_RSA_D)
                     ? ru_buffer_check(&d, err)
                     : RU_FAIL_OPENSSL(err, "cannot read the RSA key");
    }
    if (status == RSAUTL_OK) {
        ru_cursor in = ru_cursor_over(ru_buffer_span(&d));
        status = finish_unlocking(key, ru_pgp_mpi_read(&in), err);
    }
    ru_buffer_free(&d);
    return status;
}

static rsautl_status put_secret(ru_buffer *out, ru_buffer *data,
                                const rsautl_passphrase *passphrase, rsautl_error *err)
{
    uint8_t check[SHA_DIGEST_LENGTH];
    uint8_t iv[RU_CIPHER_BLOCK_MAX];
    protection lock = {.usage = passphrase != NULL ? USAGE_SHA1 : USAGE_PLAIN,
                       .cipher = ru_cipher_by_id(RSAUTL_CIPHER_AES256),
                       .iv = {iv, sizeof iv}};
    RU_TRY(compute_check(lock.usage, ru_buffer_span(data), check, err));
    ru_buffer_put(data, check, check_size(lock.usage));
    RU_TRY(ru_buffer_check(data, err));
    ru_buffer_put_be(out, lock.usage, 1);
    if (passphrase != NULL) {
        const ru_span bytes = {passphrase->bytes, passphrase->length};
        RU_TRY(ru_pgp_s2k_new(&lock.s2k, err));
        RU_TRY(ru_random(iv, sizeof iv, err));
        RU_TRY(run_cfb(&lock, bytes, RU_ENCRYPT, data, err));
        ru_buffer_put_be(out, lock.cipher->id, 1);
        ru_pgp_s2k_put(out, &lock.s2k);
        ru_buffer_put_span(out, lock.iv);
    }
    ru_buffer_put_span(out, ru_buffer_span(data));
    return ru_buffer_check(out, err);
}

rsautl_status ru_pgp_secret_put(ru_buffer *out, ru_span numbers,
                                const rsautl_passphrase *passphrase, rsautl_error *err)
{
    ru_buffer data = {0};
    ru_buffer_put_span(&data, numbers);
    const rsautl_status status = put_secret(out, &data, passphrase, err);
    ru_buffer_free(&data);
    return status;
}
