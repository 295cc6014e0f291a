/*
 * The private key file that OpenSSH's PROTOCOL.key defines. The last field is what a passphrase
 * encrypts, and in it the two check numbers are equal.
 *
 *     "openssh-key-v1\0" | cipher | kdf | (salt | rounds) | 1 | public key | secret part
 *     secret part:  check | check | type | its numbers | comment | padding
 *     ssh-rsa:  n | e | d | 1/q | p | q          ssh-ed25519:  point | (seed, point)
 */
#include <openssl/err.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/ui.h"
#include "key/import.h"
#include "key/openssh/bcrypt.h"
#include "key/openssh/openssh.h"
#include "key/parts.h"

typedef struct ssh_cipher {
    const char *name;
    const char *openssl_name;
    size_t derived_size; /* of the key and the IV together */
} ssh_cipher;

/*
 * The last three put a tag after the secret part. It is not checked, since the private key must
 * fit the public one under every cipher.
 */
static const ssh_cipher ciphers[] = {
    {"aes256-ctr", "AES-256-CTR", 48},
    {"aes192-ctr", "AES-192-CTR", 40},
    {"aes128-ctr", "AES-128-CTR", 32},
    {"aes256-cbc", "AES-256-CBC", 48},
    {"aes192-cbc", "AES-192-CBC", 40},
    {"aes128-cbc", "AES-128-CBC", 32},
    {"3des-cbc", "DES-EDE3-CBC", 32},
    {"aes256-gcm@openssh.com", "AES-256-GCM", 44},
    {"aes128-gcm@openssh.com", "AES-128-GCM", 28},
    {"chacha20-poly1305@openssh.com", "ChaCha20", 64},
};

typedef struct key_file {
    ru_buffer bytes;
    ru_span cipher_name;
    bool is_locked;
    const ssh_cipher *cipher;
    ru_span salt;
    uint32_t rounds;
    ru_span wire;
    ru_span secret; /* in `bytes`, or in `unlocked` once that is filled */
    ru_buffer unlocked;
    EVP_PKEY *public_key;
    EVP_PKEY *private_key;
    ru_span comment;
} key_file;

static void clear_file(key_file *file)
{
    ru_buffer_free(&file->bytes);
    ru_buffer_free(&file->unlocked);
    EVP_PKEY_free(file->public_key);
    EVP_PKEY_free(file->private_key);
    ERR_clear_error();
}

static rsautl_status refuse_damaged(rsautl_error *err)
{
    return RU_FAIL(err, RSAUTL_ERR_KEY, "the OpenSSH private key is damaged");
}

static rsautl_status split(const ru_pem_block *block, key_file *file, rsautl_error *err)
{
    ru_buffer headers = {0};
    const rsautl_status status = ru_pem_decode(block, RSAUTL_ERR_KEY, &headers, &file->bytes, err);
    ru_buffer_free(&headers);
    RU_TRY(status);
    const ru_span magic = RU_SPAN_LITERAL("openssh-key-v1\0");
    ru_cursor cursor = ru_cursor_over(ru_buffer_span(&file->bytes));
    const bool has_magic = ru_span_equal(ru_cursor_take(&cursor, magic.length), magic);
    file->cipher_name = ru_ssh_string(&cursor);
    const ru_span kdf = ru_ssh_string(&cursor);
    ru_cursor kdf_options = ru_cursor_over(ru_ssh_string(&cursor));
    const uint32_t key_count = ru_cursor_be32(&cursor);
    file->wire = ru_ssh_string(&cursor);
    file->secret = ru_ssh_string(&cursor);
    file->salt = ru_ssh_string(&kdf_options);
    file->rounds = ru_cursor_be32(&kdf_options);
    const bool is_locked = !ru_span_equal(file->cipher_name, RU_SPAN_LITERAL("none"));
    if (!has_magic || cursor.overrun || key_count != 1 ||
        (is_locked && (!ru_span_equal(kdf, RU_SPAN_LITERAL("bcrypt")) ||
                       !ru_cursor_done(&kdf_options) || file->rounds == 0))) {
        return refuse_damaged(err);
    }
    file->is_locked = is_locked;
    return RSAUTL_OK;
}

static bool checks_match(ru_cursor *secret)
{
    const uint32_t first = ru_cursor_be32(secret);
    return ru_cursor_be32(secret) == first && !secret->overrun;
}

/* A secret part that is no multiple of the block size comes out short. */
static bool decrypt(key_file *file, const uint8_t *derived)
{
    /* ChaCha20 has a nonce of zeros, and starts at its second block. */
    static const uint8_t chacha_iv[16] = {1};
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, file->cipher->openssl_name, NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length = 0;
    const bool done = cipher != NULL && context != NULL &&
                      EVP_DecryptInit_ex(context, cipher, NULL, derived,
                                         EVP_CIPHER_is_a(cipher, "ChaCha20")
                                             ? chacha_iv
                                             : derived + EVP_CIPHER_get_key_length(cipher)) == 1 &&
                      EVP_CIPHER_CTX_set_padding(context, 0) == 1 &&
                      EVP_DecryptUpdate(context, file->unlocked.data, &length, file->secret.data,
                                        (int)file->secret.length) == 1;
    file->unlocked.length = (size_t)length;
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return done;
}

