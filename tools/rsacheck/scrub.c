/* Checking a file against its recovery file, and repairing it. */
#include <inttypes.h>

#include "common/guard.h"
#include "common/message.h"
#include "common/progress.h"
#include "rsacheck.h"

/* A dying disk has thousands of bad runs, and cron mails every line. */
#define RUNS_SHOWN 20

#define MAKE_ANEW                                                                                  \
    "check the file with rsadec --verify, and then make a new recovery file with rsacheck "        \
    "--create --force"

typedef struct scrub {
    const request *asked;
    examination *file;
    rsautl_recovery *pair;
    rsautl_source *mended;
    cli_output copy;
    cli_progress progress;
} scrub;

static void show_progress(void *context, uint64_t position)
{
    cli_progress_update(&((scrub *)context)->progress, position);
}

static void keep_run(void *context, const rsautl_damage *run)
{
    examination *file = ((scrub *)context)->file;
    if (file->run_count < RUNS_KEPT) {
        file->runs[file->run_count] = *run;
    }
    file->run_count++;
}

static const char *verdict_of(const rsautl_damage *run, bool missing, bool repaired)
{
    switch (run->kind) {
    case RSAUTL_DAMAGE_MENDABLE:
        if (repaired) {
            return missing ? "were missing, and are mended" : "were bad, and are mended";
        }
        return missing ? "are missing, and can be mended" : "are bad, and can be mended";
    case RSAUTL_DAMAGE_LOST:
        return missing ? "are missing, and cannot be mended" : "are bad, and cannot be mended";
    case RSAUTL_DAMAGE_UNCHECKED:
        return "cannot be checked, since the recovery file has lost that part";
    default:
        return repaired ? "followed its end, and are cut off" : "follow its end";
    }
}

/* If the check fails, the runs are a part of its error. Otherwise they are warnings. */
static void print_runs(const examination *file, bool repaired, bool fails)
{
    const uint64_t limit = cli_volume.verbose ? RUNS_KEPT : RUNS_SHOWN;
    for (uint64_t i = 0; i < file->run_count && i <= limit; i++) {
        rsautl_error line;
        if (i == limit) {
            rsautl_error_set(&line, RSAUTL_ERR_DATA, "", "and so on, in %" PRIu64 " more places",
                             file->run_count - limit);
        } else {
            const rsautl_damage *run = &file->runs[i];
            const uint64_t end = run->offset + run->length;
            rsautl_error_set(&line, RSAUTL_ERR_DATA, "", "bytes %" PRIu64 " to %" PRIu64 " %s",
                             run->offset, end - 1,
                             verdict_of(run, end > file->found.length, repaired));
        }
        rsautl_error_name(&line, file->name);
        if (fails) {
            cli_print_error(&line);
        } else {
            cli_warn(file->name, "%s", line.message);
        }
    }
}

/* Fails if there is damage that no repair can mend. */
static rsautl_status refuse_lasting_damage(examination *file, rsautl_error *err)
{
    const rsautl_scrub_result *found = &file->found;
    if (found->lost > 0) {
        file->outcome = OUTCOME_DAMAGED;
        return RSAUTL_FAIL_HINT(
            err, RSAUTL_ERR_DATA, "take another copy of it, or save the rest with rsadec --salvage",
            "is damaged beyond repair: %" PRIu64 " of %" PRIu64 " bad bytes cannot be mended",
            found->lost, found->lost + found->mendable);
    }
    if (found->unchecked > 0) {
        file->outcome = OUTCOME_DAMAGED;
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_DATA, MAKE_ANEW,
                                "%" PRIu64 " bytes cannot be checked, since %s is too damaged",
                                found->unchecked, file->recovery_path);
    }
    return RSAUTL_OK;
}

static rsautl_status refuse_mendable_damage(examination *file, rsautl_error *err)
{
    const rsautl_scrub_result *found = &file->found;
    if (found->mendable + found->surplus == 0 && !found->recovery_damaged) {
        file->outcome = OUTCOME_WHOLE;
        return RSAUTL_OK;
    }
    file->outcome = OUTCOME_MENDABLE;
    if (found->mendable > 0) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_DATA, "mend it with rsacheck --repair",
                                "is damaged, and all %" PRIu64 " bad bytes can be mended%s",
                                found->mendable,
                                found->recovery_damaged ? ", as can its recovery file" : "");
    }
    if (found->surplus > 0) {
        return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_DATA, "cut them off with rsacheck --repair",
                                "has %" PRIu64 " bytes more than it had", found->surplus);
    }
    return RSAUTL_FAIL_HINT(err, RSAUTL_ERR_DATA, "renew that with rsacheck --repair",
                            "is whole, but its recovery file %s is damaged", file->recovery_path);
}

static rsautl_status open_mended(scrub *self, rsautl_error *err)
{
    return rsautl_recovery_source(self->pair, RSAUTL_MEND_EXACTLY, NULL, &self->mended, err);
}

