/* The records of a ZIP, as PKWARE's APPNOTE.TXT lays them out. */
#ifndef RU_ARCHIVE_ZIP_RECORD_H
#define RU_ARCHIVE_ZIP_RECORD_H

#include "base/cursor.h"
#include "stream/source.h"

typedef enum ru_zip_signature {
    RU_ZIP_LOCAL = 0x04034b50,
    RU_ZIP_DESCRIPTOR = 0x08074b50,
    RU_ZIP_CENTRAL = 0x02014b50,
    RU_ZIP_END64 = 0x06064b50,
    RU_ZIP_LOCATOR = 0x07064b50,
    RU_ZIP_END = 0x06054b50
} ru_zip_signature;

enum {
    RU_ZIP_ENCRYPTED = 1 << 0,
    RU_ZIP_LZMA_MARKER = 1 << 1,
    RU_ZIP_HAS_DESCRIPTOR = 1 << 3,
    RU_ZIP_UTF8 = 1 << 11
};
enum {
    RU_ZIP_END_LENGTH = 22,
    RU_ZIP_DESCRIPTOR_MIN = 12,
    RU_ZIP_DESCRIPTOR_MAX = 24
};

/* A local header or an entry of the central directory. The spans are lent by the source. */
typedef struct ru_zip_header {
    size_t length;
    uint16_t flags;
    uint16_t method;
    uint32_t data_crc;
    uint64_t compressed_size;
    uint64_t size;
    ru_span name;
    uint32_t name_crc;
    ru_span unicode_name; /* from Info-ZIP's extra field, if it is there and up to date */
    uint32_t unicode_crc; /* of that field's name even if it is out of date, or 0 */
    /* These are only in the central directory. */
    uint64_t offset;
    bool from_unix;
    uint32_t attributes;
} ru_zip_header;

/* Takes a little-endian integer of 1 to 8 bytes. */
uint64_t ru_zip_integer(ru_cursor *cursor, size_t width);

/* Gives a cursor over the next `length` bytes, unconsumed. Fewer mean that the ZIP is cut. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_peek(rsautl_source *in, size_t length, ru_cursor *cursor,
                                            rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_zip_skip(rsautl_source *in, size_t length, rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_zip_peek_signature(rsautl_source *in, uint32_t *signature,
                                                      rsautl_error *err);

/* Parses the local or central header that comes next, and leaves it unconsumed. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_peek_header(rsautl_source *in, ru_zip_signature signature,
                                                   ru_zip_header *header, rsautl_error *err);

/* Gives the offset of the first plausible local header in `data`, or its length if it has none. */
size_t ru_zip_find_local(ru_span data);

/* Whether `data` ends with a ZIP's end record. */
bool ru_zip_has_end(ru_span data);

#endif
