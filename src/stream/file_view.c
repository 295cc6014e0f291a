#include "stream/fd.h"
#include "stream/view.h"

#define SECTOR_SIZE (4 * RU_KIB)
#define READ_MAX (256 * RU_KIB)

typedef struct file_view {
    ru_view view;
    ru_view *borrowed; /* if set, it answers every read */
    ru_region file;
    ru_span held;   /* what was read last, or all of a source in memory */
    uint64_t start; /* the offset of that */
    ru_buffer buffer;
} file_view;

/* Sets *unreadable, and gives no error, if the medium is damaged there. */
static rsautl_status try_read(file_view *self, uint64_t offset, size_t length, bool *unreadable,
                              rsautl_error *err)
{
    size_t got = 0;
    rsautl_error failure;
    errno = 0;
    const rsautl_status status = ru_region_read(
        &self->file, offset, &(struct iovec){self->buffer.data, length}, 1, &got, &failure);
    *unreadable = status != RSAUTL_OK && ru_means_bad_sector(errno);
    if (status != RSAUTL_OK && !*unreadable) {
        *err = failure;
        return status;
    }
    self->start = offset;
    self->held = (ru_span){self->buffer.data, length};
    return *unreadable || got == length ? RSAUTL_OK : RU_FAIL_SHRANK(err, self->file.name);
}

static rsautl_status load(file_view *self, uint64_t offset, size_t wanted, rsautl_error *err)
{
    const uint64_t left = self->file.length - offset;
    bool unreadable = false;
    RU_TRY(ru_buffer_reserve(&self->buffer, READ_MAX, err));
    RU_TRY(try_read(self, offset, ru_clamp(ru_min(ru_max(wanted, SECTOR_SIZE), READ_MAX), left),
                    &unreadable, err));
    if (unreadable) {
        const size_t in_sector = SECTOR_SIZE - (size_t)((self->file.offset + offset) % SECTOR_SIZE);
        RU_TRY(try_read(self, offset, ru_clamp(in_sector, left), &unreadable, err));
    }
    if (unreadable) {
        memset(self->buffer.data, 0, self->held.length);
    }
    return RSAUTL_OK;
}

static rsautl_status file_read(ru_view *view, uint64_t offset, size_t wanted, ru_piece *piece,
                               rsautl_error *err)
{
    file_view *self = (file_view *)view;
    if (self->borrowed != NULL) {
        return ru_view_read(self->borrowed, offset, wanted, piece, err);
    }
    if (offset >= self->file.length) {
        *piece = (ru_piece){.kind = RU_PIECE_END, .end = self->file.length};
        return RSAUTL_OK;
    }
    if (offset < self->start || offset - self->start >= self->held.length) {
        const rsautl_status status = load(self, offset, wanted, err);
        self->held.length = status == RSAUTL_OK ? self->held.length : 0;
        RU_TRY(status);
    }
    const ru_span rest = ru_span_after(self->held, (size_t)(offset - self->start));
    *piece = (ru_piece){.data = rest.data, .length = rest.length, .origin = offset};
    return RSAUTL_OK;
}

static void file_clear(ru_view *view)
{
    ru_buffer_free(&((file_view *)view)->buffer);
}

rsautl_status ru_file_view(rsautl_source *in, ru_view **top, rsautl_error *err)
{
    static const ru_view_ops ops = {.read = file_read, .clear = file_clear};
    file_view *self = ru_view_push(&ops, sizeof *self, top);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->borrowed = ru_view_of_source(in);
    bool is_file = false;
    RU_TRY(ru_fd_source_region(in, &self->file, &is_file, err));
    if (self->borrowed != NULL || is_file) {
        return RSAUTL_OK;
    }
    self->file.length = rsautl_source_length(in);
    if (self->file.length == RSAUTL_LENGTH_UNKNOWN) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "name a file or a block device with -i",
                            "cannot be read at an offset, which ranges and salvage need");
    }
    return ru_source_peek(in, (size_t)self->file.length, &self->held, err);
}
