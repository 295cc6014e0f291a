#include "stream/region.h"

#include <errno.h>
#include <limits.h>

rsautl_status ru_region_read(const ru_region *region, uint64_t offset, struct iovec *pieces,
                             size_t count, size_t *length, rsautl_error *err)
{
    *length = 0;
    for (size_t filled = 0;;) {
        for (; count > 0 && filled >= pieces->iov_len; pieces++, count--) {
            filled -= pieces->iov_len;
        }
        if (count == 0) {
            return RSAUTL_OK;
        }
        pieces->iov_base = (uint8_t *)pieces->iov_base + filled;
        pieces->iov_len -= filled;
        const ssize_t got = preadv(region->fd, pieces, (int)ru_min(count, IOV_MAX),
                                   (off_t)(region->offset + offset + *length));
        if (got == 0) {
            return RSAUTL_OK;
        }
        if (got < 0 && errno != EINTR) {
            return RU_FAIL_ERRNO(err, region->name, "cannot read");
        }
        filled = got > 0 ? (size_t)got : 0;
        *length += filled;
    }
}

void ru_extents_add(ru_extents *extents, ru_region *region, size_t at, size_t length)
{
    extents->file = (ru_region){region->fd, 0, region->offset + region->length, region->name};
    extents->items[extents->count++] = (ru_extent){at, region->offset, length};
    region->offset += length;
    region->length -= length;
}

rsautl_status ru_extents_read(const ru_extents *extents, const uint8_t *memory, size_t from,
                              size_t length, uint8_t *out, rsautl_error *err)
{
    uint8_t gap[RU_EXTENT_GAP_MAX];
    struct iovec pieces[2 * RU_EXTENTS_MAX];
    size_t count = 0;
    size_t done = from;
    uint64_t start = 0;
    uint64_t end = 0;
    for (const ru_extent *item = extents->items; item < extents->items + extents->count; item++) {
        const size_t low = ru_max(item->at, from);
        const size_t high = ru_min(item->at + item->length, from + length);
        if (low >= high) {
            continue;
        }
        const uint64_t offset = item->offset + (low - item->at);
        if (count == 0) {
            start = offset;
        } else {
            pieces[count++] = (struct iovec){gap, (size_t)(offset - end)};
        }
        pieces[count++] = (struct iovec){out + (low - from), high - low};
        end = offset + (high - low);
        memmove(out + (done - from), memory + done, low - done);
        done = high;
    }
    memmove(out + (done - from), memory + done, from + length - done);
    size_t got = 0;
    RU_TRY(ru_region_read(&extents->file, start, pieces, count, &got, err));
    return got == end - start ? RSAUTL_OK : RU_FAIL_SHRANK(err, extents->file.name);
}
