/* The jobs on the members of an archive. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/files.h"
#include "common/guard.h"
#include "common/message.h"
#include "jobs.h"

/* The caller frees *archive, after a failure too. */
static rsautl_status read_members(session *self, ru_staging *staging, ru_archive **archive,
                                  rsautl_error *err)
{
    RU_TRY(session_decrypt(self, err));
    RU_TRY(ru_archive_open(self->plain, (ru_archive_options){self->names, self->job.ui}, archive,
                           err));
    return ru_recrypt_members(&self->job, *archive, staging, err);
}

static void print_members(const ru_members *members)
{
    static const char *const endings[] = {[RU_MEMBER_FILE] = "",
                                          [RU_MEMBER_FOLDER] = "/",
                                          [RU_MEMBER_LINK] = "\tlink",
                                          [RU_MEMBER_SPECIAL] = "\tspecial"};
    cli_status_clear();
    for (size_t i = 0; i < members->count; i++) {
        const ru_member *member = &members->items[i];
        if (member->name[0] != '\0') {
            printf("%" PRIu64 "\t", member->kind == RU_MEMBER_FILE ? member->size : 0);
            cli_put_escaped(stdout, member->name);
            puts(endings[member->kind]);
        }
    }
}

rsautl_status list_members(session *self, rsautl_error *err)
{
    ru_archive *archive = NULL;
    const rsautl_status status = read_members(self, NULL, &archive, err);
    if (status == RSAUTL_OK) {
        print_members(ru_archive_members(archive));
    }
    ru_archive_free(archive);
    return status;
}

/* A symbolic link is itself replaced, so what it points to is safe. */
static rsautl_status may_replace(int folder_fd, const char *name, const struct stat *existing,
                                 rsautl_error *err)
{
    RU_TRY(cli_guard_check(existing, err));
    cli_recovery_name recovery;
    if (faccessat(folder_fd, cli_recovery_beside(name, &recovery), F_OK, 0) == 0) {
        cli_warn(recovery.path, CLI_STALE_RECOVERY);
    }
    return S_ISREG(existing->st_mode) ? cli_refuse_private_key(folder_fd, name, err) : RSAUTL_OK;
}

static void sweep(void *staging)
{
    ru_staging_sweep(staging);
}

rsautl_status recrypt_members(session *self, rsautl_error *err)
{
    ru_staging *staging = NULL;
    ru_archive *archive = NULL;
    cli_cleanup cleanup = {0};
    cli_signals_hold();
    rsautl_status status =
        ru_staging_open(self->folder, self->force ? may_replace : NULL, &staging, err);
    if (status == RSAUTL_OK) {
        cli_cleanup_add(&cleanup, sweep, staging);
        cli_signals_release();
        status = read_members(self, staging, &archive, err);
        cli_signals_hold();
    }
    if (status == RSAUTL_OK) {
        status = ru_staging_commit(staging, err);
    }
    cli_cleanup_remove(&cleanup);
    ru_staging_free(staging);
    cli_signals_release();
    ru_archive_free(archive);
    return status;
}
