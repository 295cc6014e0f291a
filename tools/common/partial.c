#include "common/partial.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/message.h"
#include "common/values.h"

static rsautl_status set_range(void *field, const char *text, rsautl_error *err)
{
    cli_range *range = field;
    char start[64];
    const char *colon = strchr(text, ':');
    const size_t length = colon != NULL ? (size_t)(colon - text) : strlen(text);
    if (range->given || length >= sizeof start) {
        return CLI_FAIL_USAGE(err, "give one range, such as 512 or 3G:10M");
    }
    snprintf(start, sizeof start, "%.*s", (int)length, text);
    *range = (cli_range){.given = true, .length = RSAUTL_LENGTH_UNKNOWN};
    RSAUTL_TRY(cli_parse_size(start, 0, INT64_MAX, &range->start, err));
    return colon != NULL ? cli_parse_size(colon + 1, 0, INT64_MAX, &range->length, err) : RSAUTL_OK;
}

const cli_option cli_partial_options[] = {
    {0, "range", "START[:LENGTH]", set_range, offsetof(cli_partial, range),
     "decrypt only these bytes of the plaintext"},
    {0, "salvage", NULL, cli_set_flag, offsetof(cli_partial, salvage),
     "go on past damage, with zeros for what is lost;\nexit status 7 if anything is"},
    {0}};

rsautl_status cli_partial_check(const cli_partial *partial, bool has_signer, bool has_consumer,
                                rsautl_error *err)
{
    if (partial->salvage && partial->range.given) {
        return CLI_FAIL_USAGE(err, "give only one of --range and --salvage");
    }
    if (cli_partial_wanted(partial) && has_signer) {
        return CLI_FAIL_USAGE(err, "--signer needs the whole file, so it does not go with --%s",
                              partial->salvage ? "salvage" : "range");
    }
    if (partial->salvage && has_consumer) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_USAGE, "use -o, or a pipe",
                                "--to is only for whole data, so it does not go with --salvage");
    }
    return RSAUTL_OK;
}

static void print_loss(void *context, const rsautl_loss *loss)
{
    cli_partial *partial = context;
    if (loss->length == RSAUTL_LENGTH_UNKNOWN) {
        partial->end_is_lost = true;
        cli_warn(partial->input_name, "lost: everything from offset %" PRIu64 " on", loss->offset);
        return;
    }
    partial->gaps++;
    partial->zeros += loss->length;
    partial->offsets_are_lost |= loss->guessed;
    cli_warn(partial->input_name,
             "lost: %s%" PRIu64 " bytes, from offset %" PRIu64 " to %" PRIu64 "%s",
             loss->guessed ? "at least " : "", loss->length, loss->offset,
             loss->offset + loss->length - 1,
             loss->guessed ? "; without the seek table, later offsets are unknown" : "");
}

rsautl_status cli_partial_open(cli_partial *partial, const rsautl_decrypt_options *options,
                               rsautl_source *in, const char *input_name, rsautl_source **plain,
                               rsautl_error *err)
{
    partial->input_name = input_name;
    return partial->salvage ? rsautl_decrypt_salvage(options, in, print_loss, partial, plain, err)
                            : rsautl_decrypt_range(options, in, partial->range.start,
                                                   partial->range.length, plain, err);
}

rsautl_status cli_partial_conclude(const cli_partial *partial, uint64_t written, rsautl_error *err)
{
    const cli_range *range = &partial->range;
    if (range->given && written < (range->length != RSAUTL_LENGTH_UNKNOWN ? range->length : 1)) {
        cli_warn(partial->input_name, "the plaintext ends after %" PRIu64 " bytes of the range",
                 written);
    }
    if (partial->gaps == 0 && !partial->end_is_lost) {
        return RSAUTL_OK;
    }
    char gaps[96] = "";
    if (partial->gaps > 0) {
        snprintf(gaps, sizeof gaps, ", with zeros for %" PRIu64 " more in %" PRIu64 " gap%s",
                 partial->zeros, partial->gaps, partial->gaps > 1 ? "s" : "");
    }
    rsautl_error_set(err, RSAUTL_ERR_PARTIAL,
                     "unpack an archive with tar --ignore-zeros, because plain tar stops at a gap "
                     "and exits 0",
                     "salvaged %" PRIu64 " bytes%s%s%s", written - partial->zeros, gaps,
                     partial->offsets_are_lost ? "; later offsets are unknown" : "",
                     partial->end_is_lost ? "; the rest, of unknown length, is lost" : "");
    return rsautl_about(partial->input_name, RSAUTL_ERR_PARTIAL, err);
}
