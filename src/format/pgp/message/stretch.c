#include "format/pgp/message/stretch.h"

#include "stream/region.h"

/* Each part costs system calls: below this mean size, one thread reads faster on its own. */
#define PART_SIZE_MIN (16 * RU_KIB)
#define SMALL_PARTS_MAX 32

/* Reads up to `length` bytes of the current part, and the next part's length if they end it. */
static rsautl_status read_piece(ru_pgp_stretch *stretch, void *out, size_t length, bool *complete,
                                rsautl_error *err)
{
    ru_pgp_header *part = &stretch->part;
    const bool ends_part = part->extent == RU_PGP_PARTIAL && part->length == length;
    uint8_t next[RU_PGP_LENGTH_MAX];
    struct iovec pieces[] = {{out, length}, {next, sizeof next}};
    size_t got = 0;
    size_t used = 0;
    RU_TRY(ru_region_read(&stretch->region, stretch->offset, pieces, ends_part ? 2 : 1, &got, err));
    if (part->extent != RU_PGP_UNBOUNDED) {
        part->length -= (uint32_t)length;
    }
    *complete = got >= length &&
                (!ends_part || ru_pgp_part_read((ru_span){next, got - length}, part, &used));
    stretch->offset += length + used;
    return RSAUTL_OK;
}

rsautl_status ru_pgp_stretch_read(ru_pgp_stretch *stretch, uint8_t *out, size_t length,
                                  rsautl_error *err)
{
    const ru_pgp_header *part = &stretch->part;
    for (size_t done = 0; done < length;) {
        const size_t left = length - done;
        const size_t piece = part->extent == RU_PGP_PARTIAL ? ru_clamp(left, part->length) : left;
        bool complete = false;
        if (part->extent != RU_PGP_WHOLE || piece <= part->length) {
            RU_TRY(read_piece(stretch, out + done, piece, &complete, err));
        }
        if (!complete) {
            return RU_FAIL_SHRANK(err, stretch->region.name);
        }
        done += piece;
    }
    return RSAUTL_OK;
}

/* Moves over `length` bytes by reading only the lengths among them. Clears *found if it cannot. */
static rsautl_status walk(ru_pgp_stretch *stretch, size_t length, bool *found, rsautl_error *err)
{
    ru_pgp_header *part = &stretch->part;
    size_t allowance = SMALL_PARTS_MAX + length / PART_SIZE_MIN;
    while (*found && length > part->length) {
        length -= part->length;
        stretch->offset += part->length;
        part->length = 0;
        *found = part->extent == RU_PGP_PARTIAL && allowance-- > 0;
        if (*found) {
            RU_TRY(read_piece(stretch, NULL, 0, found, err));
        }
    }
    if (*found) {
        stretch->offset += length;
        part->length -= (uint32_t)length;
        *found = stretch->offset <= stretch->region.length;
    }
    return RSAUTL_OK;
}

rsautl_status ru_pgp_stretch_of_body(ru_pgp_body *body, size_t length, size_t extra,
                                     ru_pgp_stretch *stretch, bool *found, rsautl_error *err)
{
    *stretch = (ru_pgp_stretch){.part = body->part};
    *found = ru_source_region(body->in, &stretch->region);
    ru_pgp_stretch end = *stretch;
    RU_TRY(walk(&end, length, found, err));
    ru_pgp_stretch beyond = end;
    RU_TRY(walk(&beyond, extra, found, err));
    if (!*found) {
        return RSAUTL_OK;
    }
    body->part = end.part;
    return ru_source_skip(body->in, end.offset, err);
}
