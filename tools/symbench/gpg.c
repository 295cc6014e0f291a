/* symbench gpg: the installed gpg on each OpenPGP cipher, beside our own code on the same work. */
#include <errno.h>

#include "base/cursor.h"
#include "symbench/gnupg.h"
#include "symbench/message.h"
#include "symbench/narrow.h"
#include "symbench/suites.h"
#include "symbench/workload.h"

/* The first that writes OCB, and that must be told to allow 64-bit blocks. */
#define OCB_VERSION "2.3"

enum {
    OUR_FIRST_ROW = 2,
    /* The versions of the packet that starts a message to a passphrase. */
    PASSPHRASE_PACKET_CFB = 4,
    PASSPHRASE_PACKET_OCB = 5
};

typedef struct gpg_job {
    bench_job base;
    bench_recipe recipe;
    gpgme_ctx_t context;
} gpg_job;

typedef struct gpg_state {
    const char *path;
    bench_choice ciphers;
    bench_keys keys;
} gpg_state;

static gpg_state state;

static ssize_t append(void *buffer, const void *data, size_t length)
{
    ru_buffer_put(buffer, data, length);
    errno = ENOMEM;
    return ((ru_buffer *)buffer)->failed ? -1 : (ssize_t)length;
}

static rsautl_status run_gpg(const gpg_job *job, ru_direction direction, ru_span from,
                             ru_buffer *to, bench_trial *trial, rsautl_error *err)
{
    static struct gpgme_data_cbs callbacks = {.write = append};
    gpgme_data_t in = NULL;
    gpgme_data_t out = NULL;
    gpgme_error_t code = gpgme_data_new_from_mem(&in, (const char *)from.data, from.length, 0);
    if (code == 0) {
        code = gpgme_data_new_from_cbs(&out, &callbacks, to);
    }
    if (code == 0) {
        bench_start(trial);
        code = direction == RU_ENCRYPT
                   ? gpgme_op_encrypt(job->context, NULL, GPGME_ENCRYPT_NO_COMPRESS, in, out)
                   : gpgme_op_decrypt(job->context, in, out);
        bench_stop(trial, direction);
    }
    gpgme_data_release(in);
    gpgme_data_release(out);
    /* gpgme reports success for a gpg that quits at once, as over a cipher that it lacks. */
    if (code == 0 && to->length == 0) {
        code = gpgme_error(GPG_ERR_NO_DATA);
    }
    return bench_gnupg_check(code, bench_directions[direction], err);
}

/* A number under the wrong name would be worse than none. */
static rsautl_status check_algorithms(const gpg_job *job, ru_span message, rsautl_error *err)
{
    ru_cursor cursor = ru_cursor_over(message);
    ru_cursor_be16(&cursor);
    const uint8_t version = ru_cursor_u8(&cursor);
    if (version !=
            (job->recipe.mode == RSAUTL_MODE_OCB ? PASSPHRASE_PACKET_OCB : PASSPHRASE_PACKET_CFB) ||
        ru_cursor_u8(&cursor) != job->recipe.cipher->id) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM,
                       "gpg did not use the cipher and mode it was told to");
    }
    return RSAUTL_OK;
}

static rsautl_status run(bench *b, bench_job *base, bench_trial *trial, rsautl_error *err)
{
    const gpg_job *job = (gpg_job *)base;
    const size_t length = (size_t)trial->size;
    ru_span plain;
    RU_TRY(bench_prepare(b, length, bench_pgp_room(length), &plain, err));
    RU_TRY(run_gpg(job, RU_ENCRYPT, plain, &b->sealed, trial, err));
    RU_TRY(check_algorithms(job, ru_buffer_span(&b->sealed), err));
    RU_TRY(run_gpg(job, RU_DECRYPT, ru_buffer_span(&b->sealed), &b->opened, trial, err));
    RU_TRY(bench_check_same(plain, ru_buffer_span(&b->opened), err));
    return bench_pgp_round_trip(b, base, &state.keys, &job->recipe, trial, OUR_FIRST_ROW, err);
}

static rsautl_status plan_cipher(bench *b, const ru_cipher_info *cipher, rsautl_error *err)
{
    static const char *const variants[] = {"gpg,encrypt", "gpg,decrypt", "rsautl,encrypt",
                                           "rsautl,decrypt", NULL};
    const bool is_recent = strverscmp(bench_gnupg_version(), OCB_VERSION) >= 0;
    const bool is_wide = cipher->block_size == RU_CIPHER_BLOCK_MAX;
    char configuration[64];
    snprintf(configuration, sizeof configuration, "cipher-algo S%d\n%s", (int)cipher->id,
             !is_recent ? ""
             : is_wide  ? "force-aead\n"
                        : "allow-old-cipher-algos\n");
    gpg_job job = {.base = {.run = run, .warm_size = RU_MIB, .variants = variants},
                   .recipe = {.cipher = cipher,
                              .mode = is_recent && is_wide ? RSAUTL_MODE_OCB : RSAUTL_MODE_CFB}};
    RU_TRY(bench_gnupg_home(configuration, &job.context, err));
    return bench_add(b, &job.base, sizeof job, err, "%s,%s", cipher->name,
                     bench_mode_name(job.recipe.mode));
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    RU_TRY(bench_gnupg_start(state.path, err));
    RU_TRY(bench_keys_pgp(NULL, NULL, &state.keys, err));
    for (size_t i = 0; ru_cipher_at(i) != NULL; i++) {
        if (bench_chosen(&state.ciphers, i)) {
            RU_TRY(plan_cipher(b, ru_cipher_at(i), err));
        }
    }
    bench_note(b, "gpg %s is timed from its start to its exit, with gpgme's pipes.",
               bench_gnupg_version());
    bench_note(b, "rsautl runs in this process, on %zu thread%s.", b->threads,
               b->threads == 1 ? "" : "s");
    return RSAUTL_OK;
}

static void clear(void)
{
    bench_gnupg_stop();
    bench_keys_free(&state.keys);
}

const bench_suite *bench_gpg_suite(void)
{
    static const cli_option options[] = {
        {0, "cipher", "LIST", bench_set_cipher, offsetof(gpg_state, ciphers), "only these ciphers"},
        {0, "gpg", "PATH", cli_set_text, offsetof(gpg_state, path), "run this gpg"},
        {0}};
    static const bench_suite suite = {
        .title = "OpenPGP without compression: gpg and rsautl",
        .usage = "Usage: symbench gpg [OPTION...]\n"
                 "Times gpg on each OpenPGP cipher, beside rsautl on the same data in the same\n"
                 "mode. Your own keys and settings are not used.\n",
        .examples = "  symbench gpg\n"
                    "  symbench gpg --cipher aes256 --size 256M --gpg /usr/local/bin/gpg\n",
        .options = options,
        .options_target = &state,
        .labels = {"cipher", "mode", "tool", "direction"},
        .runs = 5,
        .budget = 45,
        .trial_time = 500 * RU_MILLISECOND,
        .size_max = 1024 * RU_MIB,
        .growth = 1,
        .plan = plan,
        .clear = clear};
    state.ciphers.names = bench_pgp_cipher_names();
    return &suite;
}
