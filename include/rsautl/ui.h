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

typedef enum rsautl_question_kind {
    RSAUTL_QUESTION_NONE,   /* a message to show, such as "touch your key" */
    RSAUTL_QUESTION_SECRET, /* such as a PIN, which a wrong guess may lock */
    RSAUTL_QUESTION_TEXT,
    RSAUTL_QUESTION_CHOICE /* the answer is empty for `no`, and anything else for `yes` */
} rsautl_question_kind;

/* What an age plugin wants of a person. Escape its texts before they reach a terminal. */
typedef struct rsautl_question {
    rsautl_question_kind kind;
    const char *asker; /* the plugin's program */
    const char *text;
    const char *yes;          /* the labels of a choice */
    const char *no;           /* NULL if there is only one */
    unsigned earlier_secrets; /* how many this run of the plugin has asked for already */
} rsautl_question;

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
    /*
     * Sets *answered once a message is shown or *answer is filled. Otherwise the plugin is told
     * that nobody could be asked. The library wipes *answer.
     */
    rsautl_status (*ask)(void *context, const rsautl_question *question, rsautl_passphrase *answer,
                         bool *answered, rsautl_error *err);
} rsautl_ui;

#ifdef __cplusplus
}
#endif

#endif
