/* Reading OpenPGP messages. The calls mirror those of rsautl/crypt.h. */
#ifndef RU_FORMAT_PGP_MESSAGE_DECRYPT_H
#define RU_FORMAT_PGP_MESSAGE_DECRYPT_H

#include "format/pgp/key/ring.h"
#include "rsautl/crypt.h"

/* How much of a file's start ru_pgp_is_binary needs. */
#define RU_PGP_DETECT_SIZE 16

/*
 * Whether a file starts with an OpenPGP packet that ru_pgp_decrypt_open reads or refuses by name.
 * Random bytes pass less than once in 100 times, so ask the formats that have a magic number
 * first. Armor can start anywhere in a text: ru_armor_detect finds it.
 */
bool ru_pgp_is_binary(ru_span start);

/*
 * Reads `in`, which is taken for armor unless ru_pgp_is_binary, up to the first byte of plaintext.
 * The rings stand in for the key sets in `options`; either may be NULL. They, the pool, the
 * summary and `in` must outlive *plain.
 */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_decrypt_open(const rsautl_decrypt_options *options,
                                                    const ru_pgp_ring *keys,
                                                    const ru_pgp_ring *signers, rsautl_source *in,
                                                    rsautl_source **plain, rsautl_error *err);

#endif
