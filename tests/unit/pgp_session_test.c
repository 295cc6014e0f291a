/*
 * Session key packets, and what becomes of wrong ones. An argument is a pattern of the tests to
 * run, for cli/pgp_constant_time_test.sh.
 */
#include <openssl/bn.h>

#include "cipher/cipher.h"
#include "format/pgp/key/key_packet.h"
#include "format/pgp/key/session.h"
#include "support/pgp.h"

enum {
    ID_AT = 1,
    FIELDS_AT = 10,
    FRAME_SIZE = 35 /* for AES-256 */
};

static const ru_pgp_session_key session = {RSAUTL_CIPHER_AES256, "0123456789abcdef0123456789abcde"};

static ru_pgp_recipient recipient_of(const ru_pgp_ring *ring, size_t index)
{
    ru_pgp_recipient recipient;
    assert_ok(ru_pgp_ring_recipient(ring, index, NULL, &recipient, &err));
    return recipient;
}

/* A packet's body. */
static ru_buffer wrap(const ru_pgp_ring *ring, size_t index, const ru_pgp_session_key *key)
{
    const ru_pgp_recipient recipient = recipient_of(ring, index);
    ru_buffer packet = {0};
    ru_buffer body = {0};
    assert_ok(ru_pgp_session_wrap(&recipient, 3, key, &packet, &err));
    ru_buffer_put_span(&body, test_pgp_body(&packet, 0));
    ru_buffer_free(&packet);
    return body;
}

static ru_pgp_session_key unwrap(const ru_pgp_ring *ring, ru_span body, rsautl_cipher cipher)
{
    ru_pgp_unwrapped out;
    assert_ok(ru_pgp_session_unwrap(ring, 3, &body, 1, cipher, &out, &err));
    require(ru_cipher_by_id(out.session.cipher) != NULL);
    require(cipher == 0 || cipher == out.session.cipher);
    return out.session;
}

static bool same(ru_pgp_session_key a, ru_pgp_session_key b)
{
    return a.cipher == b.cipher &&
           memcmp(a.bytes, b.bytes, ru_cipher_by_id(a.cipher)->key_size) == 0;
}

static void every_cipher_goes_through_every_kind_of_key(void **state)
{
    (void)state;
    static const char *const names[] = {"rsa.sec",  "legacy.sec", "cv25519.sec",
                                        "p256.sec", "p384.sec",   "p521.sec"};
    test_rng rng = {1};
    for (size_t n = 0; n < RU_COUNT(names); n++) {
        ru_pgp_ring *ring = test_pgp_add(NULL, names[n], NULL);
        for (size_t i = 0; ru_cipher_at(i) != NULL; i++) {
            ru_pgp_session_key key = {.cipher = ru_cipher_at(i)->id};
            test_random_fill(&rng, key.bytes, sizeof key.bytes);
            ru_buffer body = wrap(ring, 0, &key);
            require(same(key, unwrap(ring, ru_buffer_span(&body), i % 2 == 0 ? key.cipher : 0)));
            ru_buffer_free(&body);
        }
        ru_pgp_ring_free(ring);
    }
}

/* One secret in 256 on a curve starts with a zero byte, which must not be dropped. */
static void agreements_with_leading_zeros(void **state)
{
    (void)state;
    ru_pgp_ring *ring = test_pgp_add(test_pgp_add(NULL, "cv25519.sec", NULL), "p256.sec", NULL);
    for (size_t i = 0; i < 1000; i++) {
        ru_buffer body = wrap(ring, i % 2, &session);
        require(same(session, unwrap(ring, ru_buffer_span(&body), 0)));
        ru_buffer_free(&body);
    }
    ru_pgp_ring_free(ring);
}

