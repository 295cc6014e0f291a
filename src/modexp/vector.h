/* The methods that all vector back ends share. Each such back end adds only its kernel. */
#ifndef RU_MODEXP_VECTOR_H
#define RU_MODEXP_VECTOR_H

#include "modexp/backend.h"
#include "modexp/kernel.h"

extern const ru_mod_methods ru_vector_methods;

/* Initializes a ru_backend, in a file that has included kernel_body.h. */
#define RU_VECTOR_BACKEND(id, lanes, speedup)                                                      \
    {                                                                                              \
        id, lanes, speedup, &ru_vector_methods, &kernel, false, NULL                               \
    }

#endif
