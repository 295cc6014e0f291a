#include "common/keys.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/files.h"
#include "common/guard.h"
#include "common/program.h"

/* How much of a key that stands in place of a file serves as its name. */
#define KEY_TEXT_SHOWN 48

static rsautl_status add_standard_input(rsautl_keys *keys, const rsautl_ui *ui, rsautl_error *err)
{
    const char *name = cli_input_name(NULL);
    if (cli_was_closed(STDIN_FILENO)) {
        return rsautl_about(name, RSAUTL_FAIL(err, RSAUTL_ERR_KEY, "is closed"), err);
    }
    rsautl_source *source = NULL;
    RSAUTL_TRY(rsautl_about(name, cli_guard_fd(STDIN_FILENO, CLI_ROLE_KEY, err), err));
    RSAUTL_TRY(rsautl_fd_source(STDIN_FILENO, name, &source, err));
    const rsautl_status status = rsautl_keys_add_source(keys, source, name, ui, err);
    rsautl_source_free(source);
    return status;
}

/* The text of a private key must not reach a message, which cron would mail. */
static rsautl_status add_text(rsautl_keys *keys, const char *text, const rsautl_ui *ui,
                              rsautl_error *err)
{
    bool is_secret = false;
    rsautl_source *source = NULL;
    RSAUTL_TRY(rsautl_memory_source(text, strlen(text), &source, err));
    rsautl_status status = rsautl_holds_private_key(source, &is_secret, err);
    rsautl_source_free(source);
    RSAUTL_TRY(status);
    if (is_secret) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_KEY,
                                "other users can see a command line, so put the key in a file",
                                "a private key is given in place of a file name");
    }
    char name[KEY_TEXT_SHOWN + sizeof "..."];
    snprintf(name, sizeof name, "%.*s%s", KEY_TEXT_SHOWN, text,
             strlen(text) > KEY_TEXT_SHOWN ? "..." : "");
    status = rsautl_keys_add(keys, text, strlen(text), name, ui, err);
    if (status != RSAUTL_OK && err->hint[0] == '\0') {
        rsautl_error_hint(err, "no file has this name, so it was taken as the key itself");
    }
    return status;
}

rsautl_status cli_keys_add(rsautl_keys *keys, const char *const paths[], size_t count,
                           const rsautl_ui *ui, rsautl_error *err)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = paths[i];
        if (cli_names_standard_input(path)) {
            RSAUTL_TRY(add_standard_input(keys, ui, err));
        } else if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0 &&
                   rsautl_is_key_text(path)) {
            RSAUTL_TRY(add_text(keys, path, ui, err));
        } else {
            RSAUTL_TRY(rsautl_about(path, cli_guard_path(path, CLI_ROLE_KEY, err), err));
            RSAUTL_TRY(rsautl_about(path, rsautl_keys_add_file(keys, path, ui, err), err));
        }
    }
    return RSAUTL_OK;
}

rsautl_status cli_keys_load(const char *const paths[], size_t count, rsautl_key_part part,
                            const rsautl_ui *ui, rsautl_keys **keys, rsautl_error *err)
{
    *keys = NULL;
    if (count > 0) {
        RSAUTL_TRY(rsautl_keys_new(part, keys, err));
    }
    return cli_keys_add(*keys, paths, count, ui, err);
}
