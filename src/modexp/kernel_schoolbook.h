/*
 * Montgomery products, limb by limb. The product and the reduction each add at most `limbs` terms
 * to a column, so up to MAX_DEPTH limbs it is enough to relax the columns between the two.
 *
 * Each row of a product ends one block of columns above the row before, and clears that block
 * first.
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
    reduce(m, (vec *)m->folds, t, 1);
}

KERNEL void schoolbook_multiply(const ru_montgomery *m, vec *out, const vec *a, const vec *b,
                                const vec *c)
{
    const size_t limbs = m->limbs;
    vec *const t = (vec *)m->scratch;
    set_first_row(t, a, b, limbs);
    for (size_t i = 0; c != NULL && i < limbs; i++) {
        t[i] = vec_add(t[i], c[i]);
    }
    for (size_t i = BLOCK; i < limbs; i += BLOCK) {
        clear_block(t + limbs + i);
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
        for (size_t i = 0; i + BLOCK < limbs; i += BLOCK) {
            add_square_row(t, a, i, limbs, 1);
        }
    } else {
        /* The rows reach neither the lowest block of columns nor the highest. */
        clear_block(t);
        if (limbs > BLOCK) {
            set_first_row(t + BLOCK, a, a + BLOCK, limbs - BLOCK);
        }
        for (size_t i = BLOCK; i + BLOCK < limbs; i += BLOCK) {
            clear_block(t + limbs + i);
            add_square_row(t, a, i, limbs, 1);
        }
        clear_block(t + 2 * limbs - BLOCK);
        square_blocks(t, a, limbs, 1);
    }
    schoolbook_reduce(m, out, t);
}
