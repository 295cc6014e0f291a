/* The interchangeable implementations of modular exponentiation. */
#ifndef RSAUTL_BACKEND_H
#define RSAUTL_BACKEND_H

#include "rsautl/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rsautl_backend {
    RSAUTL_BACKEND_AUTO = 0,
    RSAUTL_BACKEND_OPENSSL,
    RSAUTL_BACKEND_AVX2,
    RSAUTL_BACKEND_AVX512,
    RSAUTL_BACKEND_CUDA
} rsautl_backend;

/* The name that --backend takes, or NULL past the last back end. */
const char *rsautl_backend_name(rsautl_backend backend);

/* RSAUTL_ERR_SYSTEM, with the reason, when the back end cannot run on this machine. */
RSAUTL_MUST_CHECK rsautl_status rsautl_backend_check(rsautl_backend backend, rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
