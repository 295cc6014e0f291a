#include "format/pgp/message/decrypt.h"

#include <stdio.h>

#include "format/pgp/message/detect.h"
#include "format/pgp/message/layout.h"
#include "format/pgp/message/reader.h"
#include "stream/armor/armor.h"

#define TEXT_PIECE_SIZE (64 * RU_KIB)

typedef struct message {
    rsautl_source source;
    rsautl_source *in;
    rsautl_ui ui;             /* a copy, since the caller's need not outlive the source */
    rsautl_source *dearmored; /* NULL for binary input */
    ru_pgp_reader reader;
    ru_buffer text;
} message;

/*
 * Skips text and other blocks, such as the sender's key in a mail, up to a message. Without one,
 * *block stays NULL and *other is the kind of the first block that was skipped.
 */
static rsautl_status find_message(const message *self, rsautl_source **block, ru_armor_kind *other,
                                  rsautl_error *err)
{
    *other = RU_ARMOR_NONE;
    for (;;) {
        ru_armor_kind kind = RU_ARMOR_NONE;
        RU_TRY(ru_armor_source(self->in, &self->ui, NULL, &kind, block, err));
        if (kind == RU_ARMOR_MESSAGE || kind == RU_ARMOR_NONE) {
            return RSAUTL_OK;
        }
        rsautl_source_free(*block);
        *block = NULL;
        *other = *other == RU_ARMOR_NONE ? kind : *other;
    }
}

static rsautl_status strip_armor(message *self, rsautl_error *err)
{
    ru_armor_kind other = RU_ARMOR_NONE;
    RU_TRY(find_message(self, &self->dearmored, &other, err));
    if (self->dearmored != NULL) {
        return RSAUTL_OK;
    }
    if (other == RU_ARMOR_NONE) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "this is not an OpenPGP message");
    }
    const bool is_key = other == RU_ARMOR_PUBLIC_KEY || other == RU_ARMOR_PRIVATE_KEY;
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, is_key ? "a key goes with -k" : "",
                        "this is a PGP %s, not an encrypted message", ru_armor_label(other));
}

/* Text may follow the armor. A second message is an error, or it would be lost unnoticed. */
static rsautl_status finish(message *self, rsautl_error *err)
{
    RU_TRY(ru_pgp_reader_finish(&self->reader, err));
    if (self->dearmored == NULL) {
        return RSAUTL_OK;
    }
    rsautl_source *second = NULL;
    ru_armor_kind other = RU_ARMOR_NONE;
    RU_TRY(find_message(self, &second, &other, err));
    const bool found = second != NULL;
    rsautl_source_free(second);
    return found ? RU_PGP_FAIL_TRAILING(err) : RSAUTL_OK;
}

/* Text loses every CR, as it does with gpg on Unix. */
static ru_span drop_carriage_returns(ru_span text, uint8_t *room)
{
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        room[length] = text.data[i];
        length += text.data[i] != '\r';
    }
    return (ru_span){room, length};
}

static rsautl_status next_data(message *self, ru_span *out, rsautl_error *err)
{
    ru_pgp_reader *reader = &self->reader;
    do {
        RU_TRY(ru_pgp_body_next(&reader->literal, reader->is_text ? TEXT_PIECE_SIZE : SIZE_MAX, out,
                                err));
        if (out->length == 0) {
            return finish(self, err);
        }
        RU_TRY(ru_pgp_signatures_hash(&reader->signatures, *out, err));
        if (reader->is_text) {
            RU_TRY(ru_buffer_reserve(&self->text, TEXT_PIECE_SIZE, err));
            *out = drop_carriage_returns(*out, self->text.data);
        }
    } while (out->length == 0);
    reader->progress.data_given += out->length;
    return RSAUTL_OK;
}

/*
 * The next part may lie in the same batch, and can then be written together with this one. If
 * little is left of the batch, asking for more could free the bytes that are already lent.
 */
static rsautl_status message_more(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    ru_pgp_reader *reader = &((message *)source)->reader;
    if (reader->is_text || ru_source_queued(reader->literal.in) < RU_PGP_PART_SIZE / 2) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_pgp_body_next(&reader->literal, SIZE_MAX, out, err));
    reader->progress.data_given += out->length;
    return ru_pgp_signatures_hash(&reader->signatures, *out, err);
}

static rsautl_status message_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    message *self = (message *)source;
    return ru_pgp_reader_settle(&self->reader, next_data(self, out, err), err);
}

/* Once the data has ended, the next read still has to wait for the end of the input. */
static bool message_wait(rsautl_source *source, uint64_t deadline)
{
    message *self = (message *)source;
    ru_pgp_body *literal = &self->reader.literal;
    return ru_pgp_body_wait(literal, deadline) &&
           (!ru_pgp_body_ended(literal) || ru_source_wait(self->in, deadline));
}

static void message_clear(rsautl_source *source)
{
    message *self = (message *)source;
    ru_pgp_reader_clear(&self->reader);
    rsautl_source_free(self->dearmored);
    ru_buffer_free(&self->text);
}

static rsautl_status start(message *self, rsautl_decrypt_options options, rsautl_error *err)
{
    self->ui = options.ui != NULL ? *options.ui : (rsautl_ui){0};
    options.ui = &self->ui;
    bool binary = false;
    RU_TRY(ru_pgp_detect_binary(self->in, &binary, err));
    if (!binary) {
        RU_TRY(strip_armor(self, err));
    }
    rsautl_source *packets = self->dearmored != NULL ? self->dearmored : self->in;
    return ru_pgp_reader_start(&self->reader, &options, packets, err);
}

rsautl_status ru_pgp_decrypt_open(const rsautl_decrypt_options *options, rsautl_source *in,
                                  rsautl_source **plain, rsautl_error *err)
{
    static const ru_source_ops ops = {
        .next = message_next, .more = message_more, .wait = message_wait, .clear = message_clear};
    message *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->in = in;
    const rsautl_status status =
        ru_pgp_reader_settle(&self->reader, start(self, *options, err), err);
    return ru_source_deliver(&self->source, status, plain);
}

static rsautl_status inspect(message *self, bool to_end, const rsautl_ui *ui,
                             rsautl_summary *summary, rsautl_error *err)
{
    const rsautl_status status = start(self, (rsautl_decrypt_options){.ui = ui}, err);
    const ru_pgp_envelope *envelope = &self->reader.envelope;
    if (self->dearmored != NULL || envelope->has_pkesk || envelope->skesks_seen > 0) {
        summary->format = RSAUTL_FORMAT_PGP;
    }
    RU_TRY(status);
    /* With CFB, only the session key packets know the cipher. */
    const ru_pgp_suite *suite = &self->reader.suites[0];
    snprintf(summary->method, sizeof summary->method, "%s%s%s%s",
             suite->cipher != NULL ? suite->cipher->name : "", suite->cipher != NULL ? ", " : "",
             suite->mode->name, self->dearmored != NULL ? ", armor" : "");
    return to_end ? finish(self, err) : RSAUTL_OK;
}

rsautl_status ru_pgp_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                             rsautl_summary *summary, rsautl_error *err)
{
    message self = {.in = in, .reader.keyless = true};
    const rsautl_status status = inspect(&self, to_end, ui, summary, err);
    message_clear(&self.source);
    return status;
}
