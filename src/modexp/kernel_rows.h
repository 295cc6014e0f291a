/*
 * The pieces that kernel_body.h builds its products from.
 *
 * Products of limbs are summed into 64-bit columns, with no carry between them. The unit of work is
 * a row: BLOCK limbs of one factor stay in registers while the other factor streams past. So BLOCK
 * multiplications cost two loads and a store, and one short loop serves every size.
 */

#define LIMB_MASK ((UINT64_C(1) << LIMB_BITS) - 1)

/*
 * Why no column overflows. Every limb is below 2^LIMB_BITS, so each limb of a row adds one term of
 * at most MAX_TERM to a column. Beside its terms, a column holds at most two limbs, and a carry
 * from each time that its neighbour was cut down to a limb, which happens less often than there are
 * limbs. So a column has room for MAX_DEPTH terms whatever the data, and the two methods of
 * multiplication only have to count terms. A test repeats their count for every size.
 */
#define LEFTOVERS (2 * LIMB_MASK + MAX_LIMBS * (UINT64_MAX >> LIMB_BITS))
#define MAX_DEPTH ((size_t)((UINT64_MAX - LEFTOVERS) / MAX_TERM))

/*
 * Counting from either end, the k-th column gets at most k terms from the product. From the
 * reduction it gets at most k if it is near the bottom, and k + 2 * BLOCK if near the top. So these
 * many columns have room for all that they will ever get.
 */
#define SHALLOW_BOTTOM (MAX_DEPTH / 2)
#define SHALLOW_TOP (MAX_DEPTH / 2 - BLOCK)

/* Whether the multiplier takes twice a limb. If not, a square doubles its columns afterwards. */
#define DOUBLE_EARLY (LIMB_BITS < 32)

/* Whether a product comes in two halves, as opposed to whole in its low part. */
#define LOW_PART_IS_A_LIMB (LIMB_BITS > 32)

INLINE vec limb_of(vec column)
{
    return vec_and(column, vec_all(LIMB_MASK));
}

INLINE vec carry_of(vec column)
{
    return vec_right_by(column, LIMB_BITS);
}

INLINE void load_block(vec x[BLOCK], const vec *from, size_t stride)
{
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        x[i] = from[i * stride];
    }
}

INLINE void clear_block(vec *t)
{
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        t[i] = vec_all(0);
    }
}

/*
 * Carries through a block of columns, and gives the carry out of it. Each limb is in the low bits
 * of its result, and the bits above it are cleared only if `masked`.
 */
INLINE vec carry_block(vec *limbs, const vec *columns, bool masked)
{
    vec carry = vec_all(0);
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        const vec column = vec_add(columns[i], carry);
        limbs[i] = masked ? limb_of(column) : column;
        carry = carry_of(column);
    }
    return carry;
}

/* Adds x * y to a window of columns and moves it up by one: `next` enters, the result leaves. */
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

/*
 * t = x * y, plus what t held if `adding`. y has `limbs` limbs, one block or more, which lie
 * `stride` apart, and t has one block more.
 */
INLINE void make_row(vec *t, bool adding, const vec x[BLOCK], const vec *y, size_t limbs,
                     size_t stride)
{
    vec *const end = t + limbs;
    vec window[BLOCK];
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        window[i] = adding ? t[i] : vec_all(0);
    }
    do {
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            t[i] = slide(window, x, y[i * stride], adding ? t[BLOCK + i] : vec_all(0));
        }
        t += BLOCK;
        y += BLOCK * stride;
    } while (t != end);
    load_block(end, window, 1);
}

INLINE void add_row(vec *t, const vec x[BLOCK], const vec *y, size_t limbs, size_t stride)
{
    make_row(t, true, x, y, limbs, stride);
}

/* t = b times the first block of a. Starting with this saves clearing the columns beforehand. */
INLINE void set_first_row(vec *t, const vec *a, const vec *b, size_t limbs)
{
    vec x[BLOCK];
    load_block(x, a, 1);
    make_row(t, false, x, b, limbs, 1);
}

/* t += a * b, for the block of a that starts at limb `first`. */
INLINE void add_product_row(vec *t, const vec *a, const vec *b, size_t first, size_t limbs,
                            size_t stride)
{
    vec x[BLOCK];
    load_block(x, a + first * stride, stride);
    add_row(t + first, x, b, limbs, stride);
}

/* Adds to t the products of the block that starts at limb `first` with all above it. */
INLINE void add_square_row(vec *t, const vec *a, size_t first, size_t limbs, size_t stride)
{
    vec x[BLOCK];
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        const vec limb = a[(first + i) * stride];
        x[i] = DOUBLE_EARLY ? vec_add(limb, limb) : limb;
    }
    first += BLOCK;
    add_row(t + 2 * first - BLOCK, x, a + first * stride, limbs - first, stride);
}

