/* Recipients and identities. Each kind is a row, and nothing else asks which one a key has. */
#ifndef RU_FORMAT_AGE_KIND_H
#define RU_FORMAT_AGE_KIND_H

#include "format/age/header.h"
#include "key/key.h"

#define RU_AGE_SECRET_SIZE 32
#define RU_AGE_HINT_SIZE 4
#define RU_AGE_SHARE_MAX 1153
#define RU_AGE_POST_QUANTUM "postquantum"

typedef struct ru_age_key ru_age_key;

/* The state of a search for the file key. Start from {0}, and wipe it. */
typedef struct ru_age_search {
    const ru_age_header *header;
    bool is_salvaging; /* a stanza's hint may be damaged, so it does not count */
    bool found;
    ru_age_file_key file_key; /* which the header's MAC has yet to confirm */
    bool is_damaged;          /* a stanza that names the key did not open */
} ru_age_search;

/* The fields of a stanza of a native type: `TYPE [HINT] [SHARE]` and a body. */
typedef struct ru_age_fields {
    uint8_t hint[RU_AGE_HINT_SIZE];  /* what the specification calls the tag: it names the key */
    uint8_t share[RU_AGE_SHARE_MAX]; /* the sender's half of the key exchange */
} ru_age_fields;

typedef struct ru_age_kind {
    const char *type; /* of its stanzas */
    bool is_post_quantum;
    bool is_external; /* another program does the work and may ask a person, so it is tried last */

    /* Its text forms, where it has them: Bech32 prefixes, and the size of a recipient's bytes. */
    const char *recipient_prefix;
    const char *identity_prefix;
    size_t public_size;
    /* Appends the public key that belongs to a secret. */
    rsautl_status (*derive_public)(const uint8_t *secret, ru_buffer *out, rsautl_error *err);

    /*
     * Appends the stanzas for the key, and its labels: sorted, and one space apart. All recipients
     * of a file must have the same.
     */
    rsautl_status (*wrap)(const ru_age_key *key, const ru_age_file_key *file_key,
                          ru_age_header *header, ru_buffer *labels, rsautl_error *err);
    /* Finding nothing is no error. A malformed stanza of the kind's type is RSAUTL_ERR_DATA. */
    rsautl_status (*unwrap)(ru_age_key *key, ru_age_search *search, rsautl_error *err);

    /* The rest serves a kind whose `wrap` and `unwrap` are those of native.h. */
    bool has_hint;
    size_t share_size;
    size_t body_size; /* or 0 for any */
    rsautl_status (*seal)(const ru_age_key *key, const ru_age_file_key *file_key,
                          ru_age_fields *fields, ru_buffer *body, rsautl_error *err);
    rsautl_status (*open)(const ru_age_key *key, const ru_age_fields *fields, ru_span body,
                          ru_age_search *search, rsautl_error *err);
    const void *details; /* for those two */
} ru_age_kind;

struct ru_age_key {
    const ru_age_kind *kind;
    const char *name;    /* of its file */
    const rsautl_ui *ui; /* for a plugin's questions */
    bool is_private;
    uint8_t secret[RU_AGE_SECRET_SIZE];
    ru_buffer public_key;    /* an identity has it only after ru_age_key_complete */
    const ru_key *bare;      /* of the SSH kinds, whose public key is the wire form */
    ru_buffer text;          /* of a plugin's key, as the plugin gets it */
    ru_buffer last_file_key; /* that the plugin gave, so that it is not asked twice for one file */
};

extern const ru_age_kind ru_age_x25519;
extern const ru_age_kind ru_age_ssh_ed25519;
extern const ru_age_kind ru_age_ssh_rsa;
extern const ru_age_kind ru_age_mlkem768x25519;
extern const ru_age_kind ru_age_p256tag;
extern const ru_age_kind ru_age_mlkem768p256tag;
extern const ru_age_kind ru_age_plugin;

#endif
