/*
 * If the message has the mark of layout.h, the positions of both packets' parts are computed, up to
 * their tails. Otherwise they are found by reading one length after another. A mistake about the
 * outer packet is harmless, because it only makes chunks fail. The inner one decides which offset a
 * verified byte has, so there nothing is guessed.
 */
#include "format/pgp/message/view.h"

#include "base/memory.h"
#include "format/pgp/message/aead_data.h"
#include "format/pgp/message/body_view.h"
#include "format/pgp/message/detect.h"
#include "format/pgp/message/reader.h"

#define STRIDE (1 + RU_PGP_PART_SIZE)

/* Reads the length that would be the outer packet's number `index`. */
static rsautl_status length_at(ru_view *file, uint64_t first, uint64_t index, ru_pgp_header *part,
                               uint64_t *end, rsautl_error *err)
{
    ru_piece piece;
    *end = first + index * STRIDE;
    RU_TRY(ru_pgp_view_header(file, end, true, part, &piece, err));
    *part = piece.kind == RU_PIECE_DATA ? *part : (ru_pgp_header){.extent = RU_PGP_UNBOUNDED};
    *end += part->length;
    return RSAUTL_OK;
}

/*
 * A last part can be a little longer than a full one. Then it covers the place of the next length,
 * where one byte of ciphertext in 256 looks like the length of all that is left.
 */
static rsautl_status is_within_tail(ru_view *file, uint64_t first, uint64_t index, bool *within,
                                    rsautl_error *err)
{
    ru_pgp_header before = {0};
    uint64_t end = 0;
    if (index > 0) {
        RU_TRY(length_at(file, first, index - 1, &before, &end, err));
    }
    *within = before.extent == RU_PGP_WHOLE && before.length <= RU_PGP_TAIL_MAX &&
              end > first + index * STRIDE;
    return RSAUTL_OK;
}

/*
 * Goes back from the end of the file to the outer packet's tail. That is a last part which ends
 * with the file or, in a file that is cut off or padded, whatever follows two full parts.
 */
static rsautl_status count_outer_parts(ru_view *file, uint64_t first, uint64_t *count,
                                       rsautl_error *err)
{
    ru_piece size;
    RU_TRY(ru_view_read(file, RU_VIEW_FAR, 1, &size, err));
    bool full_follows = false;
    for (uint64_t index = (size.end - first) / STRIDE + 1; index-- > 0;) {
        ru_pgp_header part = {0};
        uint64_t end = 0;
        RU_TRY(length_at(file, first, index, &part, &end, err));
        const bool full = part.extent == RU_PGP_PARTIAL && part.length == RU_PGP_PART_SIZE;
        *count = index + (full ? 1U + full_follows : 0U);
        if (part.extent == RU_PGP_WHOLE && end == size.end) {
            bool is_ciphertext = false;
            RU_TRY(is_within_tail(file, first, index, &is_ciphertext, err));
            *count -= is_ciphertext;
            break;
        }
        if (full && full_follows) {
            break;
        }
        full_follows = full;
    }
    return RSAUTL_OK;
}

/* The end of the last chunk that verifies, or 0. The layer is proved to be at least that long. */
static rsautl_status verified_length(ru_view *layer, size_t chunk_size, uint64_t *length,
                                     rsautl_error *err)
{
    ru_piece piece;
    RU_TRY(ru_view_read(layer, RU_VIEW_FAR, 1, &piece, err));
    *length = 0;
    for (uint64_t index = piece.end / chunk_size + 1; *length == 0 && index-- > 0;) {
        RU_TRY(ru_view_read(layer, index * chunk_size, 1, &piece, err));
        *length = piece.kind == RU_PIECE_DATA ? index * chunk_size + piece.length : 0;
    }
    return RSAUTL_OK;
}

/* A forged session key packet and damaged data must look the same here too. */
static rsautl_status fail_key(const ru_pgp_sealed *sealed, const char *message, rsautl_error *err)
{
    return sealed->doubt != NULL ? RU_FAIL(err, RSAUTL_ERR_KEY, "%s", sealed->doubt)
                                 : RU_FAIL(err, RSAUTL_ERR_DATA, "%s", message);
}

