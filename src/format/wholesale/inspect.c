/*
 * A wholesale file does not state its block size, so we can only check that its length is
 * plausible.
 */
#include "format/wholesale/inspect.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/ui.h"
#include "format/wholesale/version2.h"
#include "format/wholesale/wholesale.h"
#include "key/numbers.h"

/* Nearly every key has a multiple of 512 bits. */
#define USUAL_BLOCK_STEP 64

/* Whether `length` is two or more blocks of a size that is a multiple of `step`. */
static bool is_whole_blocks(uint64_t length, size_t step)
{
    for (size_t size = RU_RSA_BITS_MIN / 8; size <= RU_RSA_BITS_MAX / 8; size += step) {
        if (length % size == 0 && length / size >= 2) {
            return true;
        }
    }
    return false;
}

rsautl_status ru_wholesale1_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                                    rsautl_summary *summary, rsautl_error *err)
{
    if (to_end) {
        RU_TRY(ru_source_drain(in, err));
        /* Any file whose start is overwritten gets here too, so only the usual key sizes count. */
        if (!is_whole_blocks(rsautl_source_position(in), USUAL_BLOCK_STEP)) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                                "only an rsa1 file for a key of unusual size looks the same",
                                "is not an encrypted file, or is damaged: it shows no format");
        }
    }
    ru_warn(ui, NULL, "shows no format, so it is either an rsa1 file or damaged at its start");
    summary->format = RSAUTL_FORMAT_RSA1;
    snprintf(summary->method, sizeof summary->method, "RSA-OAEP, SHA-1");
    return RSAUTL_OK;
}

rsautl_status ru_wholesale2_inspect(rsautl_source *in, bool to_end, const rsautl_ui *ui,
                                    rsautl_summary *summary, rsautl_error *err)
{
    summary->format = RSAUTL_FORMAT_RSA;
    snprintf(summary->method, sizeof summary->method, "RSA-OAEP, SHA-256");
    ru_span start;
    RU_TRY(ru_source_peek(in, RU_WHOLESALE2_PREAMBLE_SIZE, &start, err));
    if (start.length < RU_WHOLESALE2_PREAMBLE_SIZE) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "is cut off within its preamble");
    }
    char recipient[64];
    snprintf(recipient, sizeof recipient, "RSA key %016" PRIx64, ru_wholesale2_key_id(start));
    ru_note_recipient(ui, recipient);
    if (!to_end) {
        return RSAUTL_OK;
    }
    RU_TRY(ru_source_drain(in, err));
    const uint64_t length = rsautl_source_position(in) - RU_WHOLESALE2_PREAMBLE_SIZE;
    if (!is_whole_blocks(length, 1)) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "is cut off or has bytes added: its length fits no size of key");
    }
    if (!is_whole_blocks(length, USUAL_BLOCK_STEP)) {
        ru_warn(ui, NULL, "is probably cut off: its length fits only a key of unusual size");
    }
    return RSAUTL_OK;
}
