/* Writing age files. These are operations of ru_format. */
#ifndef RU_FORMAT_AGE_ENCRYPT_H
#define RU_FORMAT_AGE_ENCRYPT_H

#include "rsautl/crypt.h"

rsautl_status ru_age_encryptor_new(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **made, rsautl_error *err);
rsautl_status ru_age_encryptor_open(void *made, rsautl_sink *out, uint64_t length,
                                    rsautl_sink **plain, rsautl_error *err);
void ru_age_encryptor_free(void *made);

/* The keys in the options that the encryptor was made with. */
const rsautl_keys *ru_age_encryptor_recipients(const void *made);

#endif
