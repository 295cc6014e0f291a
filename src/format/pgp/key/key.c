#include "format/pgp/key/key.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <time.h>

#include "base/memory.h"
#include "base/ui.h"

#define OID(bytes)                                                                                 \
    {                                                                                              \
        (const uint8_t *)(bytes), sizeof(bytes) - 1                                                \
    }

/* Early versions of gpg put comment packets into their key files. */
#define TAG_OLD_COMMENT 16

enum {
    DSA_BITS_MAX = 4096,
    RSA_BITS_ADVISED = 2048,
    RSA_EXPONENT_MAX = 8, /* bytes */
    KDF_SIZE = 4
};

static const ru_pgp_curve curves[] = {
    {"ed25519", "ED25519", RU_PGP_KIND_ED25519, RU_PGP_KIND_UNSUPPORTED, RU_PGP_25519_SIZE,
     OID("\x2b\x06\x01\x04\x01\xda\x47\x0f\x01")},
    {"cv25519", "X25519", RU_PGP_KIND_UNSUPPORTED, RU_PGP_KIND_CV25519, RU_PGP_25519_SIZE,
     OID("\x2b\x06\x01\x04\x01\x97\x55\x01\x05\x01")},
    {"nistp256", "P-256", RU_PGP_KIND_ECDSA, RU_PGP_KIND_ECDH, 32,
     OID("\x2a\x86\x48\xce\x3d\x03\x01\x07")},
    {"nistp384", "P-384", RU_PGP_KIND_ECDSA, RU_PGP_KIND_ECDH, 48, OID("\x2b\x81\x04\x00\x22")},
    {"nistp521", "P-521", RU_PGP_KIND_ECDSA, RU_PGP_KIND_ECDH, 66, OID("\x2b\x81\x04\x00\x23")},
    {.name = "brainpoolP256r1", .oid = OID("\x2b\x24\x03\x03\x02\x08\x01\x01\x07")},
    {.name = "brainpoolP384r1", .oid = OID("\x2b\x24\x03\x03\x02\x08\x01\x01\x0b")},
    {.name = "brainpoolP512r1", .oid = OID("\x2b\x24\x03\x03\x02\x08\x01\x01\x0d")},
    {.name = "secp256k1", .oid = OID("\x2b\x81\x04\x00\x0a")},
};

const ru_pgp_curve *ru_pgp_curve_of(ru_pgp_kind kind)
{
    return &curves[kind == RU_PGP_KIND_CV25519];
}

unsigned ru_pgp_algorithm_uses(ru_pgp_algorithm algorithm)
{
    const unsigned signing = RU_PGP_USE_CERTIFY | RU_PGP_USE_SIGN | RU_PGP_USE_AUTHENTICATE;
    switch (algorithm) {
    case RU_PGP_RSA_SIGN:
    case RU_PGP_DSA:
    case RU_PGP_ECDSA:
    case RU_PGP_EDDSA:
        return signing;
    case RU_PGP_RSA_ENCRYPT:
    case RU_PGP_KYBER:
    case RU_PGP_ELGAMAL:
    case RU_PGP_ECDH:
        return RU_PGP_USE_ENCRYPT;
    default:
        return signing | RU_PGP_USE_ENCRYPT;
    }
}

bool ru_pgp_key_fits(const ru_pgp_key *key, ru_pgp_algorithm algorithm)
{
    if (key->kind == RU_PGP_KIND_RSA) {
        return algorithm >= RU_PGP_RSA && algorithm <= RU_PGP_RSA_SIGN;
    }
    return key->kind != RU_PGP_KIND_UNSUPPORTED && algorithm == key->algorithm;
}

/* Reads `count` numbers, the first of them a modulus, and says whether its size is one we take. */
static bool read_numbers(ru_cursor *in, ru_pgp_key *key, size_t count, const char *prefix,
                         size_t bits_max)
{
    for (size_t i = 0; i < count; i++) {
        key->numbers[i] = ru_pgp_mpi_read(in);
    }
    const size_t bits = ru_pgp_mpi_bits(key->numbers[0]);
    snprintf(key->kind_name, sizeof key->kind_name, "%s%zu", prefix, bits);
    return bits >= RU_RSA_BITS_MIN && bits <= bits_max;
}

static bool is_supported_kdf(ru_span kdf)
{
    return kdf.length == KDF_SIZE && kdf.data[1] == 1 && kdf.data[2] >= RU_PGP_SHA256 &&
           kdf.data[2] <= RU_PGP_SHA512 && kdf.data[3] >= RSAUTL_CIPHER_AES128 &&
           kdf.data[3] <= RSAUTL_CIPHER_AES256;
}

