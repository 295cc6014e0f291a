/* The group of a new ElGamal key. */
#include "rsakey.h"

#include "common/compute.h"
#include "common/message.h"
#include "format/pgp/key/ring.h"
#include "prime/check.h"
#include "prime/number.h"
#include "stream/source.h"

#define DEFAULT_BITS 3072
#define MAKE_ONE "safeprime 3072 -o FILE makes parameters, and --bits takes a standard group"

static rsautl_status check_size(size_t bits, rsautl_status refusal, rsautl_error *err)
{
    if (bits < SOUND_BITS) {
        return RU_FAIL(err, refusal, "an ElGamal key needs a prime of at least %d bits, not %zu",
                       SOUND_BITS, bits);
    }
    return RSAUTL_OK;
}

static rsautl_status by_size(size_t bits, rsautl_group *group, rsautl_error *err)
{
    const char *name = rsautl_group_at_least(bits);
    RU_TRY(check_size(bits, RSAUTL_ERR_USAGE, err));
    if (name == NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE,
                            "make one with safeprime and give it to --params",
                            "there is no standard group of %zu bits", bits);
    }
    RU_TRY(rsautl_group_named(name, group, err));
    if (ru_number_bits(&group->p) != bits) {
        cli_warn(NULL, "there is no standard group of %zu bits; using %s", bits, name);
    }
    return RSAUTL_OK;
}

/* Chooses the first entry that is large enough, or else the last. */
static rsautl_status take_entry(void *context, const ru_params *entry, rsautl_error *err)
{
    ru_params *chosen = context;
    (void)err;
    if (ru_number_bits(&chosen->group.p) < SOUND_BITS) {
        *chosen = *entry;
        chosen->private_bits = 0; /* an ElGamal key chooses its own */
    }
    return RSAUTL_OK;
}

static void copy_number(rsautl_number *number, ru_span value)
{
    number->length = value.length;
    memcpy(number->bytes, value.data, value.length);
}

static rsautl_status take_from_ring(ru_pgp_ring *ring, ru_span file, const char *name,
                                    ru_params *chosen, rsautl_error *err)
{
    RU_TRY(ru_pgp_ring_add(ring, file, name, RSAUTL_KEY_PUBLIC, NULL, err));
    const ru_pgp_key *key = NULL;
    while ((key = ru_pgp_ring_next_key(ring, key)) != NULL) {
        if (key->kind == &ru_pgp_elgamal) {
            ru_params entry = {.has_g = true};
            copy_number(&entry.group.p, key->numbers[0]);
            copy_number(&entry.group.g, key->numbers[1]);
            RU_TRY(take_entry(chosen, &entry, err));
        }
    }
    return chosen->has_g ? RSAUTL_OK : RU_FAIL(err, RSAUTL_ERR_KEY, "holds no ElGamal key");
}

static rsautl_status take_from_file(ru_span file, const char *name, ru_params *chosen,
                                    rsautl_error *err)
{
    if (file.length > RU_PARAMS_FILE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "too large for a parameter file: the limit is %zu MiB",
                       RU_PARAMS_FILE_MAX / RU_MIB);
    }
    if (!ru_pgp_is_key_file(file)) {
        return ru_params_read(file, take_entry, chosen, err);
    }
    ru_pgp_ring *ring = NULL;
    RU_TRY(ru_pgp_ring_new(&ring, err));
    const rsautl_status status = take_from_ring(ring, file, name, chosen, err);
    ru_pgp_ring_free(ring);
    return status;
}

static rsautl_status read_params(const char *path, ru_params *chosen, rsautl_error *err)
{
    rsautl_source *source = NULL;
    ru_buffer file = {0};
    RU_TRY(cli_input_open(path, &source, err));
    rsautl_status status = ru_source_slurp(source, RU_PARAMS_FILE_MAX, &file, err);
    if (status == RSAUTL_OK) {
        status = take_from_file(ru_buffer_span(&file), cli_input_name(path), chosen, err);
    }
    ru_buffer_free(&file);
    rsautl_source_free(source);
    return status;
}

static rsautl_status from_file(const request *asked, rsautl_group *group, rsautl_error *err)
{
    ru_params params = {0};
    RU_TRY(read_params(asked->params, &params, err));
    RU_TRY(check_size(ru_number_bits(&params.group.p), RSAUTL_ERR_DATA, err));

    rsautl_pool *pool = NULL;
    ru_verdict verdict;
    RU_TRY(cli_pool_new(asked->threads, &pool, err));
    const rsautl_status status = ru_params_check(&params, pool, &verdict, err);
    rsautl_pool_free(pool);
    RU_TRY(status);
    if (verdict.flaw != NULL || !verdict.safe) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, MAKE_ONE, "an ElGamal key needs a safe prime: %s",
                            verdict.flaw != NULL ? verdict.flaw : "(p-1)/2 is not prime");
    }
    *group = params.group;
    if (!params.has_g) {
        /* Modulo a safe prime its order is p - 1 or half of that. */
        copy_number(&group->g, RU_SPAN_LITERAL("\2"));
    }
    return RSAUTL_OK;
}

rsautl_status elgamal_group(const request *asked, rsautl_group *group, rsautl_error *err)
{
    if (asked->params != NULL) {
        return ru_about(cli_input_name(asked->params), from_file(asked, group, err), err);
    }
    if (asked->group == NULL) {
        return by_size(asked->bits != 0 ? (size_t)asked->bits : DEFAULT_BITS, group, err);
    }
    RU_TRY(rsautl_group_named(asked->group, group, err));
    return check_size(ru_number_bits(&group->p), RSAUTL_ERR_USAGE, err);
}
