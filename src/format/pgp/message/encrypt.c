/*
 * A message is a chain of sinks, which is built from the output inwards:
 *
 *   literal packet -> [deflate -> compressed packet] -> (cipher -> data packet)... -> [armor]
 */
#include "format/pgp/message/encrypt.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/ui.h"
#include "compress/compress.h"
#include "format/pgp/key/keyring.h"
#include "format/pgp/key/session.h"
#include "format/pgp/message/choice.h"
#include "format/pgp/message/layout.h"
#include "format/pgp/message/literal.h"
#include "format/pgp/message/packet_sink.h"
#include "format/pgp/message/skesk.h"
#include "stream/armor/armor.h"

struct ru_pgp_encryptor {
    rsautl_pool *pool;
    bool armor;
    unsigned level;
    ru_pgp_choice choice;
    ru_pgp_signing signing;
    const rsautl_passphrase *passphrase;
    ru_pgp_derived derived[RU_PGP_CASCADE_MAX]; /* an AEAD layer uses its own for every message */
    ru_buffer list;                             /* holds the recipients */
    const ru_pgp_recipient *recipients;
    size_t recipient_count;
    unsigned checked_tags; /* a bit for each kind of data packet whose warnings have been given */
};

static void summarize(const ru_pgp_encryptor *self, rsautl_summary *summary)
{
    const ru_pgp_choice *choice = &self->choice;
    ru_pgp_summarize(summary, choice->suites, choice->count, choice->compression);
    char others[32] = "";
    char adsk[48] = "";
    size_t additional = 0;
    bool has_unused = false;
    for (size_t i = self->recipient_count; i-- > 0;) {
        has_unused = has_unused || self->recipients[i].unused_post_quantum != NULL;
        if (self->recipients[i].is_additional) {
            snprintf(adsk, sizeof adsk, " and the ADSK %.16s%s",
                     ru_pgp_hex(ru_pgp_key_id(self->recipients[i].key)).text,
                     additional++ > 0 ? " among others" : "");
        }
    }
    if (self->recipient_count - additional > 1) {
        snprintf(others, sizeof others, " and %zu more", self->recipient_count - additional - 1);
    }
    if (self->recipient_count == 0) {
        snprintf(summary->key, sizeof summary->key, "a passphrase");
    } else {
        snprintf(summary->key, sizeof summary->key, "%.127s%s%s%s", self->recipients[0].description,
                 others, adsk, self->passphrase != NULL ? " and a passphrase" : "");
    }
    const size_t at = strlen(summary->key);
    snprintf(summary->key + at, sizeof summary->key - at, "%s",
             has_unused ? "; a post-quantum subkey is unused (see --pq)" : "");
}