static ru_pgp_kind read_point(ru_cursor *in, ru_pgp_key *key)
{
    const ru_span oid = ru_cursor_take(in, ru_cursor_u8(in));
    key->numbers[0] = ru_pgp_mpi_read(in);
    if (key->algorithm == RU_PGP_ECDH) {
        ru_cursor ahead = *in;
        key->kdf = ru_cursor_take(in, 1 + (size_t)ru_cursor_u8(&ahead));
    }
    for (size_t i = 0; i < RU_COUNT(curves); i++) {
        if (ru_span_equal(oid, curves[i].oid)) {
            key->curve = &curves[i];
        }
    }
    const ru_pgp_curve *curve = key->curve;
    snprintf(key->kind_name, sizeof key->kind_name, "%s", curve ? curve->name : "unknown-curve");
    if (curve == NULL) {
        return RU_PGP_KIND_UNSUPPORTED;
    }
    if (key->algorithm == RU_PGP_ECDH) {
        return is_supported_kdf(key->kdf) ? curve->encrypting : RU_PGP_KIND_UNSUPPORTED;
    }
    const bool matches =
        (key->algorithm == RU_PGP_EDDSA) == (curve->signing == RU_PGP_KIND_ED25519);
    return matches ? curve->signing : RU_PGP_KIND_UNSUPPORTED;
}

static ru_pgp_kind read_material(ru_cursor *in, ru_pgp_key *key)
{
    key->body_is_public = true;
    switch (key->algorithm) {
    case RU_PGP_RSA:
    case RU_PGP_RSA_ENCRYPT:
    case RU_PGP_RSA_SIGN:
        return read_numbers(in, key, 2, "rsa", RU_RSA_BITS_MAX) ? RU_PGP_KIND_RSA
                                                                : RU_PGP_KIND_UNSUPPORTED;
    case RU_PGP_ELGAMAL:
        return read_numbers(in, key, 3, "elg", RU_RSA_BITS_MAX) ? RU_PGP_KIND_ELGAMAL
                                                                : RU_PGP_KIND_UNSUPPORTED;
    case RU_PGP_DSA:
        return read_numbers(in, key, 4, "dsa", DSA_BITS_MAX) ? RU_PGP_KIND_DSA
                                                             : RU_PGP_KIND_UNSUPPORTED;
    case RU_PGP_ECDH:
    case RU_PGP_ECDSA:
    case RU_PGP_EDDSA:
        return read_point(in, key);
    default:
        key->body_is_public = false;
        snprintf(key->kind_name, sizeof key->kind_name, "algorithm-%u", (unsigned)key->algorithm);
        return RU_PGP_KIND_UNSUPPORTED;
    }
}

static void read_other_version(ru_cursor *in, ru_pgp_key *key)
{
    if (key->version == 5 || key->version == 6) {
        ru_cursor_take(in, ru_cursor_be32(in));
        key->body_is_public = true;
    }
    snprintf(key->kind_name, sizeof key->kind_name, "version %u%s", key->version,
             key->algorithm == RU_PGP_KYBER ? " Kyber" : "");
}

static bool is_odd(ru_span number)
{
    return number.length > 0 && (number.data[number.length - 1] & 1) != 0;
}

bool ru_pgp_is_proper_element(ru_span number, ru_span p)
{
    const size_t last = p.length - 1;
    const bool is_minus_one = number.length == p.length && memcmp(number.data, p.data, last) == 0 &&
                              number.data[last] == p.data[last] - 1;
    return ru_pgp_mpi_bits(number) > 1 && ru_pgp_mpi_less(number, p) && !is_minus_one;
}

static bool is_sound(const ru_pgp_key *key)
{
    const ru_span *numbers = key->numbers;
    switch (key->kind) {
    case RU_PGP_KIND_RSA:
        return is_odd(numbers[0]) && is_odd(numbers[1]) && ru_pgp_mpi_bits(numbers[1]) > 1 &&
               numbers[1].length <= RSA_EXPONENT_MAX;
    case RU_PGP_KIND_ELGAMAL:
        return is_odd(numbers[0]) && ru_pgp_is_proper_element(numbers[1], numbers[0]) &&
               ru_pgp_is_proper_element(numbers[2], numbers[0]);
    case RU_PGP_KIND_ED25519:
    case RU_PGP_KIND_CV25519:
        return numbers[0].length == 1 + RU_PGP_25519_SIZE &&
               numbers[0].data[0] == RU_PGP_NATIVE_POINT;
    default:
        return true;
    }
}

