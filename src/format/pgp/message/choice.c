#include "format/pgp/message/choice.h"

#include "base/ui.h"
#include "format/pgp/key/cert.h"

/* No list of preferences has more entries that mean anything. */
#define PREFERENCES_MAX 64

typedef struct audience {
    const ru_pgp_recipient *recipients;
    size_t count;
    /* Whether all of them accept these. */
    bool ocb;
    bool zlib;
    bool seipd2; /* whether we write version 2 data for them */
} audience;

/*
 * Cipher number `index` in a recipient's preferences, or 0 if that is of no use to us. Version 2
 * data has a list of its own, of pairs with an AEAD algorithm, and we write only OCB.
 */
static unsigned preferred(audience all, size_t recipient, size_t index)
{
    const ru_pgp_preferences *preferences = &all.recipients[recipient].preferences;
    const bool paired = all.seipd2 && preferences->aead_suites.length > 0;
    ru_cursor list = ru_cursor_over(paired ? preferences->aead_suites : preferences->ciphers);
    ru_cursor_take(&list, paired ? 2 * index : index);
    const unsigned cipher = ru_cursor_u8(&list);
    return !paired || ru_cursor_u8(&list) == RU_PGP_AEAD_OCB ? cipher : 0;
}

/* AES-128 is tacitly at the end of every list (RFC 9580, 12.2). */
static bool all_take_cipher(audience all, unsigned cipher)
{
    bool by_all = true;
    for (size_t i = 0; i < all.count; i++) {
        bool listed = cipher == RSAUTL_CIPHER_AES128;
        for (size_t index = 0; index < PREFERENCES_MAX; index++) {
            listed = listed || preferred(all, i, index) == cipher;
        }
        by_all = by_all && listed;
    }
    return by_all;
}

/* AES-256, or else the first cipher with a 128-bit block that everybody takes. */
static const ru_cipher_info *default_cipher(audience all)
{
    if (all_take_cipher(all, RSAUTL_CIPHER_AES256)) {
        return ru_cipher_by_id(RSAUTL_CIPHER_AES256);
    }
    for (size_t index = 0; index < PREFERENCES_MAX; index++) {
        const ru_cipher_info *cipher = ru_cipher_by_id(preferred(all, 0, index));
        if (ru_cipher_available(cipher) && cipher->block_size == RU_PGP_AEAD_BLOCK_SIZE &&
            all_take_cipher(all, cipher->id)) {
            return cipher;
        }
    }
    return ru_cipher_by_id(RSAUTL_CIPHER_AES128);
}

static rsautl_status choose_suite(const rsautl_encrypt_options *options, audience all,
                                  const ru_cipher_info *cipher, ru_pgp_suite *suite,
                                  rsautl_error *err)
{
    if (cipher == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "OpenPGP has no such cipher");
    }
    const bool wide = cipher->block_size == RU_PGP_AEAD_BLOCK_SIZE;
    const ru_pgp_mode *asked = ru_pgp_mode_by_id(options->mode);
    if (asked != NULL && asked->is_aead && !wide) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "choose another cipher, or leave out --mode",
                            "%s needs a 128-bit block, and %s has 64 bits", asked->title,
                            cipher->name);
    }
    if (!wide) {
        ru_warn(options->ui, NULL,
                "%s has a 64-bit block, which leaks plaintext in large files: "
                "keep them under 100 MB, or use aes256",
                cipher->name);
    }
    const ru_pgp_mode *usual = wide && all.seipd2 ? &ru_pgp_seipd2
                               : wide && all.ocb  ? &ru_pgp_ocb
                                                  : &ru_pgp_cfb;
    *suite = (ru_pgp_suite){cipher, asked != NULL ? asked : usual};
    return RSAUTL_OK;
}

/*
 * gpg keeps every layer's key schedule in a locked pool of 32 KiB. Version 2.5 runs out of it at
 * the fourth layer of Twofish or Blowfish, and at the thirteenth of 3DES.
 */
static rsautl_status check_cascade(const rsautl_encrypt_options *options, rsautl_error *err)
{
    size_t weight = 0;
    for (size_t i = 0; i < options->cipher_count; i++) {
        const rsautl_cipher cipher = options->ciphers[i];
        weight += cipher == RSAUTL_CIPHER_TWOFISH || cipher == RSAUTL_CIPHER_BLOWFISH ? 3 : 1;
    }
    if (weight > RU_PGP_CASCADE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE,
                       "gpg could not open so long a cascade: the limit is %d ciphers, and twofish "
                       "and blowfish count as three each",
                       RU_PGP_CASCADE_MAX);
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_choose(const rsautl_encrypt_options *options,
                            const ru_pgp_recipient *recipients, size_t count, ru_pgp_choice *choice,
                            rsautl_error *err)
{
    audience all = {recipients, count, .ocb = true, .zlib = true};
    bool all_take_seipd2 = true;
    bool has_version6 = false;
    for (size_t i = 0; i < count; i++) {
        all.ocb &= recipients[i].preferences.ocb;
        all.zlib &= ru_pgp_lists(recipients[i].preferences.compressions, RU_PGP_ZLIB);
        all_take_seipd2 &= recipients[i].preferences.seipd2;
        has_version6 |= recipients[i].key->version == 6;
    }
    /* The holder of an older key may restore with gpg, whatever the key announces. */
    all.seipd2 = options->mode == RSAUTL_MODE_SEIPD2 ||
                 (options->mode == RSAUTL_MODE_AUTO && has_version6 && all_take_seipd2);
    RU_TRY(check_cascade(options, err));
    choice->count = ru_max(options->cipher_count, 1);
    for (size_t i = 0; i < choice->count; i++) {
        const ru_cipher_info *cipher =
            options->cipher_count > 0 ? ru_cipher_by_id(options->ciphers[i]) : default_cipher(all);
        RU_TRY(choose_suite(options, all, cipher, &choice->suites[i], err));
    }
    choice->compression = RU_PGP_UNCOMPRESSED;
    if (options->compression > 0) {
        choice->compression = all.zlib ? RU_PGP_ZLIB : RU_PGP_ZIP;
    }
    return RSAUTL_OK;
}