static rsautl_status write_copy(scrub *self, rsautl_error *err)
{
    RSAUTL_TRY(open_mended(self, err));
    rsautl_source_observe(self->mended, show_progress, self);
    return rsautl_copy(self->mended, self->copy.sink, err);
}

/* The new one is made from bytes that the old one vouches for, so no fresh damage gets into it. */
static rsautl_status renew_recovery_file(scrub *self, rsautl_error *err)
{
    if (!rsautl_recovery_in_place(self->pair)) {
        return RSAUTL_FAIL(err, RSAUTL_ERR_SYSTEM, "was replaced while it was being checked");
    }
    RSAUTL_TRY(open_mended(self, err));
    const recovery_job job = {.percent = rsautl_recovery_percent(self->pair)};
    RSAUTL_TRY(write_recovery_file(self->file, self->mended, &job, err));
    cli_warn(self->file->recovery_path, "was damaged, and is renewed");
    return RSAUTL_OK;
}

static rsautl_status open_copy(scrub *self, rsautl_error *err)
{
    const examination *file = self->file;
    RSAUTL_TRY(cli_input_guard(file->path, err));
    RSAUTL_TRY(cli_guard_path(file->recovery_path, CLI_ROLE_RECOVERY, err));
    RSAUTL_TRY(cli_output_open(self->asked->output_path, CLI_OUTPUT_BINARY, &self->copy, err));
    return cli_output_copy_access(&self->copy, file->path, err);
}

static rsautl_status scan(scrub *self, bool in_place, rsautl_error *err)
{
    examination *file = self->file;
    const rsautl_scrub_options options = {.repair = in_place,
                                          .cut_surplus = self->asked->force,
                                          .damage = keep_run,
                                          .progress = show_progress,
                                          .context = self};
    cli_progress_start(&self->progress, NULL, rsautl_recovery_length(self->pair));
    const rsautl_status status = rsautl_recovery_scrub(self->pair, &options, &file->found, err);
    if (status == RSAUTL_ERR_DATA && !rsautl_recovery_belongs(self->pair)) {
        file->outcome = OUTCOME_STALE;
        rsautl_error_hint(err, "if it was replaced on purpose, " MAKE_ANEW);
    } else if (status == RSAUTL_ERR_DATA) {
        file->outcome = OUTCOME_DAMAGED;
        rsautl_error_hint(err, "--force cuts it off, and -o writes a copy without it");
    } else if (status == RSAUTL_ERR_SYSTEM && in_place && err->hint[0] == '\0') {
        rsautl_error_hint(err, "-o writes a mended copy elsewhere");
    }
    return status;
}

static rsautl_status finish_repair(scrub *self, rsautl_error *err)
{
    examination *file = self->file;
    bool has_changed = file->run_count > 0;
    if (self->asked->output_path != NULL) {
        if (file->found.recovery_damaged) {
            cli_warn(file->recovery_path, "is damaged, and is left as it is");
        }
        RSAUTL_TRY(cli_output_commit(&self->copy, err));
    } else if (file->found.recovery_damaged) {
        RSAUTL_TRY(renew_recovery_file(self, err));
        has_changed = true;
    }
    file->outcome = has_changed ? OUTCOME_MENDED : OUTCOME_WHOLE;
    return RSAUTL_OK;
}

static rsautl_status run(scrub *self, rsautl_error *err)
{
    const request *asked = self->asked;
    examination *file = self->file;
    const bool copies = asked->output_path != NULL;
    const bool in_place = asked->repair && !copies;
    rsautl_status status = rsautl_recovery_open(file->path, file->recovery_path, &self->pair, err);
    if (status == RSAUTL_ERR_DATA && err->hint[0] == '\0') {
        rsautl_error_hint(err, MAKE_ANEW);
    }
    RSAUTL_TRY(status);
    if (copies) {
        RSAUTL_TRY(open_copy(self, err));
    }
    RSAUTL_TRY(scan(self, in_place, err));

    status = refuse_lasting_damage(file, err);
    if (status == RSAUTL_OK && !asked->repair) {
        status = refuse_mendable_damage(file, err);
    } else if (status == RSAUTL_OK && copies) {
        RSAUTL_TRY(write_copy(self, err));
    }
    print_runs(file, in_place || (copies && status == RSAUTL_OK), status != RSAUTL_OK);
    return status == RSAUTL_OK && asked->repair ? finish_repair(self, err) : status;
}

rsautl_status scrub_file(const request *asked, examination *file, rsautl_error *err)
{
    scrub self = {.asked = asked, .file = file};
    const rsautl_status status = run(&self, err);
    cli_output_close(&self.copy);
    rsautl_source_free(self.mended);
    rsautl_recovery_free(self.pair);
    return status;
}
