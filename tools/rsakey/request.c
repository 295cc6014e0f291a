#include "rsakey.h"

#include "common/compute.h"
#include "common/values.h"
#include "format/pgp/key/create.h"

#define FIELD(name) offsetof(request, name)
#define FOR(command) (1U << (command))
#define GENERATING (FOR(GENERATE_RSA) | FOR(GENERATE_ED25519) | FOR(GENERATE_ELGAMAL))
#define GENERATING_ANY (GENERATING | FOR(GENERATE_AGE))
#define EDITING (FOR(PASSWD) | FOR(EXTEND))
#define READING (FOR(PUBLIC) | FOR(EXPORT) | FOR(INFO) | EDITING)

static const char *const command_names[] = {[GENERATE_RSA] = "generate rsa",
                                            [GENERATE_ED25519] = "generate ed25519",
                                            [GENERATE_ELGAMAL] = "generate elgamal",
                                            [GENERATE_AGE] = "generate age",
                                            [PUBLIC] = "public",
                                            [EXPORT] = "export",
                                            [INFO] = "info",
                                            [PASSWD] = "passwd",
                                            [EXTEND] = "extend"};

static rsautl_status set_bits(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_number(text, RU_RSA_BITS_MIN, RU_RSA_BITS_MAX, field, err);
}

static rsautl_status set_primes(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_number(text, 2, 4, field, err);
}

static rsautl_status set_format(void *field, const char *text, rsautl_error *err)
{
    static const char *const names[] = {
        [FORMAT_PEM] = "pem", [FORMAT_PGP] = "pgp", [FORMAT_PGP6] = "pgp6"};
    size_t index = 0;
    RU_TRY(cli_parse_choice(text, names, RU_COUNT(names), &index, err));
    *(key_format *)field = (key_format)index;
    return RSAUTL_OK;
}

static rsautl_status set_user_id(void *field, const char *text, rsautl_error *err)
{
    RU_TRY(cli_set_text(field, text, err));
    return ru_pgp_check_user_id(text, err);
}

static rsautl_status set_new_pass(void *field, const char *text, rsautl_error *err)
{
    request *asked = field;
    if (asked->removes_passphrase || cli_pass_wanted(&asked->new_pass)) {
        return CLI_FAIL_USAGE(err, "is given twice");
    }
    asked->removes_passphrase = strcmp(text, "none") == 0;
    return asked->removes_passphrase ? RSAUTL_OK : cli_set_pass(&asked->new_pass, text, err);
}

static const cli_option file_options[] = {
    {'k', "key", "FILE", cli_set_text, FIELD(key), "the key to read; the -k may be left out"},
    {'o', "output", "FILE", cli_set_text, FIELD(output), "write FILE, whole or not at all"},
    {0, "force", NULL, cli_set_flag, FIELD(force), "let a private key replace an existing file"},
    {0, "pass", "SPEC", cli_set_pass, FIELD(pass),
     "file:PATH, env:NAME, fd:N or ask; unlocks the key\nthat is read and locks the one that is "
     "written"},
    {0, "new-pass", "SPEC", set_new_pass, 0,
     "for passwd: the new passphrase, or none to remove it"},
    {0},
};

static const cli_option pgp_options[] = {
    {0, "uid", "TEXT", set_user_id, FIELD(user_id), "the key's user ID, such as its purpose"},
    {0, "expires", "WHEN", set_expiry, FIELD(expires),
     "for generate and extend: a date such as 2030-12-31,\na time such as 90d, 8w, 18m or 2y, or "
     "never"},
    {0, "secret", NULL, cli_set_flag, FIELD(secret), "export the private key too"},
    {0},
};

