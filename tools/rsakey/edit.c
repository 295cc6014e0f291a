/* The commands that change a private key: its passphrase, or its expiry. */
#include "rsakey.h"

#include "base/memory.h"
#include "common/message.h"
#include "format/age/decrypt.h"
#include "format/pgp/key/edit.h"
#include "key/save.h"

typedef struct job {
    request *asked;
    const char *name; /* of the old key's file */
    const rsautl_ui *ui;
    ru_buffer old;
    bool was_age_file; /* `old` is what was inside it */
    rsautl_keys *keys;
    rsautl_passphrase passphrase;
    ru_buffer file;
    cli_output output;
} job;

/* An age identity file is locked as a whole, and its comments stay when it is locked anew. */
static rsautl_status read_content(job *j, rsautl_source *in, rsautl_error *err)
{
    const rsautl_decrypt_options options = {.ui = j->ui};
    rsautl_source *plain = NULL;
    RU_TRY(ru_age_detect(in, &j->was_age_file, err));
    RU_TRY(j->was_age_file ? ru_age_decrypt_open(&options, j->name, in, &plain, err) : RSAUTL_OK);
    const rsautl_status status =
        ru_source_slurp(plain != NULL ? plain : in, RSAUTL_KEY_FILE_MAX, &j->old, err);
    rsautl_source_free(plain);
    return status;
}

static rsautl_status load(job *j, rsautl_error *err)
{
    rsautl_source *in = NULL;
    rsautl_status status = cli_input_open(j->asked->key, &in, err);
    if (status == RSAUTL_OK) {
        status = read_content(j, in, err);
    }
    rsautl_source_free(in);
    if (status == RSAUTL_ERR_DATA || status == RSAUTL_ERR_SYSTEM) {
        status = err->status = status == RSAUTL_ERR_DATA
                                   ? RSAUTL_ERR_KEY
                                   : rsautl_class_of_errno(errno, RSAUTL_ERR_KEY);
    }
    RU_TRY(status);
    RU_TRY(rsautl_keys_new(RSAUTL_KEY_PRIVATE, &j->keys, err));
    return rsautl_keys_add(j->keys, j->old.data, j->old.length, j->name, j->ui, err);
}

/* Leaves *passphrase NULL if the key is to have none. */
static rsautl_status choose_passphrase(job *j, const rsautl_passphrase **passphrase,
                                       rsautl_error *err)
{
    const cli_pass *wanted = &j->asked->new_pass;
    if (j->asked->removes_passphrase) {
        return RSAUTL_OK;
    }
    if (wanted->line_count == 1 && wanted->ask_count == 0 && wanted->lines[0].length == 0) {
        cli_warn(j->asked->output, "the new passphrase is empty, so this key is not locked");
        return RSAUTL_OK;
    }
    *passphrase = &j->passphrase;
    return cli_pass_new(wanted, "--new-pass", &j->passphrase, err);
}

static rsautl_status change_passphrase(job *j, ru_armor_kind *armor, rsautl_error *err)
{
    const ru_key_entry *first = j->keys->entries;
    const ru_key *bare = ru_keys_bare(j->keys);
    const rsautl_passphrase *passphrase = NULL;
    if (bare != NULL && bare->is_openssh && !j->was_age_file) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "use ssh-keygen -p",
                            "is an OpenSSH key, which is read here, but not written");
    }
    RU_TRY(choose_passphrase(j, &passphrase, err));
    if (first->format == RSAUTL_FORMAT_AGE && passphrase != NULL) {
        return lock_age_file(&j->old, passphrase, &j->file, err);
    }
    if (first->format == RSAUTL_FORMAT_AGE) {
        ru_buffer_put_span(&j->file, ru_buffer_span(&j->old));
        return ru_buffer_check(&j->file, err);
    }
    if (bare != NULL) {
        return ru_key_save_private(bare, passphrase, &j->file, err);
    }
    const ru_pgp_ring *ring = NULL;
    *armor = RU_ARMOR_PRIVATE_KEY;
    RU_TRY(ru_keys_as_ring(j->keys, &ring, err));
    return ru_pgp_ring_put_relocked(&j->file, ring, j->ui, passphrase, err);
}

static rsautl_status change_expiry(job *j, ru_armor_kind *armor, rsautl_error *err)
{
    if (j->keys->entries->format != RSAUTL_FORMAT_PGP) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "is not an OpenPGP key, and never expires");
    }
    const ru_pgp_ring *ring = NULL;
    *armor = RU_ARMOR_PRIVATE_KEY;
    RU_TRY(ru_keys_as_ring(j->keys, &ring, err));
    return ru_pgp_ring_put_extended(&j->file, ring, j->asked->expires, err);
}

/* The old key stays until its owner has tried the new one, so it cannot be the output. */
static rsautl_status run_job(job *j, rsautl_error *err)
{
    ru_armor_kind armor = RU_ARMOR_NONE;
    RU_TRY(load(j, err));
    RU_TRY(open_private_output(j->asked, &j->output, err));
    RU_TRY(j->asked->command == PASSWD ? change_passphrase(j, &armor, err)
                                       : change_expiry(j, &armor, err));
    return deliver(&j->output, &j->file, armor, err);
}

rsautl_status edit_key(request *asked, rsautl_error *err)
{
    asked->pass.remembers = true;
    job j = {.asked = asked,
             .name = cli_input_name(asked->key),
             .ui = cli_pass_ui(&asked->pass, "--pass")};
    const rsautl_status status = ru_about(j.name, run_job(&j, err), err);
    cli_output_close(&j.output);
    ru_buffer_free(&j.file);
    ru_buffer_free(&j.old);
    rsautl_keys_free(j.keys);
    ru_wipe(&j.passphrase, sizeof j.passphrase);
    return status;
}
