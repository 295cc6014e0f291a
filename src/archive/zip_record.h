/* The records of a ZIP, as PKWARE's APPNOTE.TXT lays them out. */
#ifndef RU_ARCHIVE_ZIP_RECORD_H
#define RU_ARCHIVE_ZIP_RECORD_H

#include "archive/members.h"
#include "base/cursor.h"
#include "stream/source.h"

typedef enum ru_zip_signature {
    RU_ZIP_LOCAL = 0x04034b50,
    RU_ZIP_CENTRAL = 0x02014b50,
    RU_ZIP_END64 = 0x06064b50,
    RU_ZIP_LOCATOR = 0x07064b50,
    RU_ZIP_END = 0x06054b50
} ru_zip_signature;

enum {
    RU_ZIP_ENCRYPTED = 1 << 0,
    RU_ZIP_HAS_DESCRIPTOR = 1 << 3
};
enum {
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
    /* Only in the central directory. */
    uint64_t offset;
    bool from_unix;
    uint32_t attributes;
} ru_zip_header;

/* A little-endian integer of 1 to 8 bytes. */
uint64_t ru_zip_integer(ru_cursor *cursor, size_t width);

/* A cursor over the next `length` bytes, which stay unconsumed. Fewer mean that the ZIP is cut. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_peek(rsautl_source *in, size_t length, ru_cursor *cursor,
                                            rsautl_error *err);

RSAUTL_MUST_CHECK rsautl_status ru_zip_peek_signature(rsautl_source *in, uint32_t *signature,
                                                      rsautl_error *err);

/* Parses the local or central header that comes next, and leaves it unconsumed. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_peek_header(rsautl_source *in, ru_zip_signature signature,
                                                   ru_zip_header *header, rsautl_error *err);

/* Sets a member's kind and name from a header. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_describe(const ru_zip_header *header, ru_members *members,
                                                ru_member *member, rsautl_error *err);

/* Reads from the start of the central directory to the ZIP's end, holding `members` to it. */
RSAUTL_MUST_CHECK rsautl_status ru_zip_check_directory(rsautl_source *in, ru_members *members,
                                                       rsautl_error *err);

#endif
