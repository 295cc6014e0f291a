#include "format/pgp/format.h"

#include "format/pgp/message/decrypt.h"
#include "format/pgp/message/detect.h"
#include "format/pgp/message/encrypt.h"
#include "format/pgp/message/layer.h"
#include "format/pgp/message/rotate.h"
#include "format/pgp/message/view.h"

const char *rsautl_mode_name(rsautl_mode mode)
{
    const ru_pgp_mode *found = ru_pgp_mode_by_id(mode);
    return found != NULL ? found->name : NULL;
}

static bool is_default_for(const rsautl_keys *recipients)
{
    (void)recipients;
    return true;
}

const ru_format ru_pgp_format = {
    .info = {.id = RSAUTL_FORMAT_PGP,
             .name = "pgp",
             .features = RSAUTL_FEATURE_PASSPHRASE | RSAUTL_FEATURE_CIPHER | RSAUTL_FEATURE_MODE |
                         RSAUTL_FEATURE_ARMOR | RSAUTL_FEATURE_SEVERAL_KEYS |
                         RSAUTL_FEATURE_COMPRESSION | RSAUTL_FEATURE_SIGNATURE |
                         RSAUTL_FEATURE_FAST | RSAUTL_FEATURE_POST_QUANTUM,
             .suffix = ".gpg",
             .armor_suffix = ".asc",
             .selecting_suffixes = (const char *const[]){".gpg", ".pgp", ".asc", NULL}},
    .key_loader = &ru_pgp_key_loader,
    .is_default_for = is_default_for,
    .encryptor_new = ru_pgp_encryptor_new,
    .open_sink = ru_pgp_encryptor_open,
    .encryptor_free = ru_pgp_encryptor_free,
    .detect = ru_pgp_detect,
    .open_source = ru_pgp_decrypt_open,
    .inspect = ru_pgp_inspect,
    .open_view = ru_pgp_view,
    .is_rotated = ru_pgp_is_rotated,
    .rotate = ru_pgp_rotate,
};
