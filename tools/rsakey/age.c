/* Making age identities, and writing and describing age recipients. */
#include "rsakey.h"

#include <time.h>

#include "crypt/encrypt.h"
#include "format/age/plugin.h"
#include "key/openssh/openssh.h"

rsautl_status lock_age_file(const ru_buffer *text, const rsautl_passphrase *passphrase,
                            ru_buffer *out, rsautl_error *err)
{
    const rsautl_encrypt_options options = {
        .format = RSAUTL_FORMAT_AGE, .passphrase = passphrase, .armor = true};
    rsautl_encryptor *encryptor = NULL;
    RU_TRY(rsautl_encryptor_new(&options, &encryptor, err));
    const rsautl_status status = ru_encrypt_span(encryptor, ru_buffer_span(text), out, err);
    rsautl_encryptor_free(encryptor);
    return status;
}

rsautl_status make_age_identity(bool post_quantum, const rsautl_passphrase *passphrase,
                                ru_buffer *out, rsautl_error *err)
{
    const time_t now = time(NULL);
    struct tm date;
    char comment[64];
    ru_buffer clear = {0};
    ru_buffer *text = passphrase != NULL ? &clear : out;
    ru_buffer_put(text, comment,
                  strftime(comment, sizeof comment, "# created: %Y-%m-%dT%H:%M:%SZ\n",
                           gmtime_r(&now, &date)));
    rsautl_status status =
        ru_age_key_generate(post_quantum ? &ru_age_mlkem768x25519 : &ru_age_x25519, text, err);
    if (status == RSAUTL_OK && passphrase != NULL) {
        status = lock_age_file(text, passphrase, out, err);
    }
    ru_buffer_free(&clear);
    return status;
}

static rsautl_status put_age_recipient(ru_age_key *key, ru_buffer *out, rsautl_error *err)
{
    RU_TRY(ru_age_key_complete(key, err));
    return ru_age_put_recipient(key, out, err);
}

rsautl_status put_recipients(const rsautl_keys *keys, ru_buffer *out, rsautl_error *err)
{
    for (const ru_key_entry *entry = keys->entries; entry != NULL; entry = entry->next) {
        if (entry->type == &ru_bare_key_type) {
            RU_TRY(ru_ssh_put_line(entry->key, out, err));
        } else {
            RU_TRY(put_age_recipient(entry->key, out, err));
            ru_buffer_put(out, "\n", 1);
        }
    }
    return ru_buffer_check(out, err);
}

rsautl_status show_age_key(ru_age_key *key, rsautl_error *err)
{
    const bool is_plugin = key->kind->is_external;
    ru_buffer recipient = {0};
    rsautl_status status =
        is_plugin && key->is_private ? RSAUTL_OK : put_age_recipient(key, &recipient, err);
    ru_buffer_put(&recipient, "", 1);
    if (status == RSAUTL_OK) {
        status = ru_buffer_check(&recipient, err);
    }
    if (status == RSAUTL_OK) {
        show_field("key", is_plugin ? ru_age_plugin_program(key).text : key->kind->type);
        show_field("  form", "age");
        show_field("  private", !key->is_private ? "no, public key only"
                                : is_plugin      ? "yes, through the plugin"
                                                 : "yes");
        show_field("  recipient",
                   recipient.length > 1 ? (const char *)recipient.data : "only the plugin knows");
        show_field("  uses", "encrypt");
        show_field("  restored by", is_plugin || key->kind->identity_prefix == NULL
                                        ? "rsadec or age, with the plugin"
                                    : key->kind->is_post_quantum
                                        ? "rsadec with OpenSSL 3.5, age 1.3"
                                        : "rsadec, age");
        show_field("  security", is_plugin                    ? "only the plugin knows"
                                 : key->kind->is_post_quantum ? "post-quantum"
                                                              : "classical");
    }
    ru_buffer_free(&recipient);
    return status;
}
