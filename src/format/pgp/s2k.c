#include "format/pgp/s2k.h"

#include "base/memory.h"
#include "base/random.h"

enum {
    ARGON2 = 4,
    /* The hash is fed in pieces of at least this size, since short updates are slow. */
    PIECE_SIZE = 8192
};

rsautl_status ru_pgp_s2k_new(ru_pgp_s2k *s2k, rsautl_error *err)
{
    *s2k = (ru_pgp_s2k){.kind = RU_PGP_S2K_ITERATED, .hash = RU_PGP_SHA256, .coded_count = 0xff};
    return ru_random(s2k->salt, sizeof s2k->salt, err);
}

static size_t salt_size(const ru_pgp_s2k *s2k)
{
    return s2k->kind == RU_PGP_S2K_SIMPLE ? 0 : sizeof s2k->salt;
}

rsautl_status ru_pgp_s2k_read(ru_cursor *in, ru_pgp_s2k *s2k, rsautl_error *err)
{
    const unsigned kind = ru_cursor_u8(in);
    if (kind == ARGON2) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "use a program that reads RFC 9580, such as sq",
                            "the passphrase goes through Argon2, which is not supported");
    }
    if (kind != RU_PGP_S2K_SIMPLE && kind != RU_PGP_S2K_SALTED && kind != RU_PGP_S2K_ITERATED) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "unknown passphrase derivation %u", kind);
    }
    *s2k = (ru_pgp_s2k){.kind = (ru_pgp_s2k_kind)kind, .hash = (ru_pgp_hash)ru_cursor_u8(in)};
    for (size_t i = 0; i < salt_size(s2k); i++) {
        s2k->salt[i] = ru_cursor_u8(in);
    }
    if (kind == RU_PGP_S2K_ITERATED) {
        s2k->coded_count = ru_cursor_u8(in);
    }
    if (in->overrun) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the passphrase derivation is cut off");
    }
    if (ru_pgp_hash_md(s2k->hash) == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "unknown hash %u in the passphrase derivation",
                       (unsigned)s2k->hash);
    }
    return RSAUTL_OK;
}

void ru_pgp_s2k_put(ru_buffer *out, const ru_pgp_s2k *s2k)
{
    ru_buffer_put_be(out, s2k->kind, 1);
    ru_buffer_put_be(out, s2k->hash, 1);
    ru_buffer_put(out, s2k->salt, salt_size(s2k));
    if (s2k->kind == RU_PGP_S2K_ITERATED) {
        ru_buffer_put_be(out, s2k->coded_count, 1);
    }
}

/* The hash of `zeros` zero bytes and then `total` bytes of `piece` over and over. */
static rsautl_status hash_repeated(ru_pgp_hash hash, size_t zeros, ru_span piece, size_t total,
                                   uint8_t *digest, rsautl_error *err)
{
    EVP_MD_CTX *state = NULL;
    rsautl_status status = ru_pgp_hash_start(hash, &state, err);
    for (size_t i = 0; status == RSAUTL_OK && i < zeros; i++) {
        status = ru_pgp_hash_add(state, RU_SPAN_LITERAL("\0"), err);
    }
    for (size_t done = 0; status == RSAUTL_OK && done < total; done += piece.length) {
        status =
            ru_pgp_hash_add(state, (ru_span){piece.data, ru_min(piece.length, total - done)}, err);
    }
    if (status == RSAUTL_OK) {
        status = ru_pgp_hash_end(state, digest, err);
    }
    EVP_MD_CTX_free(state);
    return status;
}

rsautl_status ru_pgp_s2k_derive(const ru_pgp_s2k *s2k, ru_span passphrase, uint8_t *key,
                                size_t length, rsautl_error *err)
{
    size_t total = salt_size(s2k) + passphrase.length;
    if (s2k->kind == RU_PGP_S2K_ITERATED) {
        const unsigned coded = s2k->coded_count;
        total = ru_max(total, (size_t)(16 + (coded & 15)) << ((coded >> 4) + 6));
    }
    ru_buffer piece = {0};
    while (!piece.failed && piece.length < ru_min(total, PIECE_SIZE)) {
        ru_buffer_put(&piece, s2k->salt, salt_size(s2k));
        ru_buffer_put_span(&piece, passphrase);
    }
    const size_t size = (size_t)EVP_MD_get_size(ru_pgp_hash_md(s2k->hash));
    uint8_t digest[EVP_MAX_MD_SIZE] = {0};
    rsautl_status status = ru_buffer_check(&piece, err);
    for (size_t round = 0; status == RSAUTL_OK && round * size < length; round++) {
        status = hash_repeated(s2k->hash, round, ru_buffer_span(&piece), total, digest, err);
        memcpy(key + round * size, digest, ru_min(size, length - round * size));
    }
    ru_wipe(digest, sizeof digest);
    ru_buffer_free(&piece);
    return status;
}
