#include "common/formats.h"

#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/options.h"
#include "common/values.h"
#include "rsautl/file.h"
#include "rsautl/inspect.h"

/* More than there are formats, or modes. */
#define NAMES_MAX 16

rsautl_status cli_set_format(void *field, const char *text, rsautl_error *err)
{
    const char *names[NAMES_MAX];
    for (size_t i = 0; i < CLI_COUNT(names); i++) {
        const rsautl_format_info *info = rsautl_format_describe((rsautl_format)i);
        names[i] = info != NULL ? info->name : NULL;
    }
    size_t index = 0;
    RSAUTL_TRY(cli_parse_choice(text, names, CLI_COUNT(names), &index, err));
    *(rsautl_format *)field = (rsautl_format)index;
    return RSAUTL_OK;
}

rsautl_status cli_set_mode(void *field, const char *text, rsautl_error *err)
{
    const char *names[NAMES_MAX];
    for (size_t i = 0; i < CLI_COUNT(names); i++) {
        names[i] = rsautl_mode_name((rsautl_mode)i);
    }
    size_t index = 0;
    RSAUTL_TRY(cli_parse_choice(text, names, CLI_COUNT(names), &index, err));
    *(rsautl_mode *)field = (rsautl_mode)index;
    return RSAUTL_OK;
}

static const rsautl_format_info *next_format(const rsautl_format_info *previous)
{
    return rsautl_format_describe((previous != NULL ? previous->id : RSAUTL_FORMAT_AUTO) + 1);
}

rsautl_status cli_need_feature(rsautl_format format, rsautl_feature feature, const char *option,
                               rsautl_error *err)
{
    if (format == RSAUTL_FORMAT_AUTO || (rsautl_format_describe(format)->features & feature) != 0) {
        return RSAUTL_OK;
    }
    char names[64] = "";
    for (const rsautl_format_info *info = next_format(NULL); info != NULL;
         info = next_format(info)) {
        const size_t used = strlen(names);
        if ((info->features & feature) != 0) {
            snprintf(names + used, sizeof names - used, "%s%s", used > 0 ? " or " : "", info->name);
        }
    }
    return CLI_FAIL_USAGE(err, "%s needs the format %s", option, names);
}

bool cli_has_suffix(const char *path, const char *suffix)
{
    const char *dot = path != NULL ? strrchr(path, '.') : NULL;
    return dot != NULL && strcasecmp(dot, suffix) == 0;
}

rsautl_format cli_format_of_name(const char *path)
{
    for (const rsautl_format_info *info = next_format(NULL); info != NULL;
         info = next_format(info)) {
        for (const char *const *suffix = info->selecting_suffixes;
             suffix != NULL && *suffix != NULL; suffix++) {
            if (cli_has_suffix(path, *suffix)) {
                return info->id;
            }
        }
    }
    return RSAUTL_FORMAT_AUTO;
}

rsautl_format cli_peek_format(const char *path, const rsautl_ui *ui)
{
    struct stat status;
    rsautl_source *in = NULL;
    rsautl_summary summary = {0};
    rsautl_error ignored;
    const bool is_known =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        rsautl_file_source(path, &in, &ignored) == RSAUTL_OK &&
        rsautl_inspect(in, RSAUTL_INSPECT_START, ui, &summary, &ignored) == RSAUTL_OK;
    rsautl_source_free(in);
    /* That format has no mark, so any random bytes pass for it. */
    return is_known && summary.format != RSAUTL_FORMAT_RSA1 ? summary.format : RSAUTL_FORMAT_AUTO;
}
