/* ZIP and tar, compressed or not, and the names of their members. */
#include <stdio.h>

#include "archive/archive.h"
#include "fuzz/fuzz.h"

enum {
    BLOCK = 512,
    SUM_OFFSET = 148,
    SUM_LENGTH = 8,
    MAGIC_OFFSET = 257
};

/* A tar header has a checksum, which would stop nearly every mutation. */
static void mend_checksums(ru_buffer *file)
{
    for (size_t at = 0; at + BLOCK <= file->length; at += BLOCK) {
        uint8_t *header = file->data + at;
        if (memcmp(header + MAGIC_OFFSET, "ustar", 5) == 0) {
            unsigned sum = 0;
            memset(header + SUM_OFFSET, ' ', SUM_LENGTH);
            for (size_t i = 0; i < BLOCK; i++) {
                sum += header[i];
            }
            snprintf((char *)header + SUM_OFFSET, SUM_LENGTH, "%06o", sum);
        }
    }
}

static void check_name(const ru_member *member)
{
    char framed[RU_MEMBER_NAME_MAX + 3];
    require(strlen(member->name) <= RU_MEMBER_NAME_MAX);
    snprintf(framed, sizeof framed, "/%s/", member->name);
    require(strstr(framed, "/../") == NULL && strstr(framed, "/./") == NULL);
    require(member->name[0] == '\0' ? member->kind != RU_MEMBER_FILE
                                    : strstr(framed, "//") == NULL);
}

/* Cleaning a name that is clean changes nothing. */
static void read_as_name(ru_span input)
{
    char *path = input.length > 0 ? strndup((const char *)input.data, input.length) : strdup("");
    ru_members members = {0};
    ru_member *member = NULL;
    require(path != NULL);
    assert_ok(ru_members_add(&members, &member, &err));
    if (fuzz_passed(ru_members_name(&members, member, path, &err), FUZZ_DATA)) {
        check_name(member);
        memcpy(path, member->name, strlen(member->name) + 1);
        assert_ok(ru_members_name(&members, member, path, &err));
        require(strcmp(member->name, path) == 0 && !member->confined);
    }
    ru_members_free(&members);
    free(path);
}

/* Appends the files' data and then the names, if all is well. */
static bool read_members(ru_archive *archive, ru_buffer *out)
{
    const ru_members *members = ru_archive_members(archive);
    for (;;) {
        rsautl_source *data = NULL;
        if (!fuzz_passed(ru_archive_next(archive, &data, &err), FUZZ_DATA)) {
            return false;
        }
        if (data == NULL) {
            break;
        }
        check_name(&members->items[members->count - 1]);
        if (fuzz_drain(data, FUZZ_DATA, out) != RSAUTL_OK || out->length > FUZZ_OUTPUT_MAX) {
            return false;
        }
    }
    for (size_t i = 0; i < members->count; i++) {
        check_name(&members->items[i]);
        ru_buffer_put(out, members->items[i].name, strlen(members->items[i].name) + 1);
    }
    return true;
}

static bool read_archive(rsautl_source *in, ru_buffer *out)
{
    ru_archive *archive = NULL;
    const bool good =
        fuzz_passed(ru_archive_open(in, (ru_archive_options){0}, &archive, &err), FUZZ_DATA) &&
        read_members(archive, out);
    ru_archive_free(archive);
    rsautl_source_free(in);
    return good;
}

void fuzz_one(ru_span input)
{
    ru_buffer file = {0};
    ru_buffer whole = {0};
    ru_buffer pieces = {0};
    read_as_name(input);
    ru_buffer_put_span(&file, input);
    mend_checksums(&file);
    const bool good = read_archive(fuzz_whole(ru_buffer_span(&file)), &whole);
    require(read_archive(fuzz_pieces(ru_buffer_span(&file)), &pieces) == good);
    require(!good || ru_span_equal(ru_buffer_span(&whole), ru_buffer_span(&pieces)));
    ru_buffer_free(&file);
    ru_buffer_free(&whole);
    ru_buffer_free(&pieces);
}
