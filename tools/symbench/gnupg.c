#include "symbench/gnupg.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "common/signals.h"

#define HOMES_MAX 16
/* A socket's path holds 107 characters, and the agent's longest name adds 21 to its home's. */
#define HOME_LENGTH_MAX 86
#define ROOT_NAME "/symbench.XXXXXX"

/* The small count keeps the passphrase from being what is timed. */
static const char gpg_configuration[] = "pinentry-mode loopback\n"
                                        "s2k-count 65536\n"
                                        "no-symkey-cache\n"
                                        "no-random-seed-file\n"
                                        "no-auto-check-trustdb\n"
                                        "disable-dirmngr\n";
static const char agent_configuration[] = "s2k-count 65536\n"
                                          "disable-scdaemon\n";

/*
 * A signal handler cannot walk folders, and SIGKILL runs none. So a janitor in a process group of
 * its own waits for the end of a pipe. A gpg that is still at work can start its agent late, but
 * that one quits when its home is gone.
 */
static char janitor_script[] = "trap '' HUP INT TERM\n"
                               "read -r _\n"
                               "for home in \"$1\"/*/; do\n"
                               "    [ -d \"$home\" ] || continue\n"
                               "    \"$2\" --homedir \"$home\" --kill all\n"
                               "    \"$2\" --homedir \"$home\" --remove-socketdir\n"
                               "done >/dev/null 2>&1\n"
                               "rm -rf -- \"$1\" 2>/dev/null || rm -rf -- \"$1\"\n";

static struct {
    char root[HOME_LENGTH_MAX - 2]; /* the homes are in it, under one or two digits */
    gpgme_engine_info_t engine;
    pid_t janitor;
    int janitor_pipe;
    cli_cleanup cleanup;
    gpgme_ctx_t contexts[HOMES_MAX];
    size_t count;
} state;

rsautl_status bench_gnupg_check(gpgme_error_t code, const char *action, rsautl_error *err)
{
    return code == 0
               ? RSAUTL_OK
               : RU_FAIL(err, RSAUTL_ERR_SYSTEM, "gpg cannot %s: %s", action, gpgme_strerror(code));
}

static void dismiss_janitor(void *unused)
{
    (void)unused;
    close(state.janitor_pipe);
    while (waitpid(state.janitor, NULL, 0) < 0 && errno == EINTR) {
    }
}

/* Each gpg has its own gpgconf beside it; for a wrapper that has none, PATH's will do. */
static void find_gpgconf(char path[static PATH_MAX])
{
    const char *gpg = state.engine->file_name;
    const char *slash = strrchr(gpg, '/');
    snprintf(path, PATH_MAX, "%.*s/gpgconf", slash != NULL ? (int)(slash - gpg) : 1,
             slash != NULL ? gpg : ".");
    if (slash == NULL || access(path, X_OK) != 0) {
        snprintf(path, PATH_MAX, "gpgconf");
    }
}

