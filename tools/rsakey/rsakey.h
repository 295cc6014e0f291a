/* What the parts of rsakey share. */
#ifndef RSAKEY_H
#define RSAKEY_H

#include "base/buffer.h"
#include "common/files.h"
#include "common/passphrase.h"
#include "format/age/key.h"
#include "format/pgp/format.h"
#include "rsautl/backend.h"
#include "rsautl/prime.h"
#include "stream/armor/armor.h"

/* Below this an RSA key gets a warning, and no ElGamal key is made. */
#define SOUND_BITS 2048

typedef enum command {
    GENERATE_RSA,
    GENERATE_ED25519,
    GENERATE_ELGAMAL,
    GENERATE_AGE,
    PUBLIC,
    EXPORT,
    INFO,
    PASSWD,
    EXTEND
} command;

typedef enum key_format {
    FORMAT_DEFAULT,
    FORMAT_PEM,
    FORMAT_PGP,
    FORMAT_PGP6
} key_format;

/* An option that was not given is zero. */
typedef struct request {
    command command;
    const char *key;
    const char *output;
    const char *user_id;
    const char *group;
    const char *params;
    uint64_t bits;
    uint64_t primes;
    key_format format;
    bool secret;
    bool post_quantum;
    bool force;
    uint64_t expires; /* in seconds since 1970, or RU_PGP_NEVER */
    cli_pass pass;
    cli_pass new_pass;
    bool removes_passphrase; /* --new-pass none */
    size_t threads;
    rsautl_backend backend;
} request;

/* Refuses options that do not go together. For `generate` it also settles the format. */
RSAUTL_MUST_CHECK rsautl_status parse_request(int argc, char **argv, request *asked,
                                              rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status generate(const request *asked, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status convert(request *asked, rsautl_error *err); /* public, export */
RSAUTL_MUST_CHECK rsautl_status show_info(request *asked, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status edit_key(request *asked, rsautl_error *err); /* passwd, extend */

/* The setter of --expires. */
rsautl_status set_expiry(void *field, const char *text, rsautl_error *err);

/* Prints a line of `rsakey info`. */
void show_field(const char *name, const char *value);

/* Fills an empty buffer with a new identity file, which is locked unless `passphrase` is NULL. */
RSAUTL_MUST_CHECK rsautl_status make_age_identity(bool post_quantum,
                                                  const rsautl_passphrase *passphrase,
                                                  ru_buffer *out, rsautl_error *err);

/* A locked identity file is an armored age file, as `age -p -a` would make it. */
RSAUTL_MUST_CHECK rsautl_status lock_age_file(const ru_buffer *text,
                                              const rsautl_passphrase *passphrase, ru_buffer *out,
                                              rsautl_error *err);

/* Appends a line for each key of an age or OpenSSH file: its recipient, or its public key. */
RSAUTL_MUST_CHECK rsautl_status put_recipients(const rsautl_keys *keys, ru_buffer *out,
                                               rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status show_age_key(ru_age_key *key, rsautl_error *err);

/* The checked p and g that --bits, --group or --params ask for. */
RSAUTL_MUST_CHECK rsautl_status elgamal_group(const request *asked, rsautl_group *group,
                                              rsautl_error *err);

/* A private key's file gets mode 0600, and replaces another only with --force. */
RSAUTL_MUST_CHECK rsautl_status open_private_output(const request *asked, cli_output *output,
                                                    rsautl_error *err);

/* Writes the key, as it is for RU_ARMOR_NONE, and commits the output. */
RSAUTL_MUST_CHECK rsautl_status deliver(cli_output *output, const ru_buffer *key,
                                        ru_armor_kind armor, rsautl_error *err);

#endif
