#include "request.h"

#include <math.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <strings.h>

#include "base/bytes.h"
#include "common/compute.h"
#include "common/message.h"
#include "common/values.h"
#include "prime/search.h"

#define COUNT_MAX 1000000
#define PARAMETER_BITS_MIN 512
#define SOUND_BITS 2048

void warn_if_small(const char *subject, size_t bits)
{
    if (bits < SOUND_BITS) {
        cli_warn(subject, "parameters of %zu bits are weak: use at least %d", bits, SOUND_BITS);
    }
}

static rsautl_status set_count(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_number(text, 1, COUNT_MAX, field, err);
}

static rsautl_status set_kind(void *field, const char *text, rsautl_error *err)
{
    static const char *const names[] = {"safe", "limlee", "schnorr"};
    size_t index = 0;
    RU_TRY(cli_parse_choice(text, names, RU_COUNT(names), &index, err));
    *(rsautl_prime_kind *)field = (rsautl_prime_kind)index;
    return RSAUTL_OK;
}

static rsautl_status set_format(void *field, const char *text, rsautl_error *err)
{
    static const char *const names[] = {"pem", "hex", "dec", "moduli"};
    size_t index = 0;
    RU_TRY(cli_parse_choice(text, names, RU_COUNT(names), &index, err));
    *(rsautl_group_format *)field = (rsautl_group_format)index;
    return RSAUTL_OK;
}

static rsautl_status set_seed(void *field, const char *text, rsautl_error *err)
{
    seed *out = field;
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    const size_t length = strlen(digits);
    char even[2 * SEED_MAX + 1];
    snprintf(even, sizeof even, "%s%s", length % 2 == 1 ? "0" : "", digits);
    if (length == 0 || length >= sizeof even ||
        !OPENSSL_hexstr2buf_ex(out->bytes, sizeof out->bytes, &out->length, even, '\0')) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "expected 1 to %d hexadecimal digits", 2 * SEED_MAX);
    }
    return RSAUTL_OK;
}

static rsautl_status set_timeout(void *field, const char *text, rsautl_error *err)
{
    double seconds = 0;
    RU_TRY(cli_parse_decimal(text, &seconds, err));
    *(uint64_t *)field = (uint64_t)ceil(seconds * 1000);
    return RSAUTL_OK;
}

#define FIELD(name) offsetof(request, name)

static const cli_option output_options[] = {
    {'o', "output", "FILE", cli_set_text, FIELD(output), "write FILE, whole or not at all"},
    {'f', "format", "NAME", set_format, FIELD(format), "pem (default), hex, dec or moduli"},
    {0},
};

static const cli_option search_options[] = {
    {'n', "count", "N", set_count, FIELD(count), "find N primes of each size"},
    {0, "kind", "NAME", set_kind, FIELD(kind), "safe (default), limlee or schnorr"},
    {0, "seed", "HEX", set_seed, FIELD(seed), "give the same primes on every run"},
    {0, "timeout", "SECONDS", set_timeout, FIELD(timeout),
     "stop after this time and exit 6; a search for one\nunseeded safe prime gives an RFC 3526 "
     "group instead"},
    {0, "no-fallback", NULL, cli_set_flag, FIELD(no_fallback), "always exit 6 when time runs out"},
    {0, "keep-partial", NULL, cli_set_flag, FIELD(keep_partial),
     "when time runs out, write the primes found so far,\nand still exit 6"},
    {0, "profile", NULL, cli_set_flag, FIELD(profile),
     "show the time and candidates of each phase"},
    {0},
};

static const cli_option other_options[] = {
    {0, "group", "NAME", cli_set_text, FIELD(group), "write a group of RFC 3526 or RFC 7919"},
    {0, "list-groups", NULL, cli_set_flag, FIELD(list_groups), "list their names"},
    {0, "check", "FILE", cli_set_text, FIELD(check),
     "test PEM or DER parameters, a moduli file or\nnumbers; exit 1 if one is bad"},
    {0},
};

static rsautl_status take_size(void *context, const char *item, rsautl_error *err)
{
    request *asked = context;
    uint64_t bits = 0;
    RU_TRY(cli_parse_number(item, 64, RSAUTL_PRIME_BITS_MAX, &bits, err));
    RU_TRY(ru_prime_check_size(asked->kind, (size_t)bits, err));
    if (bits < PARAMETER_BITS_MIN && is_for_parameters(asked)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "a smaller prime needs --format hex or dec",
                            "parameters have at least %d bits", PARAMETER_BITS_MIN);
    }
    if (asked->size_count == SIZES_MAX) {
        return CLI_FAIL_USAGE(err, "more than %d sizes", SIZES_MAX);
    }
    asked->sizes[asked->size_count++] = (size_t)bits;
    return RSAUTL_OK;
}

static rsautl_status check_combination(const request *asked, bool searches, rsautl_error *err)
{
    if (searches + (asked->group != NULL) + asked->list_groups + (asked->check != NULL) != 1) {
        return CLI_FAIL_USAGE(err, "give one of BITS, --group, --list-groups and --check");
    }
    if (!searches && (asked->count != 1 || asked->kind != RSAUTL_PRIME_SAFE || asked->profile ||
                      asked->seed.length > 0 || asked->timeout != RSAUTL_WAIT_FOREVER)) {
        return CLI_FAIL_USAGE(err, "-n, --kind, --seed, --timeout and --profile go with BITS only");
    }
    if (asked->keep_partial && asked->timeout == RSAUTL_WAIT_FOREVER) {
        return CLI_FAIL_USAGE(err, "--keep-partial goes with --timeout only");
    }
    if (!searches && asked->group == NULL &&
        (asked->output != NULL || asked->format != RSAUTL_GROUP_PEM)) {
        return CLI_FAIL_USAGE(err, "-o and --format go with BITS or --group only");
    }
    if (asked->format == RSAUTL_GROUP_MODULI && asked->kind != RSAUTL_PRIME_SAFE) {
        return CLI_FAIL_USAGE(err, "a moduli file holds safe primes only");
    }
    return RSAUTL_OK;
}

rsautl_status parse_request(int argc, char **argv, request *asked, rsautl_error *err)
{
    *asked = (request){.count = 1, .timeout = RSAUTL_WAIT_FOREVER};
    const cli_group groups[] = {
        {"Output", output_options, asked},
        {"Searching", search_options, asked},
        {NULL, cli_jobs_options, &asked->threads},
        {NULL, cli_backend_options, &asked->backend},
        {"Instead of a search", other_options, asked},
        {0},
    };
    const cli_syntax syntax = {
        .usage = "Usage: safeprime [OPTION...] BITS[,BITS...]\n"
                 "       safeprime --group NAME | --list-groups | --check FILE\n"
                 "Makes or checks Diffie-Hellman and ElGamal parameters of up to 16384 bits.\n",
        .groups = groups,
        .examples = "  safeprime 2048 -o dhparam.pem\n"
                    "  safeprime 3072,4096 -n 20 --format moduli -o moduli\n"
                    "  safeprime 4096 --timeout 30 -o dhparam.pem\n"
                    "  safeprime --group ffdhe3072\n"
                    "  safeprime --check dhparam.pem\n",
    };
    cli_operands operands;
    RU_TRY(cli_parse(&syntax, argc, argv, &operands, err));
    RU_TRY(check_combination(asked, operands.count > 0, err));
    for (size_t i = 0; i < operands.count; i++) {
        RU_TRY(ru_about("BITS", cli_parse_items(operands.words[i], take_size, asked, err), err));
    }
    return RSAUTL_OK;
}
