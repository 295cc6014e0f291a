#include "rsakey.h"

#include "base/clock.h"
#include "base/memory.h"
#include "common/compute.h"
#include "common/message.h"
#include "format/pgp/key/create.h"
#include "key/generate.h"
#include "key/save.h"

#define DEFAULT_RSA_BITS 4096

typedef struct job {
    const request *asked;
    rsautl_passphrase passphrase;
    rsautl_group group;
    cli_output output;
    rsautl_pool *pool;
    EVP_PKEY *pkey;
    ru_key *key;
    ru_buffer file;
} job;

static rsautl_status make_rsa(job *j, rsautl_error *err)
{
    const request *asked = j->asked;
    RU_TRY(cli_pool_new(asked->threads, &j->pool, err));
    const ru_rsa_request wanted = {.bits =
                                       asked->bits != 0 ? (size_t)asked->bits : DEFAULT_RSA_BITS,
                                   .primes = asked->primes != 0 ? (size_t)asked->primes : 2,
                                   .backend = asked->backend,
                                   .pool = j->pool};
    RU_TRY(ru_rsa_generate(&wanted, &j->pkey, err));
    if (wanted.bits < SOUND_BITS) {
        cli_warn(NULL, "an RSA key of %zu bits is weak: use at least %d", wanted.bits, SOUND_BITS);
    }
    if (wanted.primes > 2) {
        cli_warn(NULL,
                 "gpg cannot use a key of %zu primes, so only rsadec and rsadecmt can restore "
                 "with it",
                 wanted.primes);
    }
    return RSAUTL_OK;
}

static rsautl_status make_ed25519(job *j, rsautl_error *err)
{
    j->pkey = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    return j->pkey != NULL ? RSAUTL_OK : RU_FAIL_OPENSSL(err, "cannot make an Ed25519 key");
}

static rsautl_status write_key(job *j, rsautl_error *err)
{
    static const ru_pgp_algorithm subkeys[] = {
        [GENERATE_RSA] = 0, [GENERATE_ED25519] = RU_PGP_ECDH, [GENERATE_ELGAMAL] = RU_PGP_ELGAMAL};
    const request *asked = j->asked;
    const rsautl_passphrase *passphrase = cli_pass_wanted(&asked->pass) ? &j->passphrase : NULL;
    if (asked->command == GENERATE_AGE) {
        RU_TRY(make_age_identity(asked->post_quantum, passphrase, &j->file, err));
        return deliver(&j->output, &j->file, RU_ARMOR_NONE, err);
    }
    if (asked->format == FORMAT_PEM) {
        RU_TRY(ru_key_save_private(j->key, passphrase, &j->file, err));
        return deliver(&j->output, &j->file, RU_ARMOR_NONE, err);
    }
    const bool is_v6 = asked->format == FORMAT_PGP6;
    const ru_pgp_algorithm v6_subkey = asked->post_quantum ? RU_PGP_MLKEM768 : RU_PGP_X25519;
    const ru_pgp_blueprint blueprint = {.primary = j->key,
                                        .user_id = asked->user_id,
                                        .is_v6 = is_v6,
                                        .secret = true,
                                        .expires = asked->expires,
                                        .passphrase = passphrase,
                                        .subkey = is_v6 ? v6_subkey : subkeys[asked->command],
                                        .p = {j->group.p.bytes, j->group.p.length},
                                        .g = {j->group.g.bytes, j->group.g.length}};
    RU_TRY(ru_pgp_create(&blueprint, &j->file, err));
    return deliver(&j->output, &j->file, RU_ARMOR_PRIVATE_KEY, err);
}

static rsautl_status run_job(job *j, rsautl_error *err)
{
    const request *asked = j->asked;
    if (asked->command == GENERATE_ELGAMAL) {
        RU_TRY(elgamal_group(asked, &j->group, err));
    }
    RU_TRY(asked->post_quantum ? ru_mlkem_check(&ru_mlkem768, err) : RSAUTL_OK);
    RU_TRY(open_private_output(asked, &j->output, err));
    if (cli_pass_wanted(&asked->pass)) {
        RU_TRY(cli_pass_new(&asked->pass, "--pass", &j->passphrase, err));
    }
    const uint64_t started = ru_now();
    if (asked->command != GENERATE_AGE) {
        RU_TRY(asked->command == GENERATE_RSA ? make_rsa(j, err) : make_ed25519(j, err));
        RU_TRY(ru_key_from_pkey(j->pkey, asked->output, &j->key, err));
    }
    RU_TRY(write_key(j, err));
    cli_note("%s: %s private key, %s, made in %.3f s", asked->output,
             asked->command == GENERATE_AGE ? "age"
             : asked->format == FORMAT_PEM  ? "PKCS #8"
                                            : "OpenPGP",
             cli_pass_wanted(&asked->pass) ? "locked" : "not locked",
             (double)(ru_now() - started) / (double)RU_SECOND);
    return RSAUTL_OK;
}

rsautl_status generate(const request *asked, rsautl_error *err)
{
    job j = {.asked = asked};
    const rsautl_status status = run_job(&j, err);
    ru_buffer_free(&j.file);
    ru_key_free(j.key);
    EVP_PKEY_free(j.pkey);
    rsautl_pool_free(j.pool);
    cli_output_close(&j.output);
    ru_wipe(&j.passphrase, sizeof j.passphrase);
    return status;
}