/* 2 * column, plus column k of x^2. Each product of two different limbs is made once. */
INLINE vec square_column(vec column, const vec x[BLOCK], size_t k)
{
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
    return k % 2 == 0 ? vec_add_low(column, x[k / 2], x[k / 2])
                      : vec_add_high(column, x[k / 2], x[k / 2]);
}

/* Sets t to the squares of the blocks of a; unless DOUBLE_EARLY, plus twice what it held. */
INLINE void square_blocks(vec *t, const vec *a, size_t limbs, size_t stride)
{
    for (const vec *const end = t + 2 * limbs; t != end; t += 2 * BLOCK, a += BLOCK * stride) {
        vec x[BLOCK];
        load_block(x, a, stride);
        UNROLL
        for (size_t k = 0; k < 2 * BLOCK; k++) {
            t[k] = square_column(DOUBLE_EARLY ? vec_all(0) : t[k], x, k);
        }
    }
}

/* Moves all but a limb of each column from `first` to before `end` into the next column. */
INLINE void relax(vec *t, size_t first, size_t end)
{
    vec carry = vec_all(0);
    for (size_t i = first; i < end; i++) {
        const vec column = t[i];
        t[i] = vec_add(limb_of(column), carry);
        carry = carry_of(column);
    }
    t[end] = vec_add(t[end], carry);
}

/*
 * Adds the multiple q * n that makes the window's lowest limb zero, slides on, and gives q. The
 * next q waits for the carry. Where the low part of a product is a mere limb, adding it can only
 * round the column up, so that carry is known before q is. The two halves that the next q also
 * waits for are then made side by side.
 */
INLINE vec clear_limb(vec window[BLOCK], const vec n[BLOCK], vec inverse, vec next)
{
    const vec product = vec_add_low(vec_all(0), window[0], inverse);
    if (LOW_PART_IS_A_LIMB) {
        const vec carry = carry_of(vec_add(window[0], vec_all(LIMB_MASK)));
        const vec lowest =
            vec_add(vec_add_high(carry, n[0], product), vec_add_low(window[1], n[1], product));
        slide(window, n, product, next);
        window[0] = lowest;
        return product;
    }
    const vec q = limb_of(product);
    const vec cleared = slide(window, n, q, next);
    window[0] = vec_add(window[0], carry_of(cleared));
    return q;
}

/* Montgomery's step: out = (t + q * n) / B, with the q below B that makes it exact. */
INLINE void divide_block(const ru_montgomery *m, vec *out, const vec *t)
{
    const vec *n = (const vec *)m->n;
    const vec *const end = n + m->limbs;
    const vec inverse = *(const vec *)m->inverse;
    vec window[BLOCK];
    vec q[BLOCK];
    load_block(window, t, 1);
    UNROLL
    for (size_t i = 0; i < BLOCK; i++) {
        q[i] = clear_limb(window, n, inverse, t[BLOCK + i]);
    }
    for (n += BLOCK, t += 2 * BLOCK; n != end; n += BLOCK, t += BLOCK, out += BLOCK) {
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            const vec column = slide(window, q, n[i], t[i]);
            out[i] = limb_of(column);
            window[0] = vec_add(window[0], carry_of(column));
        }
    }
    carry_block(out, window, true);
}

/*
 * out = t / B^blocks modulo n, where B is 2^(LIMB_BITS * BLOCK).
 *
 * In Montgomery's step each limb of q waits for the one before. So all blocks but the last are
 * folded instead: the lowest block q gives way to q * (1/B modulo n) * B, which is an ordinary row.
 * The folds together add less than n to the result, and so does the last step.
 */
KERNEL void reduce(const ru_montgomery *m, vec *out, vec *t, size_t blocks)
{
    for (; blocks > 1; blocks--, t += BLOCK) {
        vec q[BLOCK];
        t[BLOCK] = vec_add(t[BLOCK], carry_block(q, t, !LOW_PART_IS_A_LIMB));
        add_row(t + BLOCK, q, (const vec *)m->folds, m->limbs, 1);
    }
    divide_block(m, out, t);
}

/* Starts `count` columns with the first limbs of x, and zeros after them. */
INLINE void start_columns(vec *t, size_t count, const vec *x, size_t limbs)
{
    for (size_t i = 0; i < count; i += BLOCK) {
        UNROLL
        for (size_t j = 0; j < BLOCK; j++) {
            t[i + j] = i < limbs ? x[i + j] : vec_all(0);
        }
    }
}
