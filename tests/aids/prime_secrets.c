/*
 * For valgrind: finds an RSA prime on every back end of ours. The library marks each candidate
 * undefined as it draws it. Last, this branches on a prime, which valgrind must report.
 */
#include <stdio.h>

#include "prime/secret.h"
#include "support/backends.h"
#include "support/unit.h"

int main(void)
{
#ifndef RU_HAVE_VALGRIND
    return 77;
#endif
    uint8_t prime[17] = {0};
    ru_range range;
    assert_ok(ru_range_init(&range, 262, 2, &err));
    for (size_t e = 1; test_backends()[e].backend != NULL; e++) {
        assert_ok(ru_secret_primes(test_backends()[e].backend, NULL, &range, 1, prime, &err));
    }
    fputs("planting a leak\n", stderr);
    if (prime[8] > 127) {
        puts("a bit of the prime is set");
    }
    return 0;
}
