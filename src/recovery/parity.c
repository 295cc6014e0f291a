#include "recovery/parity.h"

#include <isa-l/erasure_code.h>
#include <stdlib.h>

#include "base/cpu.h"

/* What ec_init_tables makes of each factor. */
#define TABLE_SIZE ((size_t)32)

static uint8_t factor(const ru_geometry *geometry, size_t number, size_t row)
{
    return gf_inv((uint8_t)((number % geometry->data_rows) ^ (RU_ROWS_MAX - 1 - row)));
}

static uint8_t *tables_for(const ru_parity *parity, size_t number)
{
    const ru_geometry *geometry = &parity->geometry;
    return parity->tables + (number % geometry->data_rows) * RU_PARITY_ROWS_MAX * TABLE_SIZE;
}

rsautl_status ru_parity_start(ru_parity *parity, const ru_geometry *geometry, rsautl_error *err)
{
    const size_t rows = geometry->parity_rows;
    const size_t sectors_size = rows * geometry->columns * RU_SECTOR;
    const size_t scratch_size = rows * RU_SECTOR;
    const size_t tables_size = geometry->data_rows * RU_PARITY_ROWS_MAX * TABLE_SIZE;
    /* With calloc, the pages that a small file never reaches cost nothing. */
    uint8_t *allocation = calloc(1, RU_SECTOR + sectors_size + scratch_size + tables_size);
    if (allocation == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    uint8_t *aligned = allocation + (RU_SECTOR - (uintptr_t)allocation % RU_SECTOR);
    *parity = (ru_parity){.geometry = *geometry,
                          .sectors = aligned,
                          .scratch = aligned + sectors_size,
                          .tables = aligned + sectors_size + scratch_size,
                          .allocation = allocation};
    for (size_t number = 0; number < geometry->data_rows; number++) {
        uint8_t factors[RU_PARITY_ROWS_MAX];
        for (size_t row = 0; row < rows; row++) {
            factors[row] = factor(geometry, number, row);
        }
        ec_init_tables(1, (int)rows, factors, tables_for(parity, number));
    }
    return RSAUTL_OK;
}

void ru_parity_clear(ru_parity *parity)
{
    free(parity->allocation);
    *parity = (ru_parity){0};
}

uint8_t *ru_parity_sector(const ru_parity *parity, size_t row, size_t column)
{
    return parity->sectors + (row * parity->geometry.columns + column) * RU_SECTOR;
}

void ru_parity_add(ru_parity *parity, size_t number, const uint8_t data[RU_SECTOR])
{
    const ru_geometry *geometry = &parity->geometry;
    uint8_t *targets[RU_PARITY_ROWS_MAX];
    for (size_t row = 0; row < geometry->parity_rows; row++) {
        targets[row] = ru_parity_sector(parity, row, number % geometry->columns);
    }
    ec_encode_data_update((int)RU_SECTOR, 1, (int)geometry->parity_rows, 0,
                          tables_for(parity, number), ru_without_const(data), targets);
    ru_cpu_zero_upper();
}

static void add_sector(uint8_t *restrict sum, const uint8_t *restrict term)
{
    for (size_t i = 0; i < RU_SECTOR; i++) {
        sum[i] ^= term[i];
    }
}

void ru_parity_narrow(ru_parity *parity, const ru_geometry *narrow, size_t data_sectors)
{
    const size_t used = ru_min(parity->geometry.columns, data_sectors);
    for (size_t row = 0; row < narrow->parity_rows; row++) {
        for (size_t column = narrow->columns; column < used; column++) {
            add_sector(ru_parity_sector(parity, row, column % narrow->columns),
                       ru_parity_sector(parity, row, column));
        }
        const size_t row_size = narrow->columns * RU_SECTOR;
        memmove(parity->sectors + row * row_size, ru_parity_sector(parity, row, 0), row_size);
    }
    parity->geometry = *narrow;
}

void ru_parity_solve(ru_parity *parity, const size_t missing[], const size_t rows[], size_t count)
{
    const size_t column = missing[0] % parity->geometry.columns;
    uint8_t matrix[RU_PARITY_ROWS_MAX * RU_PARITY_ROWS_MAX];
    uint8_t inverse[sizeof matrix];
    uint8_t tables[sizeof matrix * TABLE_SIZE];
    uint8_t *sums[RU_PARITY_ROWS_MAX];
    uint8_t *results[RU_PARITY_ROWS_MAX];
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < count; k++) {
            matrix[i * count + k] = factor(&parity->geometry, missing[k], rows[i]);
        }
        sums[i] = ru_parity_sector(parity, rows[i], column);
        results[i] = parity->scratch + i * RU_SECTOR;
    }
    /* A Cauchy matrix is never singular, and the caller checks the results in any case. */
    (void)gf_invert_matrix(matrix, inverse, (int)count);
    ec_init_tables((int)count, (int)count, inverse, tables);
    ec_encode_data((int)RU_SECTOR, (int)count, (int)count, tables, sums, results);
    ru_cpu_zero_upper();
    for (size_t i = 0; i < count; i++) {
        memcpy(ru_parity_sector(parity, i, column), results[i], RU_SECTOR);
    }
}
