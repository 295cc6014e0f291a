#include "format/age/scrypt.h"

#include <openssl/err.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "base/ui.h"
#include "format/age/native.h"

#define LABEL RU_AGE_MAGIC "v1/scrypt"
#define LABEL_SIZE (sizeof LABEL - 1)
#define SALT_SIZE 16

typedef struct parameters {
    uint8_t salt[LABEL_SIZE + SALT_SIZE]; /* the label, and then the stanza's salt */
    unsigned log_n;
    ru_age_search *search;
} parameters;

static rsautl_status derive_key(const parameters *with, ru_span passphrase, ru_age_cipher_key *key,
                                rsautl_error *err)
{
    const uint64_t n = (uint64_t)1 << with->log_n;
    if (EVP_PBE_scrypt((const char *)passphrase.data, passphrase.length, with->salt,
                       sizeof with->salt, n, 8, 1, UINT64_MAX, key->key, sizeof key->key) != 1) {
        ERR_clear_error();
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "out of memory: the passphrase needs %u MiB",
                       (unsigned)(n / RU_KIB));
    }
    return RSAUTL_OK;
}

rsautl_status ru_age_scrypt_wrap(ru_span passphrase, const ru_age_file_key *file_key,
                                 ru_age_header *header, rsautl_error *err)
{
    parameters with = {.salt = LABEL, .log_n = RU_AGE_SCRYPT_LOG_N};
    ru_age_stanza *stanza = NULL;
    char log_n[8];
    snprintf(log_n, sizeof log_n, " %u", with.log_n);
    RU_TRY(ru_random(with.salt + LABEL_SIZE, SALT_SIZE, err));
    RU_TRY(ru_age_header_add(header, RSAUTL_ERR_KEY, &stanza, err));
    ru_buffer_put_span(&stanza->words, RU_SPAN_LITERAL(RU_AGE_SCRYPT));
    ru_age_add_word(stanza, (ru_span){with.salt + LABEL_SIZE, SALT_SIZE});
    ru_buffer_put_span(&stanza->words, ru_span_of(log_n));
    ru_age_cipher_key key = {0};
    rsautl_status status = derive_key(&with, passphrase, &key, err);
    if (status == RSAUTL_OK) {
        status = ru_age_put_wrapped(&key, file_key, &stanza->body, err);
    }
    ru_wipe(&key, sizeof key);
    return status;
}

bool ru_age_has_scrypt(const ru_age_header *header)
{
    for (size_t i = 0; i < header->count; i++) {
        if (ru_age_word_is(&header->stanzas[i], 0, RU_AGE_SCRYPT)) {
            return true;
        }
    }
    return false;
}

/* Gives 0 unless the text is decimal without a leading zero. Large numbers stop at 1000. */
static unsigned parse_log_n(ru_span text)
{
    size_t value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] < (i == 0 ? '1' : '0') || text.data[i] > '9') {
            return 0;
        }
        value = ru_min(10 * value + (size_t)(text.data[i] - '0'), 1000);
    }
    return (unsigned)value;
}

static rsautl_status try_passphrase(void *context, ru_span passphrase, bool *opened,
                                    rsautl_error *err)
{
    const parameters *with = context;
    ru_age_search *search = with->search;
    ru_age_cipher_key key = {0};
    rsautl_status status = derive_key(with, passphrase, &key, err);
    if (status == RSAUTL_OK) {
        status = ru_age_unwrap(&key, search->header->stanzas[0].body.data, &search->file_key,
                               &search->found, err);
    }
    ru_wipe(&key, sizeof key);
    *opened = search->found;
    return status;
}

rsautl_status ru_age_scrypt_unwrap(const rsautl_ui *ui, const char *subject, ru_age_search *search,
                                   rsautl_error *err)
{
    const ru_age_stanza *stanza = &search->header->stanzas[0];
    parameters with = {
        .salt = LABEL, .log_n = parse_log_n(ru_age_word(stanza, 2)), .search = search};
    bool valid = false;
    RU_TRY(ru_age_decode_word(stanza, 1, with.salt + LABEL_SIZE, SALT_SIZE, &valid, err));
    if (!valid || with.log_n == 0 || ru_age_word(stanza, 3).length > 0 ||
        stanza->body.length != RU_AGE_WRAPPED_SIZE) {
        return ru_age_refuse_stanza(RU_AGE_SCRYPT, err);
    }
    if (with.log_n > RU_AGE_SCRYPT_LOG_N_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "asks for more scrypt work than the limit of 2^%d",
                       RU_AGE_SCRYPT_LOG_N_MAX);
    }
    return ru_unlock(ui, subject, try_passphrase, &with, err);
}
