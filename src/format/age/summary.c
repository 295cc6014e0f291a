#include "format/age/summary.h"

#include <stdio.h>

#include "base/ui.h"
#include "format/age/scrypt.h"

/* A stanza's hint is 32 bits of the fingerprint, which fill this many of its characters. */
#define FINGERPRINT_KNOWN 5

void ru_age_summarize(bool has_passphrase, bool armored, rsautl_summary *summary)
{
    *summary = (rsautl_summary){.format = RSAUTL_FORMAT_AGE, .backend = RSAUTL_BACKEND_OPENSSL};
    snprintf(summary->method, sizeof summary->method, "ChaCha20-Poly1305%s",
             armored ? ", armor" : "");
    snprintf(summary->key, sizeof summary->key, "%s", has_passphrase ? RU_AGE_PASSPHRASE : "");
}

void ru_age_note_recipients(const ru_age_header *header, const rsautl_ui *ui)
{
    for (size_t i = 0; i < header->count; i++) {
        const ru_age_stanza *stanza = &header->stanzas[i];
        const ru_span type = ru_age_word(stanza, 0);
        const ru_span hint = ru_age_word(stanza, 1);
        char text[128] = RU_AGE_PASSPHRASE;
        if (ru_span_starts_with(type, RU_SPAN_LITERAL("ssh-")) && hint.length > FINGERPRINT_KNOWN) {
            snprintf(text, sizeof text, "%.*s SHA256:%.*s...", (int)ru_min(type.length, 64),
                     type.data, FINGERPRINT_KNOWN, hint.data);
        } else if (!ru_age_word_is(stanza, 0, RU_AGE_SCRYPT)) {
            snprintf(text, sizeof text, "%.*s (stanza %zu)", (int)ru_min(type.length, 64),
                     type.data, i + 1);
        }
        ru_note_recipient(ui, text);
    }
}
