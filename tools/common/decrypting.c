#include "common/decrypting.h"

#include "common/keys.h"

const cli_option cli_decrypting_options[] = {
    {'k', "key", "FILE", cli_set_list, offsetof(cli_decrypting, key_files),
     "a private key to decrypt with; repeatable"},
    {0, "pass", "SPEC", cli_set_pass, offsetof(cli_decrypting, pass),
     "the passphrase of the key or the message:\nfile:PATH, env:NAME or fd:N; repeatable"},
    {0, "signer", "FILE", cli_set_list, offsetof(cli_decrypting, signer_files),
     "require a good signature by this key; repeatable,\nand then any one is enough"},
    {0, "signed-for", "FILE", cli_set_list, offsetof(cli_decrypting, signed_for_files),
     "with --signer, for a rotated file: the public key of\nits former recipient; repeatable"},
    {0}};

rsautl_status cli_decrypting_start(cli_decrypting *decrypting, rsautl_error *err)
{
    rsautl_decrypt_options *options = &decrypting->options;
    if (decrypting->signed_for_files.count > 0 && decrypting->signer_files.count == 0) {
        return CLI_FAIL_USAGE(err, "--signed-for needs --signer");
    }
    options->ui = cli_pass_ui(&decrypting->pass, "--pass");
    options->summary = &decrypting->summary;
    RSAUTL_TRY(cli_keys_load(decrypting->key_files.items, decrypting->key_files.count,
                             RSAUTL_KEY_PRIVATE_LAZY, options->ui, &options->keys, err));
    RSAUTL_TRY(cli_keys_load(decrypting->signed_for_files.items, decrypting->signed_for_files.count,
                             RSAUTL_KEY_PUBLIC, options->ui, &options->signed_for, err));
    return cli_keys_load(decrypting->signer_files.items, decrypting->signer_files.count,
                         RSAUTL_KEY_PUBLIC, options->ui, &options->signers, err);
}

cli_facts cli_decrypting_facts(const cli_decrypting *decrypting, const rsautl_source *input,
                               const rsautl_source *plain)
{
    return (cli_facts){.summary = decrypting->summary,
                       .plain_bytes = plain != NULL ? rsautl_source_position(plain) : 0,
                       .encrypted_bytes = input != NULL ? rsautl_source_position(input) : 0,
                       .has_signer_fields = true};
}

void cli_decrypting_clear(cli_decrypting *decrypting)
{
    rsautl_keys_free(decrypting->options.keys);
    rsautl_keys_free(decrypting->options.signers);
    rsautl_keys_free(decrypting->options.signed_for);
    explicit_bzero(decrypting, sizeof *decrypting);
}
