/* Formats and modes by their names on the command line, and the formats of files. */
#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include "common/base.h"
#include "rsautl/format.h"
#include "rsautl/ui.h"

rsautl_status cli_set_format(void *field, const char *text, rsautl_error *err); /* rsautl_format */
rsautl_status cli_set_mode(void *field, const char *text, rsautl_error *err);   /* rsautl_mode */

/* Wrong usage if `format` was named and lacks the feature that `option` needs. */
RSAUTL_MUST_CHECK rsautl_status cli_need_feature(rsautl_format format, rsautl_feature feature,
                                                 const char *option, rsautl_error *err);

/* Whether `path`, which may be NULL, ends in a suffix such as ".gpg", in any letter case. */
bool cli_has_suffix(const char *path, const char *suffix);

/* The format that an output's name asks for, or RSAUTL_FORMAT_AUTO. */
rsautl_format cli_format_of_name(const char *path);

/*
 * The format that a regular file's header shows, or RSAUTL_FORMAT_AUTO if it shows none or cannot
 * be read. The recipients are named to `ui`, which may be NULL.
 */
rsautl_format cli_peek_format(const char *path, const rsautl_ui *ui);

#endif
