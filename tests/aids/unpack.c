/*
 * unpack [PIECE]: reads an archive from standard input, handed on in pieces of that many bytes. Its
 * files' data goes to standard output, and "KIND SIZE MTIME NAME" for each member to `members`.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "archive/archive.h"
#include "rsautl/file.h"

typedef struct piece_source {
    rsautl_source base;
    size_t piece;
    uint8_t *lent;
} piece_source;

/* Each piece is freed when its loan ends, for AddressSanitizer to watch. */
static rsautl_status piece_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    piece_source *self = (piece_source *)source;
    free(self->lent);
    self->lent = malloc(self->piece);
    if (self->lent == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    *out = (ru_span){self->lent, fread(self->lent, 1, self->piece, stdin)};
    return RSAUTL_OK;
}

static void piece_clear(rsautl_source *source)
{
    free(((piece_source *)source)->lent);
}

static rsautl_status unpack(ru_archive *archive, rsautl_sink *out, rsautl_error *err)
{
    rsautl_source *data;
    RU_TRY(ru_archive_next(archive, &data, err));
    while (data != NULL) {
        RU_TRY(rsautl_copy(data, out, err));
        RU_TRY(ru_archive_next(archive, &data, err));
    }
    FILE *list = fopen("members", "w");
    if (list == NULL) {
        return RU_FAIL_ERRNO(err, "members", "cannot create");
    }
    static const char *const kinds[] = {"file", "folder", "link", "special"};
    const ru_members *members = ru_archive_members(archive);
    for (size_t i = 0; i < members->count; i++) {
        const ru_member *member = &members->items[i];
        fprintf(list, "%s %" PRIu64 " %lld %s%s\n", kinds[member->kind], member->size,
                (long long)member->modified.tv_sec, member->name, member->confined ? " !" : "");
    }
    fclose(list);
    return rsautl_sink_finish(out, err);
}

int main(int argc, char **argv)
{
    static const ru_source_ops ops = {.next = piece_next, .clear = piece_clear};
    piece_source *in = ru_source_new(&ops, sizeof *in);
    if (in == NULL) {
        return RSAUTL_ERR_SYSTEM;
    }
    in->piece = argc > 1 ? strtoul(argv[1], NULL, 10) : 64 * RU_KIB;
    rsautl_error err;
    rsautl_sink *out = NULL;
    ru_archive *archive = NULL;
    rsautl_status status = rsautl_fd_sink(1, "standard output", &out, &err);
    if (status == RSAUTL_OK) {
        status = ru_archive_open(&in->base, &archive, &err);
    }
    if (status == RSAUTL_OK) {
        status = unpack(archive, out, &err);
    }
    if (status != RSAUTL_OK) {
        fprintf(stderr, "%s\n", err.message);
    }
    ru_archive_free(archive);
    rsautl_sink_free(out);
    rsautl_source_free(&in->base);
    return (int)status;
}
