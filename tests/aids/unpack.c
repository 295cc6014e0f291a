/*
 * unpack [PIECE]: reads an archive from standard input, in pieces of up to that many bytes. Its
 * files' data goes to standard output, and "KIND SIZE MTIME NAME" for each member to `members`.
 */
#include "support/streams.h"

#include <inttypes.h>
#include <stdio.h>

#include "archive/archive.h"
#include "stream/fd.h"

static void write_list(const ru_members *members)
{
    static const char *const kinds[] = {"file", "folder", "link", "special"};
    FILE *list = fopen("members", "w");
    require(list != NULL);
    for (size_t i = 0; i < members->count; i++) {
        const ru_member *member = &members->items[i];
        fprintf(list, "%s %" PRIu64 " %lld %s%s\n", kinds[member->kind], member->size,
                (long long)member->modified.tv_sec, member->name, member->confined ? " !" : "");
    }
    fclose(list);
}

static void print_warning(void *context, const char *subject, const char *text)
{
    (void)context, (void)subject;
    fprintf(stderr, "%s\n", text);
}

static rsautl_status unpack(rsautl_source *in, ru_archive **archive, rsautl_sink *out)
{
    static const rsautl_ui ui = {.warn = print_warning};
    rsautl_source *data;
    RU_TRY(ru_archive_open(in, (ru_archive_options){.ui = &ui}, archive, &err));
    RU_TRY(ru_archive_next(*archive, &data, &err));
    while (data != NULL) {
        RU_TRY(rsautl_copy(data, out, &err));
        RU_TRY(ru_archive_next(*archive, &data, &err));
    }
    write_list(ru_archive_members(*archive));
    return rsautl_sink_finish(out, &err);
}

int main(int argc, char **argv)
{
    ru_buffer input = {0};
    rsautl_source *standard_input;
    rsautl_sink *out;
    assert_ok(rsautl_fd_source(0, "standard input", &standard_input, &err));
    assert_ok(test_drain(standard_input, &input));
    assert_ok(rsautl_fd_sink(1, "standard output", &out, &err));
    const size_t piece = argc > 1 ? strtoul(argv[1], NULL, 10) : 64 * RU_KIB;
    rsautl_source *in = test_pieces(ru_buffer_span(&input), TEST_LENDS, piece, 1);
    ru_archive *archive = NULL;
    const rsautl_status status = unpack(in, &archive, out);
    if (status != RSAUTL_OK) {
        fprintf(stderr, "%s\n%s\n", err.message, err.hint);
    }
    ru_archive_free(archive);
    rsautl_source_free(in);
    rsautl_sink_free(out);
    rsautl_source_free(standard_input);
    ru_buffer_free(&input);
    return (int)status;
}