/* The logarithm to base 4 modulo a power of three, found one ternary digit at a time. */
static int logarithm_bits(ru_span number, const BIGNUM *modulus, BN_CTX *context)
{
    BN_CTX_start(context);
    BIGNUM *rest = BN_bin2bn(number.data, (int)number.length, BN_CTX_get(context));
    BIGNUM *step = BN_CTX_get(context);    /* 4 to the power of -place */
    BIGNUM *place = BN_CTX_get(context);   /* the digit's value */
    BIGNUM *divisor = BN_CTX_get(context); /* 9 * place: `rest` is 1 modulo it once that is right */
    BIGNUM *sum = BN_CTX_get(context);
    BIGNUM *scratch = BN_CTX_get(context);
    require(rest && scratch && BN_set_word(step, 4) &&
            BN_mod_inverse(step, step, modulus, context) && BN_one(place) &&
            BN_set_word(divisor, 9));
    while (!BN_is_one(rest)) {
        require(BN_mod(scratch, rest, divisor, context));
        if (BN_is_one(scratch)) {
            require(BN_mod_sqr(scratch, step, modulus, context) &&
                    BN_mod_mul(step, step, scratch, modulus, context) && BN_mul_word(place, 3) &&
                    BN_mul_word(divisor, 3));
        } else {
            require(BN_mod_mul(rest, rest, step, modulus, context) && BN_add(sum, sum, place));
        }
    }
    const int bits = BN_num_bits(sum);
    BN_CTX_end(context);
    return bits;
}

/* A group with easy logarithms shows the exponents that went into a key and a packet. */
static void elgamal_exponents_are_as_long_as_the_modulus(void **state)
{
    (void)state;
    BN_CTX *context = BN_CTX_new();
    BIGNUM *modulus = BN_new();
    require(context != NULL && modulus != NULL && BN_one(modulus));
    while (BN_num_bits(modulus) < 1024) {
        require(BN_mul_word(modulus, 3));
    }
    uint8_t bytes[129];
    const ru_span p = {bytes, (size_t)BN_bn2bin(modulus, bytes)};
    ru_pgp_material material = {0};
    ru_buffer fields = {0};
    ru_pgp_key key = {.kind = &ru_pgp_elgamal};
    ru_pgp_padded padded;
    assert_ok(
        key.kind->generate(key.kind, (const ru_span[]){p, RU_SPAN_LITERAL("\4")}, &material, &err));
    ru_cursor in = ru_cursor_over(ru_buffer_span(&material.public_fields));
    for (size_t i = 0; i < 3; i++) {
        key.numbers[i] = ru_pgp_mpi_read(&in);
    }
    assert_ok(ru_pgp_pad(&key, 3, &session, &padded, &err));
    assert_ok(key.kind->encrypt(&key, &padded, &fields, &err));
    in = ru_cursor_over(ru_buffer_span(&fields));
    const ru_span ephemeral = ru_pgp_mpi_read(&in);
    require(!ru_span_equal(ephemeral, key.numbers[2]));
    assert_in_range(logarithm_bits(key.numbers[2], modulus, context), 980, 1025);
    assert_in_range(logarithm_bits(ephemeral, modulus, context), 980, 1025);
    require(logarithm_bits(RU_SPAN_LITERAL("\1\0\0"), modulus, context) == 4); /* 4^8 */
    ru_pgp_material_clear(&material);
    ru_buffer_free(&fields);
    BN_free(modulus);
    BN_CTX_free(context);
}

static ru_pgp_session_key through(const ru_pgp_ring *ring, const ru_pgp_padded *padded,
                                  rsautl_cipher cipher)
{
    const ru_pgp_key *key = recipient_of(ring, 0).key;
    ru_buffer body = wrap(ring, 0, &session);
    body.length = FIELDS_AT;
    assert_ok(key->kind->encrypt(key, padded, &body, &err));
    const ru_pgp_session_key result = unwrap(ring, ru_buffer_span(&body), cipher);
    require(same(result, unwrap(ring, ru_buffer_span(&body), cipher)));
    ru_buffer_free(&body);
    return result;
}

