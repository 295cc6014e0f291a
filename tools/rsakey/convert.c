/* The commands that write an existing key in another form. */
#include "rsakey.h"

#include "base/memory.h"
#include "common/keys.h"
#include "common/message.h"
#include "format/pgp/key/create.h"
#include "key/save.h"

typedef struct job {
    request *asked;
    const rsautl_ui *asking;
    rsautl_passphrase passphrase; /* the last one that was tried, which is the one that fitted */
    rsautl_keys *keys;
    ru_buffer file;
    cli_output output;
} job;

static rsautl_status remember_passphrase(void *context, const char *subject, unsigned attempt,
                                         rsautl_passphrase *out, bool *given, rsautl_error *err)
{
    job *j = context;
    RU_TRY(j->asking->passphrase(j->asking->context, subject, attempt, out, given, err));
    if (*given) {
        j->passphrase = *out;
    }
    return RSAUTL_OK;
}

static rsautl_status convert_to_public(job *j, const rsautl_ui *ui, rsautl_error *err)
{
    RU_TRY(cli_keys_load(&j->asked->key, 1, RSAUTL_KEY_PUBLIC, ui, &j->keys, err));
    if (j->keys->entries->format == RSAUTL_FORMAT_AGE) {
        RU_TRY(
            ru_about(cli_input_name(j->asked->key), put_recipients(j->keys, &j->file, err), err));
        RU_TRY(cli_output_open(j->asked->output, 0, &j->output, err));
        return deliver(&j->output, &j->file, RU_ARMOR_NONE, err);
    }
    const ru_key *bare = ru_keys_bare(j->keys);
    const ru_pgp_ring *ring = NULL;
    if (bare == NULL) {
        RU_TRY(ru_keys_as_ring(j->keys, &ring, err));
    }
    RU_TRY(bare != NULL ? ru_key_save_public(bare, &j->file, err)
                        : ru_pgp_ring_put_public(&j->file, ring, err));
    RU_TRY(cli_output_open(j->asked->output, 0, &j->output, err));
    if (bare != NULL && bare->is_der && j->output.is_terminal) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -o FILE or a pipe",
                            "the key is DER, which is not written to a terminal");
    }
    return deliver(&j->output, &j->file, bare != NULL ? RU_ARMOR_NONE : RU_ARMOR_PUBLIC_KEY, err);
}

static rsautl_status convert_to_pgp(job *j, const rsautl_ui *ui, rsautl_error *err)
{
    const request *asked = j->asked;
    RU_TRY(cli_keys_load(&asked->key, 1, RSAUTL_KEY_EITHER, ui, &j->keys, err));
    const ru_key *bare = ru_keys_bare(j->keys);
    if (ru_keys_next(j->keys, &ru_age_key_type, NULL) != NULL) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "is an age key, which has no OpenPGP form");
    }
    if (bare == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "gpg imports it as it is, and rsakey public writes its public half",
                            "is an OpenPGP key already");
    }
    if (!bare->is_private) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "gpg imports only a key that has signed itself",
                            "is a public key, and a private key is needed");
    }
    /* A key that was locked stays so. */
    const bool is_given = asked->pass.line_count > 0;
    if (asked->secret && (is_given || (asked->pass.ask_count > 0 && j->passphrase.length == 0))) {
        RU_TRY(cli_pass_new(&asked->pass, "--pass", &j->passphrase, err));
    }
    const bool locks = is_given || j->passphrase.length > 0;
    const ru_pgp_blueprint blueprint = {.primary = bare,
                                        .user_id = asked->user_id,
                                        .secret = asked->secret,
                                        .is_bare = true,
                                        .passphrase = locks ? &j->passphrase : NULL};
    return ru_pgp_create(&blueprint, &j->file, err);
}

static rsautl_status export_job(job *j, const rsautl_ui *ui, rsautl_error *err)
{
    const request *asked = j->asked;
    RU_TRY(ru_about(cli_input_name(asked->key), convert_to_pgp(j, ui, err), err));
    RU_TRY(asked->secret ? open_private_output(asked, &j->output, err)
                         : cli_output_open(asked->output, 0, &j->output, err));
    return deliver(&j->output, &j->file, asked->secret ? RU_ARMOR_PRIVATE_KEY : RU_ARMOR_PUBLIC_KEY,
                   err);
}

rsautl_status convert(request *asked, rsautl_error *err)
{
    job j = {.asked = asked, .asking = cli_pass_ui(&asked->pass, "--pass")};
    const rsautl_ui ui = {
        .passphrase = remember_passphrase, .warn = cli_warnings.warn, .context = &j};
    const rsautl_status status =
        asked->command == PUBLIC ? convert_to_public(&j, &ui, err) : export_job(&j, &ui, err);
    cli_output_close(&j.output);
    ru_buffer_free(&j.file);
    rsautl_keys_free(j.keys);
    ru_wipe(&j.passphrase, sizeof j.passphrase);
    return status;
}