static rsautl_status prepare(ru_pgp_encryptor *self, const rsautl_encrypt_options *options,
                             rsautl_error *err)
{
    const ru_pgp_ring *recipients = NULL;
    const ru_pgp_ring *signing_key = NULL;
    RU_TRY(ru_keys_as_ring(options->recipients, &recipients, err));
    RU_TRY(ru_keys_as_ring(options->signing_key, &signing_key, err));

    /* Too many certificates are refused before any is verified. */
    self->recipient_count = ru_pgp_ring_count(recipients);
    if (self->recipient_count <= RU_PGP_RECIPIENTS_MAX) {
        RU_TRY(ru_pgp_ring_recipients(recipients, options->post_quantum, options->ui, &self->list,
                                      err));
        self->recipients = (const void *)self->list.data;
        self->recipient_count = self->list.length / sizeof *self->recipients;
    }
    if (self->recipient_count > RU_PGP_RECIPIENTS_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "there are %zu recipients, and the limit is %d",
                       self->recipient_count, RU_PGP_RECIPIENTS_MAX);
    }
    RU_TRY(ru_pgp_choose(options, self->recipients, self->recipient_count, &self->choice, err));
    if (signing_key != NULL) {
        RU_TRY(ru_pgp_signer_init(&self->signing.signer, signing_key, options->ui, err));
        self->signing.recipients = self->recipients;
        self->signing.recipient_count = self->recipient_count;
    }
    for (size_t i = 0; self->passphrase != NULL && i < self->choice.count; i++) {
        const ru_pgp_suite *suite = &self->choice.suites[i];
        if (suite->mode->is_aead) {
            RU_TRY(ru_pgp_skesk_derive(self->passphrase, suite, &self->derived[i], err));
        }
    }
    for (size_t i = 0; i < self->recipient_count; i++) {
        ru_note_recipient(options->ui, self->recipients[i].description);
    }
    if (self->passphrase != NULL) {
        ru_note_recipient(options->ui, "a passphrase");
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_encryptor_new(const rsautl_encrypt_options *options, rsautl_summary *summary,
                                   void **made, rsautl_error *err)
{
    ru_pgp_encryptor *self = *made = calloc(1, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->pool = options->pool;
    self->armor = options->armor;
    self->level = options->compression;
    self->passphrase = options->passphrase;
    RU_TRY(prepare(self, options, err));
    summarize(self, summary);
    return RSAUTL_OK;
}

const ru_pgp_recipient *ru_pgp_encryptor_recipients(const ru_pgp_encryptor *encryptor,
                                                    size_t *count)
{
    *count = encryptor->recipient_count;
    return encryptor->recipients;
}

void ru_pgp_encryptor_warn_of_mode(ru_pgp_encryptor *encryptor, const ru_pgp_mode *mode,
                                   const rsautl_ui *ui)
{
    const unsigned bit = 1U << mode->tag;
    if (!mode->is_aead || (encryptor->checked_tags & bit) != 0) {
        return;
    }
    encryptor->checked_tags |= bit;
    for (size_t i = 0; i < encryptor->recipient_count; i++) {
        const ru_pgp_recipient *recipient = &encryptor->recipients[i];
        const ru_pgp_preferences *preferences = &recipient->preferences;
        if (!(mode->id == RSAUTL_MODE_SEIPD2 ? preferences->seipd2 : preferences->ocb)) {
            ru_warn(ui, recipient->file,
                    "key %s does not announce %s, which the files keep: rsadec opens them, but "
                    "its owner's program may not",
                    recipient->description, mode->title);
        }
    }
}

void ru_pgp_encryptor_free(void *made)
{
    ru_pgp_encryptor *self = made;
    ru_buffer_free(&self->list);
    ru_free_wiped(self, sizeof *self);
}

/* A message under construction. */
typedef struct chain {
    const ru_pgp_encryptor *encryptor;
    const ru_pgp_layers *layers;
    bool adds_content; /* the layers are the encryptor's own, and the caller writes plaintext */
    rsautl_sink *out;
    rsautl_sink *top;  /* `out`, or the latest sink, which owns all between the two */
    rsautl_sink *made; /* the sink that is being made */
    bool flushes; /* no layer so far has chunks, so a quiet pipe can get all its data through */
    ru_pgp_layer layer;
    ru_pgp_session_key session;
    ru_pgp_derived derived;
    ru_buffer packets;
} chain;

/* Given the status of the constructor of `made`, puts that sink on top. */
static rsautl_status push(chain *message, rsautl_status status)
{
    if (status == RSAUTL_OK) {
        if (message->top != message->out) {
            ru_sink_adopt(message->made, message->top);
        }
        message->top = message->made;
    }
    return status;
}

static rsautl_status push_packet(chain *message, ru_pgp_tag tag, ru_span start, rsautl_error *err)
{
    const ru_pgp_packet_shape shape = {tag, start, NULL, message->flushes};
    return push(message, ru_pgp_packet_sink(&shape, message->top, &message->made, err));
}

static rsautl_status write_session_keys(chain *message, size_t index, rsautl_error *err)
{
    const ru_pgp_encryptor *self = message->encryptor;
    const ru_pgp_layer *layer = &message->layer;
    ru_buffer *packets = &message->packets;
    packets->length = 0;
    message->session.cipher = layer->suite.cipher->id;
    memcpy(message->session.bytes, layer->key, sizeof layer->key);
    for (size_t i = 0; i < self->recipient_count; i++) {
        RU_TRY(ru_pgp_session_wrap(&self->recipients[i], layer->suite.mode->pkesk_version,
                                   &message->session, packets, err));
    }
    if (self->passphrase != NULL) {
        if (message->adds_content && layer->suite.mode->is_aead) {
            message->derived = self->derived[index];
        } else {
            RU_TRY(ru_pgp_skesk_derive(self->passphrase, &layer->suite, &message->derived, err));
        }
        RU_TRY(ru_pgp_skesk_put(&message->derived, layer, packets, err));
    }
    return rsautl_sink_write(message->top, packets->data, packets->length, err);
}

static rsautl_status push_layer(chain *message, size_t index, rsautl_error *err)
{
    const ru_pgp_encryptor *self = message->encryptor;
    ru_pgp_layer *layer = &message->layer;
    layer->suite = message->layers->suites[index];
    RU_TRY(ru_cipher_random_key(layer->suite.cipher, layer->key, err));
    RU_TRY(write_session_keys(message, index, err));
    const ru_pgp_mode *mode = layer->suite.mode;
    message->flushes &= !mode->is_aead;
    layer->marked = message->layers->marked;
    layer->literal_offset = message->layers->literal_offset;
    RU_TRY(push_packet(message, mode->tag, (ru_span){0}, err));
    return push(message, mode->sink(layer, self->pool, RU_PGP_MEMORY / message->layers->count,
                                    message->top, &message->made, err));
}

static rsautl_status push_compression(chain *message, rsautl_error *err)
{
    const ru_pgp_encryptor *self = message->encryptor;
    const uint8_t algorithm = (uint8_t)self->choice.compression;
    const ru_compression format =
        algorithm == RU_PGP_ZLIB ? RU_COMPRESSION_ZLIB : RU_COMPRESSION_RAW;
    RU_TRY(push_packet(message, RU_PGP_TAG_COMPRESSED, (ru_span){&algorithm, 1}, err));
    return push(message, ru_deflate_sink(format, self->level, self->pool, message->top,
                                         &message->made, err));
}

static rsautl_status build(chain *message, rsautl_error *err)
{
    const ru_pgp_encryptor *self = message->encryptor;
    const ru_pgp_layers *layers = message->layers;
    if (layers->armor) {
        const ru_pgp_mode *outermost = layers->suites[layers->count - 1].mode;
        RU_TRY(push(message, ru_armor_sink(RU_ARMOR_MESSAGE, outermost->id != RSAUTL_MODE_SEIPD2,
                                           message->top, &message->made, err)));
    }
    for (size_t i = layers->count; i-- > 0;) {
        RU_TRY(push_layer(message, i, err));
    }
    if (!message->adds_content) {
        return RSAUTL_OK;
    }
    if (self->choice.compression != RU_PGP_UNCOMPRESSED) {
        RU_TRY(push_compression(message, err));
    }
    return push(message, ru_pgp_literal_sink(&self->signing, message->flushes, message->top,
                                             &message->made, err));
}

static rsautl_status open_chain(const ru_pgp_encryptor *encryptor, const ru_pgp_layers *layers,
                                bool adds_content, rsautl_sink *out, rsautl_sink **top,
                                rsautl_error *err)
{
    chain message = {.encryptor = encryptor,
                     .layers = layers,
                     .adds_content = adds_content,
                     .out = out,
                     .top = out,
                     .flushes = adds_content};
    const rsautl_status status = build(&message, err);
    if (status == RSAUTL_OK) {
        *top = message.top;
    } else if (message.top != out) {
        rsautl_sink_free(message.top);
    }
    ru_buffer_free(&message.packets);
    ru_wipe(&message, sizeof message);
    return status;
}

rsautl_status ru_pgp_encryptor_open(void *made, rsautl_sink *out, uint64_t length,
                                    rsautl_sink **plain, rsautl_error *err)
{
    (void)length;
    const ru_pgp_encryptor *encryptor = made;
    const ru_pgp_choice *choice = &encryptor->choice;
    ru_pgp_layers layers = {.count = choice->count,
                            .armor = encryptor->armor,
                            .marked =
                                choice->count == 1 && choice->compression == RU_PGP_UNCOMPRESSED &&
                                encryptor->signing.recipient_count <= RU_PGP_MARKED_RECIPIENTS_MAX};
    memcpy(layers.suites, choice->suites, sizeof choice->suites);
    RU_TRY(ru_pgp_literal_offset(&encryptor->signing, &layers.literal_offset, err));
    return open_chain(encryptor, &layers, true, out, plain, err);
}

rsautl_status ru_pgp_encryptor_open_layers(const ru_pgp_encryptor *encryptor,
                                           const ru_pgp_layers *layers, rsautl_sink *out,
                                           rsautl_sink **layer, rsautl_error *err)
{
    return open_chain(encryptor, layers, false, out, layer, err);
}
