/* How the library reaches a person. It never prints or prompts by itself. */
#ifndef RSAUTL_UI_H
#define RSAUTL_UI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "rsautl/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RSAUTL_PASSPHRASE_MAX 1024

typedef struct rsautl_passphrase {
    size_t length;
    uint8_t bytes[RSAUTL_PASSPHRASE_MAX];
} rsautl_passphrase;

/* Any callback, or the whole structure, may be NULL. They run on the caller's thread. */
typedef struct rsautl_ui {
    /*
     * Fills *out with a passphrase for `subject` and sets *given. While passphrases prove wrong
     * it is called again with attempt 1, 2, ... until it leaves *given false. The library wipes
     * *out.
     */
    rsautl_status (*passphrase)(void *context, const char *subject, unsigned attempt,
                                rsautl_passphrase *out, bool *given, rsautl_error *err);
    /* `subject` is a file name or NULL. */
    void (*warn)(void *context, const char *subject, const char *message);
    void *context;
    /*
     * Gets a description of each recipient: from rsautl_encryptor_new those that it will encrypt
     * to, and when decrypting those that the file names. One may come more than once.
     */
    void (*recipient)(void *context, const char *description);
} rsautl_ui;

#ifdef __cplusplus
}
#endif

#endif