static const cli_option generate_options[] = {
    {'f', "format", "NAME", set_format, FIELD(format),
     "pem (default), pgp, or for ed25519 pgp6: a key\nof RFC 9580, which Sequoia uses and gpg does "
     "not"},
    {0, "pq", NULL, cli_set_flag, FIELD(post_quantum),
     "for age, or with pgp6: ML-KEM-768+X25519, which\nis post-quantum"},
    {'b', "bits", "N", set_bits, FIELD(bits), "default 4096 for rsa, 3072 for elgamal"},
    {0, "primes", "N", set_primes, FIELD(primes),
     "2 (default) to 4 for rsa: more decrypt faster, but\ngpg cannot use such a key"},
    {0, "group", "NAME", cli_set_text, FIELD(group), "for elgamal; see safeprime --list-groups"},
    {0, "params", "FILE", cli_set_text, FIELD(params),
     "for elgamal: the safe prime of a parameter file or\nof another ElGamal key"},
    {0},
};

static rsautl_status read_command(const cli_operands *operands, request *asked, rsautl_error *err)
{
    static const char *const verbs[] = {"generate", [PUBLIC] = "public", "export", "info", "passwd",
                                        "extend"};
    static const char *const kinds[] = {"rsa", "ed25519", "elgamal", "age"};
    if (operands->count == 0) {
        return CLI_FAIL_USAGE(err,
                              "give a command: generate, public, export, info, passwd or extend");
    }
    size_t index = 0;
    size_t used = 1;
    RU_TRY(cli_parse_choice(operands->words[0], verbs, RU_COUNT(verbs), &index, err));
    if (index < PUBLIC) {
        if (operands->count == 1) {
            return CLI_FAIL_USAGE(err, "say what to generate: rsa, ed25519, elgamal or age");
        }
        RU_TRY(cli_parse_choice(operands->words[used++], kinds, RU_COUNT(kinds), &index, err));
    }
    if (index >= PUBLIC && operands->count > used && asked->key == NULL) {
        RU_TRY(cli_set_text(&asked->key, operands->words[used++], err));
    }
    if (operands->count > used) {
        return CLI_FAIL_USAGE(err, "unexpected argument '%s'", operands->words[used]);
    }
    asked->command = (command)index;
    return RSAUTL_OK;
}

static rsautl_status check_options(const request *asked, rsautl_error *err)
{
    const unsigned named = asked->format == FORMAT_PGP ? GENERATING : FOR(GENERATE_ELGAMAL);
    const struct {
        const char *name;
        bool given;
        unsigned allowed;
        unsigned needed;
    } rules[] = {
        {"--primes", asked->primes != 0, FOR(GENERATE_RSA), 0},
        {"--bits", asked->bits != 0, FOR(GENERATE_RSA) | FOR(GENERATE_ELGAMAL), 0},
        {"--group", asked->group != NULL, FOR(GENERATE_ELGAMAL), 0},
        {"--params", asked->params != NULL, FOR(GENERATE_ELGAMAL), 0},
        {"--format", asked->format != FORMAT_DEFAULT, GENERATING, 0},
        {"--pq", asked->post_quantum, FOR(GENERATE_ED25519) | FOR(GENERATE_AGE), 0},
        {"--secret", asked->secret, FOR(EXPORT), 0},
        {"-k KEY", asked->key != NULL, READING, READING},
        {"-o FILE", asked->output != NULL, ~FOR(INFO), GENERATING_ANY | EDITING},
        {"--new-pass SPEC", asked->removes_passphrase || cli_pass_wanted(&asked->new_pass),
         FOR(PASSWD), FOR(PASSWD)},
        {"--expires WHEN", asked->expires != 0, GENERATING | FOR(EXTEND), FOR(EXTEND)},
        {"--uid TEXT", asked->user_id != NULL, GENERATING | FOR(EXPORT), named | FOR(EXPORT)},
    };
    const char *name = command_names[asked->command];
    for (size_t i = 0; i < RU_COUNT(rules); i++) {
        if (rules[i].given && (rules[i].allowed & FOR(asked->command)) == 0) {
            return CLI_FAIL_USAGE(err, "%s does not take %s", name, rules[i].name);
        }
        if (!rules[i].given && (rules[i].needed & FOR(asked->command)) != 0) {
            return CLI_FAIL_USAGE(err, "%s needs %s", name, rules[i].name);
        }
    }
    return RSAUTL_OK;
}

