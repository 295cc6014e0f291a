#include "format/pgp/key/keyring.h"

#include <stdlib.h>

#include "format/pgp/key/sign.h"
#include "format/pgp/key/verify.h"

/* A set has one such entry for all its certificates, because copies of one must be merged. */
typedef struct keyring {
    ru_pgp_ring *ring;
    const ru_key_entry *last_bare; /* the last of the set's bare keys that is in the ring */
    ru_pgp_signer signer;
} keyring;

static void free_keyring(void *self)
{
    ru_pgp_ring_free(((keyring *)self)->ring);
    free(self);
}

static const ru_key_type keyring_type = {"an OpenPGP key", free_keyring};

/* Finds the set's keyring, or adds an empty one. */
static rsautl_status need_keyring(rsautl_keys *keys, keyring **found, rsautl_error *err)
{
    const ru_key_entry *entry = ru_keys_next(keys, &keyring_type, NULL);
    *found = entry != NULL ? entry->key : calloc(1, sizeof **found);
    if (*found == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    if (entry == NULL) {
        RU_TRY(ru_keys_append(keys, &keyring_type, *found, RSAUTL_FORMAT_AUTO, err));
    }
    return (*found)->ring != NULL ? RSAUTL_OK : ru_pgp_ring_new(&(*found)->ring, err);
}

static rsautl_status load(rsautl_keys *keys, ru_span file, const char *name, const rsautl_ui *ui,
                          rsautl_error *err)
{
    keyring *self = NULL;
    RU_TRY(need_keyring(keys, &self, err));
    RU_TRY(ru_pgp_ring_add(self->ring, file, name, keys->part, ui, err));
    ru_keys_next(keys, &keyring_type, NULL)->format = RSAUTL_FORMAT_PGP;
    return RSAUTL_OK;
}

static rsautl_status holds_secret(ru_span file, bool *found, rsautl_error *err)
{
    (void)err;
    *found = ru_pgp_holds_secret_key(file);
    return RSAUTL_OK;
}

const ru_key_loader ru_pgp_key_loader = {
    .detect = ru_pgp_is_key_file, .load = load, .holds_secret = holds_secret};

rsautl_status ru_keys_as_ring(rsautl_keys *keys, const ru_pgp_ring **ring, rsautl_error *err)
{
    *ring = NULL;
    if (!ru_keys_any(keys)) {
        return RSAUTL_OK;
    }
    keyring *self = NULL;
    RU_TRY(need_keyring(keys, &self, err));
    for (const ru_key_entry *entry = ru_keys_next(keys, &ru_bare_key_type, self->last_bare);
         entry != NULL; entry = ru_keys_next(keys, &ru_bare_key_type, entry)) {
        RU_TRY(ru_pgp_ring_add_bare(self->ring, entry->key, err));
        self->last_bare = entry;
    }
    *ring = self->ring;
    return RSAUTL_OK;
}

static rsautl_status prepare_signer(rsautl_keys *keys, const rsautl_ui *ui, rsautl_error *err)
{
    keyring *self = NULL;
    const ru_pgp_ring *ring = NULL;
    RU_TRY(need_keyring(keys, &self, err));
    RU_TRY(ru_keys_as_ring(keys, &ring, err));
    return ru_pgp_signer_init(&self->signer, ring, ui, err);
}

static rsautl_status sign(const rsautl_keys *keys, const ru_span *parts, size_t count,
                          ru_buffer *signature, rsautl_error *err)
{
    const keyring *self = ru_keys_next(keys, &keyring_type, NULL)->key;
    return ru_pgp_sign_parts(&self->signer, parts, count, signature, err);
}

static rsautl_status verify(rsautl_keys *keys, ru_span signature, const ru_span *parts,
                            size_t count, const rsautl_ui *ui, rsautl_summary *summary,
                            rsautl_error *err)
{
    const ru_pgp_ring *ring = NULL;
    RU_TRY(ru_keys_as_ring(keys, &ring, err));
    return ru_pgp_verify_parts(ring, signature, parts, count, ui, summary, err);
}

const ru_signature_ops ru_pgp_signature_ops = {prepare_signer, sign, verify};
