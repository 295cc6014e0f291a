#include "format/pgp/format.h"

#include <stdlib.h>

#include "format/pgp/key/sign.h"
#include "format/pgp/key/verify.h"
#include "format/pgp/message/decrypt.h"
#include "format/pgp/message/detect.h"
#include "format/pgp/message/encrypt.h"
#include "format/pgp/message/layer.h"
#include "format/pgp/message/rotate.h"
#include "format/pgp/message/view.h"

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

const char *rsautl_mode_name(rsautl_mode mode)
{
    const ru_pgp_mode *found = ru_pgp_mode_by_id(mode);
    return found != NULL ? found->name : NULL;
}

static bool is_default_for(const rsautl_keys *recipients)
{
    (void)recipients;
    return true;
}

static rsautl_status encryptor_new(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **encryptor, rsautl_error *err)
{
    const ru_pgp_ring *recipients = NULL;
    const ru_pgp_ring *signing_key = NULL;
    ru_pgp_encryptor *made = NULL;
    RU_TRY(rsautl_backend_check(options->backend, err));
    RU_TRY(ru_keys_as_ring(options->recipients, &recipients, err));
    RU_TRY(ru_keys_as_ring(options->signing_key, &signing_key, err));
    RU_TRY(ru_pgp_encryptor_new(options, recipients, signing_key, &made, err));
    *summary = *ru_pgp_encryptor_summary(made);
    *encryptor = made;
    return RSAUTL_OK;
}

static rsautl_status open_sink(void *encryptor, rsautl_sink *out, uint64_t length,
                               rsautl_sink **plain, rsautl_error *err)
{
    (void)length;
    return ru_pgp_encryptor_open(encryptor, out, plain, err);
}

static void encryptor_free(void *encryptor)
{
    ru_pgp_encryptor_free(encryptor);
}

static rsautl_status detect(const rsautl_keys *keys, rsautl_source *in, const void **match,
                            rsautl_error *err)
{
    (void)keys;
    bool found = false;
    RU_TRY(ru_pgp_detect(in, &found, err));
    *match = found ? in : NULL;
    return RSAUTL_OK;
}

static rsautl_status open_source(const rsautl_decrypt_options *options, const void *match,
                                 rsautl_source *in, rsautl_source **plain, rsautl_error *err)
{
    (void)match;
    const ru_pgp_ring *keys = NULL;
    const ru_pgp_ring *signers = NULL;
    RU_TRY(ru_keys_as_ring(options->keys, &keys, err));
    RU_TRY(ru_keys_as_ring(options->signers, &signers, err));
    const ru_pgp_ring *signed_for = NULL;
    RU_TRY(ru_keys_as_ring(options->signed_for, &signed_for, err));
    return ru_pgp_decrypt_open(options, keys, signers, signed_for, in, plain, err);
}

static rsautl_status holds_secret(ru_span file, bool *found, rsautl_error *err)
{
    (void)err;
    *found = ru_pgp_holds_secret_key(file);
    return RSAUTL_OK;
}

static rsautl_status open_view(const rsautl_decrypt_options *options, rsautl_source *in,
                               bool salvaging, ru_view **top, rsautl_error *err)
{
    const ru_pgp_ring *keys = NULL;
    RU_TRY(ru_keys_as_ring(options->keys, &keys, err));
    return ru_pgp_view(options, keys, in, salvaging, top, err);
}

static rsautl_status is_rotated(void *encryptor, const rsautl_decrypt_options *options,
                                rsautl_source *in, bool *answer, rsautl_error *err)
{
    const ru_pgp_ring *keys = NULL;
    RU_TRY(ru_keys_as_ring(options->keys, &keys, err));
    return ru_pgp_is_rotated(encryptor, options, keys, in, answer, err);
}

static rsautl_status rotate(void *encryptor, const rsautl_decrypt_options *options,
                            rsautl_source *in, rsautl_sink *out, bool *again, rsautl_error *err)
{
    const ru_pgp_ring *keys = NULL;
    RU_TRY(ru_keys_as_ring(options->keys, &keys, err));
    return ru_pgp_rotate(encryptor, options, keys, in, out, again, err);
}

static const ru_key_loader key_loader = {
    .detect = ru_pgp_is_key_file, .load = load, .holds_secret = holds_secret};

const ru_format ru_pgp_format = {
    .info = {.id = RSAUTL_FORMAT_PGP,
             .name = "pgp",
             .features = RSAUTL_FEATURE_PASSPHRASE | RSAUTL_FEATURE_CIPHER | RSAUTL_FEATURE_MODE |
                         RSAUTL_FEATURE_ARMOR | RSAUTL_FEATURE_SEVERAL_KEYS |
                         RSAUTL_FEATURE_COMPRESSION | RSAUTL_FEATURE_SIGNATURE |
                         RSAUTL_FEATURE_FAST | RSAUTL_FEATURE_POST_QUANTUM,
             .suffix = ".gpg",
             .armor_suffix = ".asc",
             .selecting_suffixes = (const char *const[]){".gpg", ".pgp", ".asc", NULL}},
    .key_loader = &key_loader,
    .is_default_for = is_default_for,
    .encryptor_new = encryptor_new,
    .open_sink = open_sink,
    .encryptor_free = encryptor_free,
    .detect = detect,
    .open_source = open_source,
    .inspect = ru_pgp_inspect,
    .open_view = open_view,
    .is_rotated = is_rotated,
    .rotate = rotate,
};
