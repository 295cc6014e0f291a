#include "symbench/message.h"

#include "format/pgp/key/create.h"
#include "stream/sink.h"
#include "stream/source.h"
#include "symbench/workload.h"

#define KEY_NAME "the benchmark's key"

static rsautl_status load(const void *file, size_t length, bench_keys *keys, rsautl_error *err)
{
    RU_TRY(rsautl_keys_new(RSAUTL_KEY_PUBLIC, &keys->public_part, err));
    RU_TRY(rsautl_keys_new(RSAUTL_KEY_PRIVATE, &keys->private_part, err));
    RU_TRY(rsautl_keys_add(keys->public_part, file, length, KEY_NAME, NULL, err));
    return rsautl_keys_add(keys->private_part, file, length, KEY_NAME, NULL, err);
}

rsautl_status bench_keys_bare(EVP_PKEY *pkey, bench_keys *keys, rsautl_error *err)
{
    uint8_t *der = NULL;
    const int length = i2d_PrivateKey(pkey, &der);
    if (length <= 0) {
        return RU_FAIL_OPENSSL(err, "cannot encode a key");
    }
    const rsautl_status status = load(der, (size_t)length, keys, err);
    OPENSSL_clear_free(der, (size_t)length);
    return status;
}

static rsautl_status certify(EVP_PKEY *pkey, const ru_pgp_preferences *preferences, ru_key **key,
                             ru_buffer *file, rsautl_error *err)
{
    if (pkey == NULL) {
        return RU_FAIL_OPENSSL(err, "cannot make an Ed25519 key");
    }
    RU_TRY(ru_key_from_pkey(pkey, KEY_NAME, key, err));
    const ru_pgp_blueprint blueprint = {.primary = *key,
                                        .user_id = "benchmark",
                                        .secret = true,
                                        .preferences = preferences,
                                        .subkey = (*key)->kind == RU_KEY_RSA ? 0 : RU_PGP_ECDH};
    return ru_pgp_create(&blueprint, file, err);
}

rsautl_status bench_keys_pgp(EVP_PKEY *pkey, const ru_pgp_preferences *preferences,
                             bench_keys *keys, rsautl_error *err)
{
    EVP_PKEY *fresh = pkey == NULL ? EVP_PKEY_Q_keygen(NULL, NULL, "ED25519") : NULL;
    ru_key *key = NULL;
    ru_buffer file = {0};
    rsautl_status status = certify(pkey != NULL ? pkey : fresh, preferences, &key, &file, err);
    if (status == RSAUTL_OK) {
        status = load(file.data, file.length, keys, err);
    }
    ru_buffer_free(&file);
    ru_key_free(key);
    EVP_PKEY_free(fresh);
    return status;
}

void bench_keys_free(bench_keys *keys)
{
    rsautl_keys_free(keys->public_part);
    rsautl_keys_free(keys->private_part);
    *keys = (bench_keys){0};
}

typedef struct writing {
    rsautl_encryptor *encryptor;
    rsautl_source *in;
    rsautl_sink *out;
    rsautl_sink *plain;
} writing;

static rsautl_status encrypt(writing *w, const rsautl_encrypt_options *options, ru_span plain,
                             ru_buffer *sealed, rsautl_error *err)
{
    RU_TRY(rsautl_encryptor_new(options, &w->encryptor, err));
    RU_TRY(rsautl_memory_source(plain.data, plain.length, &w->in, err));
    RU_TRY(ru_buffer_sink(sealed, &w->out, err));
    RU_TRY(rsautl_encryptor_open(w->encryptor, w->out, plain.length, &w->plain, err));
    RU_TRY(rsautl_copy(w->in, w->plain, err));
    return rsautl_sink_finish(w->plain, err);
}

static void end_writing(const writing *w)
{
    rsautl_sink_free(w->plain);
    rsautl_sink_free(w->out);
    rsautl_source_free(w->in);
    rsautl_encryptor_free(w->encryptor);
}

rsautl_status bench_encrypt(bench *b, const rsautl_encrypt_options *options, ru_span plain,
                            rsautl_error *err)
{
    writing w = {0};
    const rsautl_status status = encrypt(&w, options, plain, &b->sealed, err);
    end_writing(&w);
    return status;
}

rsautl_status bench_decrypt(bench *b, const rsautl_decrypt_options *options, size_t limit,
                            rsautl_error *err)
{
    rsautl_source *in = NULL;
    rsautl_source *plain = NULL;
    RU_TRY(rsautl_memory_source(b->sealed.data, b->sealed.length, &in, err));
    rsautl_status status = rsautl_decrypt_open(options, in, &plain, err);
    if (status == RSAUTL_OK) {
        status = ru_source_slurp(plain, limit, &b->opened, err);
    }
    rsautl_source_free(plain);
    rsautl_source_free(in);
    return status;
}

size_t bench_pgp_room(size_t length)
{
    return length + length / 64 + 4 * RU_KIB;
}

static rsautl_encrypt_options options_of(const bench_job *job, const bench_keys *keys,
                                         const bench_recipe *recipe)
{
    return (rsautl_encrypt_options){.recipients = keys->public_part,
                                    .format = RSAUTL_FORMAT_PGP,
                                    .mode = recipe->mode,
                                    .ciphers = &recipe->cipher->id,
                                    .cipher_count = 1,
                                    .compression = recipe->zlib,
                                    .zstd = recipe->zstd,
                                    .pool = job->pool};
}

static rsautl_status write_twice(writing *w, const rsautl_encrypt_options *options, ru_span plain,
                                 uint64_t *nanoseconds, rsautl_error *err)
{
    RU_TRY(rsautl_encryptor_new(options, &w->encryptor, err));
    RU_TRY(rsautl_callback_sink(NULL, NULL, &w->out, err));
    RU_TRY(rsautl_encryptor_open(w->encryptor, w->out, RSAUTL_LENGTH_UNKNOWN, &w->plain, err));
    RU_TRY(rsautl_sink_write(w->plain, plain.data, plain.length, err));
    const uint64_t started = ru_now();
    RU_TRY(rsautl_sink_write(w->plain, plain.data, plain.length, err));
    *nanoseconds = ru_now() - started;
    return RSAUTL_OK;
}

rsautl_status bench_pgp_steady(const bench_job *job, const bench_keys *keys,
                               const bench_recipe *recipe, ru_span plain, uint64_t *nanoseconds,
                               rsautl_error *err)
{
    const rsautl_encrypt_options options = options_of(job, keys, recipe);
    writing w = {0};
    const rsautl_status status = write_twice(&w, &options, plain, nanoseconds, err);
    end_writing(&w);
    return status;
}

rsautl_status bench_pgp_round_trip(bench *b, const bench_job *job, const bench_keys *keys,
                                   const bench_recipe *recipe, bench_trial *trial, size_t row,
                                   rsautl_error *err)
{
    const rsautl_encrypt_options there = options_of(job, keys, recipe);
    const rsautl_decrypt_options back = {.keys = keys->private_part,
                                         .mode = recipe->mode,
                                         .zstd = recipe->zstd != 0,
                                         .pool = job->pool};
    const size_t length = (size_t)trial->size;
    ru_span plain;
    RU_TRY(bench_prepare(b, length, bench_pgp_room(length), &plain, err));
    bench_start(trial);
    RU_TRY(bench_encrypt(b, &there, plain, err));
    bench_stop(trial, row);
    bench_start(trial);
    RU_TRY(bench_decrypt(b, &back, length, err));
    bench_stop(trial, row + 1);
    return bench_check_same(plain, ru_buffer_span(&b->opened), err);
}
