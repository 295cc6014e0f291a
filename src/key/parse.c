/* Parses a key file, and chooses one key where it holds several, as a certificate chain does. */
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "base/pem.h"
#include "base/ui.h"
#include "key/contents.h"
#include "key/foreign.h"
#include "key/key.h"
#include "key/locked.h"

#define DER_SEQUENCE 0x30

typedef struct key_file {
    ru_key_contents contents;
    ru_key_blob current;
    ru_key_blob locked; /* empty unless the file has a locked part */
    bool is_der;
} key_file;

static void clear_blob(ru_key_blob *blob)
{
    ru_buffer_free(&blob->headers);
    ru_buffer_free(&blob->der);
}

static rsautl_status refuse_several(rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "put each in a file of its own, and name each of them",
                        "holds several different keys");
}

static rsautl_status refuse_unknown(ru_span text, rsautl_error *err)
{
    const ru_foreign_key *foreign = ru_foreign_key_detect(text);
    if (foreign != NULL) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, foreign->hint, "is %s", foreign->what);
    }
    ru_cursor cursor = ru_cursor_over(text);
    ru_pem_block block;
    if (ru_pem_next(&cursor, &block)) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "holds a PEM block '%s', and no key", block.label);
    }
    return text.length == 0 ? RU_FAIL(err, RSAUTL_ERR_KEY, "is empty, not a key")
                            : RU_FAIL_HINT(err, RSAUTL_ERR_KEY, ru_pem_hint(text),
                                           "is not a key or certificate in a known form");
}

/* Adds the current blob, or keeps it for later if it is locked. */
static rsautl_status take_blob(key_file *file, bool *taken, rsautl_error *err)
{
    if (!ru_key_is_locked(&file->current)) {
        return ru_key_add_der(&file->contents, ru_buffer_span(&file->current.der), taken, err);
    }
    if (file->locked.der.length > 0) {
        return refuse_several(err);
    }
    clear_blob(&file->locked);
    file->locked = file->current;
    file->current = (ru_key_blob){0};
    *taken = true;
    return RSAUTL_OK;
}

/* Any label for a key will do, because files are often mislabelled and the DER gives the type. */
static bool holds_key(const char *label)
{
    const char *space = strrchr(label, ' ');
    const char *last_word = space != NULL ? space + 1 : label;
    return (strcmp(last_word, "KEY") == 0 && strstr(label, "OPENSSH") == NULL) ||
           strcmp(last_word, "CERTIFICATE") == 0;
}

static rsautl_status collect(key_file *file, ru_span text, rsautl_error *err)
{
    ru_cursor cursor = ru_cursor_over(text);
    ru_pem_block block;
    bool taken = false;
    file->is_der = true;
    while (ru_pem_next(&cursor, &block)) {
        file->is_der = false;
        /* Skipping a damaged block could leave somebody else's certificate to be chosen. */
        if (holds_key(block.label) || !block.is_whole) {
            clear_blob(&file->current);
            RU_TRY(ru_pem_decode(&block, RSAUTL_ERR_KEY, &file->current.headers, &file->current.der,
                                 err));
            RU_TRY(take_blob(file, &taken, err));
            if (!taken) {
                return RU_FAIL(err, RSAUTL_ERR_KEY, "the PEM block '%s' is damaged or not RSA",
                               block.label);
            }
        }
    }
    if (file->is_der && text.length > 0) {
        ru_buffer_put_span(&file->current.der, text);
        RU_TRY(ru_buffer_check(&file->current.der, err));
        RU_TRY(take_blob(file, &taken, err));
    }
    return taken ? RSAUTL_OK : refuse_unknown(text, err);
}

static void clear_file(key_file *file)
{
    ru_key_contents_clear(&file->contents);
    clear_blob(&file->current);
    clear_blob(&file->locked);
    ERR_clear_error();
}

/* Looks at a PEM block, or with NULL at `text` as DER. What cannot be read holds no secret. */
static rsautl_status inspect(const ru_pem_block *block, ru_span text, bool only_locked, bool *found,
                             rsautl_error *err)
{
    key_file file = {0};
    rsautl_error cause;
    rsautl_status status;
    if (block != NULL) {
        status =
            ru_pem_decode(block, RSAUTL_ERR_KEY, &file.current.headers, &file.current.der, &cause);
    } else {
        ru_buffer_put_span(&file.current.der, text);
        status = ru_buffer_check(&file.current.der, &cause);
    }
    *found = status == RSAUTL_OK && ru_key_is_locked(&file.current);
    if (status == RSAUTL_OK && !*found && !only_locked) {
        bool added = false;
        status = ru_key_add_der(&file.contents, ru_buffer_span(&file.current.der), &added, &cause);
        *found = file.contents.count > 0 && file.contents.items[0].is_private;
    }
    clear_file(&file);
    if (status == RSAUTL_ERR_SYSTEM) {
        *err = cause;
        return status;
    }
    return RSAUTL_OK;
}

