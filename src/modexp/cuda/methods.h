#ifndef RU_MODEXP_CUDA_METHODS_H
#define RU_MODEXP_CUDA_METHODS_H

#include "modexp/engine.h"

/* For use after ru_cuda_start has succeeded. */
extern const ru_engine ru_engine_cuda;

#endif
