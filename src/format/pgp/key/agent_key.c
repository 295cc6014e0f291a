#include "format/pgp/key/agent_key.h"

#include "base/libgcrypt.h"
#include "base/memory.h"
#include "base/text.h"
#include "format/pgp/aead.h"
#include "format/pgp/packet.h"

enum {
    HALVES = 2,
    SALT_SIZE = 8,
    DIGITS_MAX = 9 /* of a length or of the S2K count, which thus stays under a billion */
};

static const char *const secret_names[HALVES] = {"d", "s"};
static const ru_pgp_aead agent_ocb = {RU_PGP_AEAD_OCB, RU_CIPHER_OCB, 12};

/* The parts of one half. `secret` is empty unless it is open, and `element` unless it is locked. */
typedef struct half {
    ru_span list, secret;
    ru_span element, salt, nonce, ciphertext;
    size_t count;
} half;

static size_t read_decimal(ru_cursor *in)
{
    size_t value = 0;
    for (size_t i = 0; i < DIGITS_MAX && in->rest.length > 0 && in->rest.data[0] >= '0' &&
                       in->rest.data[0] <= '9';
         i++) {
        value = 10 * value + ru_cursor_u8(in) - '0';
    }
    return value;
}

/* Takes a list with its parentheses, or the bytes of an atom. It is empty at a list's end. */
static ru_span next_item(ru_cursor *in)
{
    const ru_span start = in->rest;
    size_t depth = 0;
    ru_span atom = {0};
    do {
        const uint8_t next = in->rest.length > 0 ? in->rest.data[0] : 0;
        if (next == '(' || (next == ')' && depth > 0)) {
            depth = ru_cursor_u8(in) == '(' ? depth + 1 : depth - 1;
            atom = (ru_span){start.data, start.length - in->rest.length};
        } else {
            const size_t length = read_decimal(in);
            in->overrun |= ru_cursor_u8(in) != ':';
            atom = ru_cursor_take(in, length);
        }
    } while (depth > 0 && !in->overrun);
    return in->overrun ? (ru_span){0} : atom;
}

/* Item number `index` of a list, from 0. It is empty if there is none. */
static ru_span item(ru_span list, size_t index)
{
    ru_cursor in = ru_cursor_over(list);
    in.overrun = ru_cursor_u8(&in) != '(';
    ru_span found = next_item(&in);
    while (index-- > 0) {
        found = next_item(&in);
    }
    return found;
}

static bool is_word(ru_span atom, const char *word)
{
    return ru_span_equal(atom, ru_span_of(word));
}

/* The list within `list` whose first item is `name`. */
static ru_span find(ru_span list, const char *name)
{
    ru_cursor in = ru_cursor_over(list);
    in.overrun = ru_cursor_u8(&in) != '(';
    ru_span element = next_item(&in);
    while (element.length > 0 && !is_word(item(element, 0), name)) {
        element = next_item(&in);
    }
    return element;
}

static ru_pgp_agent_state read_half(ru_span expression, size_t index, half *h)
{
    *h = (half){.list = item(item(expression, 1 + index), 1)};
    h->secret = item(find(h->list, secret_names[index]), 1);
    if (h->secret.length > 0) {
        return RU_PGP_AGENT_OPEN;
    }
    h->element = find(h->list, "protected");
    const ru_span s2k = item(item(h->element, 2), 0);
    ru_cursor count = ru_cursor_over(item(s2k, 2));
    h->salt = item(s2k, 1);
    h->count = read_decimal(&count);
    h->nonce = item(item(h->element, 2), 1);
    h->ciphertext = item(h->element, 3);
    const bool is_known = is_word(item(h->element, 1), "openpgp-s2k3-ocb-aes") &&
                          is_word(item(s2k, 0), "sha1") && h->salt.length == SALT_SIZE &&
                          ru_cursor_done(&count) && h->nonce.length == agent_ocb.nonce_size &&
                          h->ciphertext.length > RU_CIPHER_TAG_SIZE;
    return is_known ? RU_PGP_AGENT_LOCKED : RU_PGP_AGENT_UNUSABLE;
}

ru_pgp_agent_state ru_pgp_agent_key_state(ru_span expression)
{
    half h;
    const ru_pgp_agent_state first = read_half(expression, 0, &h);
    return (ru_pgp_agent_state)ru_min(first, read_half(expression, 1, &h));
}

/* The associated data is the half's list without the protected element. */
static rsautl_status decrypt_half(const half *h, ru_span passphrase, ru_buffer *ad,
                                  ru_buffer *plain, bool *opened, rsautl_error *err)
{
    const size_t before = (size_t)(h->element.data - h->list.data);
    ru_buffer_put(ad, h->list.data, before);
    ru_buffer_put_span(ad, ru_span_after(h->list, before + h->element.length));
    uint8_t *out = ru_buffer_extend(plain, h->ciphertext.length - RU_CIPHER_TAG_SIZE);
    RU_TRY(ru_buffer_check(ad, err));
    RU_TRY(ru_buffer_check(plain, err));
    RU_TRY(ru_gcrypt_start(err));
    uint8_t key[16];
    const ru_pgp_aead_key lock = {.cipher = ru_cipher_by_id(RSAUTL_CIPHER_AES128),
                                  .aead = &agent_ocb,
                                  .key = key,
                                  .nonce = h->nonce.data,
                                  .ad = ru_buffer_span(ad)};
    rsautl_status status = ru_gcrypt_check(
        gcry_kdf_derive(passphrase.data, passphrase.length, GCRY_KDF_ITERSALTED_S2K, GCRY_MD_SHA1,
                        h->salt.data, SALT_SIZE, h->count, sizeof key, key),
        "cannot derive a key from the passphrase", err);
    if (status == RSAUTL_OK) {
        status = ru_pgp_aead_decrypt(&lock, out, h->ciphertext, opened, err);
    }
    ru_wipe(key, sizeof key);
    return status;
}

rsautl_status ru_pgp_agent_key_open(ru_span expression, ru_span passphrase, ru_buffer *fields,
                                    bool *opened, rsautl_error *err)
{
    rsautl_status status = RSAUTL_OK;
    *opened = true;
    for (size_t i = 0; i < HALVES && *opened; i++) {
        half h;
        ru_buffer ad = {0};
        ru_buffer plain = {0};
        const ru_pgp_agent_state state = read_half(expression, i, &h);
        *opened = state == RU_PGP_AGENT_OPEN;
        if (state == RU_PGP_AGENT_LOCKED && passphrase.length > 0) {
            status = decrypt_half(&h, passphrase, &ad, &plain, opened, err);
            /* It decrypts to (((NAME SECRET))). */
            h.secret = *opened ? item(find(item(ru_buffer_span(&plain), 0), secret_names[i]), 1)
                               : (ru_span){0};
        }
        if (i == 0) {
            ru_pgp_mpi_put(fields, h.secret);
        } else {
            ru_buffer_put_be(fields, h.secret.length, 4);
            ru_buffer_put_span(fields, h.secret);
        }
        ru_buffer_free(&ad);
        ru_buffer_free(&plain);
    }
    return status == RSAUTL_OK ? ru_buffer_check(fields, err) : status;
}
