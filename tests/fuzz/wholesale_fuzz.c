/*
 * Both wholesale formats, from a sender who has the public key and keeps to no rule.
 *
 * The input is a byte of options, version 2's content flags, a number of faults, two bytes for each
 * fault (the block and the kind, and a value), and then the data.
 */
#include <openssl/sha.h>

#include "format/wholesale/version2.h"
#include "fuzz/fuzz.h"
#include "support/rsa.h"

#define KEY "wholesale/test1024.der"
#define BLOCK_SIZE 128
#define DATA_MAX 1200

enum {
    VERSION1 = 1,
    NEEDS_SIGNER = 2,
    IN_PIECES = 4
};

typedef enum fault {
    DROPPED,
    TWICE,
    OTHER_END,     /* the label has the opposite "last" */
    OTHER_INDEX,   /* the label has the value for an index */
    OTHER_PAYLOAD, /* the value is the length, and version 1's checksum covers the change */
    PAYLOAD_BIT,
    BLOCK_BIT,
    STRAY_BYTES,
    FAULT_COUNT
} fault;

typedef struct sender {
    test_rsa rsa;
    ru_span faults;
    size_t index;
    bool faulty; /* a block has met a fault */
    ru_buffer file;
} sender;

static bool has_fault(sender *self, fault kind, uint8_t *value)
{
    for (size_t i = 0; i < self->faults.length; i += 2) {
        if (self->faults.data[i] == self->index * FAULT_COUNT + kind) {
            *value = self->faults.data[i + 1];
            self->faulty = true;
            return true;
        }
    }
    return false;
}

static void put_block(sender *self, ru_span data, ru_rsa_label label)
{
    uint8_t payload[BLOCK_SIZE] = {0};
    uint8_t block[2 * BLOCK_SIZE + UINT8_MAX] = {0};
    uint8_t value = 0;
    ru_rsa_message message = {{payload, data.length}, label};
    memcpy(payload, data.data, data.length);
    if (label.length > 1 && has_fault(self, OTHER_END, &value)) {
        message.label.bytes[label.length - 1] ^= 1;
    }
    if (label.length > 1 && has_fault(self, OTHER_INDEX, &value)) {
        message.label.bytes[label.length - 2] = value;
    }
    if (has_fault(self, OTHER_PAYLOAD, &value)) {
        message.data.length = ru_min(value, ru_rsa_payload_size(self->rsa.rsa));
    }
    if (has_fault(self, PAYLOAD_BIT, &value)) {
        payload[value / 8] ^= (uint8_t)(1 << value % 8);
    }
    assert_ok(ru_rsa_encrypt(self->rsa.worker, &message, 1, block, &err));
    if (has_fault(self, BLOCK_BIT, &value)) {
        block[value % BLOCK_SIZE] ^= 0x80;
    }
    ru_buffer_put(&self->file, block, has_fault(self, TWICE, &value) ? BLOCK_SIZE : 0);
    ru_buffer_put(&self->file, block, has_fault(self, DROPPED, &value) ? 0 : BLOCK_SIZE);
    ru_buffer_put(&self->file, block, has_fault(self, STRAY_BYTES, &value) ? value : 0);
    self->index++;
}

static void write_version1(sender *self, ru_span data, bool idles)
{
    const size_t full = ru_rsa_payload_size(self->rsa.rsa);
    ru_buffer message = {0};
    ru_buffer_put_be(&message, RU_WHOLESALE_MAGIC, 4);
    ru_buffer_put_be(&message, 1, 4);
    ru_buffer_put_be(&message, RU_WHOLESALE1_HEADER_SIZE + data.length, 8);
    ru_buffer_put_span(&message, data);
    /* With `idles`, an empty block follows a last one that is full. */
    for (size_t at = 0; at < message.length + idles; at += full) {
        put_block(self, (ru_span){message.data + at, ru_min(full, message.length - at)},
                  (ru_rsa_label){0});
    }
    uint8_t trailer[RU_WHOLESALE1_TRAILER_SIZE];
    SHA256(self->file.data, self->file.length, trailer);
    put_block(self, (ru_span){trailer, sizeof trailer}, (ru_rsa_label){0});
    ru_buffer_free(&message);
}

