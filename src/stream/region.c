#include "stream/region.h"

#include <limits.h>

size_t ru_pieces_advance(struct iovec **pieces, size_t count, size_t done)
{
    struct iovec *first = *pieces;
    for (; count > 0 && done >= first->iov_len; first++, count--) {
        done -= first->iov_len;
    }
    if (count > 0) {
        *first = (struct iovec){(uint8_t *)first->iov_base + done, first->iov_len - done};
    }
    *pieces = first;
    return count;
}

rsautl_status ru_region_read(const ru_region *region, uint64_t offset, struct iovec *pieces,
                             size_t count, size_t *length, rsautl_error *err)
{
    *length = 0;
    for (size_t filled = 0; (count = ru_pieces_advance(&pieces, count, filled)) > 0;) {
        const ssize_t got = preadv(region->fd, pieces, (int)ru_min(count, IOV_MAX),
                                   (off_t)(region->offset + offset + *length));
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            return RU_FAIL_ERRNO(err, region->name, "cannot read");
        }
        filled = got > 0 ? (size_t)got : 0;
        *length += filled;
    }
    return RSAUTL_OK;
}

void ru_extents_add(ru_extents *extents, ru_region *region, size_t held, size_t length)
{
    extents->file = (ru_region){.fd = region->fd, .name = region->name};
    extents->items[extents->count++] = (ru_extent){held + extents->length, region->offset, length};
    extents->length += length;
    region->offset += length;
    region->length -= length;
}

rsautl_status ru_extents_read(const ru_extents *extents, const uint8_t *buffer, size_t from,
                              size_t length, uint8_t *out, rsautl_error *err)
{
    uint8_t gap[RU_EXTENT_GAP_MAX];
    struct iovec pieces[2 * RU_EXTENTS_MAX];
    size_t count = 0;
    uint64_t start = 0; /* of the one read, in the file */
    uint64_t end = 0;
    size_t at = from;
    size_t passed = 0; /* the bytes of the extents that lie wholly before `at` */
    for (const ru_extent *item = extents->items; at < from + length;) {
        const bool more = item < extents->items + extents->count;
        const size_t left = from + length - at;
        if (!more || at < item->at) {
            const size_t step = more ? ru_min(left, item->at - at) : left;
            memcpy(out + (at - from), buffer + (at - passed), step);
            at += step;
            continue;
        }
        if (at - item->at < item->length) {
            const size_t step = ru_min(left, item->length - (at - item->at));
            const uint64_t offset = item->offset + (at - item->at);
            if (count == 0) {
                start = end = offset;
            }
            pieces[count++] = (struct iovec){gap, (size_t)(offset - end)};
            pieces[count++] = (struct iovec){out + (at - from), step};
            end = offset + step;
            at += step;
        }
        passed += item++->length;
    }
    size_t got = 0;
    RU_TRY(ru_region_read(&extents->file, start, pieces, count, &got, err));
    return got == end - start ? RSAUTL_OK : RU_FAIL_SHRANK(err, extents->file.name);
}