/* Returns an errno value. */
static int spawn_janitor(int input)
{
    char gpgconf[PATH_MAX];
    find_gpgconf(gpgconf);
    char *const argv[] = {(char[]){"sh"},
                          (char[]){"-c"},
                          janitor_script,
                          (char[]){"symbench"},
                          state.root,
                          gpgconf,
                          NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int code = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (code == 0) {
        code = posix_spawn(&state.janitor, "/bin/sh", &actions, &attributes, argv, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static rsautl_status make_root(rsautl_error *err)
{
    const char *folder = getenv("TMPDIR");
    if (folder == NULL || folder[0] != '/' ||
        strlen(folder) + sizeof ROOT_NAME > sizeof state.root) {
        folder = "/tmp";
    }
    snprintf(state.root, sizeof state.root, "%s" ROOT_NAME, folder);
    if (mkdtemp(state.root) == NULL) {
        return RU_FAIL_ERRNO(err, folder, "cannot make a folder for gpg");
    }
    int ends[2] = {-1, -1};
    const int code = pipe2(ends, O_CLOEXEC) == 0 ? spawn_janitor(ends[0]) : errno;
    close(ends[0]);
    if (code != 0) {
        close(ends[1]);
        rmdir(state.root);
        state.janitor = 0;
        errno = code;
        return RU_FAIL_ERRNO(err, "/bin/sh", "cannot run");
    }
    state.janitor_pipe = ends[1];
    cli_cleanup_add(&state.cleanup, dismiss_janitor, NULL);
    return RSAUTL_OK;
}

static rsautl_status choose_engine(const char *path, rsautl_error *err)
{
    if (path != NULL && access(path, X_OK) != 0) {
        return RU_FAIL_ERRNO(err, path, "cannot run");
    }
    gpgme_check_version(NULL);
    if ((path != NULL && gpgme_set_engine_info(GPGME_PROTOCOL_OpenPGP, path, NULL) != 0) ||
        gpgme_engine_check_version(GPGME_PROTOCOL_OpenPGP) != 0 ||
        gpgme_get_engine_info(&state.engine) != 0) {
        return ru_about(path,
                        RU_FAIL_HINT(err, RSAUTL_ERR_SYSTEM,
                                     "install GnuPG 2.2 or later, or name its gpg with --gpg",
                                     "no working gpg was found"),
                        err);
    }
    while (state.engine->protocol != GPGME_PROTOCOL_OpenPGP) {
        state.engine = state.engine->next;
    }
    return RSAUTL_OK;
}

rsautl_status bench_gnupg_start(const char *path, rsautl_error *err)
{
    RU_TRY(choose_engine(path, err));
    cli_signals_hold();
    const rsautl_status status = make_root(err);
    cli_signals_release();
    return status;
}

const char *bench_gnupg_version(void)
{
    return state.engine->version;
}

static rsautl_status write_file(const char *home, const char *name, const char *text,
                                const char *more, rsautl_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", home, name);
    FILE *file = fopen(path, "we");
    if (file == NULL) {
        return RU_FAIL_ERRNO(err, path, "cannot create");
    }
    fprintf(file, "%s%s", text, more);
    return fclose(file) == 0 ? RSAUTL_OK : RU_FAIL_ERRNO(err, path, "cannot write");
}

static gpgme_error_t give_passphrase(void *hook, const char *hint, const char *info, int was_bad,
                                     int fd)
{
    (void)hook, (void)hint, (void)info;
    static const char line[] = "symbench\n";
    return was_bad || gpgme_io_writen(fd, line, sizeof line - 1) != 0
               ? gpgme_error(GPG_ERR_CANCELED)
               : 0;
}

rsautl_status bench_gnupg_home(const char *configuration, gpgme_ctx_t *context, rsautl_error *err)
{
    if (state.count == HOMES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "there are too many homes for gpg");
    }
    gpgme_ctx_t *made = &state.contexts[state.count++];
    char home[HOME_LENGTH_MAX + 1];
    snprintf(home, sizeof home, "%s/%zu", state.root, state.count);
    if (mkdir(home, S_IRWXU) != 0) {
        return RU_FAIL_ERRNO(err, home, "cannot make a folder for gpg");
    }
    RU_TRY(write_file(home, "gpg.conf", gpg_configuration, configuration, err));
    RU_TRY(write_file(home, "gpg-agent.conf", agent_configuration, "", err));
    RU_TRY(bench_gnupg_check(gpgme_new(made), "start", err));
    RU_TRY(bench_gnupg_check(
        gpgme_ctx_set_engine_info(*made, GPGME_PROTOCOL_OpenPGP, state.engine->file_name, home),
        "start", err));
    gpgme_set_passphrase_cb(*made, give_passphrase, NULL);
    *context = *made;
    return bench_gnupg_check(gpgme_set_pinentry_mode(*made, GPGME_PINENTRY_MODE_LOOPBACK), "start",
                             err);
}

void bench_gnupg_stop(void)
{
    for (size_t i = 0; i < state.count; i++) {
        gpgme_release(state.contexts[i]);
    }
    if (state.janitor > 0) {
        cli_signals_hold();
        cli_cleanup_remove(&state.cleanup);
        dismiss_janitor(NULL);
        cli_signals_release();
    }
}
