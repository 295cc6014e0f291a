/*
 * Recovery files. No mutation would find a sector's checksum, so the input is a script: it chooses
 * a small geometry and a length, and then edits the file and its true recovery file.
 */
#include "fuzz/fuzz.h"
#include "support/recovery.h"

#define LENGTH_MAX (24 * RU_SECTOR)

typedef enum edit_kind {
    OVERWRITE,
    BLANK_SECTOR,
    CUT,
    FORGE_SECTOR, /* overwrites a part of an index sector, and seals that again */
    FORGE_EVERY_HEADER,
    EDIT_KINDS
} edit_kind;

static void forge(uint8_t *sector, size_t offset, ru_span bytes)
{
    const size_t sealed = RU_SECTOR - RU_CHECKSUM_SIZE;
    if (ru_index_has_magic(sector) && bytes.length > 0) {
        memcpy(sector + offset, bytes.data, ru_min(bytes.length, RU_SECTOR - offset));
        ru_store_be(sector + sealed, ru_checksum(sector, sealed), RU_CHECKSUM_SIZE);
    }
}

static void edit(ru_buffer *file, edit_kind kind, size_t offset, ru_span bytes)
{
    const size_t start = offset - offset % RU_SECTOR;
    const size_t rest = ru_min(RU_SECTOR, file->length - start);
    if (kind == OVERWRITE && bytes.length > 0) {
        memcpy(file->data + offset, bytes.data, ru_min(bytes.length, file->length - offset));
    } else if (kind == BLANK_SECTOR) {
        memset(file->data + start, 0, rest);
    } else if (kind == CUT) {
        file->length = offset;
    } else if (kind == FORGE_SECTOR && rest == RU_SECTOR) {
        forge(file->data + start, offset - start, bytes);
    }
    for (size_t at = 0; kind == FORGE_EVERY_HEADER && at + RU_SECTOR <= file->length;
         at += RU_SECTOR) {
        forge(file->data + at, offset % RU_INDEX_HEADER_SIZE, bytes);
    }
}

/* A forged recovery file can say anything, but reading and repairing must agree on what it says. */
static void use_forged(ru_span data, ru_span forged)
{
    const test_pair files = test_pair_new(data, forged);
    ru_buffer read = {0};
    (void)fuzz_passed(test_read_mended(&files, RSAUTL_MEND_WHAT_CAN_BE, &read), FUZZ_DATA);
    read.length = 0;
    const bool exact = fuzz_passed(test_read_mended(&files, RSAUTL_MEND_EXACTLY, &read), FUZZ_DATA);
    rsautl_scrub_result result = {0};
    const rsautl_scrub_options repair = {.repair = true, .cut_surplus = true};
    const bool scrubbed = fuzz_passed(test_scrub(&files, &repair, &result), FUZZ_DATA);
    require(exact == (scrubbed && result.lost + result.unchecked == 0));
    if (exact) {
        test_assert_holds(&files, ru_buffer_span(&read));
    }
    ru_buffer_free(&read);
    test_pair_free(&files);
}

void fuzz_one(ru_span input)
{
    static const size_t row_counts[] = {1, 5, 7, 11};
    static ru_buffer noise;
    if (noise.length == 0) {
        noise = test_random_buffer(&(test_rng){1}, LENGTH_MAX);
    }
    ru_cursor script = ru_cursor_over(input);
    const size_t shape = ru_cursor_u8(&script);
    const ru_geometry geometry = {1 + shape % 4, row_counts[shape / 4 % 4], 1 + shape / 16 % 4};
    const ru_span original = {noise.data, (size_t)ru_cursor_be(&script, 3) % LENGTH_MAX};
    ru_buffer files[2] = {{0}, test_small_groups(original, &geometry)};
    ru_buffer_put_span(&files[0], original);
    bool forged = false;
    for (size_t edits = 0; edits < 64 && script.rest.length > 0; edits++) {
        const size_t choice = ru_cursor_u8(&script);
        const edit_kind kind = (edit_kind)(choice / 2 % EDIT_KINDS);
        const size_t offset = (size_t)ru_cursor_be(&script, 3);
        const ru_span bytes = ru_cursor_take(&script, 1 + choice / 16);
        ru_buffer *file = &files[kind >= FORGE_SECTOR ? 1 : choice % 2];
        if (file->length > 0) {
            edit(file, kind, offset % file->length, bytes);
            forged |= kind >= FORGE_SECTOR;
        }
    }
    if (forged) {
        use_forged(ru_buffer_span(&files[0]), ru_buffer_span(&files[1]));
    } else {
        (void)test_comes_back(original, ru_buffer_span(&files[0]), ru_buffer_span(&files[1]));
    }
    ru_buffer_free(&files[0]);
    ru_buffer_free(&files[1]);
}
