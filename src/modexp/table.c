#include "modexp/table.h"

#include "base/cpu.h"
#include "modexp/backend.h"

extern const ru_backend ru_backend_avx512, ru_backend_avx2, ru_backend_openssl, ru_backend_cuda;

#ifdef __x86_64__
#define ON_X86_64(backend) (&(backend))
#else
#define ON_X86_64(backend) NULL
#endif
#ifdef RU_HAVE_CUDA
#define WITH_CUDA(backend) (&(backend))
#else
#define WITH_CUDA(backend) NULL
#endif

/* RSAUTL_BACKEND_AUTO takes the first row that works, but never a device. */
static ru_backend_row table[] = {
    {"avx512", ON_X86_64(ru_backend_avx512), ru_cpu_has_avx512_ifma,
     "an x86-64 processor with AVX-512 IFMA", RSAUTL_BACKEND_AVX512, false},
    {"avx2", ON_X86_64(ru_backend_avx2), ru_cpu_has_avx2, "an x86-64 processor with AVX2",
     RSAUTL_BACKEND_AVX2, false},
    {"openssl", &ru_backend_openssl, NULL, NULL, RSAUTL_BACKEND_OPENSSL, false},
    {"cuda", WITH_CUDA(ru_backend_cuda), NULL, "a build with CUDA", RSAUTL_BACKEND_CUDA, false},
};

static const char use_auto[] = "--backend auto picks one that works on this machine";

const char *rsautl_backend_name(rsautl_backend backend)
{
    for (size_t i = 0; i < RU_COUNT(table); i++) {
        if (table[i].id == backend) {
            return table[i].name;
        }
    }
    return backend == RSAUTL_BACKEND_AUTO ? "auto" : NULL;
}

rsautl_status rsautl_backend_check(rsautl_backend backend, rsautl_error *err)
{
    const ru_backend *unused = NULL;
    return backend == RSAUTL_BACKEND_AUTO ? RSAUTL_OK : ru_backend_get(backend, &unused, err);
}

static bool can_run(const ru_backend_row *row)
{
    return row->backend != NULL && (row->supported == NULL || row->supported());
}

const ru_backend *ru_backend_untested(void)
{
    const ru_backend_row *row = table;
    while (!can_run(row)) {
        row++;
    }
    return row->backend;
}

/* Threads that arrive together each run the test, which is cheaper than a lock. */
static rsautl_status try_row(ru_backend_row *row, rsautl_error *err)
{
    if (!can_run(row)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, use_auto, "the %s back end needs %s", row->name,
                            row->needs);
    }
    if (!atomic_load(&row->passed)) {
        bool right = false;
        RU_TRY(row->backend->start != NULL ? row->backend->start(err) : RSAUTL_OK);
        RU_TRY(ru_backend_self_test(row->backend, &right, err));
        if (!right) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM, use_auto,
                                "the %s back end failed its known-answer test", row->name);
        }
        atomic_store(&row->passed, true);
    }
    return RSAUTL_OK;
}

rsautl_status ru_backend_choose(ru_backend_row *rows, size_t count, rsautl_backend id,
                                const ru_backend **backend, rsautl_error *err)
{
    rsautl_error last;
    rsautl_error_set(&last, RSAUTL_ERR_USAGE, "", "there is no back end number %d", (int)id);
    for (ru_backend_row *row = rows; row < rows + count; row++) {
        const bool automatic =
            id == RSAUTL_BACKEND_AUTO && can_run(row) && !row->backend->is_device;
        if ((automatic || id == row->id) && try_row(row, &last) == RSAUTL_OK) {
            *backend = row->backend;
            return RSAUTL_OK;
        }
    }
    *err = last;
    return last.status;
}

rsautl_status ru_backend_get(rsautl_backend id, const ru_backend **backend, rsautl_error *err)
{
    return ru_backend_choose(table, RU_COUNT(table), id, backend, err);
}
