/* The keys of --rotate. A private key among the recipients also opens old files and checks new
 * ones. */
#include "common/keys.h"
#include "key/set.h"
#include "rotation.h"

/*
 * Each file of -r is read only once, since it may be a pipe. Any private key in it passes on to
 * the keys that check the new files, and from there to those that open the old ones.
 */
static rsautl_status load_recipients(rotation *self, rsautl_error *err)
{
    cli_encrypting *new = &self->session->encrypting;
    rsautl_keys **openers = &self->session->decrypting.options.keys;
    RU_TRY(*openers != NULL ? RSAUTL_OK : rsautl_keys_new(RSAUTL_KEY_PRIVATE_LAZY, openers, err));
    RU_TRY(rsautl_keys_new(RSAUTL_KEY_PRIVATE_LAZY, &self->proof.keys, err));
    RU_TRY(rsautl_keys_new(RSAUTL_KEY_PUBLIC, &new->options.recipients, err));
    new->options.recipients->secrets = self->proof.keys;
    self->proof.keys->secrets = *openers;
    return cli_keys_add(new->options.recipients, new->key_files.items, new->key_files.count,
                        new->options.ui, err);
}

/* A second run may meet files that are under the new passphrase already. */
static rsautl_status load_passphrase(session *run, rsautl_error *err)
{
    cli_encrypting *new = &run->encrypting;
    RU_TRY(cli_pass_new(&new->pass, "--new-pass", &new->passphrase, err));
    new->options.passphrase = &new->passphrase;
    cli_pass_remember(&new->pass, &new->passphrase);
    cli_pass_remember(&run->decrypting.pass, &new->passphrase);
    return RSAUTL_OK;
}

rsautl_status rotation_load_keys(rotation *self, rsautl_error *err)
{
    session *run = self->session;
    cli_encrypting *new = &run->encrypting;
    run->decrypting.pass.remembers = new->pass.remembers = true;
    RU_TRY(cli_decrypting_start(&run->decrypting, err));
    run->decrypting.pass.ui.recipient = NULL;
    new->options.ui = cli_pass_ui(&new->pass, "--new-pass");
    RU_TRY(load_recipients(self, err));
    const bool has_keys = new->key_files.count > 0;
    if (has_keys && !ru_keys_any(self->proof.keys) && !run->force) {
        return RU_FAIL_HINT(
            err, RSAUTL_ERR_USAGE,
            "give the new private key with -r, or do without the check with --force",
            "no recipient is a private key, so nothing could show that the new "
            "files open before the old ones are gone");
    }
    RU_TRY(new->symmetric ? load_passphrase(run, err) : RSAUTL_OK);
    self->from = run->decrypting.options;
    self->from.signers = NULL;
    self->proof.pool = run->pool;
    self->proof.backend = run->backend;
    /* Where there are keys, a passphrase must not open the file in their place. */
    self->proof.ui = has_keys ? NULL : new->options.ui;
    self->rotator =
        (ru_rotator){&self->from, &new->options, run->force ? NULL : &self->proof, NULL};
    return RSAUTL_OK;
}
