/*
 * Montgomery products, limb by limb. The product and the reduction each add at most `limbs` terms
 * to a column, so up to MAX_DEPTH limbs it is enough to relax the columns between the two.
 */

INLINE void schoolbook_reduce(const ru_montgomery *m, vec *out, vec *t)
{
    if (2 * m->limbs > MAX_DEPTH) {
        relax(t, SHALLOW_BOTTOM, 2 * m->limbs - SHALLOW_TOP);
    }
    reduce(m, out, t, m->limbs / BLOCK);
}

/* Works out 1/B. */
KERNEL void schoolbook_prepare(const ru_montgomery *m)
{
    vec *const t = (vec *)m->scratch;
    start_columns(t, m->limbs + BLOCK, NULL, 0);
    t[0] = vec_all(1);
    divide_block(m, (vec *)m->folds, t);
}

KERNEL void schoolbook_multiply(const ru_montgomery *m, vec *out, const vec *a, const vec *b,
                                const vec *c)
{
    const size_t limbs = m->limbs;
    vec *const t = (vec *)m->scratch;
    start_columns(t, 2 * limbs, c, c == NULL ? 0 : limbs);
    for (size_t i = 0; i < limbs; i += BLOCK) {
        add_product_row(t, a, b, i, limbs, 1);
    }
    schoolbook_reduce(m, out, t);
}

KERNEL void schoolbook_square(const ru_montgomery *m, vec *out, const vec *a)
{
    const size_t limbs = m->limbs;
    vec *const t = (vec *)m->scratch;
    if (DOUBLE_EARLY) {
        square_blocks(t, a, limbs, 1);
    } else {
        start_columns(t, 2 * limbs, NULL, 0);
    }
    for (size_t i = 0; i + BLOCK < limbs; i += BLOCK) {
        add_square_row(t, a, i, limbs, 1);
    }
    if (!DOUBLE_EARLY) {
        square_blocks(t, a, limbs, 1);
    }
    schoolbook_reduce(m, out, t);
}
