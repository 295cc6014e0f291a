/* The two formats in which every byte is under RSA-OAEP. docs/formats.md defines them. */
#ifndef RU_FORMAT_WHOLESALE_WHOLESALE_H
#define RU_FORMAT_WHOLESALE_WHOLESALE_H

#include "key/set.h"
#include "rsa/rsa.h"
#include "rsautl/crypt.h"
#include "stream/sink.h"
#include "stream/view.h"

#define RU_WHOLESALE_MAGIC UINT32_C(0x00ABCDEF)
/* The magic number and the version. */
#define RU_WHOLESALE_MAGIC_SIZE 8

/* The state of an encryptor. What the fields point to must outlive its sinks. */
typedef struct ru_wholesale_writing {
    const ru_key *key;
    ru_rsa *rsa; /* for encrypting to `key`, with the version's hash */
    rsautl_pool *pool;
    unsigned compression;      /* version 2 */
    const rsautl_keys *signer; /* version 2; prepared for signing, or NULL */
} ru_wholesale_writing;

/* What a source found in its file, and decrypts it with. */
typedef struct ru_wholesale_facts {
    rsautl_backend backend;
    bool compressed;
    bool is_signed;
} ru_wholesale_facts;

/* With an unknown `length` the ciphertext waits in a temporary file until the sink is finished. */
RSAUTL_MUST_CHECK rsautl_status ru_wholesale1_sink(const ru_wholesale_writing *writing,
                                                   uint64_t length, rsautl_sink *out,
                                                   rsautl_sink **sink, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_wholesale2_sink(const ru_wholesale_writing *writing,
                                                   rsautl_sink *out, rsautl_sink **sink,
                                                   rsautl_error *err);

/* Whether `in` starts with a file of that version for `key`. Neither consumes anything. */
RSAUTL_MUST_CHECK rsautl_status ru_wholesale1_is_for(rsautl_source *in, const ru_key *key,
                                                     bool *matches, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_wholesale2_is_for(rsautl_source *in, const ru_key *key,
                                                     bool *matches, rsautl_error *err);

/* The version that follows the magic number at the start of `bytes`, or 0. */
uint32_t ru_wholesale_version(ru_span bytes);

/* The key identifier at the start of a version 2 file, or 0 if `bytes` ends before it. */
uint64_t ru_wholesale2_key_id(ru_span bytes);

/* Each expects that its ..._is_for has said yes. */
RSAUTL_MUST_CHECK rsautl_status ru_wholesale1_source(const rsautl_decrypt_options *options,
                                                     const ru_key *key, rsautl_source *in,
                                                     ru_wholesale_facts *facts,
                                                     rsautl_source **source, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_wholesale2_source(const rsautl_decrypt_options *options,
                                                     const ru_key *key, rsautl_source *in,
                                                     ru_wholesale_facts *facts,
                                                     rsautl_source **source, rsautl_error *err);

/* Whether `key` opens block 0, whatever the key identifier says. It consumes nothing. */
RSAUTL_MUST_CHECK rsautl_status ru_wholesale2_opens(rsautl_source *in, const ru_key *key,
                                                    bool *matches, rsautl_error *err);

/* The data at any offset. `in` reads the start of *top. No signature is checked. */
RSAUTL_MUST_CHECK rsautl_status ru_wholesale2_view(const rsautl_decrypt_options *options,
                                                   const ru_key *key, rsautl_source *in,
                                                   ru_wholesale_facts *facts, ru_view **top,
                                                   rsautl_error *err);

#endif
