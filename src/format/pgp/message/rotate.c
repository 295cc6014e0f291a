/*
 * The reader goes down through the layers of encryption and stops in front of their content. That
 * is copied, byte for byte, into as many new layers with the same ciphers and modes.
 *
 * The content's length shows only at its end. If the new layer then ends on a chunk that is too
 * short for gpg, the whole is done again with marker packets in front of the content. That happens
 * to one foreign message in 4096, and never to one of ours.
 */
#include "format/pgp/message/rotate.h"

#include "base/ui.h"
#include "format/pgp/key/session.h"
#include "format/pgp/message/detect.h"
#include "format/pgp/message/encrypt.h"
#include "format/pgp/message/packet_sink.h"
#include "format/pgp/message/reader.h"
#include "stream/armor/lines.h"

/* More than a block of bzip2, which gives nothing until it is whole. */
#define PROBE_SIZE (1 * RU_MIB)
#define BYTE_ORDER_MARK RU_SPAN_LITERAL("\xEF\xBB\xBF")

typedef struct rotation {
    ru_pgp_reader reader; /* comes first, so that its callback finds the rest */
    ru_pgp_encryptor *encryptor;
    rsautl_source *dearmored; /* NULL for binary input */
    bool only_examines;
    bool has_layer;
    bool has_other_recipients; /* some layer is not known to be for just the new ones */
    ru_pgp_tag next;           /* of the packet that the reader has stopped at */
} rotation;

static bool is_session_key(ru_pgp_tag tag)
{
    return tag == RU_PGP_TAG_PUBLIC_SESSION || tag == RU_PGP_TAG_SYMMETRIC_SESSION;
}

/* Skips ignorable packets, and sets `next`. That is 0 for damage, which the reader will name. */
static rsautl_status peek_tag(rotation *self, rsautl_error *err)
{
    rsautl_source *packets = self->reader.levels[self->reader.depth].packets;
    for (;;) {
        ru_span start;
        RU_TRY(ru_source_peek(packets, RU_PGP_HEADER_MAX + 1, &start, err));
        ru_cursor in = ru_cursor_over(start);
        ru_pgp_body body;
        bool found = ru_pgp_header_read(&in, &body.part);
        self->next = found ? body.part.tag : (ru_pgp_tag)0;
        if (!found ||
            !ru_pgp_is_ignorable(&body.part, body.part.length > 0 ? ru_cursor_u8(&in) : 0)) {
            return RSAUTL_OK;
        }
        self->has_other_recipients |= is_session_key(self->next);
        RU_TRY(ru_pgp_body_open(packets, &body, &found, err));
        RU_TRY(ru_pgp_body_skip(&body, err));
    }
}

static rsautl_status stop_after_compression(ru_pgp_reader *reader, bool *stops, rsautl_error *err)
{
    rotation *self = (rotation *)reader;
    RU_TRY(peek_tag(self, err));
    *stops = self->next != RU_PGP_TAG_COMPRESSED;
    return RSAUTL_OK;
}

/*
 * Whether the compressed packet at hand holds another layer, as in a cascade that was made with
 * gpg --no-literal. It looks at a copy of the start. Damage there is left to the real reading.
 */
static rsautl_status hides_layer(const rotation *self, bool *hides, rsautl_error *err)
{
    ru_span start;
    RU_TRY(
        ru_source_peek(self->reader.levels[self->reader.depth].packets, PROBE_SIZE, &start, err));
    rotation probe = {.reader = {.suite_count = 1, .look_ahead = stop_after_compression}};
    RU_TRY(rsautl_memory_source(start.data, start.length, &probe.reader.levels[0].packets, err));
    const rsautl_status status = ru_pgp_reader_descend(&probe.reader, err);
    *hides = status == RSAUTL_OK && is_session_key(probe.next);
    ru_pgp_reader_clear(&probe.reader);
    rsautl_source_free(probe.reader.levels[0].packets);
    return status == RSAUTL_ERR_DATA ? RSAUTL_OK : status;
}

