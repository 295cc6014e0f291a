/* Choosing an engine. */
#include "modexp/engine.h"

#include "base/cpu.h"
#include "modexp/cuda/device.h"
#include "modexp/cuda/methods.h"

#ifdef __x86_64__
#define ON_X86_64(engine) (&(engine))
#else
#define ON_X86_64(engine) NULL
#endif

static ru_engine_choice built_in[] = {
    {RSAUTL_BACKEND_AVX512, ON_X86_64(ru_engine_avx512), ru_cpu_has_avx512_ifma,
     "an x86-64 processor with AVX-512 IFMA", false},
    {RSAUTL_BACKEND_AVX2, ON_X86_64(ru_engine_avx2), ru_cpu_has_avx2,
     "an x86-64 processor with AVX2", false},
    {RSAUTL_BACKEND_OPENSSL, &ru_engine_openssl, NULL, NULL, false},
};

static const char use_auto[] = "--backend auto picks one that works on this machine";

const char *rsautl_backend_name(rsautl_backend backend)
{
    static const char *const names[] = {
        [RSAUTL_BACKEND_AUTO] = "auto", [RSAUTL_BACKEND_OPENSSL] = "openssl",
        [RSAUTL_BACKEND_AVX2] = "avx2", [RSAUTL_BACKEND_AVX512] = "avx512",
        [RSAUTL_BACKEND_CUDA] = "cuda",
    };
    return (size_t)backend < RU_COUNT(names) ? names[backend] : NULL;
}

rsautl_status rsautl_backend_check(rsautl_backend backend, rsautl_error *err)
{
    const ru_engine *engine = NULL;
    return backend == RSAUTL_BACKEND_AUTO ? RSAUTL_OK : ru_engine_get(backend, &engine, err);
}

static bool can_run(const ru_engine_choice *choice)
{
    return choice->engine != NULL && (choice->supported == NULL || choice->supported());
}

const ru_engine *ru_engine_untested(void)
{
    const ru_engine_choice *choice = built_in;
    while (!can_run(choice)) {
        choice++;
    }
    return choice->engine;
}

/* Threads that arrive together each run the test, which is cheaper than a lock. */
static rsautl_status try_choice(ru_engine_choice *choice, rsautl_error *err)
{
    const char *name = rsautl_backend_name(choice->backend);
    if (!can_run(choice)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, use_auto, "the %s back end needs %s", name,
                            choice->needs);
    }
    if (!atomic_load(&choice->passed)) {
        bool right = false;
        RU_TRY(ru_engine_self_test(choice->engine, &right, err));
        if (!right) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, use_auto,
                                "the %s back end failed its known-answer test", name);
        }
        atomic_store(&choice->passed, true);
    }
    return RSAUTL_OK;
}

rsautl_status ru_engine_choose(ru_engine_choice *choices, size_t count, rsautl_backend backend,
                               const ru_engine **engine, rsautl_error *err)
{
    rsautl_error last;
    rsautl_error_set(&last, RSAUTL_ERR_USAGE, "", "there is no back end number %d", (int)backend);
    for (size_t i = 0; i < count; i++) {
        if ((backend == RSAUTL_BACKEND_AUTO || backend == choices[i].backend) &&
            try_choice(&choices[i], &last) == RSAUTL_OK) {
            *engine = choices[i].engine;
            return RSAUTL_OK;
        }
    }
    *err = last;
    return last.status;
}

/* It stands apart so that RSAUTL_BACKEND_AUTO never takes it, nor loads its driver. */
static rsautl_status get_cuda(const ru_engine **engine, rsautl_error *err)
{
#ifdef RU_HAVE_CUDA
    static ru_engine_choice cuda = {RSAUTL_BACKEND_CUDA, &ru_engine_cuda, NULL, NULL, false};
    RU_TRY(ru_cuda_start(err));
#else
    static ru_engine_choice cuda = {RSAUTL_BACKEND_CUDA, NULL, NULL, "a build with CUDA", false};
#endif
    return ru_engine_choose(&cuda, 1, RSAUTL_BACKEND_CUDA, engine, err);
}

rsautl_status ru_engine_get(rsautl_backend backend, const ru_engine **engine, rsautl_error *err)
{
    if (backend == RSAUTL_BACKEND_CUDA) {
        return get_cuda(engine, err);
    }
    return ru_engine_choose(built_in, RU_COUNT(built_in), backend, engine, err);
}

rsautl_backend ru_engine_backend(const ru_engine *engine)
{
    return engine->backend;
}

size_t ru_engine_lanes(const ru_engine *engine)
{
    return engine->lanes;
}
