/* Chooses the format to write, and checks the options against it. */
#include "crypt/encrypt.h"

#include <stdlib.h>

#include "compress/compress.h"
#include "compress/zstd.h"
#include "crypt/formats.h"

struct rsautl_encryptor {
    const ru_format *format;
    void *state; /* the format's */
    unsigned zstd;
    rsautl_pool *pool;
    rsautl_summary summary;
};

static bool has_several_keys(const rsautl_keys *keys)
{
    const ru_key_entry *first = ru_keys_next(keys, &ru_bare_key_type, NULL);
    return ru_keys_any(keys) && (keys->file_count > 1 ||
                                 (first != NULL && ru_keys_next(keys, first->type, first) != NULL));
}

/* Names the first thing that the options ask for and `format` lacks, or gives NULL. */
static const char *missing_feature(const rsautl_encrypt_options *options, const ru_format *format)
{
    const struct {
        rsautl_feature feature;
        bool wanted;
        const char *name;
    } features[] = {
        {RSAUTL_FEATURE_PASSPHRASE, options->passphrase != NULL, "a passphrase"},
        {RSAUTL_FEATURE_CIPHER, options->cipher_count > 0, "a cipher"},
        {RSAUTL_FEATURE_MODE, options->mode != RSAUTL_MODE_AUTO, "a mode"},
        {RSAUTL_FEATURE_ARMOR, options->armor, "armor"},
        {RSAUTL_FEATURE_SEVERAL_KEYS, has_several_keys(options->recipients), "more than one key"},
        {RSAUTL_FEATURE_COMPRESSION, options->compression > 0, "zlib compression"},
        {RSAUTL_FEATURE_SIGNATURE, ru_keys_any(options->signing_key), "a signature"},
        {RSAUTL_FEATURE_POST_QUANTUM, options->post_quantum, "--pq"},
    };
    for (size_t i = 0; i < RU_COUNT(features); i++) {
        if (features[i].wanted && (format->info.features & features[i].feature) == 0) {
            return features[i].name;
        }
    }
    return NULL;
}

/* The first format that bare keys may select and that has all that the options ask for. */
static const ru_format *default_format(const rsautl_encrypt_options *options)
{
    const ru_format *const *format = ru_formats;
    while (*format != NULL &&
           ((*format)->is_default_for == NULL || !(*format)->is_default_for(options->recipients) ||
            missing_feature(options, *format) != NULL ||
            ((options->prefer_fast || options->zstd > 0) &&
             ((*format)->info.features & RSAUTL_FEATURE_FAST) == 0))) {
        format++;
    }
    return *format;
}

static const ru_key_entry *first_recipient(const rsautl_encrypt_options *options)
{
    return options->recipients != NULL ? options->recipients->entries : NULL;
}

static const ru_format *choose_format(const rsautl_encrypt_options *options)
{
    rsautl_format id = options->format;
    for (const ru_key_entry *entry = first_recipient(options);
         entry != NULL && id == RSAUTL_FORMAT_AUTO; entry = entry->next) {
        id = entry->format;
    }
    return id != RSAUTL_FORMAT_AUTO ? ru_format_by_id(id) : default_format(options);
}

/* Whether some recipient works in no other format than this one. */
static bool is_bound_to(const rsautl_encrypt_options *options, const ru_format *format)
{
    const ru_key_entry *entry = first_recipient(options);
    while (entry != NULL &&
           (entry->type == &ru_bare_key_type || entry->format != format->info.id)) {
        entry = entry->next;
    }
    return entry != NULL;
}

static rsautl_status check_features(const rsautl_encrypt_options *options, const ru_format *format,
                                    rsautl_error *err)
{
    const char *missing = missing_feature(options, format);
    if (missing == NULL) {
        return RSAUTL_OK;
    }
    rsautl_error_set(err, RSAUTL_ERR_USAGE, "", "the %s format does not take %s", format->info.name,
                     missing);
    const bool is_bound = is_bound_to(options, format);
    const bool lacks_zlib =
        options->compression > 0 && (format->info.features & RSAUTL_FEATURE_COMPRESSION) == 0;
    for (const ru_format *const *other = ru_formats; *other != NULL; other++) {
        if (((*other)->info.features & RSAUTL_FEATURE_FAST) != 0 &&
            missing_feature(options, *other) == NULL) {
            rsautl_error_hint(err, "use %s-f %s%s", lacks_zlib ? "--zstd in place of -z, or " : "",
                              (*other)->info.name, is_bound ? " with keys for that format" : "");
        }
    }
    return RSAUTL_ERR_USAGE;
}

