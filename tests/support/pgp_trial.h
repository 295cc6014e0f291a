/* For tests that forge one OpenPGP message step by step and try to decrypt it. */
#ifndef TEST_SUPPORT_PGP_TRIAL_H
#define TEST_SUPPORT_PGP_TRIAL_H

#include "support/forge.h"
#include "support/streams.h"

#define TEXT RU_SPAN_LITERAL("pay 10\r\nto the usual account\r\n")

extern rsautl_keys *key; /* the recipient's */
extern rsautl_keys *sender;
extern rsautl_keys *stranger;
extern rsautl_decrypt_options options;
extern ru_buffer message;
extern ru_buffer other; /* for the test to use */
extern ru_buffer opened;

/* Around the group of tests. */
int trial_load_keys(void **state);
int trial_free_all(void **state);

/* The message becomes a literal packet of TEXT, and the options hold only `key`. */
int trial_reset(void **state);
#define TRIAL(function) cmocka_unit_test_setup(function, trial_reset)

/* The message becomes TEXT as our writer encrypts it. */
void trial_encrypt_text(const rsautl_encrypt_options *writing);

/* Puts a signature over `data` around the message, or ahead of it. */
void trial_sign(rsautl_keys *by, ru_span data, rsautl_keys *addressee, bool one_pass);

/* Into `opened`. The second first puts the message into a layer for `key`. */
rsautl_status trial_decrypt(void);
rsautl_status trial_decrypt_within(ru_pgp_tag tag);

bool trial_opened(ru_span expected);

#endif
