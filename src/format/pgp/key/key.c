#include "format/pgp/key/key.h"

#include <openssl/crypto.h>
#include <time.h>

#include "base/memory.h"
#include "key/import.h"

bool ru_pgp_key_is_supported(const ru_pgp_key *key)
{
    rsautl_error ignored;
    return ru_pgp_key_check_supported(key, &ignored) == RSAUTL_OK;
}

rsautl_status ru_pgp_key_check_supported(const ru_pgp_key *key, rsautl_error *err)
{
    if (key->kind == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "openpgp-keys.md lists the kinds that are; rsakey generate makes one",
                            "%s OpenPGP keys are not supported", key->kind_name);
    }
    return key->post_quantum != NULL ? ru_check_algorithm(key->post_quantum, key->kind_name, err)
                                     : RSAUTL_OK;
}

void ru_pgp_key_put_hashed(ru_buffer *out, const ru_pgp_key *key)
{
    ru_buffer_put_be(out, 0x99U + key->version - 4, 1);
    ru_buffer_put_be(out, key->body.length, key->version == 4 ? 2 : 4);
    ru_buffer_put_span(out, key->body);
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
    ru_buffer_free(&key->raw_secret);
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