/*
 * Each recipient must suit the format. A bare key that selects another one, as an SSH key selects
 * age, is accepted only if the options name the format.
 */
static rsautl_status check_recipients(const rsautl_encrypt_options *options,
                                      const ru_format *format, rsautl_error *err)
{
    for (const ru_key_entry *entry = first_recipient(options); entry != NULL; entry = entry->next) {
        const bool is_bare = entry->type == &ru_bare_key_type;
        if (entry->format == RSAUTL_FORMAT_AUTO || entry->format == format->info.id ||
            (is_bare && options->format != RSAUTL_FORMAT_AUTO)) {
            continue;
        }
        const char *own = ru_format_by_id(entry->format)->info.name;
        if (is_bare) {
            rsautl_error_set(err, RSAUTL_ERR_KEY, "",
                             "one key selects the %s format, and another %s", format->info.name,
                             own);
            rsautl_error_hint(err, "use -f %s", format->info.name);
        } else {
            rsautl_error_set(err, RSAUTL_ERR_KEY, "", "the %s format does not take %s",
                             format->info.name, entry->type->name);
            rsautl_error_hint(err, "that key needs -f %s%s", own,
                              is_bound_to(options, format) ? ", and so a file of its own" : "");
        }
        return RSAUTL_ERR_KEY;
    }
    return RSAUTL_OK;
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
    if (options->zstd > RSAUTL_ZSTD_LEVEL_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the zstd level is 1 to %d", RSAUTL_ZSTD_LEVEL_MAX);
    }
    if (options->zstd > 0 && options->compression > 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "leave out -z or --zstd",
                            "the data can have only one kind of compression");
    }
    self->zstd = options->zstd;
    self->pool = options->pool;
    const ru_key *bare = ru_keys_bare(options->recipients);
    if (options->post_quantum && bare != NULL) {
        return ru_about(bare->name, RU_FAIL_NOT_POST_QUANTUM(err), err);
    }
    self->format = choose_format(options);
    if (self->format == NULL && options->format == RSAUTL_FORMAT_AUTO) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "choose one with -f",
                            "no default format takes all of these options");
    }
    if (self->format == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "unknown format %d", (int)options->format);
    }
    RU_TRY(check_features(options, self->format, err));
    RU_TRY(check_recipients(options, self->format, err));
    if (options->passphrase != NULL && options->passphrase->length == 0) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "the passphrase is empty");
    }
    RU_TRY(rsautl_backend_check(options->backend, err));
    return self->format->encryptor_new(options, &self->summary, &self->state, err);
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
    if (encryptor->zstd == 0) {
        return encryptor->format->open_sink(encryptor->state, out, length, plain, err);
    }
    rsautl_sink *compressed = NULL;
    RU_TRY(encryptor->format->open_sink(encryptor->state, out, RSAUTL_LENGTH_UNKNOWN, &compressed,
                                        err));
    const rsautl_status status =
        ru_zstd_sink(encryptor->zstd, encryptor->pool, compressed, plain, err);
    if (status == RSAUTL_OK) {
        ru_sink_adopt(*plain, compressed);
    } else {
        rsautl_sink_free(compressed);
    }
    return status;
}

rsautl_status ru_encrypt_span(rsautl_encryptor *encryptor, ru_span plain, ru_buffer *sealed,
                              rsautl_error *err)
{
    rsautl_sink *out = NULL;
    rsautl_sink *sink = NULL;
    RU_TRY(ru_buffer_sink(sealed, &out, err));
    rsautl_status status = rsautl_encryptor_open(encryptor, out, plain.length, &sink, err);
    if (status == RSAUTL_OK) {
        status = rsautl_sink_write(sink, plain.data, plain.length, err);
    }
    if (status == RSAUTL_OK) {
        status = rsautl_sink_finish(sink, err);
    }
    rsautl_sink_free(sink);
    rsautl_sink_free(out);
    return status;
}

const rsautl_summary *rsautl_encryptor_summary(const rsautl_encryptor *encryptor)
{
    return &encryptor->summary;
}

void *ru_encryptor_state(const rsautl_encryptor *encryptor)
{
    return encryptor->state;
}

void rsautl_encryptor_free(rsautl_encryptor *encryptor)
{
    if (encryptor != NULL && encryptor->state != NULL) {
        encryptor->format->encryptor_free(encryptor->state);
    }
    free(encryptor);
}