static void write_version2(sender *self, const ru_key *key, ru_span data, uint8_t content)
{
    uint8_t header[RU_WHOLESALE2_HEADER_SIZE] = {[RU_WHOLESALE_SECRET_SIZE] = content};
    ru_rsa_label label = {.length = RU_WHOLESALE2_PREAMBLE_SIZE};
    ru_block_context context;
    ru_wholesale2_preamble(key, label.bytes);
    ru_buffer_put(&self->file, label.bytes, label.length);
    put_block(self, (ru_span){header, sizeof header}, label);
    ru_block_context_init(&context, self->rsa.rsa, header);
    ru_cursor in = ru_cursor_over(data);
    do {
        const ru_span payload =
            ru_cursor_take(&in, ru_min(ru_rsa_payload_size(self->rsa.rsa), in.rest.length));
        ru_block_label(&context, self->index, in.rest.length == 0, &label);
        put_block(self, payload, label);
    } while (in.rest.length > 0);
}

/* Whether the faults leave the payloads alone, as anyone must who lacks version 2's secret. */
static bool only_moves_blocks(ru_span faults)
{
    bool only_moves = true;
    for (size_t i = 0; i < faults.length; i += 2) {
        const unsigned kind = faults.data[i] % FAULT_COUNT;
        only_moves = only_moves && (kind <= TWICE || kind >= BLOCK_BIT);
    }
    return only_moves;
}

void fuzz_one(ru_span input)
{
    static ru_key *key;
    static test_rsa encrypting[2];
    static rsautl_keys *keys;
    static rsautl_keys *signers;
    if (key == NULL) {
        key = test_rsa_key(KEY);
        encrypting[0] = test_rsa_open(key, RU_RSA_SHA256, RU_RSA_ENCRYPT, test_rsa_fastest());
        encrypting[1] = test_rsa_open(key, RU_RSA_SHA1, RU_RSA_ENCRYPT, test_rsa_fastest());
        keys = test_keys(KEY, RSAUTL_KEY_PRIVATE);
        signers = test_keys("pgp/cv25519.pub", RSAUTL_KEY_PUBLIC);
    }
    ru_cursor in = ru_cursor_over(input);
    const unsigned choices = ru_cursor_u8(&in);
    const uint8_t content = ru_cursor_u8(&in);
    sender self = {.rsa = encrypting[choices & VERSION1]};
    self.faults = ru_cursor_take(&in, 2 * (size_t)(ru_cursor_u8(&in) % 4));
    const ru_span data = ru_cursor_take_rest(&in);
    if (in.overrun || data.length > DATA_MAX) {
        return;
    }
    if ((choices & VERSION1) != 0) {
        write_version1(&self, data, (content & 1) != 0);
    } else {
        write_version2(&self, key, data, content);
    }

    const rsautl_decrypt_options options = {.keys = keys,
                                            .signers = choices & NEEDS_SIGNER ? signers : NULL};
    const ru_span file = ru_buffer_span(&self.file);
    ru_buffer plain = {0};
    const bool good =
        fuzz_decrypt(&options, choices & IN_PIECES ? fuzz_pieces(file) : fuzz_whole(file),
                     &plain) == RSAUTL_OK;
    if ((choices & VERSION1) == 0 && (content & RU_WHOLESALE2_SIGNED) == 0 && !self.faulty) {
        require(options.signers == NULL || (!good && plain.length == 0));
    }
    const bool bare = options.signers == NULL && ((choices & VERSION1) != 0 || content == 0);
    if (bare && !self.faulty) {
        require(good && ru_span_equal(ru_buffer_span(&plain), data));
    } else if (bare && (choices & VERSION1) == 0 && only_moves_blocks(self.faults)) {
        require(ru_span_starts_with(data, ru_buffer_span(&plain)));
        require(!good || plain.length == data.length);
    }
    ru_buffer_free(&plain);
    ru_buffer_free(&self.file);
}
