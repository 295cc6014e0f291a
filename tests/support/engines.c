#include "support/engines.h"

#include "base/cpu.h"
#include "modexp/engine.h"

const test_engine *test_engines(void)
{
    static test_engine engines[6] = {
        {"openssl", &ru_engine_openssl, false},
        {"plain29", &test_engine_plain29, true},
        {"plain52", &test_engine_plain52, true},
    };
#ifdef __x86_64__
    if (ru_cpu_has_avx2()) {
        engines[3] = (test_engine){"avx2", &ru_engine_avx2, false};
    }
    if (ru_cpu_has_avx512_ifma()) {
        engines[4] = (test_engine){"avx512", &ru_engine_avx512, false};
    }
#endif
    return engines;
}
