/*
 * crypto_mb ROUNDS BITS...
 *
 * Times RSA decryption on one thread: ours with blinding, the check of the result and OAEP, beside
 * the bare CRT operations of Intel's crypto_mb and of OpenSSL. All three get the same key and the
 * same blocks, and every result is compared with the right one. crypto_mb.sh builds and runs it.
 */
#include <alloca.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <crypto_mb/cpu_features.h>
#include <crypto_mb/rsa.h>
#include <crypto_mb/version.h>
#include <openssl/core_names.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include "key/generate.h"
#include "rsa/rsa.h"

#define LANES 8
#define BLOCK_MAX (4096 / 8)
#define ROUNDS_MAX 1000
#define CACHE_LINE 64
#define STACK_ALIGNMENT 16

/*
 * The contenders take short turns, so that a change in the machine's speed meets them all. A round
 * has 32 vectors of eight, so it includes one drawing of new blinding factors.
 */
#define TURN_BLOCKS ((size_t)32)
#define ROUND_TURNS 8

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

/* The numbers of a private key, in the order of crypto_mb's parameters. */
static const char *const crt_names[] = {
    OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_FACTOR2, OSSL_PKEY_PARAM_RSA_EXPONENT1,
    OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1};

/* One key as each contender holds it, and the blocks of a turn. */
typedef struct contest {
    int bits;
    size_t block_size;
    size_t payload_size;
    ru_key *key;
    ru_rsa *rsa;
    ru_rsa_worker *worker;
    EVP_PKEY_CTX *openssl;
    int64u crt[RU_COUNT(crt_names)][BLOCK_MAX / 2 / sizeof(int64u)]; /* little-endian */
    const mbx_RSA_Method *method;
    int8u *scratch;
    size_t stack_offset; /* where in a cache line crypto_mb's stack begins */
    uint8_t payloads[TURN_BLOCKS * BLOCK_MAX];
    uint8_t padded[TURN_BLOCKS * BLOCK_MAX];
    uint8_t blocks[TURN_BLOCKS * BLOCK_MAX];
} contest;

static rsautl_error err;

static _Noreturn void fail(const char *condition)
{
    fprintf(stderr, "crypto_mb: failed: %s %s\n", condition, err.message);
    exit(EXIT_FAILURE);
}

static void decrypt_ours(const contest *c, size_t count, uint8_t *out)
{
    ru_rsa_opening openings[TURN_BLOCKS];
    for (size_t i = 0; i < count; i++) {
        openings[i] = (ru_rsa_opening){.label_count = 1};
    }
    REQUIRE(ru_rsa_decrypt(c->worker, c->blocks, count, openings, out, &err) == RSAUTL_OK);
}

static void decrypt_crypto_mb(const contest *c, size_t count, uint8_t *out)
{
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    volatile char *const gap = alloca(1 + (frame - c->stack_offset) % CACHE_LINE);
    *gap = 0;
    for (size_t first = 0; first < count; first += LANES) {
        const int8u *from[LANES];
        int8u *to[LANES];
        const int64u *crt[RU_COUNT(crt_names)][LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            from[lane] = c->blocks + (first + lane) * c->block_size;
            to[lane] = out + (first + lane) * c->block_size;
            for (size_t i = 0; i < RU_COUNT(crt); i++) {
                crt[i][lane] = c->crt[i];
            }
        }
        REQUIRE(mbx_rsa_private_crt_mb8(from, to, crt[0], crt[1], crt[2], crt[3], crt[4], c->bits,
                                        c->method, c->scratch) == MBX_STATUS_OK);
    }
}

static void decrypt_openssl(const contest *c, size_t count, uint8_t *out)
{
    for (size_t at = 0; at < count * c->block_size; at += c->block_size) {
        size_t length = c->block_size;
        REQUIRE(EVP_PKEY_decrypt(c->openssl, out + at, &length, c->blocks + at, length) > 0);
    }
}

/* Ours comes first. OpenSSL is several times slower, so it gets fewer blocks in a turn. */
static const struct contender {
    const char *name;
    void (*decrypt)(const contest *c, size_t count, uint8_t *out);
    size_t blocks;
    bool removes_padding;
} contenders[] = {
    {"rsautl", decrypt_ours, TURN_BLOCKS, true},
    {"crypto_mb", decrypt_crypto_mb, TURN_BLOCKS, false},
    {"OpenSSL", decrypt_openssl, TURN_BLOCKS / 8, false},
};

/* OpenSSL pads and encrypts random payloads, and its bare decryption gives the padded blocks. */
static void make_blocks(contest *c)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, c->key->pkey, NULL);
    REQUIRE(context != NULL && EVP_PKEY_encrypt_init(context) > 0 &&
            EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_OAEP_PADDING) > 0 &&
            EVP_PKEY_CTX_set_rsa_oaep_md_name(context, "SHA256", NULL) > 0);
    REQUIRE(RAND_bytes(c->payloads, sizeof c->payloads) == 1);
    for (size_t i = 0; i < TURN_BLOCKS; i++) {
        size_t length = c->block_size;
        REQUIRE(EVP_PKEY_encrypt(context, c->blocks + i * c->block_size, &length,
                                 c->payloads + i * c->payload_size, c->payload_size) > 0);
    }
    EVP_PKEY_CTX_free(context);
    decrypt_openssl(c, TURN_BLOCKS, c->padded);
}

