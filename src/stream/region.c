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