/* Whether the layer at hand has a packet for each of the new recipients, and no other packet. */
static bool names_new_recipients(const rotation *self)
{
    const ru_pgp_envelope *envelope = &self->reader.envelope;
    size_t count = 0;
    const ru_pgp_recipient *recipients = ru_pgp_encryptor_recipients(self->encryptor, &count);
    if (envelope->count != count || envelope->pkesk_count != count) {
        return false;
    }
    bool is_named[RU_PGP_RECIPIENTS_MAX] = {false};
    for (ru_cursor in = ru_cursor_over(ru_buffer_span(&envelope->pkesks)); in.rest.length > 0;) {
        const ru_pgp_session_packet packet =
            ru_pgp_session_read(ru_cursor_take(&in, ru_cursor_be16(&in)));
        size_t i = 0;
        while (i < count &&
               (is_named[i] || !ru_span_equal(packet.id, ru_pgp_key_id(recipients[i].key)))) {
            i++;
        }
        if (i == count || !packet.whole) {
            return false;
        }
        is_named[i] = true;
    }
    return true;
}

static rsautl_status stop_at_content(ru_pgp_reader *reader, bool *stops, rsautl_error *err)
{
    rotation *self = (rotation *)reader;
    RU_TRY(peek_tag(self, err));
    const ru_pgp_tag tag = self->next;
    if (tag == RU_PGP_TAG_SEIPD || tag == RU_PGP_TAG_OCB) {
        self->has_layer = true;
        self->has_other_recipients |= !names_new_recipients(self);
        *stops = self->only_examines && self->has_other_recipients;
    } else if (reader->suite_count > 0 && reader->envelope.count == 0) {
        bool goes_on =
            tag != RU_PGP_TAG_LITERAL && tag != RU_PGP_TAG_ONE_PASS && tag != RU_PGP_TAG_SIGNATURE;
        RU_TRY(tag == RU_PGP_TAG_COMPRESSED ? hides_layer(self, &goes_on, err) : RSAUTL_OK);
        *stops = !goes_on;
    }
    return RSAUTL_OK;
}

static rsautl_status refuse_text(rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "save the armored message in a file of its own",
                        "has other text around the message, which would be lost");
}

/* Leaves in *rest the start of what follows the blanks, which is empty at the end of `in`. */
static rsautl_status skip_blanks(rsautl_source *in, ru_span *rest, rsautl_error *err)
{
    for (size_t blanks = 1; blanks > 0;) {
        RU_TRY(ru_source_peek(in, 64, rest, err));
        blanks = ru_span_starts_with(*rest, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length
                                                             : ru_armor_count_blanks(*rest);
        ru_source_consume(in, blanks);
    }
    return RSAUTL_OK;
}

static rsautl_status strip_armor(rotation *self, const rsautl_ui *ui, rsautl_source *in,
                                 rsautl_error *err)
{
    ru_span start;
    ru_armor_kind kind = RU_ARMOR_NONE;
    RU_TRY(skip_blanks(in, &start, err));
    if (!ru_span_starts_with(start, RU_SPAN_LITERAL(RU_ARMOR_BEGIN))) {
        return refuse_text(err);
    }
    RU_TRY(ru_armor_source(in, ui, NULL, &kind, &self->dearmored, err));
    return kind == RU_ARMOR_MESSAGE
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_DATA, "is armored, but is not an encrypted message");
}

static rsautl_status open_layers(rotation *self, const rsautl_decrypt_options *options,
                                 rsautl_source *in, rsautl_error *err)
{
    bool binary = false;
    RU_TRY(ru_pgp_detect_binary(in, &binary, err));
    RU_TRY(binary ? RSAUTL_OK : strip_armor(self, options->ui, in, err));
    self->reader.look_ahead = stop_at_content;
    return ru_pgp_reader_start(&self->reader, options, binary ? in : self->dearmored, err);
}

static void clear(rotation *self)
{
    ru_pgp_reader_clear(&self->reader);
    rsautl_source_free(self->dearmored);
}

rsautl_status ru_pgp_is_rotated(void *encryptor, const rsautl_decrypt_options *options,
                                rsautl_source *in, bool *is_rotated, rsautl_error *err)
{
    rotation self = {.encryptor = encryptor, .only_examines = true};
    rsautl_decrypt_options quiet = *options;
    quiet.summary = NULL;
    quiet.ui = NULL;
    rsautl_status status = open_layers(&self, &quiet, in, err);
    status = ru_pgp_reader_settle(&self.reader, status, err);
    /* Without any of the new private keys, the outermost layer is all that can be seen. */
    if (status == RSAUTL_ERR_KEY && self.has_layer && self.reader.suite_count == 0) {
        status = RSAUTL_OK;
    }
    *is_rotated = status == RSAUTL_OK && !self.has_other_recipients;
    clear(&self);
    return status;
}

