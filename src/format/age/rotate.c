#include "format/age/rotate.h"

#include "format/age/armor.h"
#include "format/age/decrypt.h"
#include "format/age/encrypt.h"
#include "format/age/native.h"

/*
 * Finds the key's stanza and marks it as claimed. Only the stanza of an SSH key shows its
 * recipient, so no other key is ever found.
 */
static rsautl_status claim_stanza(ru_age_key *key, const ru_age_header *header, bool *is_claimed,
                                  bool *found, rsautl_error *err)
{
    uint8_t wanted[RU_AGE_HINT_SIZE];
    *found = false;
    if (key->bare == NULL) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_age_short_hash(ru_buffer_span(&key->public_key), wanted, err));
    for (size_t i = 0; i < header->count && !*found; i++) {
        uint8_t hint[RU_AGE_HINT_SIZE];
        if (!is_claimed[i] && ru_age_word_is(&header->stanzas[i], 0, key->kind->type)) {
            RU_TRY(ru_age_decode_word(&header->stanzas[i], 1, hint, sizeof hint, found, err));
            is_claimed[i] = *found = *found && memcmp(hint, wanted, sizeof hint) == 0;
        }
    }
    return RSAUTL_OK;
}

/* Whether the header has a stanza for each of the keys, and no other. */
static rsautl_status names_only(const rsautl_keys *keys, const ru_age_header *header,
                                ru_age_key *scratch, bool *matches, rsautl_error *err)
{
    bool is_claimed[RU_AGE_STANZAS_MAX] = {false};
    size_t count = 0;
    *matches = true;
    for (const ru_key_entry *entry = keys->entries; entry != NULL && *matches;
         entry = entry->next) {
        ru_age_key *key = NULL;
        RU_TRY(ru_age_key_of(entry, scratch, &key, err));
        if (key != NULL) {
            RU_TRY(claim_stanza(key, header, is_claimed, matches, err));
            count++;
        }
    }
    *matches = *matches && count == header->count;
    return RSAUTL_OK;
}

rsautl_status ru_age_is_rotated(void *encryptor, const rsautl_decrypt_options *options,
                                rsautl_source *in, bool *is_rotated, rsautl_error *err)
{
    (void)options;
    rsautl_source *dearmored = NULL;
    RU_TRY(ru_age_armor_source(in, &dearmored, err));
    ru_age_header header = {0};
    ru_age_key scratch = {0};
    rsautl_status status = ru_age_header_read(dearmored != NULL ? dearmored : in, &header, err);
    if (status == RSAUTL_OK) {
        status =
            names_only(ru_age_encryptor_recipients(encryptor), &header, &scratch, is_rotated, err);
    }
    ru_age_key_clear(&scratch);
    ru_age_header_clear(&header);
    rsautl_source_free(dearmored);
    return status;
}

static rsautl_status encrypt_all(void *encryptor, rsautl_source *plain, rsautl_sink *out,
                                 rsautl_error *err)
{
    rsautl_sink *sink = NULL;
    RU_TRY(ru_age_encryptor_open(encryptor, out, RSAUTL_LENGTH_UNKNOWN, &sink, err));
    rsautl_status status = rsautl_copy(plain, sink, err);
    if (status == RSAUTL_OK) {
        status = rsautl_sink_finish(sink, err);
    }
    rsautl_sink_free(sink);
    return status;
}

rsautl_status ru_age_rotate(void *encryptor, const rsautl_decrypt_options *options,
                            rsautl_source *in, rsautl_sink *out, bool *again, rsautl_error *err)
{
    bool armored = false;
    rsautl_source *plain = NULL;
    rsautl_sink *armor = NULL;
    *again = false;
    RU_TRY(ru_age_armor_detect(in, &armored, err));
    RU_TRY(ru_age_decrypt_open(options, NULL, in, &plain, err));
    rsautl_status status = armored ? ru_age_armor_sink(options->pool, out, &armor, err) : RSAUTL_OK;
    if (status == RSAUTL_OK) {
        status = encrypt_all(encryptor, plain, armored ? armor : out, err);
    }
    if (status == RSAUTL_OK && armored) {
        status = rsautl_sink_finish(armor, err);
    }
    rsautl_sink_free(armor);
    rsautl_source_free(plain);
    return status;
}
