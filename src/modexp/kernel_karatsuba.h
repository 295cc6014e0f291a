/*
 * Montgomery products with a quarter fewer multiplications, for an even number of blocks,
 * and limbs that leave the multiplier two bits to spare.
 *
 * This is Karatsuba's identity on even and odd limbs. A number has three parts of half its length:
 * its even limbs, its odd limbs, and the sums of those pairs. Multiplying two numbers part by part
 * gives three arrays E, O and S, and the columns of the whole product are
 *
 *     column[2j] = E[j] + O[j - 1]        column[2j + 1] = S[j] - E[j] - O[j]
 *
 * That is linear, so the folds of the reduction add into the same arrays, and a column is worked
 * out only when it is needed. S may wrap around: all of this holds modulo 2^64, so only the columns
 * themselves have to fit. For that, the columns are relaxed between product and reduction, and
 * within each of the two whenever `depth`, a bound on their terms, would pass MAX_DEPTH. There,
 * only columns too far from the ends to hold all of its terms need it. All this depends on the size
 * alone.
 */

_Static_assert(LIMB_BITS + 2 <= 32, "twice a sum of limbs must fit the multiplier");
_Static_assert(MAX_DEPTH >= 6 * BLOCK, "a column must take the blocks of a square and one row");

enum {
    EVEN,
    ODD,
    SUM,
    PARTS
};

/* The limbs of each part lie two apart. */
typedef struct parts {
    const vec *part[PARTS];
} parts;

typedef struct arrays {
    vec *part[PARTS];
} arrays;

INLINE parts split(const vec *x, vec *sums, size_t limbs)
{
    for (size_t i = 0; i < limbs; i += 2 * BLOCK) {
        UNROLL
        for (size_t j = 0; j < 2 * BLOCK; j += 2) {
            sums[i + j] = vec_add(x[i + j], x[i + j + 1]);
        }
    }
    return (parts){{x, x + 1, sums}};
}

/*
 * The scratch memory has 2 * limbs vectors for sums or for plain columns, then the arrays. O[-1] is
 * the last of E, which is always zero.
 */
INLINE arrays arrays_of(const ru_montgomery *m)
{
    vec *const t = (vec *)m->scratch + 2 * m->limbs;
    return (arrays){{t, t + m->limbs, t + 2 * m->limbs}};
}

INLINE vec even_column(arrays t, size_t j)
{
    return vec_add(t.part[EVEN][j], (t.part[ODD] - 1)[j]);
}

INLINE vec odd_column(arrays t, size_t j)
{
    return vec_sub(t.part[SUM][j], vec_add(t.part[EVEN][j], t.part[ODD][j]));
}

INLINE void add_to_columns(arrays t, size_t j, vec to_even, vec to_odd)
{
    t.part[EVEN][j] = vec_add(t.part[EVEN][j], to_even);
    t.part[SUM][j] = vec_add(t.part[SUM][j], vec_add(to_even, to_odd));
}

/* relax(), for all columns but the `bottom` lowest and the `top` highest. */
KERNEL void relax_pairs(const ru_montgomery *m, size_t bottom, size_t top)
{
    const arrays t = arrays_of(m);
    const size_t end = m->limbs - top / 2;
    vec carry = vec_all(0);
    size_t j = bottom / 2;
    for (; j < end; j++) {
        const vec even = even_column(t, j), odd = odd_column(t, j);
        const vec to_even = vec_sub(vec_add(limb_of(even), carry), even);
        const vec to_odd = vec_sub(vec_add(limb_of(odd), carry_of(even)), odd);
        add_to_columns(t, j, to_even, to_odd);
        carry = carry_of(odd);
    }
    add_to_columns(t, j, carry, vec_all(0));
}

/* As in reduce(), but two blocks at a time, by 1/B^2. */
INLINE void fold_pairs(const ru_montgomery *m, size_t first)
{
    const size_t limbs = m->limbs;
    const arrays t = arrays_of(m);
    const vec *const fold = (const vec *)m->folds + limbs;
    const parts y = {{fold, fold + 1, fold + limbs}};
    vec q[PARTS][BLOCK];
    vec carry = vec_all(0);
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        const vec even = vec_add(even_column(t, first + i), carry);
        const vec odd = vec_add(odd_column(t, first + i), carry_of(even));
        carry = carry_of(odd);
        q[EVEN][i] = limb_of(even);
        q[ODD][i] = limb_of(odd);
        q[SUM][i] = vec_add(q[EVEN][i], q[ODD][i]);
    }
    add_to_columns(t, first + BLOCK, carry, vec_all(0));
    for (size_t p = 0; p < PARTS; p++) {
        vec x[BLOCK];
        load_block(x, q[p], 1);
        add_row(t.part[p] + first + BLOCK, x, y.part[p], limbs / 2, 2);
    }
}

