#include "format/pgp/key/file.h"

#include "base/pem.h"
#include "format/pgp/key/cert.h"
#include "stream/armor/armor.h"

/* The tag of the packet that a binary file starts with, or 0 for text and other formats. */
static ru_pgp_tag first_tag(ru_span file)
{
    ru_cursor in = ru_cursor_over(file);
    ru_pgp_header header;
    const bool has_header = ru_pgp_header_read(&in, &header);
    const unsigned version = ru_cursor_u8(&in);
    const bool plausible = has_header && version >= 2 && version <= 6;
    return plausible && header.tag <= RU_PGP_TAG_PUBLIC_KEY ? header.tag : (ru_pgp_tag)0;
}

bool ru_pgp_is_key_file(ru_span file)
{
    return first_tag(file) != 0 || ru_armor_detect(file) != RU_ARMOR_NONE;
}

static rsautl_status fail_no_key(bool is_signature, rsautl_error *err)
{
    return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "gpg --export or --export-secret-keys writes a key",
                        "is an OpenPGP %s, not a key", is_signature ? "signature" : "message");
}

/* Counts PEM blocks too, and armor that is quoted or follows other text on its line. */
static size_t count_end_lines(ru_span text)
{
    static const char mark[] = "-----END ";
    size_t count = 0;
    for (size_t at; (at = ru_pem_find(text, mark)) < text.length; count++) {
        text = ru_span_after(text, at + strlen(mark));
    }
    return count;
}

static rsautl_status read_blocks(rsautl_source *text, const char *name, const rsautl_ui *ui,
                                 size_t end_lines, ru_buffer *packets, rsautl_error *err)
{
    ru_armor_kind other = RU_ARMOR_NONE;
    size_t blocks = 0;
    for (;; blocks++) {
        ru_armor_kind kind = RU_ARMOR_NONE;
        rsautl_source *block = NULL;
        RU_TRY(ru_armor_source(text, ui, name, &kind, &block, err));
        if (kind == RU_ARMOR_NONE) {
            break;
        }
        rsautl_status status = RSAUTL_OK;
        if (kind == RU_ARMOR_PUBLIC_KEY || kind == RU_ARMOR_PRIVATE_KEY || kind == RU_ARMOR_OTHER) {
            status = ru_source_slurp(block, RSAUTL_KEY_FILE_MAX, packets, err);
        } else {
            other = kind;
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
    const bool only_others = packets->length == 0 && other != RU_ARMOR_NONE;
    return only_others ? fail_no_key(other == RU_ARMOR_SIGNATURE, err) : RSAUTL_OK;
}

rsautl_status ru_pgp_file_packets(ru_span file, const char *name, const rsautl_ui *ui,
                                  ru_buffer *packets, rsautl_error *err)
{
    const ru_pgp_tag tag = first_tag(file);
    if (ru_pgp_tag_is_primary(tag)) {
        ru_buffer_put_span(packets, file);
        return ru_buffer_check(packets, err);
    }
    if (tag != 0) {
        return fail_no_key(tag == RU_PGP_TAG_SIGNATURE, err);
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

static rsautl_status put_public(ru_buffer *out, ru_span packets, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    while (ru_pgp_packet_read(&in, &tag, &body)) {
        if (ru_pgp_tag_is_key(tag)) {
            ru_pgp_key key;
            RU_TRY(ru_pgp_key_read(tag, body, &key, err));
            if (!key.body_is_public) {
                return ru_pgp_key_check_supported(&key, err);
            }
            tag = ru_pgp_tag_is_primary(tag) ? RU_PGP_TAG_PUBLIC_KEY : RU_PGP_TAG_PUBLIC_SUBKEY;
            ru_pgp_packet_put_span(out, tag, key.body);
        } else if (tag == RU_PGP_TAG_SIGNATURE || tag == RU_PGP_TAG_USER_ID ||
                   tag == RU_PGP_TAG_USER_ATTRIBUTE) {
            ru_pgp_packet_put_span(out, tag, body);
        }
    }
    return ru_buffer_check(out, err);
}

rsautl_status ru_pgp_file_put_public(ru_buffer *out, const ru_pgp_ring *ring, rsautl_error *err)
{
    for (size_t i = 0; i < ru_pgp_ring_count(ring); i++) {
        const ru_pgp_cert *cert = ru_pgp_ring_cert(ring, i);
        for (const ru_pgp_copy *copy = cert->copies; copy != NULL; copy = copy->next) {
            RU_TRY(ru_about(cert->file, put_public(out, copy->packets, err), err));
        }
    }
    return RSAUTL_OK;
}