static rsautl_status try_passphrase(void *context, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    key_file *file = context;
    uint8_t derived[64];
    rsautl_status status = ru_bcrypt_pbkdf(passphrase, file->salt, file->rounds, derived,
                                           file->cipher->derived_size, err);
    if (status == RSAUTL_OK && !decrypt(file, derived)) {
        status = RU_FAIL_OPENSSL(err, "cannot decrypt the key");
    }
    ru_wipe(derived, sizeof derived);
    ru_cursor secret = ru_cursor_over(ru_buffer_span(&file->unlocked));
    *opened = status == RSAUTL_OK && checks_match(&secret);
    return status;
}

static rsautl_status unlock(key_file *file, const char *name, const rsautl_ui *ui,
                            rsautl_error *err)
{
    for (size_t i = 0; i < RU_COUNT(ciphers); i++) {
        if (ru_span_equal(file->cipher_name, ru_span_of(ciphers[i].name))) {
            file->cipher = &ciphers[i];
        }
    }
    if (file->cipher == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "lock it anew: ssh-keygen -p -Z aes256-ctr -f KEY",
                            "is locked with the unknown cipher '%.*s'",
                            (int)ru_min(file->cipher_name.length, 64), file->cipher_name.data);
    }
    if (file->rounds > RU_SSH_ROUNDS_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "lock it anew: ssh-keygen -p -a 100 -f KEY",
                            "asks for %lu rounds of bcrypt, and the limit is %d",
                            (unsigned long)file->rounds, RU_SSH_ROUNDS_MAX);
    }
    RU_TRY(ru_buffer_reserve(&file->unlocked, file->secret.length + EVP_MAX_BLOCK_LENGTH, err));
    RU_TRY(ru_unlock(ui, name, try_passphrase, file, err));
    file->secret = ru_buffer_span(&file->unlocked);
    return RSAUTL_OK;
}

static bool take_number(ru_cursor *secret, BIGNUM *number)
{
    const ru_span bytes = ru_ssh_string(secret);
    return bytes.length > 0 && bytes.length <= RU_RSA_BITS_MAX / 8 + 1 &&
           BN_bin2bn(bytes.data, (int)bytes.length, number) != NULL;
}

/* The file lacks the CRT exponents, so all numbers are derived anew from e and the primes. */
static void import_rsa(ru_cursor *secret, EVP_PKEY **pkey)
{
    ru_rsa_parts parts = {.count = 2};
    if (ru_rsa_parts_init(&parts) && take_number(secret, parts.n) && take_number(secret, parts.e) &&
        take_number(secret, parts.d) && take_number(secret, parts.coefficients[1]) &&
        take_number(secret, parts.primes[0]) && take_number(secret, parts.primes[1]) &&
        ru_rsa_parts_derive(&parts)) {
        ru_rsa_parts_assemble(&parts, pkey);
    }
    BN_CTX_free(parts.scratch);
}

static void import_ed25519(ru_cursor *secret, EVP_PKEY **pkey)
{
    ru_ssh_string(secret);
    const ru_span pair = ru_ssh_string(secret);
    if (pair.length == 2 * (size_t)RU_ED25519_SIZE) {
        *pkey = EVP_PKEY_new_raw_private_key_ex(NULL, "ED25519", NULL, pair.data, RU_ED25519_SIZE);
    }
}

static rsautl_status read_secret(key_file *file, rsautl_error *err)
{
    ru_cursor secret = ru_cursor_over(file->secret);
    const bool checked = checks_match(&secret);
    ru_ssh_string(&secret);
    errno = 0;
    (EVP_PKEY_is_a(file->public_key, "RSA") ? import_rsa : import_ed25519)(&secret,
                                                                           &file->private_key);
    file->comment = ru_ssh_string(&secret);
    if (checked && !secret.overrun && file->private_key != NULL &&
        EVP_PKEY_eq(file->public_key, file->private_key) == 1) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_check_memory(err));
    return refuse_damaged(err);
}

static rsautl_status read_file(key_file *file, const char *name, rsautl_key_part part,
                               const rsautl_ui *ui, ru_key **key, rsautl_error *err)
{
    RU_TRY(ru_ssh_read_wire(file->wire, &file->public_key, err));
    if (file->public_key == NULL) {
        ru_cursor wire = ru_cursor_over(file->wire);
        const ru_span type = ru_ssh_string(&wire);
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, RU_SSH_TYPES_HINT,
                            "is an SSH key of the type %.*s, which cannot be used",
                            (int)ru_min(type.length, 64), type.data);
    }
    const bool stays_locked = file->is_locked && part == RSAUTL_KEY_PUBLIC;
    if (file->is_locked && !stays_locked) {
        RU_TRY(unlock(file, name, ui, err));
    }
    if (!stays_locked) {
        RU_TRY(read_secret(file, err));
    }
    RU_TRY(ru_ssh_key_new(stays_locked ? file->public_key : file->private_key, name, file->comment,
                          key, err));
    (*key)->stayed_locked = stays_locked;
    return RSAUTL_OK;
}

rsautl_status ru_ssh_read_private(const ru_pem_block *block, const char *name, rsautl_key_part part,
                                  const rsautl_ui *ui, ru_key **key, rsautl_error *err)
{
    key_file file = {0};
    rsautl_status status = split(block, &file, err);
    if (status == RSAUTL_OK) {
        status = read_file(&file, name, part, ui, key, err);
    }
    clear_file(&file);
    return status;
}

rsautl_status ru_ssh_is_locked(const ru_pem_block *block, bool *locked, rsautl_error *err)
{
    key_file file = {0};
    rsautl_error cause;
    const rsautl_status status = split(block, &file, &cause);
    *locked = file.is_locked;
    clear_file(&file);
    return status == RSAUTL_ERR_SYSTEM ? RU_FAIL_MEMORY(err) : RSAUTL_OK;
}
