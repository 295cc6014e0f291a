#include "format/wholesale/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/ui.h"
#include "format/wholesale/block.h"
#include "format/wholesale/inspect.h"

static void summarize(const ru_format *format, const ru_key *key, const ru_wholesale_facts *facts,
                      rsautl_summary *summary)
{
    summary->format = format->info.id;
    summary->checked_at_end = format == &ru_wholesale1_format;
    summary->backend = facts->backend;
    summary->is_compressed = facts->compressed;
    summary->is_signed = facts->is_signed;
    snprintf(summary->method, sizeof summary->method, "RSA-OAEP, %s%s%s",
             format == &ru_wholesale1_format ? "SHA-1" : "SHA-256",
             facts->compressed ? ", zlib" : "", facts->is_signed ? ", signed" : "");
    snprintf(summary->key, sizeof summary->key, "rsa%zu %016" PRIx64 " (%s)", key->bits,
             ru_load_be(key->digest, 8), key->name);
}

static bool has_rsa_key(const rsautl_keys *recipients)
{
    const ru_key *key = ru_keys_bare(recipients);
    return key != NULL && key->kind == RU_KEY_RSA;
}

static rsautl_status encryptor_new(const ru_format *format, ru_rsa_hash hash,
                                   const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **made, rsautl_error *err)
{
    if (!has_rsa_key(options->recipients)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "use -f pgp, or an RSA key in PEM or DER",
                            "the wholesale formats need an RSA key, not an Ed25519 key");
    }
    ru_wholesale_writing *self = *made = calloc(1, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const ru_key *key = ru_keys_bare(options->recipients);
    *self = (ru_wholesale_writing){
        .key = key,
        .pool = options->pool,
        .compression = options->compression,
        .signer = ru_keys_any(options->signing_key) ? options->signing_key : NULL};
    RU_TRY(ru_rsa_new(key, hash, RU_RSA_ENCRYPT, options->backend, &self->rsa, err));
    const ru_wholesale_facts facts = {ru_rsa_backend(self->rsa), self->compression > 0,
                                      self->signer != NULL};
    summarize(format, key, &facts, summary);
    ru_note_recipient(options->ui, summary->key);
    return facts.is_signed
               ? self->signer->signatures->prepare(options->signing_key, options->ui, err)
               : RSAUTL_OK;
}

static rsautl_status encryptor_new1(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                    void **made, rsautl_error *err)
{
    return encryptor_new(&ru_wholesale1_format, RU_RSA_SHA1, options, summary, made, err);
}

static rsautl_status encryptor_new2(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                    void **made, rsautl_error *err)
{
    return encryptor_new(&ru_wholesale2_format, RU_RSA_SHA256, options, summary, made, err);
}

static rsautl_status open_sink1(void *self, rsautl_sink *out, uint64_t length, rsautl_sink **plain,
                                rsautl_error *err)
{
    return ru_wholesale1_sink(self, length, out, plain, err);
}

static rsautl_status open_sink2(void *self, rsautl_sink *out, uint64_t length, rsautl_sink **plain,
                                rsautl_error *err)
{
    (void)length;
    return ru_wholesale2_sink(self, out, plain, err);
}

static void encryptor_free(void *self)
{
    ru_rsa_free(((ru_wholesale_writing *)self)->rsa);
    free(self);
}

typedef rsautl_status is_for_fn(rsautl_source *in, const ru_key *key, bool *matches,
                                rsautl_error *err);

/* Sets *found to the private RSA key that `in` is for, if the set has it and *found is NULL. */
static rsautl_status find_key(const rsautl_keys *keys, rsautl_source *in, is_for_fn *is_for,
                              const ru_key **found, rsautl_error *err)
{
    for (const ru_key_entry *entry = ru_keys_next(keys, &ru_bare_key_type, NULL);
         entry != NULL && *found == NULL; entry = ru_keys_next(keys, &ru_bare_key_type, entry)) {
        const ru_key *key = entry->key;
        bool matches = false;
        if (key->kind == RU_KEY_RSA && key->is_private) {
            RU_TRY(is_for(in, key, &matches, err));
        }
        *found = matches ? key : NULL;
    }
    return RSAUTL_OK;
}

/* Version 1 has no magic number outside its blocks, so only the right key can recognise it. */
static rsautl_status detect1(const rsautl_keys *keys, rsautl_source *in, bool *found,
                             rsautl_error *err)
{
    const ru_key *key = NULL;
    RU_TRY(find_key(keys, in, ru_wholesale1_is_for, &key, err));
    *found = key != NULL;
    return RSAUTL_OK;
}

