#include "format/age/format.h"

#include "format/age/decrypt.h"
#include "format/age/encrypt.h"
#include "format/age/key_file.h"
#include "format/age/rotate.h"

static rsautl_status open_source(const rsautl_decrypt_options *options, rsautl_source *in,
                                 rsautl_source **plain, rsautl_error *err)
{
    return ru_age_decrypt_open(options, NULL, in, plain, err);
}

const ru_format ru_age_format = {
    .info = {.id = RSAUTL_FORMAT_AGE,
             .name = "age",
             .features = RSAUTL_FEATURE_PASSPHRASE | RSAUTL_FEATURE_ARMOR |
                         RSAUTL_FEATURE_SEVERAL_KEYS | RSAUTL_FEATURE_FAST |
                         RSAUTL_FEATURE_POST_QUANTUM,
             .suffix = ".age",
             .armor_suffix = ".age"},
    .key_loader = &ru_age_key_loader,
    .encryptor_new = ru_age_encryptor_new,
    .open_sink = ru_age_encryptor_open,
    .encryptor_free = ru_age_encryptor_free,
    .detect = ru_age_detect,
    .open_source = open_source,
    .inspect = ru_age_inspect,
    .is_rotated = ru_age_is_rotated,
    .rotate = ru_age_rotate,
    .open_view = ru_age_open_view,
};
