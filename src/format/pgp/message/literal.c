#include "format/pgp/message/literal.h"

#include "format/pgp/message/layout.h"
#include "format/pgp/message/packet_sink.h"

typedef struct literal {
    rsautl_sink sink;
    const ru_pgp_signing *signing;
    ru_pgp_signer signer; /* with the salt for this message */
    rsautl_sink *packet;
    EVP_MD_CTX *hash;
    ru_buffer signature; /* the packet's trailer */
} literal;

static rsautl_status signed_write(rsautl_sink *sink, ru_span data, rsautl_error *err)
{
    literal *self = (literal *)sink;
    RU_TRY(ru_hash_add(self->hash, data, err));
    return rsautl_sink_write(self->packet, data.data, data.length, err);
}

static rsautl_status signed_flush(rsautl_sink *sink, rsautl_error *err)
{
    return ru_sink_flush(((literal *)sink)->packet, err);
}

static rsautl_status signed_finish(rsautl_sink *sink, rsautl_error *err)
{
    literal *self = (literal *)sink;
    const ru_pgp_signing *signing = self->signing;
    RU_TRY(ru_pgp_sign(&self->signer, self->hash, RU_PGP_LITERAL_START, signing->recipients,
                       signing->recipient_count, &self->signature, err));
    return rsautl_sink_finish(self->packet, err);
}

static void signed_clear(rsautl_sink *sink)
{
    literal *self = (literal *)sink;
    rsautl_sink_free(self->packet);
    EVP_MD_CTX_free(self->hash);
    ru_buffer_free(&self->signature);
}

static rsautl_status start_packet(bool flushes, const ru_buffer *trailer, rsautl_sink *out,
                                  rsautl_sink **sink, rsautl_error *err)
{
    const ru_pgp_packet_shape shape = {RU_PGP_TAG_LITERAL, RU_PGP_LITERAL_START, trailer, flushes};
    return ru_pgp_packet_sink(&shape, out, sink, err);
}

static rsautl_status start_signed(literal *self, bool flushes, rsautl_sink *out, rsautl_error *err)
{
    ru_buffer *one_pass = &self->signature;
    self->signer = self->signing->signer;
    RU_TRY(ru_pgp_sign_start(&self->signer, &self->hash, err));
    ru_pgp_one_pass_put(one_pass, &self->signer);
    RU_TRY(ru_buffer_check(one_pass, err));
    RU_TRY(rsautl_sink_write(out, one_pass->data, one_pass->length, err));
    one_pass->length = 0;
    return start_packet(flushes, &self->signature, out, &self->packet, err);
}

rsautl_status ru_pgp_literal_offset(const ru_pgp_signing *signing, uint8_t *offset,
                                    rsautl_error *err)
{
    ru_buffer one_pass = {0};
    if (signing->signer.key != NULL) {
        ru_pgp_one_pass_put(&one_pass, &signing->signer);
    }
    *offset = (uint8_t)one_pass.length;
    const rsautl_status status = ru_buffer_check(&one_pass, err);
    ru_buffer_free(&one_pass);
    return status;
}

rsautl_status ru_pgp_literal_sink(const ru_pgp_signing *signing, bool flushes, rsautl_sink *out,
                                  rsautl_sink **sink, rsautl_error *err)
{
    static const ru_sink_ops ops = {.write = signed_write,
                                    .flush = signed_flush,
                                    .finish = signed_finish,
                                    .clear = signed_clear};
    if (signing->signer.key == NULL) {
        return start_packet(flushes, NULL, out, sink, err);
    }
    literal *self = ru_sink_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->signing = signing;
    const rsautl_status status = start_signed(self, flushes, out, err);
    return ru_sink_deliver(&self->sink, status, sink);
}
