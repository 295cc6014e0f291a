/* The keys and certificates in one file, collected so that parse.c can choose among them. */
#ifndef RU_KEY_CONTENTS_H
#define RU_KEY_CONTENTS_H

#include <openssl/evp.h>
#include <openssl/x509.h>

#include "base/buffer.h"

#define RU_KEY_ITEMS_MAX 256

typedef struct ru_key_item {
    EVP_PKEY *pkey;
    X509 *certificate; /* that it came from, or NULL */
    bool is_private;
} ru_key_item;

/* Start from {0}. */
typedef struct ru_key_contents {
    ru_key_item items[RU_KEY_ITEMS_MAX];
    size_t count;
} ru_key_contents;

/* Each takes over its argument, also when it fails. */
RSAUTL_MUST_CHECK rsautl_status ru_key_add_pkey(ru_key_contents *contents, EVP_PKEY *pkey,
                                                bool is_private, rsautl_error *err);
RSAUTL_MUST_CHECK rsautl_status ru_key_add_certificate(ru_key_contents *contents, X509 *certificate,
                                                       rsautl_error *err);

/* Adds a certificate or a key that is not locked. *added is false if `der` is neither. */
RSAUTL_MUST_CHECK rsautl_status ru_key_add_der(ru_key_contents *contents, ru_span der, bool *added,
                                               rsautl_error *err);

void ru_key_contents_clear(ru_key_contents *contents);

#endif
