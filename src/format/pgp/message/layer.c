#include "format/pgp/message/layer.h"

#include <stdio.h>

static const ru_pgp_mode *const modes[] = {&ru_pgp_ocb,        &ru_pgp_eax,        &ru_pgp_seipd2,
                                           &ru_pgp_seipd2_gcm, &ru_pgp_seipd2_eax, &ru_pgp_cfb};

const ru_pgp_mode *ru_pgp_mode_by_id(rsautl_mode id)
{
    for (size_t i = 0; i < RU_COUNT(modes); i++) {
        if (modes[i]->id == id && id != RSAUTL_MODE_AUTO) {
            return modes[i];
        }
    }
    return NULL;
}

rsautl_status ru_pgp_sealed_fill(ru_pgp_sealed *sealed, uint8_t *out, size_t length,
                                 rsautl_error *err)
{
    size_t got = 0;
    RU_TRY(ru_source_fill(sealed->data, out, length, &got, err));
    return got == length ? RSAUTL_OK : RU_PGP_FAIL_MALFORMED(err, "a packet is too short");
}

rsautl_status ru_pgp_sealed_read(ru_pgp_tag tag, ru_pgp_sealed *sealed, rsautl_error *err)
{
    uint8_t version = 0;
    RU_TRY(ru_pgp_sealed_fill(sealed, &version, 1, err));
    ru_span next;
    RU_TRY(ru_source_peek(sealed->data, 2, &next, err));
    for (size_t i = 0; i < RU_COUNT(modes); i++) {
        const ru_pgp_mode *mode = modes[i];
        if (mode->tag == tag && mode->version == version &&
            (!mode->is_aead || (next.length >= 2 && next.data[1] == mode->aead))) {
            sealed->layer.suite.mode = mode;
            return mode->read_header(sealed, err);
        }
    }
    return RU_PGP_FAIL_MALFORMED(err, "its version or mode is unknown");
}

void ru_pgp_summarize(rsautl_summary *summary, const ru_pgp_suite *suites, size_t count,
                      ru_pgp_compression compression)
{
    static const char *const compressions[] = {"", ", zip", ", zlib", ", bzip2"};
    summary->format = RSAUTL_FORMAT_PGP;
    summary->backend = RSAUTL_BACKEND_AUTO;
    summary->method[0] = '\0';
    summary->checked_at_end = false;
    for (size_t i = 0; i < count; i++) {
        summary->checked_at_end |= !suites[i].mode->is_aead;
        const size_t used = strlen(summary->method);
        snprintf(summary->method + used, sizeof summary->method - used, "%s, %s%s",
                 suites[i].cipher->name, suites[i].mode->name,
                 i + 1 < count ? " + " : compressions[compression]);
    }
}
