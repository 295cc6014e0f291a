#include "format/pgp/key/file.h"

#include <stdio.h>

#include "base/text.h"
#include "format/pgp/key/key_packet.h"
#include "stream/armor/armor.h"

#define END_MARK "-----END "

/* The tag of a binary file's first packet that is not ignorable, or 0 for other formats. */
static ru_pgp_tag first_tag(ru_span file)
{
    ru_cursor in = ru_cursor_over(file);
    ru_pgp_header header;
    bool has_header = false;
    while ((has_header = ru_pgp_header_read(&in, &header)) && ru_pgp_tag_is_ignorable(header.tag)) {
        ru_cursor_take(&in, header.length);
    }
    const unsigned version = ru_cursor_u8(&in);
    const bool plausible = has_header && version >= 2 && version <= 6;
    return plausible && header.tag <= RU_PGP_TAG_PUBLIC_KEY ? header.tag : (ru_pgp_tag)0;
}

bool ru_pgp_is_key_file(ru_span file)
{
    return first_tag(file) != 0 || ru_armor_detect(file) != RU_ARMOR_NONE;
}

static rsautl_status fail_message(rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "gpg --export or --export-secret-keys writes a key",
                        "is an OpenPGP message, not a key");
}

/* Counts PEM blocks too, and armor that is quoted or follows other text on its line. */
static size_t count_end_lines(ru_span text)
{
    size_t count = 0;
    for (size_t at; (at = ru_text_find(text, END_MARK)) < text.length; count++) {
        text = ru_span_after(text, at + strlen(END_MARK));
    }
    return count;
}

static rsautl_status read_blocks(rsautl_source *text, const char *name, const rsautl_ui *ui,
                                 size_t end_lines, ru_buffer *packets, rsautl_error *err)
{
    bool has_message = false;
    size_t blocks = 0;
    for (;; blocks++) {
        ru_armor_kind kind = RU_ARMOR_NONE;
        rsautl_source *block = NULL;
        RU_TRY(ru_armor_source(text, ui, name, &kind, &block, err));
        if (kind == RU_ARMOR_NONE) {
            break;
        }
        rsautl_status status = RSAUTL_OK;
        /* Some programs armor a revocation as a signature. */
        if (kind != RU_ARMOR_MESSAGE && kind != RU_ARMOR_SIGNED_TEXT) {
            status = ru_source_slurp(block, RSAUTL_KEY_FILE_MAX, packets, err);
        } else {
            has_message = true;
        }
        rsautl_source_free(block);
        RU_TRY(status);
    }
    /* To pass over a key would leave its owner unable to restore. */
    if (blocks < end_lines) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "give each key in a file of its own",
                            "holds a PEM block, or armor with text before BEGIN on its line, "
                            "beside an OpenPGP block");
    }
    return packets->length == 0 && has_message ? fail_message(err) : RSAUTL_OK;
}

rsautl_status ru_pgp_file_packets(ru_span file, const char *name, const rsautl_ui *ui,
                                  ru_buffer *packets, rsautl_error *err)
{
    const ru_pgp_tag tag = first_tag(file);
    if (ru_pgp_tag_is_primary(tag) || tag == RU_PGP_TAG_SIGNATURE) {
        ru_buffer_put_span(packets, file);
        return ru_buffer_check(packets, err);
    }
    if (tag != 0) {
        return fail_message(err);
    }
    rsautl_source *text = NULL;
    RU_TRY(rsautl_memory_source(file.data, file.length, &text, err));
    rsautl_status status = read_blocks(text, name, ui, count_end_lines(file), packets, err);
    rsautl_source_free(text);
    if (status == RSAUTL_ERR_DATA) {
        status = err->status = RSAUTL_ERR_KEY;
    }
    return status;
}

/*
 * Random bytes, such as wholesale ciphertext, start like a secret key packet once in a thousand
 * times. So the key must be one that we support and that is more than plain bytes, or else all the
 * packets must be a certificate's.
 */
static bool has_secret_packet(ru_span packets)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    bool found = false;
    while (ru_pgp_certificate_next(&in, &tag, &body)) {
        ru_pgp_key key;
        rsautl_error ignored;
        if (!ru_pgp_tag_is_of_certificate(tag)) {
            return false;
        }
        if (ru_pgp_tag_is_secret(tag) && ru_pgp_key_read(tag, body, &key, &ignored) == RSAUTL_OK) {
            if (key.kind != NULL && (key.version != 4 || key.kind->curve == NULL)) {
                return true;
            }
            found = found || (key.version >= 2 && key.version <= 6);
        }
    }
    return found && !in.overrun;
}

bool ru_pgp_holds_secret_key(ru_span file)
{
    /* The label counts even where the block is quoted or damaged, since a person can mend that. */
    char begin[64];
    snprintf(begin, sizeof begin, "BEGIN PGP %s", ru_armor_label(RU_ARMOR_PRIVATE_KEY));
    bool found = ru_text_find(file, begin) < file.length || has_secret_packet(file);
    /* A block may have another label, and a binary key may follow a block. */
    ru_buffer packets = {0};
    while (!found && file.length > 0) {
        const size_t end = ru_text_find(file, END_MARK);
        const size_t line = ru_span_first_line(ru_span_after(file, end)).length;
        const ru_span block = {file.data, ru_min(end + line + 1, file.length)};
        rsautl_error ignored;
        packets.length = 0;
        file = ru_span_after(file, block.length);
        found = has_secret_packet(file) ||
                (ru_pgp_file_packets(block, NULL, NULL, &packets, &ignored) == RSAUTL_OK &&
                 has_secret_packet(ru_buffer_span(&packets)));
    }
    ru_buffer_free(&packets);
    return found;
}
