/* OpenSSH's forms of a bare key. Only the types ssh-rsa and ssh-ed25519 can be used. */
#ifndef RU_KEY_OPENSSH_OPENSSH_H
#define RU_KEY_OPENSSH_OPENSSH_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/pem.h"
#include "key/key.h"

#define RU_SSH_PRIVATE_LABEL "OPENSSH PRIVATE KEY"
#define RU_SSH_TYPES_HINT                                                                          \
    "only ssh-ed25519 keys, and ssh-rsa keys of 2048 to 16384 bits, work with age"
#define RU_ED25519_SIZE 32
#define RU_SSH_ROUNDS_MAX 16384 /* of bcrypt_pbkdf; ssh-keygen's default is 16 or 24 */

/* A field of the wire form: its length in four bytes, and then its bytes (RFC 4251). */
static inline ru_span ru_ssh_string(ru_cursor *cursor)
{
    return ru_cursor_take(cursor, ru_cursor_be32(cursor));
}

/* Appends the wire form of the public half. */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_put_wire(const ru_key *key, ru_buffer *out,
                                                rsautl_error *err);

/* Appends the line of a .pub file. */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_put_line(const ru_key *key, ru_buffer *out,
                                                rsautl_error *err);

/* "SHA256:" and 43 characters, as ssh-keygen -l prints it. */
#define RU_SSH_FINGERPRINT_SIZE 52
RSAUTL_MUST_CHECK rsautl_status ru_ssh_fingerprint(const ru_key *key,
                                                   char text[RU_SSH_FINGERPRINT_SIZE],
                                                   rsautl_error *err);

/*
 * Reads a public key's wire form. For a sound key of a type or size that cannot be used, it leaves
 * *pkey NULL and succeeds.
 */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_read_wire(ru_span wire, EVP_PKEY **pkey, rsautl_error *err);

/* As ru_key_from_pkey, for a key that came in one of OpenSSH's forms. */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_key_new(EVP_PKEY *pkey, const char *name, ru_span comment,
                                               ru_key **key, rsautl_error *err);

/* A line of a .pub, authorized_keys, known_hosts or allowed_signers file. */
typedef struct ru_ssh_line {
    ru_span before; /* options or names */
    ru_span type;
    ru_span base64;
    ru_span comment;
} ru_ssh_line;

/* False if the line has no word that is a type of key and is followed by something like a key. */
bool ru_ssh_split_line(ru_span text, ru_ssh_line *line);

/* *key is NULL for a key that cannot be used, as for ru_ssh_read_wire. */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_read_line(const ru_ssh_line *line, const char *name,
                                                 ru_key **key, rsautl_error *err);

/*
 * Reads a block with the label RU_SSH_PRIVATE_LABEL. The public half of a locked key stands in the
 * clear, so for RSAUTL_KEY_PUBLIC it gives only that and asks for no passphrase.
 */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_read_private(const ru_pem_block *block, const char *name,
                                                    rsautl_key_part part, const rsautl_ui *ui,
                                                    ru_key **key, rsautl_error *err);

/* A block that is damaged is not locked. */
RSAUTL_MUST_CHECK rsautl_status ru_ssh_is_locked(const ru_pem_block *block, bool *locked,
                                                 rsautl_error *err);

#endif
