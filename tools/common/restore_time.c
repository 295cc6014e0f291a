#include "common/restore_time.h"

#include <stdlib.h>

#include "base/clock.h"
#include "common/message.h"
#include "common/progress.h"
#include "key/set.h"
#include "modexp/modexp.h"

#define OAEP_OVERHEAD 66 /* bytes of each block, with SHA-256 */
#define GIGABYTE 1e9

static rsautl_status time_batch(ru_mod *mod, size_t lanes, size_t length, uint8_t *numbers,
                                double *seconds, rsautl_error *err)
{
    memset(numbers, 0xFB, length);
    const ru_numbers number = ru_shared(numbers, length);
    RU_TRY(ru_mod_set(mod, 1, number, err));
    /* In CPU time, since the workers are busy encrypting meanwhile. */
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    RU_TRY(ru_mod_pow(mod, lanes, numbers, ru_shared(numbers, length - 1), number, err));
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    *seconds = (double)(end.tv_sec - start.tv_sec) +
               (double)(end.tv_nsec - start.tv_nsec) / (double)RU_SECOND;
    return RSAUTL_OK;
}

/* The private key is elsewhere, so this times what it would do: two powers of half its size. */
static rsautl_status time_block(size_t block_size, double *seconds, rsautl_error *err)
{
    const ru_backend *backend = NULL;
    ru_mod *mod = NULL;
    RU_TRY(ru_backend_get(RSAUTL_BACKEND_AUTO, &backend, err));
    RU_TRY(ru_mod_new(backend, block_size / 2, &mod, err));
    const size_t lanes = backend->lanes;
    uint8_t *numbers = calloc(lanes, block_size / 2);
    const rsautl_status status = numbers != NULL
                                     ? time_batch(mod, lanes, block_size / 2, numbers, seconds, err)
                                     : RU_FAIL_MEMORY(err);
    *seconds *= 2 / (double)lanes;
    free(numbers);
    ru_mod_free(mod);
    return status;
}

void cli_warn_of_restore_time(const rsautl_encrypt_options *options, uint64_t length)
{
    static const char advice[] = "-f pgp restores at the speed of the disk; -f rsa keeps this "
                                 "format without the warning";
    const size_t block_size = ru_div_up(ru_keys_bare(options->recipients)->bits, 8);
    double seconds = 0;
    rsautl_error ignored;
    if (time_block(block_size, &seconds, &ignored) != RSAUTL_OK) {
        cli_warn(NULL, "the format rsa is slow to restore; %s", advice);
        return;
    }
    const bool is_known = length != RSAUTL_LENGTH_UNKNOWN;
    const double bytes = is_known ? (double)length : GIGABYTE;
    const double blocks = bytes / (double)(block_size - OAEP_OVERHEAD);
    cli_warn(NULL, "in the format rsa, restoring %s %s takes %s %s on this machine",
             is_known ? "these" : "every", cli_bytes_text(bytes).text,
             options->compression > 0 ? "up to" : "about",
             cli_duration_text(blocks * seconds / (double)rsautl_cpu_count()).text);
    cli_warn(NULL, "%s", advice);
}