static void check_flaws(const char *name)
{
    ru_pgp_ring *ring = test_pgp_add(NULL, name, NULL);
    ru_pgp_padded good;
    assert_ok(ru_pgp_pad(recipient_of(ring, 0).key, 3, &session, &good, &err));
    require(same(session, through(ring, &good, 0)));
    require(memcmp(session.bytes, through(ring, &good, RSAUTL_CIPHER_TWOFISH).bytes, 16) != 0);

    const bool at_end = good.length < 64;
    const size_t frame = at_end ? 0 : good.length - FRAME_SIZE;
    const struct {
        size_t at;
        uint8_t value;
    } flaws[] = {
        {frame, 5},                     /* no such cipher */
        {frame, RSAUTL_CIPHER_AES128},  /* a key too long for its cipher */
        {frame + 20, 0},                /* the key */
        {frame + FRAME_SIZE - 2, 0xff}, /* the checksum */
        {at_end ? FRAME_SIZE : frame - 1, 1},
        {at_end ? good.length - 1 : 0, 1},
        {1, 1},
        {2, 0},
        {at_end ? 3 : frame - 2, 0},
    };
    ru_pgp_session_key previous = session;
    for (size_t i = 0; i < RU_COUNT(flaws); i++) {
        ru_pgp_padded flawed = good;
        flawed.bytes[flaws[i].at] = flaws[i].value;
        const ru_pgp_session_key result = through(ring, &flawed, 0);
        require(memcmp(result.bytes, session.bytes, 8) != 0 && !same(result, previous));
        require(memcmp(result.bytes, flawed.bytes + frame + 1, 8) != 0);
        previous = result;
    }
    ru_pgp_ring_free(ring);
}

static void flawed_frames_give_a_stand_in(void **state)
{
    (void)state;
    check_flaws("rsa.sec");
    check_flaws("legacy.sec");
    check_flaws("cv25519.sec");
}

static void no_damage_after_the_key_id_is_an_error(void **state)
{
    (void)state;
    static const char *const names[] = {"rsa.sec", "legacy.sec", "cv25519.sec", "p256.sec"};
    test_rng rng = {2};
    for (size_t n = 0; n < RU_COUNT(names); n++) {
        ru_pgp_ring *ring = test_pgp_add(NULL, names[n], NULL);
        ru_buffer body = wrap(ring, 0, &session);
        unsigned ciphers_seen = 0;
        for (size_t at = FIELDS_AT - 1; at < body.length; at += 1 + test_random_below(&rng, 3)) {
            ciphers_seen |= 1U << unwrap(ring, (ru_span){body.data, at}, 0).cipher;
            body.data[at] ^= 0x10;
            const ru_pgp_session_key result = unwrap(ring, ru_buffer_span(&body), 0);
            ciphers_seen |= 1U << result.cipher;
            require(!same(session, result));
            body.data[at] ^= 0x10;
        }
        require(__builtin_popcount(ciphers_seen) > 5);
        /* Numbers at and past the ends of the range. */
        const ru_span modulus = test_pgp_key(ring, 1)->numbers[0];
        const ru_span ends[] = {{0}, RU_SPAN_LITERAL("\1"), modulus};
        for (size_t i = 0; i < RU_COUNT(ends); i++) {
            body.length = FIELDS_AT;
            ru_pgp_mpi_put(&body, ends[i]);
            require(!same(session, unwrap(ring, ru_buffer_span(&body), 0)));
        }
        ru_buffer_free(&body);
        ru_pgp_ring_free(ring);
    }
}

/* Were they not the same, a forger could tell a stand-in from a real key by respelling. */
static void a_stand_in_depends_on_the_number_and_the_private_key(void **state)
{
    (void)state;
    ru_pgp_ring *ring = test_pgp_add(NULL, "rsa.sec", NULL);
    ru_pgp_ring *other = test_pgp_add(NULL, "single.sec", NULL);
    const ru_span hidden = RU_SPAN_LITERAL("\3\0\0\0\0\0\0\0\0\1\0\x0b\x04\x44");
    const ru_span padded = RU_SPAN_LITERAL("\3\0\0\0\0\0\0\0\0\1\0\x20\0\0\x04\x44");
    ru_buffer named = wrap(other, 0, &session);
    named.length = FIELDS_AT;
    ru_buffer_put_span(&named, ru_span_after(hidden, FIELDS_AT));
    require(same(unwrap(other, hidden, 0), unwrap(other, padded, 0)));
    require(same(unwrap(other, hidden, 0), unwrap(other, ru_buffer_span(&named), 0)));
    require(!same(unwrap(other, hidden, 0), unwrap(ring, hidden, 0)));
    ru_buffer_free(&named);
    ru_pgp_ring_free(other);
    ru_pgp_ring_free(ring);
}

