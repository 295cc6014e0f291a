/* Archives that are compressed as a whole. */
#include "archive/entry.h"
#include "archive/reader.h"
#include "compress/compress.h"

static const struct {
    const char *magic;
    const char *label;
    int (*enable)(struct archive *reader);
} filters[] = {
    {"\xfd\x37zXZ", "the xz data", archive_read_support_filter_xz},
    {"\x04\x22\x4d\x18", "the lz4 data", archive_read_support_filter_lz4},
    {"LZIP\1", "the lzip data", archive_read_support_filter_lzip},
};

rsautl_status ru_archive_decompress(rsautl_source *in, rsautl_source **decompressed,
                                    rsautl_error *err)
{
    ru_span head;
    RU_TRY(ru_source_peek(in, 10, &head, err));
    /* libarchive's filters ignore gzip's CRC, and take the padding after zstd data for damage. */
    static const ru_compression own[] = {RU_COMPRESSION_GZIP, RU_COMPRESSION_BZIP2,
                                         RU_COMPRESSION_ZSTD};
    for (size_t i = 0; i < RU_COUNT(own); i++) {
        if (ru_compression_starts(own[i], head)) {
            return ru_decompress_source(own[i], in, decompressed, err);
        }
    }
    for (size_t i = 0; i < RU_COUNT(filters); i++) {
        const ru_span magic = {(const uint8_t *)filters[i].magic, strlen(filters[i].magic)};
        if (ru_span_starts_with(head, magic)) {
            const ru_entry_options options = {.prepare = filters[i].enable, .is_filter = true};
            struct archive_entry *header;
            return ru_entry_open(in, &options, filters[i].label, decompressed, &header, err);
        }
    }
    return RSAUTL_OK;
}