/* Unlike `collect`, this goes on past damage, and trusts a label that says "PRIVATE KEY". */
static rsautl_status find_secret(ru_span text, bool only_locked, bool *found, rsautl_error *err)
{
    *found = false;
    if (text.length > 0 && text.data[0] == DER_SEQUENCE) {
        RU_TRY(inspect(NULL, text, only_locked, found, err));
    }
    ru_cursor cursor = ru_cursor_over(text);
    ru_pem_block block;
    while (!*found && ru_pem_next(&cursor, &block)) {
        *found = !only_locked && strstr(block.label, "PRIVATE KEY") != NULL;
        if (!*found && holds_key(block.label)) {
            RU_TRY(inspect(&block, text, only_locked, found, err));
        }
    }
    return RSAUTL_OK;
}

rsautl_status ru_key_holds_secret(ru_span file, bool *found, rsautl_error *err)
{
    const ru_foreign_key *foreign = ru_foreign_key_detect(file);
    *found = foreign != NULL && foreign->is_secret;
    return *found ? RSAUTL_OK : find_secret(file, false, found, err);
}

rsautl_status ru_key_needs_passphrase(ru_span file, bool *needed, rsautl_error *err)
{
    return find_secret(file, true, needed, err);
}

static bool is_authority(const ru_key_item *item)
{
    return item->certificate != NULL && X509_check_ca(item->certificate) != 0;
}

/* Whether the item is there only as part of a chain, beside the key that is meant. */
static bool is_chain(const ru_key_contents *contents, const ru_key_item *item)
{
    for (size_t i = 0; i < contents->count && is_authority(item); i++) {
        const ru_key_item *other = &contents->items[i];
        if (other->is_private ||
            (other->certificate != NULL && EVP_PKEY_eq(item->pkey, other->pkey) != 1 &&
             X509_check_issued(item->certificate, other->certificate) == X509_V_OK)) {
            return true;
        }
    }
    return false;
}

/*
 * 'openssl req -x509' marks an ordinary certificate as an authority's too. Such a one is
 * self-signed and allows any use, so it does not count here.
 */
static bool is_foreign_authority(const ru_key_item *item)
{
    return is_authority(item) &&
           (X509_self_signed(item->certificate, 0) != 1 ||
            (X509_get_key_usage(item->certificate) & KU_KEY_ENCIPHERMENT) == 0);
}

static rsautl_status choose(const ru_key_contents *contents, rsautl_key_part part,
                            const ru_key_item **chosen, rsautl_error *err)
{
    *chosen = NULL;
    for (size_t i = 0; i < contents->count; i++) {
        const ru_key_item *item = &contents->items[i];
        if (part == RSAUTL_KEY_PRIVATE ? !item->is_private : is_chain(contents, item)) {
            continue;
        }
        if (*chosen != NULL && EVP_PKEY_eq((*chosen)->pkey, item->pkey) != 1) {
            return refuse_several(err);
        }
        if (*chosen == NULL || item->is_private) {
            *chosen = item;
        }
    }
    if (*chosen != NULL) {
        return RSAUTL_OK;
    }
    if (contents->count == 0 || part == RSAUTL_KEY_PUBLIC) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "holds no key of its own");
    }
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "only the private key can decrypt or sign",
                        "is a %s, and a private key is needed",
                        contents->items[0].certificate != NULL ? "certificate with a public key"
                                                               : "public key");
}

/*
 * A locked key is unlocked even if only its public half is wanted, because a certificate beside it
 * may belong to another key.
 */
static rsautl_status unlock(key_file *file, const char *name, rsautl_key_part part,
                            const rsautl_ui *ui, rsautl_error *err)
{
    const bool shows_a_key = part == RSAUTL_KEY_PUBLIC && file->contents.count > 0;
    const rsautl_status status = ru_key_unlock(&file->locked, name, ui, &file->contents, err);
    if (status == RSAUTL_ERR_KEY && shows_a_key) {
        rsautl_error_hint(
            err, "give it with --pass, or put the certificate in a file without the locked key");
    }
    return status;
}

static rsautl_status parse(key_file *file, ru_span text, const char *name, rsautl_key_part part,
                           const rsautl_ui *ui, ru_key **key, rsautl_error *err)
{
    if (text.length > RSAUTL_KEY_FILE_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "is too large for a key file");
    }
    RU_TRY(collect(file, text, err));
    if (file->locked.der.length > 0) {
        RU_TRY(unlock(file, name, part, ui, err));
    }
    const ru_key_item *chosen = NULL;
    RU_TRY(choose(&file->contents, part, &chosen, err));
    RU_TRY(ru_key_from_pkey(chosen->pkey, name, key, err));
    (*key)->is_der = file->is_der;
    if (is_foreign_authority(chosen)) {
        ru_warn(ui, name, "this is a certificate authority's key: only that authority can decrypt");
    }
    ru_key_warn_if_weak(*key, ui);
    return RSAUTL_OK;
}

rsautl_status ru_key_parse(ru_span file, const char *name, rsautl_key_part part,
                           const rsautl_ui *ui, ru_key **key, rsautl_error *err)
{
    key_file parts = {0};
    const rsautl_status status = parse(&parts, file, name, part, ui, key, err);
    clear_file(&parts);
    return ru_about(name, status, err);
}