static void set_up(contest *c, int bits)
{
    *c = (contest){.bits = bits, .method = mbx_RSA_private_crt_Method(bits)};
    if (c->method == NULL) {
        fail("crypto_mb takes keys of 1024, 2048, 3072 or 4096 bits");
    }
    EVP_PKEY *pkey = NULL;
    const ru_rsa_request request = {.bits = (size_t)bits, .primes = 2};
    REQUIRE(ru_rsa_generate(&request, &pkey, &err) == RSAUTL_OK);
    REQUIRE(ru_key_from_pkey(pkey, "a new key", &c->key, &err) == RSAUTL_OK);
    REQUIRE(ru_rsa_new(c->key, RU_RSA_SHA256, RU_RSA_DECRYPT, RSAUTL_BACKEND_AVX512, &c->rsa,
                       &err) == RSAUTL_OK);
    REQUIRE(ru_rsa_worker_new(c->rsa, &c->worker, &err) == RSAUTL_OK);
    c->block_size = ru_rsa_block_size(c->rsa);
    c->payload_size = ru_rsa_payload_size(c->rsa);

    c->openssl = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);
    REQUIRE(c->openssl != NULL && EVP_PKEY_decrypt_init(c->openssl) > 0 &&
            EVP_PKEY_CTX_set_rsa_padding(c->openssl, RSA_NO_PADDING) > 0);

    c->scratch = malloc((size_t)mbx_RSA_Method_BufSize(c->method));
    REQUIRE(c->scratch != NULL);
    for (size_t i = 0; i < RU_COUNT(crt_names); i++) {
        OSSL_PARAM params[] = {OSSL_PARAM_BN(crt_names[i], c->crt[i], sizeof c->crt[i]),
                               OSSL_PARAM_END};
        REQUIRE(EVP_PKEY_get_params(pkey, params) == 1);
    }
    EVP_PKEY_free(pkey);
    make_blocks(c);
}

static void tear_down(const contest *c)
{
    free(c->scratch);
    EVP_PKEY_CTX_free(c->openssl);
    ru_rsa_worker_free(c->worker);
    ru_rsa_free(c->rsa);
    ru_key_free(c->key);
}

static double cpu_seconds(void)
{
    struct timespec now;
    REQUIRE(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Gives the seconds that a block took. */
static double take_turn(const contest *c, const struct contender *who)
{
    uint8_t out[TURN_BLOCKS * BLOCK_MAX] = {0};
    const double start = cpu_seconds();
    who->decrypt(c, who->blocks, out);
    const double seconds = cpu_seconds() - start;
    REQUIRE(who->removes_padding ? memcmp(out, c->payloads, who->blocks * c->payload_size) == 0
                                 : memcmp(out, c->padded, who->blocks * c->block_size) == 0);
    return seconds / (double)who->blocks;
}

/*
 * crypto_mb keeps vectors on a stack that it does not align. That can cost it a third of its speed,
 * so it gets the offset that suits it best.
 */
static void choose_stack_offset(contest *c)
{
    const struct contender one_vector = {.decrypt = decrypt_crypto_mb, .blocks = LANES};
    double least = HUGE_VAL;
    size_t best = 0;
    for (size_t trial = 0; trial < 64; trial++) {
        c->stack_offset = trial * STACK_ALIGNMENT % CACHE_LINE;
        const double seconds = take_turn(c, &one_vector);
        if (seconds < least) {
            least = seconds;
            best = c->stack_offset;
        }
    }
    c->stack_offset = best;
}

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Prints each contender's median rate, and the quartiles of our rate as a multiple of it. */
static void race(const contest *c, size_t rounds)
{
    static double rates[RU_COUNT(contenders)][ROUNDS_MAX];
    static double multiples[RU_COUNT(contenders)][ROUNDS_MAX];
    for (size_t round = 0; round < rounds; round++) {
        double seconds[RU_COUNT(contenders)] = {0};
        for (size_t turn = 0; turn < ROUND_TURNS; turn++) {
            for (size_t i = 0; i < RU_COUNT(contenders); i++) {
                seconds[i] += take_turn(c, &contenders[i]);
            }
        }
        for (size_t i = 0; i < RU_COUNT(contenders); i++) {
            rates[i][round] = ROUND_TURNS / seconds[i];
            multiples[i][round] = seconds[i] / seconds[0];
        }
    }
    for (size_t i = 0; i < RU_COUNT(contenders); i++) {
        qsort(rates[i], rounds, sizeof rates[i][0], compare);
        qsort(multiples[i], rounds, sizeof multiples[i][0], compare);
        printf("%5d  %-10s %9.0f %8.2fx %8.2f to %.2f\n", c->bits, contenders[i].name,
               rates[i][rounds / 2], multiples[i][rounds / 2], multiples[i][rounds / 4],
               multiples[i][rounds - 1 - rounds / 4]);
    }
}

static int number(const char *text, int max)
{
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end != '\0' || value < 1 || value > max) {
        fprintf(stderr, "crypto_mb: '%s' is not a number from 1 to %d\n", text, max);
        exit(EXIT_FAILURE);
    }
    return (int)value;
}

int main(int argc, char **argv)
{
    static contest c;
    REQUIRE(argc > 2);
    const size_t rounds = (size_t)number(argv[1], ROUNDS_MAX);
    if (mbx_get_algo_info(MBX_ALGO_RSA_2K) == 0) {
        fail("crypto_mb cannot run on this processor");
    }
    printf("%s, %s, %zu rounds\n\n", mbx_getversion()->strVersion, OpenSSL_version(OPENSSL_VERSION),
           rounds);
    printf("%5s  %-10s %9s %9s %16s\n", "bits", "", "blocks/s", "we are", "quartiles");
    for (int i = 2; i < argc; i++) {
        set_up(&c, number(argv[i], 8 * BLOCK_MAX));
        choose_stack_offset(&c);
        race(&c, rounds);
        tear_down(&c);
    }
    return EXIT_SUCCESS;
}
