#include "format/pgp/message/expansion.h"

#include "format/pgp/message/limits.h"

typedef struct limited_source {
    rsautl_source source;
    rsautl_source *in;
    const ru_pgp_progress *progress;
} limited_source;

static rsautl_status limited_read(rsautl_source *source, uint8_t *buffer, size_t capacity,
                                  size_t *length, rsautl_error *err)
{
    const limited_source *self = (limited_source *)source;
    const uint64_t done =
        rsautl_source_position(self->progress->input) + self->progress->data_given;
    if (rsautl_source_position(self->in) >
        RU_PGP_EXPANSION_SLACK + RU_PGP_EXPANSION_FACTOR * done) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the message expands to more than the limit of %zu MiB beside its data",
                       RU_PGP_EXPANSION_SLACK / RU_MIB);
    }
    return rsautl_source_read(self->in, buffer, capacity, length, err);
}

static bool limited_wait(rsautl_source *source, uint64_t deadline)
{
    return ru_source_wait(((limited_source *)source)->in, deadline);
}

rsautl_status ru_pgp_limit_expansion(const ru_pgp_progress *progress, rsautl_source **top,
                                     rsautl_error *err)
{
    static const ru_source_ops ops = {.read = limited_read, .wait = limited_wait};
    limited_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->in = *top;
    self->progress = progress;
    ru_source_adopt(&self->source, *top);
    *top = &self->source;
    return RSAUTL_OK;
}
