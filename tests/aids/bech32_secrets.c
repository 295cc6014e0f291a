/*
 * For valgrind: writes a secret in Bech32 and reads it back. Last, this branches on the result,
 * which valgrind must report.
 */
#include <stdio.h>

#include "base/ct.h"
#include "format/age/bech32.h"
#include "support/unit.h"

int main(void)
{
    uint8_t secret[32];
    test_random_fill(&(test_rng){1}, secret, sizeof secret);
    RU_CLASSIFY(secret, sizeof secret);
    ru_buffer text = {0};
    ru_buffer back = {0};
    ru_span prefix;
    ru_bech32_put(&text, "AGE-SECRET-KEY-", (ru_span){secret, sizeof secret});
    require(ru_bech32_decode(ru_buffer_span(&text), &prefix, &back));
    fputs("planting a leak\n", stderr);
    if (back.data[8] > 127) {
        puts("a bit of the secret is set");
    }
    ru_buffer_free(&text);
    ru_buffer_free(&back);
    return 0;
}