void ru_pgp_key_put_hashed(ru_buffer *out, const ru_pgp_key *key)
{
    ru_buffer_put_be(out, 0x99U + key->version - RU_PGP_KEY_VERSION, 1);
    ru_buffer_put_be(out, key->body.length, key->version == RU_PGP_KEY_VERSION ? 2 : 4);
    ru_buffer_put_span(out, key->body);
}

static rsautl_status compute_fingerprint(ru_pgp_key *key, rsautl_error *err)
{
    ru_buffer hashed = {0};
    ru_pgp_key_put_hashed(&hashed, key);
    const ru_span part = ru_buffer_span(&hashed);
    rsautl_status status = ru_buffer_check(&hashed, err);
    if (status == RSAUTL_OK) {
        const bool is_v4 = key->version == RU_PGP_KEY_VERSION;
        key->fingerprint.version = key->version;
        key->fingerprint.length = is_v4 ? RU_PGP_FINGERPRINT_SIZE : RU_PGP_FINGERPRINT_MAX;
        status = ru_pgp_hash_parts(is_v4 ? RU_PGP_SHA1 : RU_PGP_SHA256, &part, 1,
                                   key->fingerprint.bytes, err);
    }
    ru_buffer_free(&hashed);
    return status;
}

rsautl_status ru_pgp_key_read(ru_pgp_tag tag, ru_span body, ru_pgp_key *key, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(body);
    *key = (ru_pgp_key){.body = body, .version = ru_cursor_u8(&in)};
    key->created = ru_cursor_be32(&in);
    key->algorithm = (ru_pgp_algorithm)ru_cursor_u8(&in);
    if (key->version == RU_PGP_KEY_VERSION) {
        key->kind = read_material(&in, key);
    } else {
        read_other_version(&in, key);
    }
    if (in.overrun || body.length > UINT16_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "an OpenPGP key packet is damaged");
    }
    if (!is_sound(key)) {
        key->kind = RU_PGP_KIND_UNSUPPORTED;
        snprintf(key->kind_name, sizeof key->kind_name, "malformed");
    }
    if (!ru_pgp_tag_is_secret(tag)) {
        key->body_is_public = true;
    } else if (key->body_is_public) {
        key->stored_secret = ru_cursor_take_rest(&in);
        key->body.length -= key->stored_secret.length;
    }
    const bool is_known = key->version >= RU_PGP_KEY_VERSION && key->version <= 6;
    return is_known && key->body_is_public ? compute_fingerprint(key, err) : RSAUTL_OK;
}

bool ru_pgp_certificate_next(ru_cursor *in, ru_pgp_tag *tag, ru_span *body)
{
    while (in->rest.length > 0) {
        if (!ru_pgp_packet_read(in, tag, body)) {
            *in = (ru_cursor){.overrun = true};
        } else if (!ru_pgp_tag_is_ignorable(*tag) && *tag != TAG_OLD_COMMENT) {
            return true;
        }
    }
    return false;
}

void ru_pgp_key_warn_if_weak(const ru_pgp_key *key, const rsautl_ui *ui)
{
    const size_t bits = ru_pgp_mpi_bits(key->numbers[0]);
    if (key->kind == RU_PGP_KIND_RSA && bits < RSA_BITS_ADVISED) {
        ru_warn(ui, key->origin.name, "a key of %zu bits is weak; use %d bits or more", bits,
                RSA_BITS_ADVISED);
    }
}

void ru_pgp_key_clear(ru_pgp_key *key)
{
    EVP_PKEY_free(key->recipient_key);
    key->recipient_key = NULL;
    ru_pgp_key_lock(key);
}

void ru_pgp_key_lock(ru_pgp_key *key)
{
    EVP_PKEY_free(key->private_key);
    key->private_key = NULL;
    ru_buffer_free(&key->exponent);
    ru_wipe(key->seed, sizeof key->seed);
    key->unlocked = false;
}

ru_pgp_text ru_pgp_hex(ru_span bytes)
{
    ru_pgp_text hex = {""};
    OPENSSL_buf2hexstr_ex(hex.text, sizeof hex.text, NULL, bytes.data, bytes.length, '\0');
    return hex;
}

ru_pgp_text ru_pgp_date(uint64_t seconds)
{
    ru_pgp_text date = {"a date after 2038"};
    const time_t moment = (time_t)seconds;
    struct tm parts;
    if ((uint64_t)moment == seconds && gmtime_r(&moment, &parts) != NULL) {
        strftime(date.text, sizeof date.text, "%Y-%m-%d", &parts);
    }
    return date;
}
