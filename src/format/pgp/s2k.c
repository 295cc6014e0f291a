#include "format/pgp/s2k.h"

#include "base/memory.h"
#include "base/random.h"

/* The hash is fed in pieces of at least this size, since short updates are slow. */
#define PIECE_SIZE 8192

rsautl_status ru_pgp_s2k_new(ru_pgp_s2k *s2k, rsautl_error *err)
{
    *s2k = (ru_pgp_s2k){.kind = RU_PGP_S2K_ITERATED, .hash = RU_PGP_SHA256, .coded_count = 0xff};
    return ru_random(s2k->salt, sizeof s2k->salt, err);
}

rsautl_status ru_pgp_s2k_new_argon2(ru_pgp_s2k *s2k, rsautl_error *err)
{
    *s2k = (ru_pgp_s2k){.kind = RU_PGP_S2K_ARGON2,
                        .argon2 = {.passes = 3, .lanes = 4, .memory_log = 16}};
    return ru_random(s2k->salt, sizeof s2k->salt, err);
}

static size_t salt_size(const ru_pgp_s2k *s2k)
{
    return s2k->kind == RU_PGP_S2K_ARGON2 ? 16 : s2k->kind == RU_PGP_S2K_SIMPLE ? 0 : 8;
}

size_t ru_pgp_s2k_size(const ru_pgp_s2k *s2k)
{
    const size_t others = s2k->kind == RU_PGP_S2K_ARGON2     ? 4
                          : s2k->kind == RU_PGP_S2K_ITERATED ? 3
                                                             : 2;
    return others + salt_size(s2k);
}

static rsautl_status check_argon2(const ru_pgp_s2k *s2k, rsautl_error *err)
{
    const ru_argon2_cost cost = s2k->argon2;
    if (cost.memory_log > RU_ARGON2_MEMORY_LOG_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "Argon2 would take 2^%u KiB of memory, and the limit is 2 GiB",
                       cost.memory_log);
    }
    if (ru_pgp_s2k_argon2_work(s2k) > RU_PGP_ARGON2_WORK_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "Argon2 would make %u passes over %u MiB, and the limit is 16 GiB in all",
                       cost.passes, 1U << cost.memory_log >> 10);
    }
    if (cost.passes == 0 || cost.lanes == 0 || 1U << cost.memory_log < 8U * cost.lanes) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the parameters of Argon2 are damaged");
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_s2k_read(ru_cursor *in, ru_pgp_s2k *s2k, rsautl_error *err)
{
    const unsigned kind = ru_cursor_u8(in);
    if (kind > RU_PGP_S2K_ARGON2 || kind == 2) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "unknown passphrase derivation %u", kind);
    }
    *s2k = (ru_pgp_s2k){.kind = (ru_pgp_s2k_kind)kind};
    if (kind != RU_PGP_S2K_ARGON2) {
        s2k->hash = (ru_pgp_hash)ru_cursor_u8(in);
    }
    for (size_t i = 0; i < salt_size(s2k); i++) {
        s2k->salt[i] = ru_cursor_u8(in);
    }
    if (kind == RU_PGP_S2K_ITERATED) {
        s2k->coded_count = ru_cursor_u8(in);
    } else if (kind == RU_PGP_S2K_ARGON2) {
        s2k->argon2.passes = ru_cursor_u8(in);
        s2k->argon2.lanes = ru_cursor_u8(in);
        s2k->argon2.memory_log = ru_cursor_u8(in);
    }
    if (in->overrun) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the passphrase derivation is cut off");
    }
    if (kind == RU_PGP_S2K_ARGON2) {
        return check_argon2(s2k, err);
    }
    if (ru_pgp_hash_md(s2k->hash) == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "unknown hash %u in the passphrase derivation",
                       (unsigned)s2k->hash);
    }
    return RSAUTL_OK;
}

void ru_pgp_s2k_put(ru_buffer *out, const ru_pgp_s2k *s2k)
{
    const ru_argon2_cost cost = s2k->argon2;
    ru_buffer_put_be(out, s2k->kind, 1);
    if (s2k->kind != RU_PGP_S2K_ARGON2) {
        ru_buffer_put_be(out, s2k->hash, 1);
    }
    ru_buffer_put(out, s2k->salt, salt_size(s2k));
    if (s2k->kind == RU_PGP_S2K_ITERATED) {
        ru_buffer_put_be(out, s2k->coded_count, 1);
    } else if (s2k->kind == RU_PGP_S2K_ARGON2) {
        ru_buffer_put(out, (uint8_t[]){cost.passes, cost.lanes, cost.memory_log}, 3);
    }
}

/* The hash of `zeros` zero bytes and then `total` bytes of `piece` over and over. */
static rsautl_status hash_repeated(const EVP_MD *md, size_t zeros, ru_span piece, size_t total,
                                   uint8_t *digest, rsautl_error *err)
{
    EVP_MD_CTX *state = NULL;
    rsautl_status status = ru_hash_start(md, &state, err);
    for (size_t i = 0; status == RSAUTL_OK && i < zeros; i++) {
        status = ru_hash_add(state, RU_SPAN_LITERAL("\0"), err);
    }
    for (size_t done = 0; status == RSAUTL_OK && done < total; done += piece.length) {
        status = ru_hash_add(state, (ru_span){piece.data, ru_min(piece.length, total - done)}, err);
    }
    if (status == RSAUTL_OK) {
        status = ru_hash_end(state, digest, err);
    }
    EVP_MD_CTX_free(state);
    return status;
}

rsautl_status ru_pgp_s2k_derive(const ru_pgp_s2k *s2k, ru_span passphrase, uint8_t *key,
                                size_t length, rsautl_error *err)
{
    if (s2k->kind == RU_PGP_S2K_ARGON2 && passphrase.length == 0) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "Argon2 cannot take an empty passphrase");
    }
    if (s2k->kind == RU_PGP_S2K_ARGON2) {
        return ru_argon2id(s2k->argon2, passphrase, (ru_span){s2k->salt, salt_size(s2k)}, key,
                           length, err);
    }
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
    const EVP_MD *md = ru_pgp_hash_md(s2k->hash);
    const size_t size = (size_t)EVP_MD_get_size(md);
    uint8_t digest[EVP_MAX_MD_SIZE] = {0};
    rsautl_status status = ru_buffer_check(&piece, err);
    for (size_t round = 0; status == RSAUTL_OK && round * size < length; round++) {
        status = hash_repeated(md, round, ru_buffer_span(&piece), total, digest, err);
        memcpy(key + round * size, digest, ru_min(size, length - round * size));
    }
    ru_wipe(digest, sizeof digest);
    ru_buffer_free(&piece);
    return status;
}
