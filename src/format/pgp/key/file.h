/* Key files as a whole: telling them from other files, and taking their armor off. */
#ifndef RU_FORMAT_PGP_KEY_FILE_H
#define RU_FORMAT_PGP_KEY_FILE_H

#include "base/buffer.h"
#include "rsautl/ui.h"

/* Whether a key file's content is OpenPGP, binary or armored. It parses no key. */
bool ru_pgp_is_key_file(ru_span file);

/*
 * Whether a file holds a secret key packet of any version or algorithm, binary or armored, and
 * whatever stands before it. It needs no passphrase, and is false for an encrypted message.
 */
bool ru_pgp_holds_secret_key(ru_span file);

/* Appends the packets of a binary file, or of all key blocks in an armored one. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_file_packets(ru_span file, const char *name,
                                                    const rsautl_ui *ui, ru_buffer *packets,
                                                    rsautl_error *err);

#endif
