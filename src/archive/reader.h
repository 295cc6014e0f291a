/* What the formats share with the reader that drives them. */
#ifndef RU_ARCHIVE_READER_H
#define RU_ARCHIVE_READER_H

#include "archive/members.h"
#include "rsautl/ui.h"
#include "stream/source.h"

typedef struct ru_archive ru_archive;

typedef struct ru_archive_format {
    /* Adds the next member and opens `data` on it, or leaves that NULL behind a verified end. */
    rsautl_status (*open_member)(ru_archive *archive, rsautl_error *err);
    /* Called when `data` has ended. May be NULL. */
    rsautl_status (*close_member)(ru_archive *archive, ru_member *member, rsautl_error *err);
    const char *ignored_place; /* where it can ignore bytes, for the warning */
} ru_archive_format;

struct ru_archive {
    const ru_archive_format *format;
    const char *names; /* as in ru_archive_options */
    const rsautl_ui *ui;
    /* The caller's source, and then what each decompression makes of the layer before it. */
    rsautl_source *layers[4];
    size_t depth;        /* the index of the last layer */
    rsautl_source *in;   /* that layer, which is the archive itself */
    rsautl_source *data; /* the last member's, until it is closed */
    ru_members members;
    uint64_t ignored;  /* the bytes, other than zeros and programs, that belong to no member */
    bool may_be_split; /* it is a ZIP that starts with the marker of a split one */
    /* These concern the last member of a ZIP. */
    uint32_t crc;
    uint64_t data_offset;
    bool descriptor_unread;
};

size_t ru_archive_leading_zeros(ru_span bytes);

/* Consumes zeros, up to the end of `in` or to the first other byte. */
RSAUTL_MUST_CHECK rsautl_status ru_archive_skip_zeros(rsautl_source *in, bool *ended,
                                                      rsautl_error *err);

#endif
