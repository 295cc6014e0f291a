#include "common/version.h"

#include <bzlib.h>
#include <gcrypt.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "common/program.h"
#include "rsautl/backend.h"
#include "rsautl/keys.h"

void cli_print_version(void)
{
    const cli_program *program = cli_this_program();
    const char *bzip2 = BZ2_bzlibVersion();
    printf("%s (rsautl) %s\n", program->name, RSAUTL_VERSION);
    printf("OpenSSL %s\n", OpenSSL_version(OPENSSL_VERSION_STRING));
    printf("libgcrypt %s\n", gcry_check_version(NULL));
    printf("zlib %s\n", zlibVersion());
    printf("zstd %s\n", ZSTD_versionString());
    printf("bzip2 %.*s\n", (int)strcspn(bzip2, ","), bzip2);
    if (program->print_libraries != NULL) {
        program->print_libraries();
    }
    rsautl_error missing;
    printf("post-quantum keys: %s\n", rsautl_post_quantum_check(&missing) == RSAUTL_OK
                                          ? "yes"
                                          : "no (ML-KEM needs OpenSSL 3.5 or later)");
    fputs("back ends:", stdout);
    for (rsautl_backend backend = RSAUTL_BACKEND_OPENSSL; rsautl_backend_name(backend) != NULL;
         backend++) {
        rsautl_error reason;
        if (rsautl_backend_check(backend, &reason) == RSAUTL_OK) {
            printf(" %s", rsautl_backend_name(backend));
        }
    }
    putchar('\n');
}
