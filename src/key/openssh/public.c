/*
 * Public keys, in the wire form and as lines of text.
 *
 *     "ssh-rsa" | e | n            "ssh-ed25519" | 32 bytes
 */
#include <openssl/sha.h>
#include <stdio.h>

#include "base/base64.h"
#include "base/text.h"
#include "key/import.h"
#include "key/openssh/openssh.h"

static const char *type_of(const ru_key *key)
{
    return key->kind == RU_KEY_RSA ? "ssh-rsa" : "ssh-ed25519";
}

static void put_string(ru_buffer *out, ru_span bytes)
{
    ru_buffer_put_be(out, bytes.length, 4);
    ru_buffer_put_span(out, bytes);
}

/* A number is signed, so it gets a zero byte in front of a set top bit. */
static bool put_number(ru_buffer *out, const EVP_PKEY *pkey, const char *name)
{
    uint8_t bytes[RU_RSA_BITS_MAX / 8 + 1];
    BIGNUM *number = NULL;
    const int length = EVP_PKEY_get_bn_param(pkey, name, &number) == 1
                           ? BN_bn2binpad(number, bytes, BN_num_bits(number) / 8 + 1)
                           : 0;
    BN_free(number);
    put_string(out, (ru_span){bytes, (size_t)length});
    return length > 0;
}

static bool put_point(ru_buffer *out, const EVP_PKEY *pkey)
{
    uint8_t point[RU_ED25519_SIZE] = {0};
    size_t length = sizeof point;
    const bool got = EVP_PKEY_get_raw_public_key(pkey, point, &length) == 1;
    put_string(out, (ru_span){point, sizeof point});
    return got;
}

rsautl_status ru_ssh_put_wire(const ru_key *key, ru_buffer *out, rsautl_error *err)
{
    put_string(out, ru_span_of(type_of(key)));
    const bool done = key->kind == RU_KEY_RSA
                          ? put_number(out, key->pkey, OSSL_PKEY_PARAM_RSA_E) &&
                                put_number(out, key->pkey, OSSL_PKEY_PARAM_RSA_N)
                          : put_point(out, key->pkey);
    return done ? ru_buffer_check(out, err) : RU_FAIL_OPENSSL(err, "cannot encode the public key");
}

rsautl_status ru_ssh_put_line(const ru_key *key, ru_buffer *out, rsautl_error *err)
{
    ru_buffer wire = {0};
    const rsautl_status status = ru_ssh_put_wire(key, &wire, err);
    ru_buffer_put_span(out, ru_span_of(type_of(key)));
    ru_buffer_put(out, " ", 1);
    ru_base64_put(out, ru_buffer_span(&wire), RU_BASE64_PADDED);
    if (key->comment != NULL && key->comment[0] != '\0') {
        ru_buffer_put(out, " ", 1);
        ru_buffer_put_span(out, ru_span_of(key->comment));
    }
    ru_buffer_put(out, "\n", 1);
    ru_buffer_free(&wire);
    return status == RSAUTL_OK ? ru_buffer_check(out, err) : status;
}

rsautl_status ru_ssh_fingerprint(const ru_key *key, char text[RU_SSH_FINGERPRINT_SIZE],
                                 rsautl_error *err)
{
    ru_buffer wire = {0};
    uint8_t digest[SHA256_DIGEST_LENGTH];
    rsautl_status status = ru_ssh_put_wire(key, &wire, err);
    if (status == RSAUTL_OK && SHA256(wire.data, wire.length, digest) == NULL) {
        status = RU_FAIL_OPENSSL(err, "cannot hash the public key");
    }
    ru_buffer_free(&wire);
    RU_TRY(status);
    uint8_t base64[45];
    EVP_EncodeBlock(base64, digest, sizeof digest);
    snprintf(text, RU_SSH_FINGERPRINT_SIZE, "SHA256:%.43s", (const char *)base64);
    return RSAUTL_OK;
}

/* Leaves *pkey NULL for a modulus of a size that we do not take. */
static bool import_rsa(ru_span exponent, ru_span modulus, EVP_PKEY **pkey)
{
    ru_pkey_builder b = ru_pkey_builder_start();
    const BIGNUM *n = ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_N, modulus);
    const bool is_unusable =
        b.ok && (BN_num_bits(n) < RU_RSA_BITS_MIN || BN_num_bits(n) > RU_RSA_BITS_MAX);
    b.ok = b.ok && !is_unusable;
    ru_pkey_builder_number(&b, OSSL_PKEY_PARAM_RSA_E, exponent);
    *pkey = ru_pkey_builder_finish(&b, "RSA", EVP_PKEY_PUBLIC_KEY);
    return *pkey != NULL || is_unusable;
}

