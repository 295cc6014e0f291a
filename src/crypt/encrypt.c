/* Chooses the format to write, and checks the options against it. */
#include <stdlib.h>

#include "compress/compress.h"
#include "crypt/keys.h"
#include "crypt/summary.h"
#include "format/pgp/key/sign.h"
#include "format/pgp/message/encrypt.h"

struct rsautl_encryptor {
    ru_pgp_encryptor *pgp; /* NULL for the wholesale formats, which use the rest */
    rsautl_summary summary;
    ru_rsa *rsa;
    ru_pgp_signer signer;
    ru_wholesale_writing writing;
};

/* The first option that only OpenPGP has, or NULL. */
static const char *pgp_only_option(const rsautl_encrypt_options *options)
{
    if (options->passphrase != NULL) {
        return "a passphrase";
    }
    if (options->cipher_count > 0) {
        return "a cipher";
    }
    if (options->mode != RSAUTL_MODE_AUTO) {
        return "a mode";
    }
    if (options->armor) {
        return "armor";
    }
    return options->recipients->file_count > 1 ? "more than one key" : NULL;
}

static const ru_key *bare_rsa_key(const rsautl_keys *keys)
{
    return keys->bare != NULL && keys->bare->key->kind == RU_KEY_RSA ? keys->bare->key : NULL;
}

static rsautl_format choose_format(const rsautl_encrypt_options *options)
{
    if (options->format != RSAUTL_FORMAT_AUTO) {
        return options->format;
    }
    return pgp_only_option(options) == NULL && bare_rsa_key(options->recipients) != NULL
               ? RSAUTL_FORMAT_RSA
               : RSAUTL_FORMAT_PGP;
}

static rsautl_status check_wholesale(const rsautl_encrypt_options *options, rsautl_format format,
                                     rsautl_error *err)
{
    const char *foreign = pgp_only_option(options);
    if (foreign != NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -f pgp",
                            "the wholesale formats do not take %s", foreign);
    }
    if (bare_rsa_key(options->recipients) == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "use -f pgp, or an RSA key in PEM or DER",
                            "the wholesale formats need a bare RSA key, not an %s key",
                            options->recipients->bare != NULL ? "Ed25519" : "OpenPGP");
    }
    if (format == RSAUTL_FORMAT_RSA1 &&
        (options->compression > 0 || ru_keys_any(options->signing_key))) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -f rsa or -f pgp",
                            "the rsa1 format has neither compression nor signatures");
    }
    return RSAUTL_OK;
}

static rsautl_status sign(const void *signer, const ru_span *parts, size_t count,
                          ru_buffer *signature, rsautl_error *err)
{
    return ru_pgp_sign_parts(signer, parts, count, signature, err);
}

static rsautl_status prepare_wholesale(rsautl_encryptor *self,
                                       const rsautl_encrypt_options *options, rsautl_format format,
                                       rsautl_error *err)
{
    RU_TRY(check_wholesale(options, format, err));
    const ru_key *key = bare_rsa_key(options->recipients);
    RU_TRY(ru_rsa_new(key, format == RSAUTL_FORMAT_RSA1 ? RU_RSA_SHA1 : RU_RSA_SHA256,
                      RU_RSA_ENCRYPT, options->backend, &self->rsa, err));
    self->writing = (ru_wholesale_writing){
        .key = key, .rsa = self->rsa, .pool = options->pool, .compression = options->compression};

    const ru_pgp_ring *signing_key = NULL;
    RU_TRY(ru_keys_as_ring(options->signing_key, &signing_key, err));
    if (signing_key != NULL) {
        RU_TRY(ru_pgp_signer_init(&self->signer, signing_key, options->ui, err));
        self->writing.signer = (ru_wholesale_signer){sign, &self->signer};
    }
    const ru_wholesale_facts facts = {ru_rsa_backend(self->rsa), options->compression > 0,
                                      signing_key != NULL};
    ru_summarize_wholesale(format, key, &facts, &self->summary);
    return RSAUTL_OK;
}

static rsautl_status prepare_pgp(rsautl_encryptor *self, const rsautl_encrypt_options *options,
                                 rsautl_error *err)
{
    const ru_pgp_ring *recipients = NULL;
    const ru_pgp_ring *signing_key = NULL;
    RU_TRY(rsautl_backend_check(options->backend, err));
    RU_TRY(ru_keys_as_ring(options->recipients, &recipients, err));
    RU_TRY(ru_keys_as_ring(options->signing_key, &signing_key, err));
    return ru_pgp_encryptor_new(options, recipients, signing_key, &self->pgp, err);
}

static rsautl_status prepare(rsautl_encryptor *self, const rsautl_encrypt_options *options,
                             rsautl_error *err)
{
    if (!ru_keys_any(options->recipients) && options->passphrase == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "there is no key or passphrase to encrypt to");
    }
    if (options->compression > RU_DEFLATE_LEVEL_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the compression level is 0 to %d",
                       RU_DEFLATE_LEVEL_MAX);
    }
    const rsautl_format format = choose_format(options);
    switch (format) {
    case RSAUTL_FORMAT_RSA:
    case RSAUTL_FORMAT_RSA1:
        return prepare_wholesale(self, options, format, err);
    case RSAUTL_FORMAT_PGP:
        return prepare_pgp(self, options, err);
    default:
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "unknown format %d", (int)format);
    }
}

rsautl_status rsautl_encryptor_new(const rsautl_encrypt_options *options,
                                   rsautl_encryptor **encryptor, rsautl_error *err)
{
    rsautl_encryptor *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    const rsautl_status status = prepare(made, options, err);
    if (status != RSAUTL_OK) {
        rsautl_encryptor_free(made);
        return status;
    }
    *encryptor = made;
    return RSAUTL_OK;
}

rsautl_status rsautl_encryptor_open(rsautl_encryptor *encryptor, rsautl_sink *out, uint64_t length,
                                    rsautl_sink **plain, rsautl_error *err)
{
    if (encryptor->pgp != NULL) {
        return ru_pgp_encryptor_open(encryptor->pgp, out, plain, err);
    }
    return encryptor->summary.format == RSAUTL_FORMAT_RSA1
               ? ru_wholesale1_sink(&encryptor->writing, length, out, plain, err)
               : ru_wholesale2_sink(&encryptor->writing, out, plain, err);
}

const rsautl_summary *rsautl_encryptor_summary(const rsautl_encryptor *encryptor)
{
    return encryptor->pgp != NULL ? ru_pgp_encryptor_summary(encryptor->pgp) : &encryptor->summary;
}

void rsautl_encryptor_free(rsautl_encryptor *encryptor)
{
    if (encryptor != NULL) {
        ru_pgp_encryptor_free(encryptor->pgp);
        ru_rsa_free(encryptor->rsa);
        free(encryptor);
    }
}
