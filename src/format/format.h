/* What a format gives to the table in crypt/formats.c. */
#ifndef RU_FORMAT_FORMAT_H
#define RU_FORMAT_FORMAT_H

#include "key/set.h"
#include "rsautl/crypt.h"
#include "stream/view.h"

typedef struct ru_format {
    rsautl_format_info info;
    /* For the format's own key files. NULL if it has only bare keys. */
    const ru_key_loader *key_loader;

    /* Whether bare keys like these may select the format. NULL if they never do. */
    bool (*is_default_for)(const rsautl_keys *recipients);
    /*
     * Prepares the keys and fills *summary. The options ask only for features that `info` lists,
     * and they have a recipient or a passphrase that is not empty. The caller frees an *encryptor
     * that is set, also after a failure.
     */
    rsautl_status (*encryptor_new)(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **encryptor, rsautl_error *err);
    /* As rsautl_encryptor_open. */
    rsautl_status (*open_sink)(void *encryptor, rsautl_sink *out, uint64_t length,
                               rsautl_sink **plain, rsautl_error *err);
    void (*encryptor_free)(void *encryptor);

    /*
     * A format has one of these two, which peek at `in`. The second is for a format whose files
     * look like random bytes, so that only the right key can recognise them. `keys` may be NULL.
     */
    rsautl_status (*detect)(rsautl_source *in, bool *found, rsautl_error *err);
    rsautl_status (*detect_by_key)(const rsautl_keys *keys, rsautl_source *in, bool *found,
                                   rsautl_error *err);
    /* As rsautl_decrypt_open. */
    rsautl_status (*open_source)(const rsautl_decrypt_options *options, rsautl_source *in,
                                 rsautl_source **plain, rsautl_error *err);
    /*
     * Puts a view of the plaintext on the view of the file, whose start `in` reads for this call.
     * When `salvaging`, the names of the recipients may be damaged. NULL if the format has no
     * chunks that are verified one by one.
     */
    rsautl_status (*open_view)(const rsautl_decrypt_options *options, rsautl_source *in,
                               bool salvaging, ru_view **top, rsautl_error *err);
    /*
     * As rsautl_inspect, for a file that `detect` has recognised, or that looks random if the
     * format has `detect_by_key`. It sets the summary's format once that is beyond doubt, even if
     * it then fails.
     */
    rsautl_status (*inspect)(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                             rsautl_summary *summary, rsautl_error *err);

    /*
     * As ru_is_rotated and ru_rotate in crypt/rotate.h. The encryptor was made with the format's
     * defaults. NULL if the format has no session key.
     */
    rsautl_status (*is_rotated)(void *encryptor, const rsautl_decrypt_options *options,
                                rsautl_source *in, bool *is_rotated, rsautl_error *err);
    rsautl_status (*rotate)(void *encryptor, const rsautl_decrypt_options *options,
                            rsautl_source *in, rsautl_sink *out, bool *again, rsautl_error *err);
} ru_format;

#endif
