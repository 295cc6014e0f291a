/* What goes into an RSA-OAEP block, and what comes out of one. */
#ifndef RU_RSA_BLOCK_H
#define RU_RSA_BLOCK_H

#include "key/key.h"

#define RU_RSA_BLOCK_MAX (RU_RSA_BITS_MAX / 8)
#define RU_RSA_LABEL_MAX 41

/* The same hash serves for the label and for MGF1. */
typedef enum ru_rsa_hash {
    RU_RSA_SHA1,
    RU_RSA_SHA256
} ru_rsa_hash;

typedef enum ru_rsa_direction {
    RU_RSA_ENCRYPT,
    RU_RSA_DECRYPT
} ru_rsa_direction;

/* A label's bytes are secret, but its length is not. */
typedef struct ru_rsa_label {
    uint8_t bytes[RU_RSA_LABEL_MAX];
    uint8_t length;
} ru_rsa_label;

typedef struct ru_rsa_message {
    ru_span data; /* at most the payload size */
    ru_rsa_label label;
} ru_rsa_message;

/* What one block may be labelled with, and what became of it. */
typedef struct ru_rsa_opening {
    /* Put the likelier one first: the OpenSSL back end spends a private operation on each. */
    ru_rsa_label labels[2];
    uint8_t label_count; /* 1 or 2 */

    /* The result. Every invalid block gives the same one, all zeros, by the same path. */
    bool valid;
    uint8_t label; /* the index of the one that matched */
    size_t length; /* of the payload */
} ru_rsa_opening;

/* A key with its use. It is read-only once it is made, so all threads share it. */
typedef struct ru_rsa ru_rsa;

#endif