/* In a version 3 packet, some kinds of key may carry only a key for AES (RFC 9580, 5.1.6). */
static rsautl_status check_suite(const rotation *self, ru_pgp_suite suite, rsautl_error *err)
{
    size_t count = 0;
    const ru_pgp_recipient *recipients = ru_pgp_encryptor_recipients(self->encryptor, &count);
    const bool is_aes = ru_cipher_is_aes(suite.cipher->id);
    for (size_t i = 0; i < count; i++) {
        const ru_pgp_key *key = recipients[i].key;
        if (suite.mode->pkesk_version == 6 ? !ru_pgp_key_takes_v6_session(key)
                                           : !is_aes && key->kind->padding == RU_PGP_PADDING_NONE) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                                "convert it with rsarecrypt -k OLD -r NEW -i FILE -o NEWFILE",
                                "is encrypted with %s in %s mode, which does not go with key %s",
                                suite.cipher->name, suite.mode->title, key->description);
        }
    }
    return RSAUTL_OK;
}

/* Without --pq a classical subkey may come first, which its owner would hardly expect here. */
static void warn_if_downgraded(const rotation *self)
{
    const ru_pgp_envelope *envelope = &self->reader.envelope;
    const ru_pgp_key *old = envelope->key_count > 0 ? envelope->keys[0] : NULL;
    size_t count = 0;
    const ru_pgp_recipient *recipients = ru_pgp_encryptor_recipients(self->encryptor, &count);
    for (size_t i = 0; old != NULL && old->mlkem != NULL && i < count; i++) {
        if (recipients[i].unused_post_quantum != NULL) {
            ru_warn(envelope->ui, recipients[i].file,
                    "a file moves from a post-quantum key to the classical key %s: its "
                    "post-quantum subkey is used only with --pq",
                    recipients[i].description);
        }
    }
}

static rsautl_status copy_content(rotation *self, rsautl_sink *out, rsautl_sink **layer,
                                  bool *again, rsautl_error *err)
{
    const ru_pgp_reader *reader = &self->reader;
    rsautl_source *content = reader->levels[reader->depth].packets;
    /* The old mark is still true if the content stays where it was, in a single layer. */
    ru_pgp_layers shape = {.count = reader->suite_count,
                           .armor = self->dearmored != NULL,
                           .marked = reader->marked && reader->depth == 1 && !*again &&
                                     rsautl_source_position(content) == 0,
                           .literal_offset = reader->literal_offset};
    for (size_t i = 0; i < shape.count; i++) {
        shape.suites[i] = reader->suites[shape.count - 1 - i];
        RU_TRY(check_suite(self, shape.suites[i], err));
        ru_pgp_encryptor_warn_of_mode(self->encryptor, shape.suites[i].mode, reader->envelope.ui);
    }
    warn_if_downgraded(self);
    RU_TRY(ru_pgp_encryptor_open_layers(self->encryptor, &shape, out, layer, err));
    RU_TRY(*again ? ru_pgp_layer_lengthen(*layer, err) : RSAUTL_OK);
    RU_TRY(rsautl_copy(content, *layer, err));
    *again = ru_pgp_layer_ends_short(*layer, 0);
    return RSAUTL_OK;
}

static rsautl_status rotate(rotation *self, rsautl_source *in, rsautl_sink *out,
                            rsautl_sink **layer, bool *again, rsautl_error *err)
{
    RU_TRY(copy_content(self, out, layer, again, err));
    RU_TRY(ru_pgp_reader_finish(&self->reader, err));
    ru_span rest = {0};
    RU_TRY(self->dearmored != NULL ? skip_blanks(in, &rest, err) : RSAUTL_OK);
    return rest.length == 0 ? rsautl_sink_finish(*layer, err) : refuse_text(err);
}

rsautl_status ru_pgp_rotate(void *encryptor, const rsautl_decrypt_options *options,
                            rsautl_source *in, rsautl_sink *out, bool *again, rsautl_error *err)
{
    rotation self = {.encryptor = encryptor};
    rsautl_sink *layer = NULL;
    rsautl_status status = open_layers(&self, options, in, err);
    if (status == RSAUTL_OK) {
        status = rotate(&self, in, out, &layer, again, err);
    }
    status = ru_pgp_reader_settle(&self.reader, status, err);
    rsautl_sink_free(layer);
    clear(&self);
    return status;
}
