/*
 * One entry, decoded by libarchive, as a source.
 *
 * Left to walk a stream, libarchive searches past what it cannot read and takes a cut for the end.
 * So each entry gets a reader of its own, which starts at the entry's header and leaves the input
 * just behind its data. What lies between and after the entries is for the caller to check.
 */
#ifndef RU_ARCHIVE_ENTRY_H
#define RU_ARCHIVE_ENTRY_H

#include <archive.h>
#include <archive_entry.h>

#include "stream/source.h"

typedef struct ru_entry_options {
    /* Enables one format or filter, and gives libarchive's result. */
    int (*prepare)(struct archive *reader);
    /* `prepare` enables a filter, and the entry is all that comes out of it. */
    bool is_filter;
    /* The entry is a ZIP member whose sizes follow its data. */
    bool has_descriptor;
} ru_entry_options;

/*
 * Reads the header, whose name keeps the bytes that the archive has. `label` stands for the entry
 * in errors. *header belongs to *entry, and is NULL if libarchive met the end instead.
 */
RSAUTL_MUST_CHECK rsautl_status ru_entry_open(rsautl_source *in, const ru_entry_options *options,
                                              const char *label, rsautl_source **entry,
                                              struct archive_entry **header, rsautl_error *err);

/* From now on, errors name this member. */
void ru_entry_name(rsautl_source *entry, const char *name);

#endif
