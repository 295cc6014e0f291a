/*
 * The Reed-Solomon parity of one group. Data sector s belongs to column s mod columns, and is added
 * to parity row j of that column with the factor 1 / ((s mod data_rows) + (255 - j)) in GF(256).
 * Since columns and data_rows are coprime, the sectors of a column differ in s mod data_rows. The
 * factors then form a Cauchy matrix, so any n parity sectors rebuild any n data sectors.
 *
 * The factor does not depend on the number of columns. That lets a writer, which cannot know how
 * long a pipe is, start with full rows and narrow them at the end without seeing the data again.
 */
#ifndef RU_RECOVERY_PARITY_H
#define RU_RECOVERY_PARITY_H

#include "base/error.h"
#include "recovery/layout.h"

/* {0} is one that holds nothing. */
typedef struct ru_parity {
    ru_geometry geometry;
    uint8_t *sectors; /* row after row */
    uint8_t *tables;  /* the factors for each value of s mod data_rows, as ISA-L wants them */
    uint8_t *scratch;
    void *allocation;
} ru_parity;

/* All sectors start as zeros. Clear it also after a failure. */
RSAUTL_MUST_CHECK rsautl_status ru_parity_start(ru_parity *parity, const ru_geometry *geometry,
                                                rsautl_error *err);
void ru_parity_clear(ru_parity *parity);

uint8_t *ru_parity_sector(const ru_parity *parity, size_t row, size_t column);

/* Adds data sector `number` of the group. Adding it a second time takes it out again. */
void ru_parity_add(ru_parity *parity, size_t number, const uint8_t data[RU_SECTOR]);

/* Makes it the parity that a geometry from ru_geometry_narrowed would have given. */
void ru_parity_narrow(ru_parity *parity, const ru_geometry *narrow, size_t data_sectors);

/*
 * Rebuilds the `count` data sectors of one column whose numbers are `missing`, from as many sound
 * parity `rows`, out of which all other data sectors have been taken. The results replace the
 * column's first `count` rows.
 */
void ru_parity_solve(ru_parity *parity, const size_t missing[], const size_t rows[], size_t count);

#endif