static void named_packets_have_no_fallback(void **state)
{
    (void)state;
    ru_pgp_ring *ring = test_pgp_add(NULL, "rsa.sec", NULL);
    ru_buffer probe = wrap(ring, 0, &session);
    ru_buffer known = wrap(ring, 0, &session);
    probe.data[100] ^= 1;
    const ru_span bodies[] = {ru_buffer_span(&probe), ru_buffer_span(&known)};
    for (size_t hide = 0; hide < 2; hide++) {
        ru_pgp_unwrapped out;
        assert_ok(ru_pgp_session_unwrap(ring, 3, bodies, 2, 0, &out, &err));
        require(!out.hidden && same(out.session, unwrap(ring, bodies[0], 0)));
        memset(known.data + ID_AT, 0, RU_PGP_KEY_ID_SIZE);
    }
    ru_buffer_free(&probe);
    ru_buffer_free(&known);
    ru_pgp_ring_free(ring);
}

static void foreign_hidden_packets_are_passed_over(void **state)
{
    (void)state;
    static const char *const names[] = {"rsa.sec", "single.sec", "cv25519.sec", "legacy.sec"};
    ru_pgp_ring *all = NULL;
    ru_buffer packets[RU_COUNT(names)];
    ru_span bodies[RU_COUNT(names)];
    ru_pgp_session_key keys[RU_COUNT(names)];
    for (size_t i = 0; i < RU_COUNT(names); i++) {
        all = test_pgp_add(all, names[i], NULL);
        keys[i] = (ru_pgp_session_key){ru_cipher_at(3 * i)->id, {(uint8_t)i, 1, 2, 3}};
        packets[i] = wrap(all, i, &keys[i]);
        memset(packets[i].data + ID_AT, 0, RU_PGP_KEY_ID_SIZE);
        bodies[i] = ru_buffer_span(&packets[i]);
    }
    for (size_t i = 0; i < RU_COUNT(names); i++) {
        ru_pgp_ring *ring = test_pgp_add(test_pgp_add(NULL, "ocb.sec", NULL), names[i], NULL);
        ru_pgp_unwrapped out;
        assert_ok(ru_pgp_session_unwrap(ring, 3, bodies, RU_COUNT(bodies), 0, &out, &err));
        require(out.hidden && out.key == NULL && same(out.session, keys[i]));
        ru_pgp_ring_free(ring);
    }

    ru_span many[RU_PGP_HIDDEN_TRIALS_MAX + 1];
    for (size_t i = 0; i < RU_COUNT(many); i++) {
        many[i] = bodies[2];
    }
    ru_pgp_unwrapped out;
    assert_fails(ru_pgp_session_unwrap(all, 3, many, RU_COUNT(many), 0, &out, &err),
                 RSAUTL_ERR_DATA, "the limit is 256");
    for (size_t i = 0; i < RU_COUNT(names); i++) {
        ru_buffer_free(&packets[i]);
    }
    ru_pgp_ring_free(all);
}

static rsautl_status give_passphrase(void *context, const char *subject, unsigned attempt,
                                     rsautl_passphrase *out, bool *given, rsautl_error *error)
{
    (void)subject;
    (void)error;
    ++*(unsigned *)context;
    *given = attempt < 2;
    out->length = 6;
    memcpy(out->bytes, attempt == 0 ? "simsim" : "sesame", out->length);
    return RSAUTL_OK;
}

