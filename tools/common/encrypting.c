#include "common/encrypting.h"

#include "common/files.h"
#include "common/formats.h"
#include "common/keys.h"
#include "common/message.h"
#include "common/values.h"

static rsautl_status set_compression(void *field, const char *text, rsautl_error *err)
{
    uint64_t level = 0;
    RSAUTL_TRY(cli_parse_number(text, 0, 9, &level, err));
    *(unsigned *)field = (unsigned)level;
    return RSAUTL_OK;
}

static rsautl_status set_zstd(void *field, const char *text, rsautl_error *err)
{
    uint64_t level = RSAUTL_ZSTD_LEVEL_DEFAULT;
    if (text != NULL) {
        RSAUTL_TRY(cli_parse_number(text, 1, RSAUTL_ZSTD_LEVEL_MAX, &level, err));
    }
    *(unsigned *)field = (unsigned)level;
    return RSAUTL_OK;
}

static rsautl_status add_cipher(void *context, const char *name, rsautl_error *err)
{
    cli_encrypting *encrypting = context;
    rsautl_cipher cipher;
    RSAUTL_TRY(rsautl_cipher_find(name, &cipher, err));
    if (encrypting->options.cipher_count == CLI_CASCADE_MAX) {
        return CLI_FAIL_USAGE(err, "more than %d ciphers", CLI_CASCADE_MAX);
    }
    encrypting->ciphers[encrypting->options.cipher_count++] = cipher;
    return RSAUTL_OK;
}

static rsautl_status set_ciphers(void *field, const char *text, rsautl_error *err)
{
    cli_encrypting *encrypting = field;
    if (encrypting->options.ciphers != NULL) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE,
                                "a cascade is one list: --cipher twofish,aes256", "is given twice");
    }
    encrypting->options.ciphers = encrypting->ciphers;
    return cli_parse_items(text, add_cipher, encrypting, err);
}

#define FIELD(name) offsetof(cli_encrypting, name)

const cli_option cli_encrypting_options[] = {
    {'f', "format", "NAME", cli_set_format, FIELD(options.format),
     "pgp (OpenPGP), age, rsa (RSA alone, slow to\nrestore) or rsa1 (its version 1)"},
    {0, "zstd", "[=LEVEL]", set_zstd, FIELD(options.zstd),
     "compress first, at level 1 to 19 (default 3);\nrestore with rsadec --zstd, or with zstd -d"},
    {'z', "compress", "LEVEL", set_compression, FIELD(options.compression),
     "or deflate within the format, which gpg undoes by\nitself: 0 (default) to 9; 1 to 3 are "
     "fast"},
    {0, "sign", "FILE", cli_set_text, FIELD(sign_file), "sign with this private key"},
    {0, "sign-pass", "SPEC", cli_set_pass, FIELD(sign_pass), "the passphrase of that key"},
    {0, "symmetric", NULL, cli_set_flag, FIELD(symmetric),
     "to a passphrase (pgp, age), also beside keys (pgp)"},
    {0, "cipher", "A[,B...]", set_ciphers, 0,
     "default aes256; several make a cascade,\ninnermost first (pgp)"},
    {0, "mode", "ocb|cfb|seipd2", cli_set_mode, FIELD(options.mode),
     "default: what all certificates accept (pgp)"},
    {'a', "armor", NULL, cli_set_flag, FIELD(options.armor), "write text (pgp, age)"},
    {0, "pq", NULL, cli_set_flag, FIELD(options.post_quantum),
     "refuse recipients that are not post-quantum"},
    {0}};

/* The library checks this too, but only after a passphrase has been typed. */
static rsautl_status check_usage(const cli_encrypting *encrypting, const char *key_option,
                                 rsautl_error *err)
{
    if (encrypting->key_files.count == 0 && !encrypting->symmetric) {
        return CLI_FAIL_USAGE(err, "no key to encrypt to: give %s FILE or --symmetric", key_option);
    }
    if (encrypting->symmetric) {
        RSAUTL_TRY(cli_need_feature(encrypting->options.format, RSAUTL_FEATURE_PASSPHRASE,
                                    "--symmetric", err));
    }
    if (encrypting->sign_pass.line_count > 0 && encrypting->sign_file == NULL) {
        return CLI_FAIL_USAGE(err, "--sign-pass needs --sign");
    }
    return RSAUTL_OK;
}

rsautl_status cli_encrypting_start(cli_encrypting *encrypting, const char *key_option,
                                   const char *pass_option, rsautl_error *err)
{
    rsautl_encrypt_options *options = &encrypting->options;
    RSAUTL_TRY(check_usage(encrypting, key_option, err));
    options->ui = cli_pass_ui(&encrypting->pass, pass_option);
    RSAUTL_TRY(cli_keys_load(encrypting->key_files.items, encrypting->key_files.count,
                             RSAUTL_KEY_PUBLIC, options->ui, &options->recipients, err));
    RSAUTL_TRY(cli_keys_load(&encrypting->sign_file, encrypting->sign_file != NULL ? 1 : 0,
                             RSAUTL_KEY_PRIVATE, cli_pass_ui(&encrypting->sign_pass, "--sign-pass"),
                             &options->signing_key, err));
    if (encrypting->symmetric) {
        RSAUTL_TRY(cli_pass_new(&encrypting->pass, pass_option, &encrypting->passphrase, err));
        options->passphrase = &encrypting->passphrase;
    }
    return rsautl_encryptor_new(options, &encrypting->encryptor, err);
}

void cli_encrypting_check_name(const cli_encrypting *encrypting, const char *path)
{
    const rsautl_format_info *named = rsautl_format_describe(cli_format_of_name(path));
    if (!encrypting->options.armor && named != NULL && named->armor_suffix != NULL &&
        cli_has_suffix(path, named->armor_suffix)) {
        cli_warn(path, "the name promises text, but without -a the file is binary");
    }
    const rsautl_format_info *age = rsautl_format_describe(RSAUTL_FORMAT_AGE);
    const rsautl_format format = rsautl_encryptor_summary(encrypting->encryptor)->format;
    if (format != age->id && cli_has_suffix(path, age->suffix)) {
        cli_warn(path, "the name promises age, but without -f age the format is %s",
                 rsautl_format_describe(format)->name);
    }
}

unsigned cli_encrypting_output_flags(const cli_encrypting *encrypting)
{
    return encrypting->options.armor ? 0 : CLI_OUTPUT_BINARY;
}

void cli_encrypting_clear(cli_encrypting *encrypting)
{
    rsautl_encryptor_free(encrypting->encryptor);
    rsautl_keys_free(encrypting->options.recipients);
    rsautl_keys_free(encrypting->options.signing_key);
    explicit_bzero(encrypting, sizeof *encrypting);
}
