#include "format/pgp/packet.h"

enum {
    HEADER_BIT = 0x80,
    NEW_FORMAT_BIT = 0x40,
    TWO_BYTE_FIRST = 192,
    TWO_BYTE_END = 8384
};

void ru_pgp_length_read(ru_cursor *in, ru_pgp_header *header)
{
    const uint32_t first = ru_cursor_u8(in);
    header->extent = RU_PGP_WHOLE;
    if (first < TWO_BYTE_FIRST) {
        header->length = first;
    } else if (first < RU_PGP_PARTIAL_LENGTH) {
        header->length = ((first - TWO_BYTE_FIRST) << 8) + ru_cursor_u8(in) + TWO_BYTE_FIRST;
    } else if (first == RU_PGP_FIVE_BYTE_LENGTH) {
        header->length = ru_cursor_be32(in);
    } else {
        header->extent = RU_PGP_PARTIAL;
        header->length = UINT32_C(1) << (first - RU_PGP_PARTIAL_LENGTH);
    }
}

bool ru_pgp_header_read(ru_cursor *in, ru_pgp_header *header)
{
    const unsigned first = ru_cursor_u8(in);
    *header = (ru_pgp_header){0};
    if ((first & HEADER_BIT) == 0) {
        return false;
    }
    if ((first & NEW_FORMAT_BIT) != 0) {
        header->tag = (ru_pgp_tag)(first & 0x3f);
        ru_pgp_length_read(in, header);
        return !in->overrun;
    }
    const unsigned length_type = first & 3;
    header->tag = (ru_pgp_tag)(first >> 2 & 0x0f);
    if (length_type == 3) {
        header->extent = RU_PGP_UNBOUNDED;
    } else {
        header->length = (uint32_t)ru_cursor_be(in, (size_t)1 << length_type);
    }
    return !in->overrun;
}

size_t ru_pgp_length_write(uint8_t out[RU_PGP_LENGTH_MAX], uint32_t length)
{
    if (length < TWO_BYTE_FIRST) {
        out[0] = (uint8_t)length;
        return 1;
    }
    if (length < TWO_BYTE_END) {
        ru_store_be(out, length - TWO_BYTE_FIRST + (TWO_BYTE_FIRST << 8), 2);
        return 2;
    }
    out[0] = RU_PGP_FIVE_BYTE_LENGTH;
    ru_store_be(out + 1, length, 4);
    return 5;
}

bool ru_pgp_packet_read(ru_cursor *in, ru_pgp_tag *tag, ru_span *body)
{
    ru_pgp_header header;
    const bool definite = ru_pgp_header_read(in, &header) && header.extent == RU_PGP_WHOLE;
    *tag = header.tag;
    *body = ru_cursor_take(in, header.length);
    return definite && !in->overrun;
}

void ru_pgp_packet_put_span(ru_buffer *out, ru_pgp_tag tag, ru_span body)
{
    uint8_t header[RU_PGP_HEADER_MAX] = {(uint8_t)(RU_PGP_NEW_HEADER | tag)};
    ru_buffer_put(out, header, 1 + ru_pgp_length_write(header + 1, (uint32_t)body.length));
    ru_buffer_put_span(out, body);
}

void ru_pgp_packet_put(ru_buffer *out, ru_pgp_tag tag, const ru_buffer *body)
{
    ru_pgp_packet_put_span(out, tag, ru_buffer_span(body));
    out->failed |= body->failed;
}

static ru_span without_leading_zeros(ru_span value)
{
    while (value.length > 0 && value.data[0] == 0) {
        value.data++;
        value.length--;
    }
    return value;
}

ru_span ru_pgp_mpi_read(ru_cursor *in)
{
    const size_t bits = ru_cursor_be16(in);
    return without_leading_zeros(ru_cursor_take(in, ru_div_up(bits, 8)));
}

size_t ru_pgp_mpi_bits(ru_span value)
{
    value = without_leading_zeros(value);
    if (value.length == 0) {
        return 0;
    }
    size_t bits = 8 * (value.length - 1);
    for (unsigned top = value.data[0]; top != 0; top >>= 1) {
        bits++;
    }
    return bits;
}

void ru_pgp_mpi_put(ru_buffer *out, ru_span value)
{
    ru_buffer_put_be(out, ru_pgp_mpi_bits(value), 2);
    ru_buffer_put_span(out, without_leading_zeros(value));
}

bool ru_pgp_mpi_pad(ru_span value, uint8_t *out, size_t width)
{
    if (value.length > width) {
        return false;
    }
    memset(out, 0, width - value.length);
    if (value.length > 0) {
        memcpy(out + width - value.length, value.data, value.length);
    }
    return true;
}

bool ru_pgp_mpi_less(ru_span a, ru_span b)
{
    if (a.length != b.length) {
        return a.length < b.length;
    }
    return a.length > 0 && memcmp(a.data, b.data, a.length) < 0;
}

uint16_t ru_pgp_checksum(ru_span data)
{
    uint16_t sum = 0;
    for (size_t i = 0; i < data.length; i++) {
        sum = (uint16_t)(sum + data.data[i]);
    }
    return sum;
}
