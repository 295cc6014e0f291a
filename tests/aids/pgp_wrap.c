/*
 * pgp_wrap KEY: encrypts the packets on standard input as they are, in an OCB layer with chunks of
 * 4 KiB. Our own writer would lengthen them where they end badly.
 */
#include <stdio.h>
#include <unistd.h>

#include "rsautl/file.h"
#include "rsautl/keys.h"
#include "stream/source.h"
#include "support/forge.h"

int main(int argc, char **argv)
{
    rsautl_keys *keys = NULL;
    rsautl_source *in = NULL;
    ru_buffer message = {0};
    assert_int_equal(argc, 2);
    assert_ok(rsautl_keys_new(RSAUTL_KEY_PUBLIC, &keys, &err));
    assert_ok(rsautl_keys_add_file(keys, argv[1], NULL, &err));
    assert_ok(rsautl_fd_source(STDIN_FILENO, "standard input", &in, &err));
    assert_ok(ru_source_slurp(in, 64 * RU_MIB, &message, &err));
    forge_ocb(&message, 6);
    forge_packet(&message, RU_PGP_TAG_OCB);
    forge_address(&message, keys);
    const bool written = fwrite(message.data, 1, message.length, stdout) == message.length;
    ru_buffer_free(&message);
    rsautl_source_free(in);
    rsautl_keys_free(keys);
    return written ? 0 : 1;
}
