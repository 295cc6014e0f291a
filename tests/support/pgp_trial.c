#include "support/pgp_trial.h"

#include "format/pgp/format.h"
#include "format/pgp/key/sign.h"

rsautl_keys *key;
rsautl_keys *sender;
rsautl_keys *stranger;
rsautl_decrypt_options options;
ru_buffer message;
ru_buffer other;
ru_buffer opened;

int trial_load_keys(void **state)
{
    (void)state;
    key = test_keys("pgp/cv25519.sec", RSAUTL_KEY_PRIVATE);
    sender = test_keys("pgp/ocb.sec", RSAUTL_KEY_PRIVATE);
    stranger = test_keys("pgp/rsa.sec", RSAUTL_KEY_PRIVATE);
    return 0;
}

int trial_free_all(void **state)
{
    (void)state;
    rsautl_keys_free(key);
    rsautl_keys_free(sender);
    rsautl_keys_free(stranger);
    ru_buffer_free(&message);
    ru_buffer_free(&other);
    ru_buffer_free(&opened);
    return 0;
}

int trial_reset(void **state)
{
    (void)state;
    options = (rsautl_decrypt_options){.keys = key};
    forge_literal(&message, 'b', TEXT);
    return 0;
}

rsautl_status trial_decrypt(void)
{
    return test_decrypt(&options, ru_buffer_span(&message), &opened);
}

void trial_encrypt_text(const rsautl_encrypt_options *writing)
{
    ru_buffer_free(&message);
    message = test_encrypt(writing, TEXT);
}

rsautl_status trial_decrypt_within(ru_pgp_tag tag)
{
    forge_layer(&message, tag, key);
    return trial_decrypt();
}

bool trial_opened(ru_span expected)
{
    return ru_span_equal(ru_buffer_span(&opened), expected);
}

void trial_sign(rsautl_keys *by, ru_span data, rsautl_keys *addressee, bool one_pass)
{
    const ru_pgp_ring *ring = NULL;
    ru_pgp_signer signer;
    ru_pgp_recipient recipient;
    EVP_MD_CTX *hash = NULL;
    assert_ok(ru_keys_as_ring(addressee, &ring, &err));
    assert_ok(ru_pgp_ring_recipient(ring, 0, NULL, &recipient, &err));
    assert_ok(ru_keys_as_ring(by, &ring, &err));
    assert_ok(ru_pgp_signer_init(&signer, ring, NULL, &err));
    assert_ok(ru_hash_start(ru_pgp_hash_md(signer.hash), &hash, &err));
    assert_ok(ru_hash_add(hash, data, &err));
    ru_buffer front = {0};
    assert_ok(ru_pgp_sign(&signer, hash, (ru_span){0}, &recipient, 1, one_pass ? &message : &front,
                          &err));
    if (one_pass) {
        ru_pgp_one_pass_put(&front, &signer);
    }
    forge_prepend(&message, ru_buffer_span(&front));
    ru_buffer_free(&front);
    EVP_MD_CTX_free(hash);
}
