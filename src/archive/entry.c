#include "archive/entry.h"

#include <locale.h>
#include <stdio.h>

#include "archive/members.h"

typedef struct entry_source {
    rsautl_source base;
    struct archive *reader;
    bool has_descriptor;
    char label[224];

    rsautl_source *in;
    uint64_t consumed; /* input that libarchive has used, and so has left `in` */
    uint64_t offered;  /* input that it has seen */
    rsautl_error in_error;

    uint64_t sparse_size; /* of a tar's file, which alone can have holes */
    uint64_t given;       /* output so far */
    uint64_t hole;        /* zeros to give before `block` */
    ru_span block;        /* lent by libarchive */
    bool last_block;      /* nothing comes after the two */
} entry_source;

static void consume_used(entry_source *self)
{
    const la_int64_t used = archive_filter_bytes(self->reader, -1);
    if (used > 0) {
        ru_source_consume(self->in, (size_t)((uint64_t)used - self->consumed));
        self->consumed = (uint64_t)used;
    }
}

/* libarchive looks ahead, so input is only shown to it, and consumed once it has been used. */
static la_ssize_t offer_input(struct archive *reader, void *context, const void **data)
{
    (void)reader;
    entry_source *self = context;
    consume_used(self);
    const size_t seen = (size_t)(self->offered - self->consumed);
    ru_span input;
    if (ru_source_peek(self->in, 2 * seen + 1, &input, &self->in_error) != RSAUTL_OK) {
        return ARCHIVE_FATAL;
    }
    if (input.length <= seen) {
        return 0;
    }
    *data = input.data + seen;
    self->offered += input.length - seen;
    return (la_ssize_t)(input.length - seen);
}

static const char *error_text(const entry_source *self)
{
    const char *text = archive_error_string(self->reader);
    return text == NULL ? "no more data" : text;
}

/* Anything but a clean result is a failure: a wrong checksum, for one, is only a warning. */
static rsautl_status check_result(const entry_source *self, int result, rsautl_error *err)
{
    if (self->in_error.status != RSAUTL_OK) {
        *err = self->in_error;
        return err->status;
    }
    if (result == ARCHIVE_OK || result == ARCHIVE_EOF) {
        return RSAUTL_OK;
    }
    /* libarchive does not note every failed allocation, so errno is cleared before it is called. */
    if (archive_errno(self->reader) == ENOMEM || errno == ENOMEM) {
        return RU_FAIL_MEMORY(err);
    }
    const char *text = error_text(self);
    return RU_FAIL(err, RSAUTL_ERR_DATA, "%s is damaged or cut off (%.*s)", self->label,
                   (int)strcspn(text, "\n"), text);
}

/*
 * Java and Go widen the descriptor of a member of 4 GiB without saying so in its header, and
 * libarchive 3.6 then misreads the sizes. The central directory is checked against the true ones.
 */
static bool misread_descriptor(const entry_source *self, size_t length)
{
    return self->has_descriptor && strstr(error_text(self), "wrong size") != NULL &&
           (self->given + length >= UINT32_MAX || self->offered >= UINT32_MAX);
}

static rsautl_status fetch_block(entry_source *self, rsautl_error *err)
{
    const void *data = NULL;
    size_t length = 0;
    la_int64_t offset = (la_int64_t)self->given;
    errno = 0;
    int result = archive_read_data_block(self->reader, &data, &length, &offset);
    if (result == ARCHIVE_WARN && misread_descriptor(self, length)) {
        result = ARCHIVE_OK;
    }
    RU_TRY(check_result(self, result, err));
    self->last_block = result == ARCHIVE_EOF;
    self->block = (ru_span){data, self->last_block ? 0 : length};
    /* A sparse file's offsets jump, and its last hole reaches to its size. */
    const uint64_t start = self->last_block ? self->sparse_size : (uint64_t)offset;
    if (start > self->given && start <= self->sparse_size) {
        self->hole = start - self->given;
    } else if (start != self->given && !self->last_block) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "%s has a damaged map of holes", self->label);
    }
    return RSAUTL_OK;
}

static rsautl_status entry_next(rsautl_source *source, ru_span *out, rsautl_error *err)
{
    static uint8_t zeros[256 * RU_KIB]; /* not const, which would store it in the program */
    entry_source *self = (entry_source *)source;
    while (self->hole == 0 && self->block.length == 0 && !self->last_block) {
        RU_TRY(fetch_block(self, err));
    }
    if (self->hole > 0) {
        *out = (ru_span){zeros, ru_clamp(sizeof zeros, self->hole)};
        self->hole -= out->length;
    } else {
        *out = self->block;
        self->block.length = 0;
    }
    self->given += out->length;
    if (out->length == 0) {
        /* Only now does libarchive use up the padding or descriptor. */
        RU_TRY(check_result(self, archive_read_data_skip(self->reader), err));
        consume_used(self);
    }
    return RSAUTL_OK;
}

static void entry_clear(rsautl_source *source)
{
    archive_read_free(((entry_source *)source)->reader);
}

/*
 * In a UTF-8 locale libarchive normalizes names, so that two files could get the same one. In the
 * C locale it warns that it cannot convert a name that is not ASCII, and passes it on unchanged.
 */
static int next_header(const entry_source *self, struct archive_entry **header)
{
    const locale_t plain = newlocale(LC_CTYPE_MASK, "C", (locale_t)0);
    if (plain == (locale_t)0) {
        return ARCHIVE_FATAL;
    }
    const locale_t previous = uselocale(plain);
    const int result = archive_read_next_header(self->reader, header);
    uselocale(previous);
    freelocale(plain);
    return result == ARCHIVE_WARN && strstr(error_text(self), " be converted ") != NULL ? ARCHIVE_OK
                                                                                        : result;
}

static rsautl_status read_header(entry_source *self, const ru_entry_options *options,
                                 struct archive_entry **header, rsautl_error *err)
{
    errno = 0;
    self->reader = archive_read_new();
    if (self->reader == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    /* A filter that was built without its library warns that it would run a program. */
    if (options->prepare(self->reader) != ARCHIVE_OK ||
        (options->is_filter && archive_read_support_format_raw(self->reader) != ARCHIVE_OK)) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "this system's libarchive cannot read %s by itself",
                       self->label);
    }
    RU_TRY(check_result(self, archive_read_open(self->reader, self, NULL, offer_input, NULL), err));
    const int result = next_header(self, header);
    RU_TRY(check_result(self, result, err));
    if (result == ARCHIVE_EOF) {
        *header = NULL;
        consume_used(self);
    } else if ((archive_format(self->reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
               archive_entry_filetype(*header) == AE_IFREG) {
        self->sparse_size = (uint64_t)archive_entry_size(*header);
    }
    return RSAUTL_OK;
}

rsautl_status ru_entry_open(rsautl_source *in, const ru_entry_options *options, const char *label,
                            rsautl_source **entry, struct archive_entry **header, rsautl_error *err)
{
    static const ru_source_ops ops = {.next = entry_next, .clear = entry_clear};
    entry_source *self = ru_source_new(&ops, sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->in = in;
    self->has_descriptor = options->has_descriptor;
    snprintf(self->label, sizeof self->label, "%s", label);
    return ru_source_deliver(&self->base, read_header(self, options, header, err), entry);
}

void ru_entry_name(rsautl_source *entry, const char *name)
{
    entry_source *self = (entry_source *)entry;
    snprintf(self->label, sizeof self->label, RU_MEMBER_LABEL, name);
}
