#include "support/backends.h"

#include "base/cpu.h"

extern const ru_backend ru_backend_avx512, ru_backend_avx2;

const test_backend *test_backends(void)
{
    static test_backend backends[6] = {
        {"openssl", &ru_backend_openssl, false},
        {"plain29", &test_backend_plain29, true},
        {"plain52", &test_backend_plain52, true},
    };
#ifdef __x86_64__
    if (ru_cpu_has_avx2()) {
        backends[3] = (test_backend){"avx2", &ru_backend_avx2, false};
    }
    if (ru_cpu_has_avx512_ifma()) {
        backends[4] = (test_backend){"avx512", &ru_backend_avx512, false};
    }
#endif
    return backends;
}
