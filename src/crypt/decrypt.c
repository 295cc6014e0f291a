/* Detects the format of a file and opens it. If that fails, no other format is tried. */
#include "crypt/decrypt.h"

#include "compress/zstd.h"
#include "crypt/foreign.h"
#include "crypt/formats.h"
#include "crypt/keys.h"
#include "stream/source.h"

/* No format can be recognised in fewer bytes. */
#define SHORTEST_FILE 8
/* Enough for the header and the first chunk of any file, since gpg's chunks have 4 MiB. */
#define TRIAL_SIZE (5 * RU_MIB)

static bool is_accepted(const rsautl_decrypt_options *options, const ru_format *format)
{
    return (options->format == RSAUTL_FORMAT_AUTO || options->format == format->info.id) &&
           (options->mode == RSAUTL_MODE_AUTO ||
            (format->info.features & RSAUTL_FEATURE_MODE) != 0);
}

/* Gives the most helpful error for a file that no format has recognised. */
static rsautl_status refuse_unknown(const rsautl_decrypt_options *options, rsautl_source *in,
                                    rsautl_error *err)
{
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_FOREIGN_DETECT_SIZE, &start, err));
    RU_TRY(ru_refuse_foreign(start, err));
    const ru_format *wanted = NULL;
    for (const ru_format *const *format = ru_formats; *format != NULL; format++) {
        if (is_accepted(options, *format) && (*format)->detect_by_key != NULL &&
            ru_looks_random(start)) {
            const char *name = (*format)->info.name;
            rsautl_error_set(err, RSAUTL_ERR_KEY, "",
                             "is an %s file for another key, or no encrypted file of ours", name);
            rsautl_error_hint(err, "the %s format names no key, so the two look the same", name);
            return RSAUTL_ERR_KEY;
        }
        wanted = is_accepted(options, *format) ? *format : wanted;
    }
    if (wanted == NULL ||
        (options->format == RSAUTL_FORMAT_AUTO && options->mode == RSAUTL_MODE_AUTO)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "is not an encrypted file, or its start is damaged");
    }
    return RU_FAIL(err, RSAUTL_ERR_DATA, "is not in the %s format", wanted->info.name);
}

static rsautl_status open_detected(const rsautl_decrypt_options *options, bool by_key,
                                   rsautl_source *in, ru_open_fn *open, void *result,
                                   rsautl_error *err)
{
    ru_span start;
    RU_TRY(ru_source_peek(in, SHORTEST_FILE, &start, err));
    if (start.length < SHORTEST_FILE) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "is %s: cut off, or not an encrypted file",
                       start.length == 0 ? "empty" : "only a few bytes long");
    }
    for (const ru_format *const *format = ru_formats; *format != NULL; format++) {
        bool found = false;
        if ((*format)->detect != NULL) {
            RU_TRY((*format)->detect(in, &found, err));
        } else if (by_key) {
            RU_TRY((*format)->detect_by_key(options->keys, in, &found, err));
        }
        if (found && !is_accepted(options, *format)) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "leave out -f and --mode to accept it",
                                "is in the %s format, which is not the one asked for",
                                (*format)->info.name);
        }
        if (found) {
            return open(*format, options, in, result, err);
        }
    }
    return refuse_unknown(options, in, err);
}

static rsautl_status open_source(const ru_format *format, const rsautl_decrypt_options *options,
                                 rsautl_source *in, void *plain, rsautl_error *err)
{
    if (!options->zstd) {
        return format->open_source(options, in, plain, err);
    }
    rsautl_source *compressed = NULL;
    RU_TRY(format->open_source(options, in, &compressed, err));
    const rsautl_status status = ru_zstd_source(options->pool, compressed, plain, err);
    if (status == RSAUTL_OK) {
        ru_source_adopt(*(rsautl_source **)plain, compressed);
    } else {
        rsautl_source_free(compressed);
    }
    return status;
}

/* Tells whether the keys that are unlocked so far open the start of `in`. It consumes nothing. */
static rsautl_status try_keys(rsautl_keys *keys, bool by_key, rsautl_source *in, bool *opens,
                              rsautl_error *err)
{
    ru_span start;
    rsautl_source *copy = NULL;
    rsautl_source *plain = NULL;
    RU_TRY(ru_source_peek(in, TRIAL_SIZE, &start, err));
    RU_TRY(rsautl_memory_source(start.data, start.length, &copy, err));
    const rsautl_decrypt_options trial = {.keys = keys, .backend = RSAUTL_BACKEND_OPENSSL};
    rsautl_error ignored;
    *opens =
        open_detected(&trial, by_key, copy, open_source, (void *)&plain, &ignored) == RSAUTL_OK;
    rsautl_source_free(plain);
    rsautl_source_free(copy);
    return RSAUTL_OK;
}

/* Unlocks one key after another until those at hand open `in`, or none is left. */
static rsautl_status unlock_as_needed(rsautl_keys *keys, bool by_key, rsautl_source *in,
                                      rsautl_error *err)
{
    bool opens = false;
    while (!opens && ru_keys_has_untried(keys)) {
        if (ru_keys_has_usable(keys)) {
            RU_TRY(try_keys(keys, by_key, in, &opens, err));
        }
        if (!opens) {
            RU_TRY(ru_keys_unlock_next(keys, err));
        }
    }
    return RSAUTL_OK;
}

static rsautl_status detect(const rsautl_decrypt_options *options, bool by_key, rsautl_source *in,
                            ru_open_fn *open, void *result, rsautl_error *err)
{
    const ru_format *wanted = ru_format_by_id(options->format);
    if (wanted != NULL && !is_accepted(options, wanted)) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "the %s format has no modes", wanted->info.name);
    }
    if (options->signers != NULL && !ru_keys_any(options->signers)) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "a signature is required, but no signer is given");
    }
    RU_TRY(rsautl_backend_check(options->backend, err));
    RU_TRY(unlock_as_needed(options->keys, by_key, in, err));
    const rsautl_status status = open_detected(options, by_key, in, open, result, err);
    const rsautl_error *locked = ru_keys_unlock_failure(options->keys);
    /* The key that stayed locked may be the one that is needed. */
    if (locked != NULL && (status == RSAUTL_ERR_KEY ||
                           (status == RSAUTL_ERR_DATA && !ru_keys_has_usable(options->keys)))) {
        *err = *locked;
        return locked->status;
    }
    return status;
}

rsautl_status ru_decrypt_detect(const rsautl_decrypt_options *options, rsautl_source *in,
                                ru_open_fn *open, void *result, rsautl_error *err)
{
    return detect(options, true, in, open, result, err);
}

rsautl_status ru_decrypt_detect_by_header(const rsautl_decrypt_options *options, rsautl_source *in,
                                          ru_open_fn *open, void *result, rsautl_error *err)
{
    return detect(options, false, in, open, result, err);
}

rsautl_status rsautl_decrypt_open(const rsautl_decrypt_options *options, rsautl_source *in,
                                  rsautl_source **plain, rsautl_error *err)
{
    if (options->summary != NULL) {
        *options->summary = (rsautl_summary){0};
    }
    return ru_decrypt_detect(options, in, open_source, (void *)plain, err);
}
