#include "support/pgp.h"

#include <stdio.h>

#include "format/pgp/key/file.h"

ru_buffer test_pgp_packets(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "pgp/%s", name);
    ru_buffer file = test_fixture(path);
    ru_buffer packets = {0};
    assert_ok(ru_pgp_file_packets(ru_buffer_span(&file), name, NULL, &packets, &err));
    ru_buffer_free(&file);
    return packets;
}

ru_pgp_ring *test_pgp_add(ru_pgp_ring *ring, const char *name, const rsautl_ui *ui)
{
    if (ring == NULL) {
        assert_ok(ru_pgp_ring_new(&ring, &err));
    }
    ru_buffer packets = test_pgp_packets(name);
    assert_ok(ru_pgp_ring_add(ring, ru_buffer_span(&packets), name, RSAUTL_KEY_PUBLIC, ui, &err));
    ru_buffer_free(&packets);
    return ring;
}

ru_pgp_ring *test_pgp_ring_of(ru_span file)
{
    ru_pgp_ring *ring = NULL;
    assert_ok(ru_pgp_ring_new(&ring, &err));
    assert_ok(ru_pgp_ring_add(ring, file, "built", RSAUTL_KEY_PUBLIC, NULL, &err));
    return ring;
}

ru_pgp_key *test_pgp_key(const ru_pgp_ring *ring, size_t index)
{
    ru_pgp_key *key = NULL;
    for (size_t i = 0; i <= index; i++) {
        key = ru_pgp_ring_next_key(ring, key);
        require(key != NULL);
    }
    return key;
}

ru_span test_pgp_body(const ru_buffer *packets, size_t index)
{
    ru_cursor in = ru_cursor_over(ru_buffer_span(packets));
    ru_pgp_tag tag;
    ru_span body = {0};
    for (size_t i = 0; i <= index; i++) {
        require(ru_pgp_packet_read(&in, &tag, &body));
    }
    return body;
}

void test_pgp_sign(ru_buffer *out, ru_pgp_statement statement, ru_span subpackets, EVP_MD_CTX *data)
{
    ru_buffer_put_span(&statement.subpackets, subpackets);
    assert_ok(ru_pgp_signature_put(out, &statement, data, &err));
    EVP_MD_CTX_free(data);
    ru_buffer_free(&statement.subpackets);
}

void test_pgp_certify(ru_buffer *out, ru_pgp_statement statement, ru_span subpackets,
                      const ru_pgp_key *primary, const ru_pgp_key *subkey, ru_span user_id)
{
    assert_ok(ru_pgp_salt_new(statement.key, statement.hash, &statement.salt, &err));
    const ru_pgp_signature form = {
        .version = primary->version, .hash = statement.hash, .salt = statement.salt};
    EVP_MD_CTX *data = NULL;
    assert_ok(ru_pgp_hash_component(&form, primary, subkey, user_id, &data, &err));
    test_pgp_sign(out, statement, subpackets, data);
}