static rsautl_status settle_generation(request *asked, rsautl_error *err)
{
    const bool elgamal = asked->command == GENERATE_ELGAMAL;
    if (asked->format == FORMAT_DEFAULT) {
        asked->format = elgamal ? FORMAT_PGP : FORMAT_PEM;
    }
    if (elgamal && asked->format == FORMAT_PEM) {
        return CLI_FAIL_USAGE(err, "an ElGamal key is always OpenPGP");
    }
    if (asked->format == FORMAT_PGP6 && asked->command != GENERATE_ED25519) {
        return CLI_FAIL_USAGE(err, "--format pgp6 goes only with generate ed25519");
    }
    if (asked->post_quantum && asked->format != FORMAT_PGP6) {
        return CLI_FAIL_USAGE(err, "--pq needs --format pgp6");
    }
    if ((asked->bits != 0) + (asked->group != NULL) + (asked->params != NULL) > 1) {
        return CLI_FAIL_USAGE(err, "give only one of --bits, --group and --params");
    }
    if (asked->format == FORMAT_PEM && asked->user_id != NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "add --format pgp, or leave out --uid",
                            "a PEM key has no user ID");
    }
    if (asked->format == FORMAT_PEM && asked->expires != 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "add --format pgp, or leave out --expires",
                            "a PEM key cannot expire");
    }
    if (asked->format == FORMAT_PGP && asked->primes > 2) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "more primes need --format pem",
                            "an OpenPGP key holds only two primes");
    }
    return RSAUTL_OK;
}

rsautl_status parse_request(int argc, char **argv, request *asked, rsautl_error *err)
{
    const cli_group groups[] = {
        {"Files", file_options, asked},
        {"OpenPGP", pgp_options, asked},
        {"Generating", generate_options, asked},
        {NULL, cli_jobs_options, &asked->threads},
        {NULL, cli_backend_options, &asked->backend},
        {0},
    };
    const cli_syntax syntax = {
        .usage = "Usage: rsakey generate rsa|ed25519|elgamal|age [OPTION...] -o KEY\n"
                 "       rsakey public -k KEY [-o FILE]\n"
                 "       rsakey export -k KEY --uid TEXT [--secret] [-o FILE]\n"
                 "       rsakey info -k KEY\n"
                 "       rsakey passwd -k KEY [--pass OLD] --new-pass NEW -o FILE\n"
                 "       rsakey extend -k KEY --expires WHEN -o FILE\n"
                 "Makes a private key, writes a key's public half, turns a PEM key into one that\n"
                 "gpg imports, describes a key, or changes its passphrase or its expiry.\n",
        .groups = groups,
        .examples = "  rsakey generate rsa --pass ask -o private.pem\n"
                    "  rsakey public -k private.pem -o public.pem\n"
                    "  rsakey generate ed25519 --format pgp --uid backup -o backup.asc\n"
                    "  rsakey generate age --pq -o identity.txt\n"
                    "  rsakey export -k private.pem --uid backup --secret | gpg --import\n"
                    "  rsakey info -k backup.asc\n"
                    "  rsakey passwd -k private.pem --new-pass ask -o relocked.pem\n"
                    "  rsakey extend -k backup.asc --expires 2y -o extended.asc\n",
    };
    cli_operands operands;
    RU_TRY(cli_parse(&syntax, argc, argv, &operands, err));
    RU_TRY(read_command(&operands, asked, err));
    RU_TRY(check_options(asked, err));
    return (FOR(asked->command) & GENERATING) != 0 ? settle_generation(asked, err) : RSAUTL_OK;
}
