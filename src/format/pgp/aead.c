#include "format/pgp/aead.h"

#include "base/memory.h"
#include "cipher/kdf.h"

static const ru_pgp_aead algorithms[] = {
    {RU_PGP_AEAD_EAX, RU_CIPHER_EAX, 16},
    {RU_PGP_AEAD_OCB, RU_CIPHER_OCB, 15},
    {RU_PGP_AEAD_GCM, RU_CIPHER_GCM, 12},
};

const ru_pgp_aead *ru_pgp_aead_by_id(unsigned id)
{
    return id >= 1 && id <= RU_COUNT(algorithms) ? &algorithms[id - 1] : NULL;
}

/* The caller frees *cipher, also after a failure. */
static rsautl_status start(const ru_pgp_aead_key *key, ru_direction direction, ru_cipher **cipher,
                           rsautl_error *err)
{
    uint8_t bytes[RU_CIPHER_KEY_MAX];
    const size_t size = key->cipher->key_size;
    memcpy(bytes, key->key, size);
    rsautl_status status = key->info.length == 0
                               ? RSAUTL_OK
                               : ru_hkdf(EVP_sha256(), (ru_span){key->key, size}, (ru_span){0},
                                         key->info, bytes, size, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_new(key->cipher, key->aead->mode, direction, bytes, cipher, err);
    }
    ru_wipe(bytes, sizeof bytes);
    RU_TRY(status);
    return ru_cipher_start(*cipher, (ru_span){key->nonce, key->aead->nonce_size}, key->ad, err);
}

rsautl_status ru_pgp_aead_encrypt(const ru_pgp_aead_key *key, uint8_t *out, ru_span in,
                                  rsautl_error *err)
{
    ru_cipher *cipher = NULL;
    rsautl_status status = start(key, RU_ENCRYPT, &cipher, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_seal(cipher, out, in, out + in.length, err);
    }
    ru_cipher_free(cipher);
    return status;
}

rsautl_status ru_pgp_aead_decrypt(const ru_pgp_aead_key *key, uint8_t *out, ru_span in,
                                  bool *authentic, rsautl_error *err)
{
    *authentic = false;
    if (in.length < RU_CIPHER_TAG_SIZE) {
        return RSAUTL_OK;
    }
    in.length -= RU_CIPHER_TAG_SIZE;
    ru_cipher *cipher = NULL;
    rsautl_status status = start(key, RU_DECRYPT, &cipher, err);
    if (status == RSAUTL_OK) {
        status = ru_cipher_unseal(cipher, out, in, in.data + in.length, authentic, err);
    }
    ru_cipher_free(cipher);
    return status;
}