/*
 * A fold must leave as many blocks as it takes, or it would add more than n to the result. So
 * reduce() takes the last two, and the whole reduction adds less than 3n.
 */
KERNEL void karatsuba_reduce(const ru_montgomery *m, vec *out)
{
    const size_t limbs = m->limbs;
    const size_t last = limbs / 2 - BLOCK;
    relax_pairs(m, SHALLOW_BOTTOM, SHALLOW_TOP);
    size_t depth = 0;
    for (size_t j = 0; j < last; j += BLOCK) {
        fold_pairs(m, j);
        depth += 2 * BLOCK;
        if (depth + 2 * BLOCK > MAX_DEPTH) {
            relax_pairs(m, ru_max(MAX_DEPTH, 2 * (j + BLOCK)), MAX_DEPTH - 2 * BLOCK);
            depth = 0;
        }
    }
    const arrays t = arrays_of(m);
    vec *column = (vec *)m->scratch;
    for (size_t j = last; j < limbs; j += BLOCK) {
        UNROLL
        for (size_t i = 0; i < BLOCK; i++, column += 2) {
            const vec even = even_column(t, j + i), odd = odd_column(t, j + i);
            column[0] = even;
            column[1] = odd;
        }
    }
    reduce(m, out, (vec *)m->scratch, 2);
}

/* Puts 1/B^2 and its sums after 1/B. */
KERNEL void karatsuba_prepare(const ru_montgomery *m)
{
    const size_t limbs = m->limbs;
    vec *const folds = (vec *)m->folds;
    vec *const t = (vec *)m->scratch;
    schoolbook_prepare(m);
    start_columns(t, limbs + BLOCK, folds, limbs);
    reduce(m, folds + limbs, t, 1);
    split(folds + limbs, folds + 2 * limbs, limbs);
}

KERNEL void karatsuba_multiply(const ru_montgomery *m, vec *out, const vec *a, const vec *b,
                               const vec *c)
{
    const size_t limbs = m->limbs;
    const parts x = split(a, (vec *)m->scratch, limbs);
    const parts y = split(b, (vec *)m->scratch + 1, limbs);
    const arrays t = arrays_of(m);
    start_columns(t.part[EVEN], PARTS * limbs, NULL, 0);
    for (size_t j = 0; c != NULL && j < limbs / 2; j++) {
        add_to_columns(t, j, c[2 * j], c[2 * j + 1]);
    }
    size_t depth = 0;
    for (size_t j = 0; j < limbs / 2; j += BLOCK) {
        if (depth + 2 * BLOCK > MAX_DEPTH) {
            relax_pairs(m, MAX_DEPTH, MAX_DEPTH);
            depth = 0;
        }
        depth += 2 * BLOCK;
        for (size_t p = 0; p < PARTS; p++) {
            add_product_row(t.part[p], x.part[p], y.part[p], j, limbs / 2, 2);
        }
    }
    karatsuba_reduce(m, out);
}

KERNEL void karatsuba_square(const ru_montgomery *m, vec *out, const vec *a)
{
    const size_t limbs = m->limbs;
    const parts x = split(a, (vec *)m->scratch, limbs);
    const arrays t = arrays_of(m);
    for (size_t p = 0; p < PARTS; p++) {
        square_blocks(t.part[p], x.part[p], limbs / 2, 2);
    }
    /* A row adds 4 * BLOCK terms, but all the rows over some limbs no more than there are limbs. */
    size_t depth = 2 * BLOCK;
    size_t ceiling = limbs;
    for (size_t j = 0; j + BLOCK < limbs / 2; j += BLOCK) {
        if (ru_min(depth + 4 * BLOCK, ceiling) > MAX_DEPTH) {
            relax_pairs(m, MAX_DEPTH, MAX_DEPTH);
            depth = 0;
            ceiling = limbs - 2 * j;
        }
        depth += 4 * BLOCK;
        for (size_t p = 0; p < PARTS; p++) {
            add_square_row(t.part[p], x.part[p], j, limbs / 2, 2);
        }
    }
    karatsuba_reduce(m, out);
}
