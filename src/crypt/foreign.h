/* Recognising the files of other programs, so that an error can say what they are. */
#ifndef RU_CRYPT_FOREIGN_H
#define RU_CRYPT_FOREIGN_H

#include "base/bytes.h"
#include "base/error.h"

/* How much of a file's start ru_refuse_foreign needs. */
#define RU_FOREIGN_DETECT_SIZE 512

/* RSAUTL_ERR_DATA, with what the file is and what opens it, if that can be told from `start`. */
RSAUTL_MUST_CHECK rsautl_status ru_refuse_foreign(ru_span start, rsautl_error *err);

/* Whether the first bytes of a file could be those of bare ciphertext. */
bool ru_looks_random(ru_span start);

#endif