/*
 * A part of the literal packet is known to be full if more verified bytes follow its length than
 * the tail and the signature could take.
 */
static rsautl_status open_marked(const ru_pgp_sealed *sealed, ru_view **top, rsautl_error *err)
{
    const size_t start = sealed->layer.literal_offset;
    const uint64_t irregular = start + 1 + RU_PGP_TAIL_MAX + (start > 0 ? RU_PGP_TRAILER_MAX : 0);
    uint64_t length = 0;
    RU_TRY(verified_length(*top, ru_pgp_chunk_size(&sealed->layer), &length, err));
    if (length == 0) {
        return fail_key(sealed,
                        "no chunk verifies: all of them are damaged, or the session key at the "
                        "start of the file is lost, and nothing can replace it",
                        err);
    }
    RU_TRY(ru_pgp_body_view(start, length > irregular ? (length - irregular - 1) / STRIDE + 1 : 0,
                            top, err));
    return ru_view_skip(RU_PGP_LITERAL_START.length, top, err);
}

/* Lets the reader go on within the layer, to find the literal packet. */
static rsautl_status open_unmarked(ru_pgp_reader *reader, const ru_pgp_sealed *sealed,
                                   ru_view **top, rsautl_error *err)
{
    ru_piece piece;
    RU_TRY(ru_view_read(*top, 0, 1, &piece, err));
    if (piece.kind != RU_PIECE_DATA) {
        return fail_key(sealed,
                        "the session key or the first chunk is lost, and this message cannot be "
                        "read without them",
                        err);
    }
    rsautl_source **packets = &reader->levels[1].packets;
    RU_TRY(ru_view_source(*top, false, 0, RSAUTL_LENGTH_UNKNOWN, packets, err));
    const rsautl_status status = ru_pgp_reader_descend(reader, err);
    if (reader->depth > 1) {
        return RU_FAIL_WHOLE_ONLY(err, "the message is %s",
                                  reader->levels[2].encrypted != NULL ? "a cascade of ciphers"
                                                                      : "compressed (-z)");
    }
    RU_TRY(status);
    if (reader->is_text) {
        return RU_FAIL_WHOLE_ONLY(err, "the message is text, whose line ends are converted");
    }
    RU_TRY(ru_pgp_body_view(reader->packet_offset, 0, top, err));
    return ru_view_skip(reader->literal_header_size, top, err);
}

static rsautl_status open_layer(ru_pgp_reader *reader, const ru_pgp_sealed *sealed, ru_view **top,
                                rsautl_error *err)
{
    uint64_t regular = 0;
    if (sealed->layer.marked) {
        RU_TRY(count_outer_parts(*top, reader->packet_offset + 1, &regular, err));
    }
    RU_TRY(ru_pgp_body_view(reader->packet_offset, regular, top, err));
    RU_TRY(sealed->layer.suite.mode->view(sealed, reader->pool, top, err));
    return sealed->layer.marked ? open_marked(sealed, top, err)
                                : open_unmarked(reader, sealed, top, err);
}

rsautl_status ru_pgp_view(const rsautl_decrypt_options *options, rsautl_source *in, bool salvaging,
                          ru_view **top, rsautl_error *err)
{
    bool binary = false;
    RU_TRY(ru_pgp_detect_binary(in, &binary, err));
    if (!binary) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "make a binary copy with gpg --dearmor",
                            "armor cannot be read in part");
    }
    ru_pgp_sealed sealed = {0};
    ru_pgp_reader reader = {.first_layer = &sealed, .envelope.distrusts_key_ids = salvaging};
    rsautl_status status = ru_pgp_reader_start(&reader, options, in, err);
    if (status == RSAUTL_OK) {
        status = open_layer(&reader, &sealed, top, err);
    }
    ru_pgp_reader_clear(&reader);
    ru_wipe(&sealed, sizeof sealed);
    return status;
}
