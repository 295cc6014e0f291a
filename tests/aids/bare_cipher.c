/*
 * The plainest libgcrypt loop, for bench/ciphers.sh: prints the median MB/s at which it encrypts
 * from one buffer to another, 64 KiB to a tag.
 *
 * usage: bare_cipher CIPHER ocb|gcm MEBIBYTES RUNS
 */
#include <gcrypt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "symbench/stats.h"

#define CHUNK (64 * RU_KIB)
#define RUNS_MAX 100

static bool encrypt_all(gcry_cipher_hd_t cipher, uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t at = 0; at < size; at += CHUNK) {
        uint8_t nonce[12] = {0};
        uint8_t tag[16];
        ru_store_be(nonce, at, 8);
        if (gcry_cipher_setiv(cipher, nonce, sizeof nonce) || gcry_cipher_final(cipher) ||
            gcry_cipher_encrypt(cipher, to + at, CHUNK, from + at, CHUNK) ||
            gcry_cipher_gettag(cipher, tag, sizeof tag)) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    const size_t size = argc == 5 ? strtoul(argv[3], NULL, 10) * RU_MIB : 0;
    const size_t runs = argc == 5 ? strtoul(argv[4], NULL, 10) : 0;
    if (size == 0 || runs == 0 || runs > RUNS_MAX || gcry_check_version(NULL) == NULL) {
        return 2;
    }
    const int algorithm = gcry_cipher_map_name(argv[1]);
    const int mode = strcmp(argv[2], "ocb") == 0 ? GCRY_CIPHER_MODE_OCB : GCRY_CIPHER_MODE_GCM;
    const uint8_t key[32] = {1, 2, 3};
    uint8_t *memory = malloc(2 * size);
    gcry_cipher_hd_t cipher = NULL;
    bool good = memory != NULL && gcry_cipher_open(&cipher, algorithm, mode, 0) == 0 &&
                gcry_cipher_setkey(cipher, key, gcry_cipher_get_algo_keylen(algorithm)) == 0;
    double rates[RUNS_MAX];
    for (size_t run = 0; good && run < runs; run++) {
        memset(memory, 1, 2 * size);
        const uint64_t started = ru_now();
        good = encrypt_all(cipher, memory + size, memory, size);
        rates[run] = (double)size * 1e3 / (double)(ru_now() - started);
    }
    if (good) {
        printf("%.0f\n", bench_stats_of(rates, runs).median);
    }
    gcry_cipher_close(cipher);
    free(memory);
    return !good;
}
