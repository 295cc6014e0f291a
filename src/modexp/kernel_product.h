/*
 * Montgomery multiplication and squaring, for kernel_body.h.
 *
 * Products are summed into 64-bit columns, with no carry between them. The unit of work is a row:
 * BLOCK limbs of one factor stay in registers while the other factor streams past, so BLOCK
 * multiplications cost two loads and a store, and one short loop serves every size.
 *
 * Why no column overflows. Factors have limbs below 2^LIMB_BITS, so each limb of a row adds at
 * most MAX_TERM to any one column. `depth` counts those limbs, and before it would pass MAX_DEPTH,
 * relax() cuts the columns back to a limb and a carry. Beside its terms, a column only ever holds
 * a few such limbs and carries (doubled once at most, in a square), which together stay below
 * LEFTOVERS. The assertion below adds it all up. No step depends on the data or the size.
 */

#define MAX_CARRY (UINT64_MAX >> LIMB_BITS)
#define LEFTOVERS (16 * (LIMB_MASK + MAX_CARRY))
#define MAX_DEPTH ((size_t)((UINT64_MAX - LEFTOVERS) / MAX_TERM))

_Static_assert(MAX_DEPTH >= 4 * BLOCK && MAX_TERM <= (UINT64_MAX - LEFTOVERS) / MAX_DEPTH,
               "a column must hold MAX_DEPTH terms and the leftovers");

/*
 * The k-th column from either end gets at most k terms from the product and k + BLOCK from the
 * reduction, so this many at each end never need to be relaxed.
 */
#define SHALLOW ((MAX_DEPTH - BLOCK) / 2)

/* Moves all but a limb of each deep column from `first` on into the next one. */
KERNEL void relax(vec *t, size_t first, size_t limbs)
{
    vec carry = vec_all(0);
    size_t i = first > SHALLOW ? first : SHALLOW;
    for (; i + SHALLOW < 2 * limbs; i++) {
        const vec column = t[i];
        t[i] = vec_add(limb_of(column), carry);
        carry = carry_of(column);
    }
    t[i] = vec_add(t[i], carry);
}

/* The depth after one more row, which touches no column before `first`. */
INLINE size_t deepen(vec *t, size_t first, size_t limbs, size_t depth)
{
    if (depth + BLOCK > MAX_DEPTH) {
        relax(t, first, limbs);
        depth = 0;
    }
    return depth + BLOCK;
}

INLINE void copy_block(vec *to, const vec *from)
{
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        to[i] = from[i];
    }
}

/* Reads a column for the last time. */
INLINE vec take(vec *column)
{
    const vec value = *column;
    *column = vec_all(0);
    return value;
}

/* Adds x * y to a window of columns and moves it up by one: `next` enters, and the result leaves.
 */
INLINE vec slide(vec window[BLOCK], const vec x[BLOCK], vec y, vec next)
{
    const vec finished = vec_add_low(window[0], x[0], y);
    UNROLL
    for (size_t i = 1; i < BLOCK; i++) {
        window[i - 1] = vec_add_high(vec_add_low(window[i], x[i], y), x[i - 1], y);
    }
    window[BLOCK - 1] = vec_add_high(next, x[BLOCK - 1], y);
    return finished;
}

/* t += x * y, where y has `limbs` limbs, a multiple of BLOCK from BLOCK up. */
INLINE void add_row(vec *t, const vec x[BLOCK], const vec *y, size_t limbs)
{
    vec window[BLOCK];
    copy_block(window, t);
    const vec *const end = y + limbs;
    do {
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            t[i] = slide(window, x, y[i], t[BLOCK + i]);
        }
        t += BLOCK;
        y += BLOCK;
    } while (y != end);
    copy_block(t, window);
}

/*
 * With B = 2^(LIMB_BITS * BLOCK), replaces the lowest block q of t by q * fold * B, where fold is
 * 1/B modulo n. Unlike Montgomery's own step, this has no chain of multiplications that wait for
 * each other, but it leaves a result that is one block too long.
 */
INLINE void fold_block(vec *t, const vec *fold, size_t limbs)
{
    vec q[BLOCK];
    vec carry = vec_all(0);
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        const vec column = vec_add(take(&t[i]), carry);
        q[i] = limb_of(column);
        carry = carry_of(column);
    }
    t[BLOCK] = vec_add(t[BLOCK], carry);
    add_row(t + BLOCK, q, fold, limbs);
}

