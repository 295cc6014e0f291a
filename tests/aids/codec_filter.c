/* Runs standard input through one layer: armor, dearmor, deflate (ZLIB, level 6) or gunzip. */
#include <stdio.h>

#include "compress/compress.h"
#include "rsautl/file.h"
#include "stream/armor/armor.h"

typedef struct chain {
    rsautl_pool *pool;
    rsautl_source *in, *decoder;
    rsautl_sink *out, *encoder;
} chain;

static rsautl_status run(chain *c, const char *layer, rsautl_error *err)
{
    ru_armor_kind kind = RU_ARMOR_MESSAGE;
    RU_TRY(rsautl_fd_source(0, "input", &c->in, err));
    RU_TRY(rsautl_fd_sink(1, "output", &c->out, err));
    if (strcmp(layer, "armor") == 0) {
        RU_TRY(ru_armor_sink(kind, true, c->out, &c->encoder, err));
    } else if (strcmp(layer, "dearmor") == 0) {
        RU_TRY(ru_armor_source(c->in, NULL, NULL, &kind, &c->decoder, err));
    } else if (strcmp(layer, "deflate") == 0) {
        RU_TRY(rsautl_pool_new(rsautl_cpu_count(), &c->pool, err));
        RU_TRY(ru_deflate_sink(RU_COMPRESSION_ZLIB, 6, c->pool, c->out, &c->encoder, err));
    } else if (strcmp(layer, "gunzip") == 0) {
        RU_TRY(ru_decompress_source(RU_COMPRESSION_GZIP, c->in, &c->decoder, err));
    }
    if (c->encoder != NULL) {
        RU_TRY(rsautl_copy(c->in, c->encoder, err));
        RU_TRY(rsautl_sink_finish(c->encoder, err));
    } else if (c->decoder != NULL) {
        RU_TRY(rsautl_copy(c->decoder, c->out, err));
    } else {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "no such layer, or no armor");
    }
    return rsautl_sink_finish(c->out, err);
}

int main(int argc, char **argv)
{
    chain c = {0};
    rsautl_error err;
    const rsautl_status status = run(&c, argc == 2 ? argv[1] : "", &err);
    if (status != RSAUTL_OK) {
        fprintf(stderr, "%s\n", err.message);
    }
    rsautl_sink_free(c.encoder);
    rsautl_sink_free(c.out);
    rsautl_source_free(c.decoder);
    rsautl_source_free(c.in);
    rsautl_pool_free(c.pool);
    return (int)status;
}