rsautl_status ru_ssh_read_wire(ru_span wire, EVP_PKEY **pkey, rsautl_error *err)
{
    *pkey = NULL;
    ru_cursor cursor = ru_cursor_over(wire);
    const ru_span type = ru_ssh_string(&cursor);
    const bool is_rsa = ru_span_equal(type, RU_SPAN_LITERAL("ssh-rsa"));
    if (!cursor.overrun && !is_rsa && !ru_span_equal(type, RU_SPAN_LITERAL("ssh-ed25519"))) {
        return RSAUTL_OK;
    }
    const ru_span first = ru_ssh_string(&cursor);
    const ru_span modulus = is_rsa ? ru_ssh_string(&cursor) : (ru_span){0};
    if (!ru_cursor_done(&cursor) || (is_rsa ? first.length == 0 || first.length > modulus.length
                                            : first.length != RU_ED25519_SIZE)) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the SSH key is damaged or cut off");
    }
    if (!is_rsa) {
        *pkey = EVP_PKEY_new_raw_public_key_ex(NULL, "ED25519", NULL, first.data, first.length);
    }
    const bool done = is_rsa ? import_rsa(first, modulus, pkey) : *pkey != NULL;
    return done ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot load the SSH key");
}

rsautl_status ru_ssh_key_new(EVP_PKEY *pkey, const char *name, ru_span comment, ru_key **key,
                             rsautl_error *err)
{
    /* A private key's comment may hold line ends, which a line of a .pub file cannot. */
    comment = ru_span_first_line(comment);
    char *copy = strndup(comment.length > 0 ? (const char *)comment.data : "", comment.length);
    const rsautl_status status =
        copy != NULL ? ru_key_from_pkey(pkey, name, key, err) : RU_FAIL_MEMORY(err);
    if (status != RSAUTL_OK) {
        free(copy);
        return status;
    }
    (*key)->comment = copy;
    (*key)->is_openssh = true;
    return RSAUTL_OK;
}

/* A word ends at a blank outside double quotes, within which \" stands for a quote. */
static ru_span take_word(ru_cursor *text)
{
    const ru_span rest = text->rest = ru_span_trim(text->rest);
    size_t length = 0;
    for (bool quoted = false; length < rest.length; length++) {
        const uint8_t byte = rest.data[length];
        if (!quoted && ru_is_blank(byte)) {
            break;
        }
        if (byte == '"' && (length == 0 || rest.data[length - 1] != '\\')) {
            quoted = !quoted;
        }
    }
    return ru_cursor_take(text, length);
}

static bool is_key_type(ru_span word)
{
    return ru_span_starts_with(word, RU_SPAN_LITERAL("ssh-")) ||
           ru_span_starts_with(word, RU_SPAN_LITERAL("ecdsa-")) ||
           ru_span_starts_with(word, RU_SPAN_LITERAL("sk-"));
}

bool ru_ssh_split_line(ru_span text, ru_ssh_line *line)
{
    ru_cursor cursor = ru_cursor_over(text);
    line->type = take_word(&cursor);
    while (line->type.length > 0) {
        line->base64 = take_word(&cursor);
        /* The wire form starts with three zero bytes. */
        if (is_key_type(line->type) && ru_span_starts_with(line->base64, RU_SPAN_LITERAL("AAAA"))) {
            line->before = (ru_span){text.data, (size_t)(line->type.data - text.data)};
            line->comment = ru_span_trim(cursor.rest);
            return true;
        }
        line->type = line->base64;
    }
    return false;
}

static rsautl_status decode_line(const ru_ssh_line *line, ru_buffer *wire, EVP_PKEY **pkey,
                                 rsautl_error *err)
{
    const bool decoded = ru_base64_decode(line->base64, RU_BASE64_PADDED, wire);
    RU_TRY(ru_buffer_check(wire, err));
    ru_cursor cursor = ru_cursor_over(ru_buffer_span(wire));
    if (!decoded || !ru_span_equal(ru_ssh_string(&cursor), line->type)) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the SSH key is damaged or cut off");
    }
    return ru_ssh_read_wire(ru_buffer_span(wire), pkey, err);
}

rsautl_status ru_ssh_read_line(const ru_ssh_line *line, const char *name, ru_key **key,
                               rsautl_error *err)
{
    *key = NULL;
    ru_buffer wire = {0};
    EVP_PKEY *pkey = NULL;
    rsautl_status status = decode_line(line, &wire, &pkey, err);
    if (status == RSAUTL_OK && pkey != NULL) {
        status = ru_ssh_key_new(pkey, name, line->comment, key, err);
    }
    EVP_PKEY_free(pkey);
    ru_buffer_free(&wire);
    return status;
}