/* Montgomery's own step: out = (t + q * n) / B, with the q below B that makes it exact. */
KERNEL void divide_block(const ru_montgomery *m, vec *out, vec *t)
{
    const vec *n = (const vec *)m->n;
    const vec *const end = n + m->limbs;
    const vec inverse = *(const vec *)m->inverse;
    vec window[BLOCK];
    vec q[BLOCK];
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        window[i] = take(&t[i]);
    }
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        q[i] = limb_of(vec_add_low(vec_all(0), window[0], inverse));
        const vec cleared = slide(window, n, q[i], take(&t[BLOCK + i]));
        window[0] = vec_add(window[0], carry_of(cleared));
    }
    for (n += BLOCK, t += 2 * BLOCK; n != end; n += BLOCK, t += BLOCK, out += BLOCK) {
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            const vec column = slide(window, q, n[i], take(&t[i]));
            out[i] = limb_of(column);
            window[0] = vec_add(window[0], carry_of(column));
        }
    }
    vec carry = vec_all(0);
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        const vec column = vec_add(window[i], carry);
        out[i] = limb_of(column);
        carry = carry_of(column);
    }
}

/* out = columns / R. The folds together add less than n * R, and so does the last step. */
KERNEL void reduce(const ru_montgomery *m, vec *out, size_t depth)
{
    const size_t limbs = m->limbs;
    vec *const t = (vec *)m->columns;
    size_t i = 0;
    for (; i + BLOCK < limbs; i += BLOCK) {
        depth = deepen(t, i, limbs, depth);
        fold_block(t + i, (const vec *)m->fold, limbs);
    }
    deepen(t, i, limbs, depth);
    divide_block(m, out, t + i);
}

KERNEL void prepare(const ru_montgomery *m)
{
    vec *const t = (vec *)m->columns;
    t[0] = vec_all(1);
    divide_block(m, (vec *)m->fold, t);
}

KERNEL void multiply(const ru_montgomery *m, void *out, const void *a, const void *b)
{
    const size_t limbs = m->limbs;
    vec *const t = (vec *)m->columns;
    size_t depth = 0;
    for (size_t i = 0; i < limbs; i += BLOCK) {
        vec x[BLOCK];
        depth = deepen(t, 0, limbs, depth);
        copy_block(x, (const vec *)a + i);
        add_row(t + i, x, b, limbs);
    }
    reduce(m, out, depth);
}

/* t = 2 * t + x^2, over 2 * BLOCK columns. */
INLINE void double_and_add_square(vec *t, const vec x[BLOCK])
{
    UNROLL
    for (size_t k = 0; k < 2 * BLOCK; k++) {
        vec column = t[k];
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            if (2 * i < k && k - i < BLOCK) {
                column = vec_add_low(column, x[i], x[k - i]);
            }
            if (2 * i + 1 < k && k - i - 1 < BLOCK) {
                column = vec_add_high(column, x[i], x[k - i - 1]);
            }
        }
        column = vec_add(column, column);
        t[k] = k % 2 == 0 ? vec_add_low(column, x[k / 2], x[k / 2])
                          : vec_add_high(column, x[k / 2], x[k / 2]);
    }
}

/* Each product of two different limbs is made once and doubled. */
KERNEL void square(const ru_montgomery *m, void *out, const void *number)
{
    const size_t limbs = m->limbs;
    const vec *const a = number;
    vec *const t = (vec *)m->columns;
    vec x[BLOCK];
    size_t depth = 0;
    for (size_t i = 0; i + BLOCK < limbs; i += BLOCK) {
        /* Before doubling, a column has at most limbs / 2 terms. */
        if (limbs / 2 > MAX_DEPTH) {
            depth = deepen(t, 0, limbs, depth);
        }
        copy_block(x, a + i);
        add_row(t + 2 * i + BLOCK, x, a + i + BLOCK, limbs - i - BLOCK);
    }
    depth = limbs;
    if (depth > MAX_DEPTH) {
        relax(t, 0, limbs);
        depth = BLOCK;
    }
    for (size_t i = 0; i < limbs; i += BLOCK) {
        copy_block(x, a + i);
        double_and_add_square(t + 2 * i, x);
    }
    reduce(m, out, depth);
}