static void a_passphrase_is_asked_for_only_when_needed(void **state)
{
    (void)state;
    unsigned asked = 0;
    const rsautl_ui ui = {.passphrase = give_passphrase, .context = &asked};
    ru_pgp_ring *ring = test_pgp_add(test_pgp_add(NULL, "locked.sec", &ui), "rsa.sec", NULL);
    ru_buffer locked = wrap(ring, 0, &session);
    ru_buffer open = wrap(ring, 1, &session);
    const ru_span bodies[] = {ru_buffer_span(&locked), ru_buffer_span(&open)};
    ru_pgp_unwrapped out;
    assert_ok(ru_pgp_session_unwrap(ring, 3, bodies, 2, 0, &out, &err));
    require(asked == 0 && same(out.session, session));
    require(same(session, unwrap(ring, bodies[0], 0)) && asked == 2);
    require(same(session, unwrap(ring, bodies[0], 0)) && asked == 2);
    ru_pgp_ring_free(ring);

    ring = test_pgp_add(NULL, "locked.sec", NULL);
    assert_fails(ru_pgp_session_unwrap(ring, 3, bodies, 2, 0, &out, &err), RSAUTL_ERR_KEY,
                 "passphrase");
    assert_string_equal(err.subject, "locked.sec");
    assert_fails(ru_pgp_session_unwrap(ring, 3, bodies + 1, 1, 0, &out, &err), RSAUTL_ERR_KEY,
                 "for another key: it is encrypted to 4AE23D31A1099184");
    assert_fails(ru_pgp_session_unwrap(NULL, 3, bodies, 2, 0, &out, &err), RSAUTL_ERR_KEY,
                 "a private key is needed");
    open.data[0] = 6;
    assert_fails(ru_pgp_session_unwrap(ring, 3, bodies + 1, 1, 0, &out, &err), RSAUTL_ERR_DATA,
                 "not of the version 3");
    ru_buffer_free(&locked);
    ru_buffer_free(&open);
    ru_pgp_ring_free(ring);
}

/* One pass over each path is enough for valgrind, which follows secrets whatever their value. */
static void marked_secrets_steer_nothing(void **state)
{
    (void)state;
    static const char *const names[] = {"single.sec", "legacy.sec", "cv25519.sec"};
    for (size_t i = 0; i < RU_COUNT(names); i++) {
        ru_pgp_ring *ring = test_pgp_add(NULL, names[i], NULL);
        ru_buffer body = wrap(ring, 0, &session);
        ru_buffer flawed = wrap(ring, 0, &session);
        require(same(session, unwrap(ring, ru_buffer_span(&body), session.cipher)));
        memset(body.data + ID_AT, 0, RU_PGP_KEY_ID_SIZE);
        memset(flawed.data + ID_AT, 0, RU_PGP_KEY_ID_SIZE);
        flawed.data[flawed.length - 1] ^= 1;
        const ru_span bodies[] = {ru_buffer_span(&flawed), ru_buffer_span(&body)};
        ru_pgp_unwrapped out;
        assert_ok(ru_pgp_session_unwrap(ring, 3, bodies, 2, 0, &out, &err));
        require(same(session, out.session));
        ru_buffer_free(&body);
        ru_buffer_free(&flawed);
        ru_pgp_ring_free(ring);
    }
}

/* Under valgrind this branch is a finding, which shows that the secrets are marked. */
static void marked_secrets_can_be_caught(void **state)
{
    (void)state;
    ru_pgp_ring *ring = test_pgp_add(NULL, "rsa.pub", NULL);
    const ru_pgp_key *key = test_pgp_key(ring, 1);
    ru_pgp_padded padded;
    ru_pgp_candidate candidate = {0};
    assert_ok(ru_pgp_pad(key, 3, &session, &padded, &err));
    ru_pgp_unpad(key, 3, &padded, 0, &candidate);
    require(candidate.genuine != 0);
    ru_pgp_ring_free(ring);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cipher_goes_through_every_kind_of_key),
        cmocka_unit_test(agreements_with_leading_zeros),
        cmocka_unit_test(elgamal_exponents_are_as_long_as_the_modulus),
        cmocka_unit_test(flawed_frames_give_a_stand_in),
        cmocka_unit_test(no_damage_after_the_key_id_is_an_error),
        cmocka_unit_test(a_stand_in_depends_on_the_number_and_the_private_key),
        cmocka_unit_test(named_packets_have_no_fallback),
        cmocka_unit_test(foreign_hidden_packets_are_passed_over),
        cmocka_unit_test(a_passphrase_is_asked_for_only_when_needed),
        cmocka_unit_test(marked_secrets_steer_nothing),
        cmocka_unit_test(marked_secrets_can_be_caught),
    };
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
