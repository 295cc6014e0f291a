/* A set of keys: bare ones (PEM, DER, X.509, PKCS#12), and OpenPGP, age and OpenSSH ones. */
#ifndef RSAUTL_KEYS_H
#define RSAUTL_KEYS_H

#include <stddef.h>

#include "rsautl/error.h"
#include "rsautl/stream.h"
#include "rsautl/ui.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RSAUTL_KEY_FILE_MAX ((size_t)16 << 20)

typedef struct rsautl_keys rsautl_keys;

typedef enum rsautl_key_part {
    RSAUTL_KEY_PUBLIC,  /* to encrypt or to check signatures; a private key serves too */
    RSAUTL_KEY_PRIVATE, /* to decrypt or to sign */
    /*
     * To decrypt. A locked key is unlocked only when the other keys do not open a file, and one
     * that stays locked is an error only if the file then cannot be opened.
     */
    RSAUTL_KEY_PRIVATE_LAZY,
    /* As PUBLIC, but a locked OpenSSH key is unlocked, although it shows its public half. */
    RSAUTL_KEY_EITHER
} rsautl_key_part;

RSAUTL_MUST_CHECK rsautl_status rsautl_keys_new(rsautl_key_part part, rsautl_keys **keys,
                                                rsautl_error *err);

/*
 * Adds the keys in a file, which may be a pipe. `ui` is asked for the passphrase of a locked key,
 * for an OpenPGP key only when it is used, so it must outlive the set.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_keys_add_file(rsautl_keys *keys, const char *path,
                                                     const rsautl_ui *ui, rsautl_error *err);

/* The same for a file's content. `name` stands for it in errors. */
RSAUTL_MUST_CHECK rsautl_status rsautl_keys_add(rsautl_keys *keys, const void *data, size_t length,
                                                const char *name, const rsautl_ui *ui,
                                                rsautl_error *err);

/* The same for all that is left of `source`. */
RSAUTL_MUST_CHECK rsautl_status rsautl_keys_add_source(rsautl_keys *keys, rsautl_source *source,
                                                       const char *name, const rsautl_ui *ui,
                                                       rsautl_error *err);

/* Whether `text` is meant as a key for rsautl_keys_add, such as "age1..." or "ssh-ed25519 ...". */
bool rsautl_is_key_text(const char *text);

/* Fails, and says why, if post-quantum keys cannot be used here. They need OpenSSL 3.5 or later. */
RSAUTL_MUST_CHECK rsautl_status rsautl_post_quantum_check(rsautl_error *err);

void rsautl_keys_free(rsautl_keys *keys);

/*
 * Reads `source` and says whether it holds a private key in any form that the library reads or can
 * name, locked or not. It asks for no passphrase. Use it before you replace a file.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_holds_private_key(rsautl_source *source, bool *found,
                                                         rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
