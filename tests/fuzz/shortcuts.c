/*
 * The linker puts these in front of the library's own (--wrap), to open the doors that no mutation
 * gets through in time. A sender who holds a key of their own passes the same doors.
 */
#include "format/pgp/key/signature.h"
#include "format/pgp/s2k.h"
#include "fuzz/fuzz.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(ru_pgp_s2k_derive) __real_ru_pgp_s2k_derive, __wrap_ru_pgp_s2k_derive;
__typeof__(ru_pgp_signature_check) __real_ru_pgp_signature_check, __wrap_ru_pgp_signature_check;

/* No passphrase is stretched over more than 64 KiB, which is the least that gpg writes. */
rsautl_status __wrap_ru_pgp_s2k_derive(const ru_pgp_s2k *s2k, ru_span passphrase, uint8_t *key,
                                       size_t length, rsautl_error *error)
{
    ru_pgp_s2k quick = *s2k;
    quick.coded_count = (uint8_t)ru_min(s2k->coded_count, 96);
    quick.argon2 = (ru_argon2_cost){.passes = 1, .lanes = 1, .memory_log = 3};
    return __real_ru_pgp_s2k_derive(&quick, passphrase, key, length, error);
}

/*
 * Two bytes of a signature repeat the start of its digest. Where they are "OK" it counts as good,
 * and where they are "??" they are put right, so that its numbers and the key's get used.
 */
rsautl_status __wrap_ru_pgp_signature_check(const ru_pgp_signature *signature,
                                            const ru_pgp_key *key, const EVP_MD_CTX *data,
                                            ru_span metadata, bool *good, rsautl_error *error)
{
    if (ru_span_equal(signature->digest_start, RU_SPAN_LITERAL("OK")) &&
        ru_pgp_key_fits(key, signature->algorithm)) {
        *good = true;
        return RSAUTL_OK;
    }
    ru_pgp_signature mended = *signature;
    uint8_t digest[EVP_MAX_MD_SIZE];
    if (ru_span_equal(signature->digest_start, RU_SPAN_LITERAL("??"))) {
        uint8_t trailer[6] = {signature->version, 0xff};
        ru_store_be(trailer + 2, signature->head.length, 4);
        EVP_MD_CTX *state = EVP_MD_CTX_new();
        require(EVP_MD_CTX_copy_ex(state, data) == 1 &&
                EVP_DigestUpdate(state, signature->head.data, signature->head.length) == 1 &&
                EVP_DigestUpdate(state, trailer, sizeof trailer) == 1 &&
                EVP_DigestFinal_ex(state, digest, NULL) == 1);
        EVP_MD_CTX_free(state);
        mended.digest_start.data = digest;
    }
    return __real_ru_pgp_signature_check(&mended, key, data, metadata, good, error);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