static rsautl_status detect2(rsautl_source *in, bool *found, rsautl_error *err)
{
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_WHOLESALE_MAGIC_SIZE, &start, err));
    const uint32_t version = ru_wholesale_version(start);
    if (version > 2) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "it is damaged, or a newer rsautl wrote it",
                            "claims the unknown wholesale version %" PRIu32, version);
    }
    *found = version == 2;
    return RSAUTL_OK;
}

static rsautl_status open_source(const ru_format *format, const rsautl_decrypt_options *options,
                                 const ru_key *key, rsautl_source *in, rsautl_source **plain,
                                 rsautl_error *err)
{
    ru_wholesale_facts facts;
    RU_TRY(format == &ru_wholesale1_format
               ? ru_wholesale1_source(options, key, in, &facts, plain, err)
               : ru_wholesale2_source(options, key, in, &facts, plain, err));
    if (options->summary != NULL) {
        summarize(format, key, &facts, options->summary);
        ru_note_recipient(options->ui, options->summary->key);
    }
    return RSAUTL_OK;
}

static rsautl_status open_source1(const rsautl_decrypt_options *options, rsautl_source *in,
                                  rsautl_source **plain, rsautl_error *err)
{
    const ru_key *key = NULL;
    RU_TRY(find_key(options->keys, in, ru_wholesale1_is_for, &key, err));
    if (key == NULL) {
        return RU_FAIL_BLOCK(err, 0);
    }
    return open_source(&ru_wholesale1_format, options, key, in, plain, err);
}

static rsautl_status need_key2(const rsautl_decrypt_options *options, rsautl_source *in,
                               bool salvaging, const ru_key **key, rsautl_error *err)
{
    RU_TRY(find_key(options->keys, in, ru_wholesale2_is_for, key, err));
    if (salvaging) {
        RU_TRY(find_key(options->keys, in, ru_wholesale2_opens, key, err));
    }
    if (*key != NULL) {
        return RSAUTL_OK;
    }
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_WHOLESALE_MAGIC_SIZE + sizeof(uint64_t), &start, err));
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                        "give the matching private RSA key, in PEM or DER, with -k",
                        "is encrypted for %s RSA key, with the identifier %016" PRIx64,
                        ru_keys_any(options->keys) ? "another" : "an", ru_wholesale2_key_id(start));
}

static rsautl_status open_source2(const rsautl_decrypt_options *options, rsautl_source *in,
                                  rsautl_source **plain, rsautl_error *err)
{
    const ru_key *key = NULL;
    RU_TRY(need_key2(options, in, false, &key, err));
    return open_source(&ru_wholesale2_format, options, key, in, plain, err);
}

static rsautl_status open_view2(const rsautl_decrypt_options *options, rsautl_source *in,
                                bool salvaging, ru_view **top, rsautl_error *err)
{
    const ru_key *key = NULL;
    RU_TRY(need_key2(options, in, salvaging, &key, err));
    ru_wholesale_facts facts;
    RU_TRY(ru_wholesale2_view(options, key, in, &facts, top, err));
    if (options->summary != NULL) {
        summarize(&ru_wholesale2_format, key, &facts, options->summary);
    }
    return RSAUTL_OK;
}

const ru_format ru_wholesale1_format = {
    .info = {.id = RSAUTL_FORMAT_RSA1, .name = "rsa1", .suffix = ".enc"},
    .encryptor_new = encryptor_new1,
    .open_sink = open_sink1,
    .encryptor_free = encryptor_free,
    .detect_by_key = detect1,
    .open_source = open_source1,
    .inspect = ru_wholesale1_inspect,
};

const ru_format ru_wholesale2_format = {
    .info = {.id = RSAUTL_FORMAT_RSA,
             .name = "rsa",
             .features = RSAUTL_FEATURE_COMPRESSION | RSAUTL_FEATURE_SIGNATURE,
             .suffix = ".enc"},
    .is_default_for = has_rsa_key,
    .encryptor_new = encryptor_new2,
    .open_sink = open_sink2,
    .encryptor_free = encryptor_free,
    .detect = detect2,
    .open_source = open_source2,
    .inspect = ru_wholesale2_inspect,
    .open_view = open_view2,
};
