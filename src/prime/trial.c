#include "prime/trial.h"

#include <math.h>
#include <stdlib.h>

#include "base/ct.h"
#include "base/memory.h"
#include "prime/residue.h"
#include "prime/small.h"

/* Multiplying by its inverse maps the multiples of a prime, and nothing else, below `multiples`. */
typedef struct factor {
    ru_word inverse;
    ru_word multiples;
} factor;

/* Each divisor is the product of the factors up to its end. */
typedef struct bundle {
    ru_divisors divisors;
    size_t ends[RU_DIVISORS];
} bundle;

struct ru_trial {
    factor *factors;
    bundle *bundles;
    size_t bundle_count;
};

/* A faster back end makes the test cheaper, so fewer divisions are worth their time. */
uint32_t ru_trial_bound(size_t bits, const ru_backend *backend)
{
    return (uint32_t)ru_min(ru_max(bits * bits / 24 / backend->speedup, 256), (size_t)1 << 22);
}

static void pack(ru_trial *trial, const ru_prime_list *list)
{
    for (size_t next = 0; next < list->count;) {
        bundle *current = &trial->bundles[trial->bundle_count++];
        for (size_t k = 0; k < RU_DIVISORS; k++) {
            ru_word product = 1;
            for (; next < list->count && product <= SIZE_MAX / list->primes[next]; next++) {
                const ru_word prime = list->primes[next];
                trial->factors[next] = (factor){ru_word_inverse(prime), SIZE_MAX / prime + 1};
                product *= prime;
            }
            current->divisors.value[k] = product;
            current->divisors.inverse[k] = ru_word_inverse(product);
            current->ends[k] = next;
        }
    }
}

rsautl_status ru_trial_new(uint32_t bound, ru_trial **trial, rsautl_error *err)
{
    ru_prime_list list;
    RU_TRY(ru_prime_list_make(bound, &list, err));
    ru_trial *made = calloc(1, sizeof *made);
    if (made != NULL) {
        made->factors = malloc(list.count * sizeof *made->factors);
        made->bundles = malloc(ru_div_up(list.count, RU_DIVISORS) * sizeof *made->bundles);
    }
    const bool allocated = made != NULL && made->factors != NULL && made->bundles != NULL;
    if (allocated) {
        pack(made, &list);
        *trial = made;
    } else {
        ru_trial_free(made);
    }
    free(list.primes);
    return allocated ? RSAUTL_OK : RU_FAIL_MEMORY(err);
}

bool ru_trial_passes(const ru_trial *trial, ru_span n)
{
    ru_words words;
    ru_word residues[RU_DIVISORS];
    ru_words_load(&words, n);
    bool passes = true;
    size_t next = 0;
    for (size_t i = 0; passes && i < trial->bundle_count; i++) {
        const bundle *current = &trial->bundles[i];
        ru_scaled_residues(&words, &current->divisors, residues);
        ru_mask divisible = 0;
        for (size_t k = 0; k < RU_DIVISORS; k++) {
            for (; next < current->ends[k]; next++) {
                const factor *prime = &trial->factors[next];
                divisible |= ru_ct_less(residues[k] * prime->inverse, prime->multiples);
            }
        }
        passes = !ru_ct_reveal(divisible);
    }
    ru_wipe(words.word, words.count * sizeof *words.word);
    ru_wipe(residues, sizeof residues);
    return passes;
}

void ru_trial_free(ru_trial *trial)
{
    if (trial != NULL) {
        free(trial->factors);
        free(trial->bundles);
        free(trial);
    }
}

double ru_trial_survivors(size_t bits, uint32_t bound)
{
    /* Mertens: a share of 1 / (e^gamma ln bound) of all numbers has no factor up to the bound. */
    const double e_to_gamma = 1.781072;
    return (double)bits / (e_to_gamma * log2(bound));
}
