/* OpenPGP key files, public and secret, and every use of the keys that they are found to hold. */
#include <time.h>

#include "format/pgp/key/curve.h"
#include "format/pgp/key/key_packet.h"
#include "format/pgp/key/secret.h"
#include "format/pgp/key/sign.h"
#include "fuzz/fuzz.h"
#include "support/forge.h"

/* Before version 6 a plain secret ends with a checksum, which would stop nearly every mutation. */
static void mend_checksums(ru_buffer *file)
{
    ru_cursor in = ru_cursor_over(ru_buffer_span(file));
    ru_pgp_tag tag;
    ru_span body;
    while (ru_pgp_packet_read(&in, &tag, &body)) {
        ru_pgp_key key;
        if (!ru_pgp_tag_is_secret(tag) ||
            !fuzz_passed(ru_pgp_key_read(tag, body, &key, &err), FUZZ_KEY)) {
            continue;
        }
        const ru_span secret = key.stored_secret;
        const size_t start = key.version == 5 ? 6 : 1;
        if (key.version != 6 && secret.length > start + 2 && secret.data[0] == 0) {
            const ru_span summed = {secret.data + start, secret.length - start - 2};
            ru_store_be(file->data + file->length - in.rest.length - 2, ru_pgp_checksum(summed), 2);
        }
    }
}

static void decrypt_session(const ru_pgp_ring *ring, const ru_pgp_key *key, unsigned version,
                            ru_span packet)
{
    ru_cursor in = ru_cursor_over(packet);
    ru_pgp_tag tag;
    ru_span body;
    ru_pgp_unwrapped found;
    const rsautl_cipher cipher = version == 6 ? forged_session.cipher : 0;
    require(ru_pgp_packet_read(&in, &tag, &body));
    /* Loading checks a Montgomery or ML-KEM secret against its public key, so it cannot be wrong.
     */
    if (fuzz_passed(ru_pgp_session_unwrap(ring, version, &body, 1, cipher, &found, &err),
                    FUZZ_KEY) &&
        key->curve != NULL && key->curve->family == RU_PGP_MONTGOMERY) {
        assert_memory_equal(&found.session, &forged_session, sizeof forged_session);
    }
}

/* Under an OpenSSL before 3.5, a post-quantum key is an error of the system. */
static bool is_available(const ru_pgp_cert *cert)
{
    bool available = true;
    for (const ru_pgp_key *key = cert->primary; key != NULL; key = key->next) {
        available = available && (key->kind == NULL || ru_pgp_key_is_supported(key));
    }
    return available;
}

static void encrypt_session(const ru_pgp_ring *ring, size_t index)
{
    const uint64_t now = (uint64_t)time(NULL);
    ru_pgp_recipient recipient;
    if (!is_available(ru_pgp_ring_cert(ring, index)) ||
        !fuzz_passed(ru_pgp_ring_recipient(ring, index, &fuzz_ui, &recipient, &err), FUZZ_KEY)) {
        return;
    }
    const ru_pgp_key *key = recipient.key;
    const ru_pgp_standing *both[] = {&key->standing, &key->cert->primary->standing};
    for (size_t i = 0; i < RU_COUNT(both); i++) {
        require(both[i]->bound && both[i]->revoked_from == RU_PGP_NEVER && both[i]->expires > now);
    }
    require((key->standing.uses & RU_PGP_USE_ENCRYPT) != 0);
    /* Larger moduli take no other path, only longer. */
    const unsigned version = recipient.preferences.seipd2 ? 6 : 3;
    ru_buffer packet = {0};
    if (key->numbers[0].length <= 256 &&
        fuzz_passed(ru_pgp_session_wrap(&recipient, version, &forged_session, &packet, &err),
                    FUZZ_KEY)) {
        decrypt_session(ring, key, version, ru_buffer_span(&packet));
    }
    ru_buffer_free(&packet);
}

static void sign(const ru_pgp_ring *ring)
{
    ru_pgp_signer signer;
    ru_buffer packet = {0};
    for (size_t i = 0; i < ru_pgp_ring_count(ring); i++) {
        if (!is_available(ru_pgp_ring_cert(ring, i))) {
            return;
        }
    }
    if (fuzz_passed(ru_pgp_signer_init(&signer, ring, &fuzz_ui, &err), FUZZ_KEY)) {
        fuzz_passed(ru_pgp_sign_parts(&signer, &RU_SPAN_LITERAL("data"), 1, &packet, &err),
                    FUZZ_KEY);
    }
    ru_buffer_free(&packet);
}

/* The public form has every certificate, and no secret. */
static void export_public(const ru_pgp_ring *ring)
{
    ru_buffer file = {0};
    ru_pgp_ring *again = NULL;
    if (fuzz_passed(ru_pgp_ring_put_public(&file, ring, &err), FUZZ_KEY)) {
        assert_ok(ru_pgp_ring_new(&again, &err));
        assert_ok(
            ru_pgp_ring_add(again, ru_buffer_span(&file), "public", RSAUTL_KEY_PUBLIC, NULL, &err));
        assert_int_equal(ru_pgp_ring_count(again), ru_pgp_ring_count(ring));
    }
    for (const ru_pgp_key *key = NULL; (key = ru_pgp_ring_next_key(again, key)) != NULL;) {
        require(ru_pgp_key_secrecy(key) == RU_PGP_SECRET_ABSENT);
    }
    ru_pgp_ring_free(again);
    ru_buffer_free(&file);
}

static void load(ru_span file, rsautl_key_part part)
{
    ru_pgp_ring *ring = NULL;
    assert_ok(ru_pgp_ring_new(&ring, &err));
    if (!fuzz_passed(ru_pgp_ring_add(ring, file, "key", part, &fuzz_ui, &err), FUZZ_KEY)) {
        assert_int_equal(ru_pgp_ring_count(ring), 0);
    } else if (part == RSAUTL_KEY_PRIVATE) {
        sign(ring);
    } else {
        for (size_t i = 0; i < ru_pgp_ring_count(ring); i++) {
            encrypt_session(ring, i);
        }
        export_public(ring);
    }
    ru_pgp_ring_free(ring);
}

void fuzz_one(ru_span input)
{
    ru_buffer file = {0};
    ru_buffer_put_span(&file, input);
    mend_checksums(&file);
    (void)ru_pgp_holds_secret_key(ru_buffer_span(&file));
    if (ru_pgp_is_key_file(ru_buffer_span(&file))) {
        load(ru_buffer_span(&file), RSAUTL_KEY_PUBLIC);
        load(ru_buffer_span(&file), RSAUTL_KEY_PRIVATE);
    }
    ru_buffer_free(&file);
}
