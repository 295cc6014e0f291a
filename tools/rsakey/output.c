#include "rsakey.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "format/pgp/packet.h"

/* The shell creates the file of "> KEY" by the umask, which usually lets others read it. */
static void restrict_standard_output(void)
{
    struct stat file;
    if (fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode) &&
        (file.st_mode & (S_IRWXG | S_IRWXO)) != 0 &&
        fchmod(STDOUT_FILENO, S_IRUSR | S_IWUSR) != 0) {
        cli_warn("standard output", "others can read the private key");
    }
}

rsautl_status open_private_output(const request *asked, cli_output *output, rsautl_error *err)
{
    const unsigned flags = RSAUTL_OUTPUT_PRIVATE | (asked->force ? 0U : RSAUTL_OUTPUT_NEW);
    RU_TRY(cli_output_open(asked->output, flags, output, err));
    if (output->file == NULL) {
        restrict_standard_output();
    }
    return RSAUTL_OK;
}

/* Armor that holds only version 6 keys has no checksum (RFC 9580, 6.1). */
static bool has_older_key(ru_span packets)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    bool found = false;
    while (!found && ru_pgp_packet_read(&in, &tag, &body)) {
        found = (tag == RU_PGP_TAG_PUBLIC_KEY || tag == RU_PGP_TAG_SECRET_KEY) &&
                !ru_span_starts_with(body, RU_SPAN_LITERAL("\6"));
    }
    return found;
}

static rsautl_status write_armored(rsautl_sink *sink, const ru_buffer *key, ru_armor_kind kind,
                                   rsautl_error *err)
{
    rsautl_sink *armor = NULL;
    RU_TRY(ru_armor_sink(kind, has_older_key(ru_buffer_span(key)), sink, &armor, err));
    rsautl_status status = rsautl_sink_write(armor, key->data, key->length, err);
    if (status == RSAUTL_OK) {
        status = rsautl_sink_finish(armor, err);
    }
    rsautl_sink_free(armor);
    return status;
}

rsautl_status deliver(cli_output *output, const ru_buffer *key, ru_armor_kind armor,
                      rsautl_error *err)
{
    RU_TRY(armor == RU_ARMOR_NONE ? rsautl_sink_write(output->sink, key->data, key->length, err)
                                  : write_armored(output->sink, key, armor, err));
    return cli_output_commit(output, err);
}
