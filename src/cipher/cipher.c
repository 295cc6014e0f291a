#include "cipher/cipher.h"

#include <stdlib.h>

#include "base/libgcrypt.h"
#include "base/random.h"

struct ru_cipher {
    gcry_cipher_hd_t handle;
    ru_cipher_mode mode;
    ru_direction direction;
};

static const int gcrypt_modes[] = {
    [RU_CIPHER_CFB] = GCRY_CIPHER_MODE_CFB,           [RU_CIPHER_CBC] = GCRY_CIPHER_MODE_CBC,
    [RU_CIPHER_CTR] = GCRY_CIPHER_MODE_CTR,           [RU_CIPHER_STREAM] = GCRY_CIPHER_MODE_STREAM,
    [RU_CIPHER_OCB] = GCRY_CIPHER_MODE_OCB,           [RU_CIPHER_GCM] = GCRY_CIPHER_MODE_GCM,
    [RU_CIPHER_POLY1305] = GCRY_CIPHER_MODE_POLY1305, [RU_CIPHER_EAX] = GCRY_CIPHER_MODE_EAX,
};

/* The caller closes *handle, also after a failure. */
static rsautl_status open_keyed(const ru_cipher_info *info, ru_cipher_mode mode, const uint8_t *key,
                                gcry_cipher_hd_t *handle, bool *weak, rsautl_error *err)
{
    RU_TRY(ru_gcrypt_start(err));
    gcry_error_t code = gcry_cipher_open(handle, info->algorithm, gcrypt_modes[mode], 0);
    if (code == 0) {
        code = gcry_cipher_ctl(*handle, GCRYCTL_SET_ALLOW_WEAK_KEY, NULL, 1);
    }
    if (code == 0) {
        code = gcry_cipher_setkey(*handle, key, info->key_size);
    }
    /* libgcrypt sets a weak key that we have allowed, but still returns this error for it. */
    *weak = gcry_err_code(code) == GPG_ERR_WEAK_KEY;
    if (code != 0 && !*weak) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "libgcrypt cannot set up %s: %s", info->name,
                       gcry_strerror(code));
    }
    return RSAUTL_OK;
}

rsautl_status ru_cipher_random_key(const ru_cipher_info *info, uint8_t *key, rsautl_error *err)
{
    const ru_cipher_mode mode = info->block_size > 1 ? RU_CIPHER_CFB : RU_CIPHER_STREAM;
    for (bool weak = true; weak;) {
        RU_TRY(ru_random(key, info->key_size, err));
        gcry_cipher_hd_t handle = NULL;
        const rsautl_status status = open_keyed(info, mode, key, &handle, &weak, err);
        gcry_cipher_close(handle);
        RU_TRY(status);
    }
    return RSAUTL_OK;
}

rsautl_status ru_cipher_new(const ru_cipher_info *info, ru_cipher_mode mode, ru_direction direction,
                            const uint8_t *key, ru_cipher **cipher, rsautl_error *err)
{
    *cipher = NULL;
    ru_cipher *made = malloc(sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    *made = (ru_cipher){.mode = mode, .direction = direction};
    bool weak = false;
    const rsautl_status status = open_keyed(info, mode, key, &made->handle, &weak, err);
    if (status == RSAUTL_OK) {
        *cipher = made;
    } else {
        ru_cipher_free(made);
    }
    return status;
}

static rsautl_status check(gcry_error_t code, rsautl_error *err)
{
    return ru_gcrypt_check(code, "the cipher failed", err);
}

rsautl_status ru_cipher_start(ru_cipher *cipher, ru_span iv, ru_span ad, rsautl_error *err)
{
    gcry_cipher_hd_t handle = cipher->handle;
    RU_TRY(check(gcry_cipher_reset(handle), err));
    RU_TRY(check(cipher->mode == RU_CIPHER_CTR ? gcry_cipher_setctr(handle, iv.data, iv.length)
                                               : gcry_cipher_setiv(handle, iv.data, iv.length),
                 err));
    return ad.length == 0 ? RSAUTL_OK
                          : check(gcry_cipher_authenticate(handle, ad.data, ad.length), err);
}

rsautl_status ru_cipher_update(ru_cipher *cipher, uint8_t *out, ru_span in, rsautl_error *err)
{
    /* OCB computes its tag in the last call, so an empty piece has to reach libgcrypt too. */
    uint8_t nothing = 0;
    if (in.length == 0) {
        in.data = out = &nothing;
    }
    return check(cipher->direction == RU_ENCRYPT
                     ? gcry_cipher_encrypt(cipher->handle, out, in.length, in.data, in.length)
                     : gcry_cipher_decrypt(cipher->handle, out, in.length, in.data, in.length),
                 err);
}

static rsautl_status update_last(ru_cipher *cipher, uint8_t *out, ru_span in, rsautl_error *err)
{
    RU_TRY(check(gcry_cipher_final(cipher->handle), err));
    return ru_cipher_update(cipher, out, in, err);
}

rsautl_status ru_cipher_seal(ru_cipher *cipher, uint8_t *out, ru_span in, uint8_t *tag,
                             rsautl_error *err)
{
    RU_TRY(update_last(cipher, out, in, err));
    return check(gcry_cipher_gettag(cipher->handle, tag, RU_CIPHER_TAG_SIZE), err);
}

rsautl_status ru_cipher_unseal(ru_cipher *cipher, uint8_t *out, ru_span in, const uint8_t *tag,
                               bool *authentic, rsautl_error *err)
{
    *authentic = false;
    RU_TRY(update_last(cipher, out, in, err));
    const gcry_error_t code = gcry_cipher_checktag(cipher->handle, tag, RU_CIPHER_TAG_SIZE);
    *authentic = code == 0;
    return gcry_err_code(code) == GPG_ERR_CHECKSUM ? RSAUTL_OK : check(code, err);
}

void ru_cipher_free(ru_cipher *cipher)
{
    if (cipher != NULL) {
        gcry_cipher_close(cipher->handle);
        free(cipher);
    }
}

rsautl_status ru_cipher_cfb(const ru_cipher_info *info, const uint8_t *key, const uint8_t *iv,
                            ru_direction direction, uint8_t *out, ru_span in, rsautl_error *err)
{
    static const uint8_t zeros[RU_CIPHER_BLOCK_MAX];
    const ru_span block = {iv != NULL ? iv : zeros, info->block_size};
    ru_cipher *cipher = NULL;
    RU_TRY(ru_cipher_new(info, RU_CIPHER_CFB, direction, key, &cipher, err));
    rsautl_status status = ru_cipher_start(cipher, block, (ru_span){0}, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_update(cipher, out, in, err);
    }
    ru_cipher_free(cipher);
    return status;
}
