/* symbench backup: the compression with which the user's own data is sent off soonest. */
#include <inttypes.h>
#include <math.h>

#include "common/guard.h"
#include "common/progress.h"
#include "compress/compress.h"
#include "compress/zstd.h"
#include "symbench/advice.h"
#include "symbench/sample.h"
#include "symbench/scatter.h"
#include "symbench/suites.h"

#define FRAMES_PER_THREAD 4

/* The suite's labels and extras, in their order. */
enum {
    METHOD,
    LEVEL,
    DIRECTION
};

enum {
    PERCENT,
    SECONDS
};

typedef struct backup_state {
    bench_backup backup;
    bench_numbers zstd;
    bench_numbers zlib;
    bench_origin origin;
    const bench_job *choice;
} backup_state;

static backup_state state = {
    .backup = BENCH_BACKUP_INIT,
    .zstd = {.min = 1,
             .max = RSAUTL_ZSTD_LEVEL_MAX,
             .values = {1, 2, 3, 6, 9, 12, 15, 19},
             .count = 8},
    .zlib = {.min = 1, .max = RU_DEFLATE_LEVEL_MAX, .values = {1, 3, 6, 9}, .count = 4}};

static rsautl_status take_sample(bench *b, rsautl_error *err)
{
    bench_backup *backup = &state.backup;
    const size_t size = b->size != 0 ? (size_t)b->size : bench_sample_size(b, FRAMES_PER_THREAD);
    if (backup->path == NULL) {
        return bench_sample_dump(size, &b->plain, err);
    }
    RU_TRY(bench_sample_path(backup->path, size, &b->plain, &state.origin, err));
    backup->bytes = state.origin.bytes;
    backup->is_file = !state.origin.is_folder;
    return cli_guard_path(backup->path, CLI_ROLE_INPUT, err);
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    RU_TRY(take_sample(b, err));
    RU_TRY(bench_keys_pgp(NULL, NULL, &state.backup.keys, err));
    /* Naming the levels of one method leaves out the other. */
    state.zstd.count = state.zlib.given && !state.zstd.given ? 0 : state.zstd.count;
    state.zlib.count = state.zstd.given && !state.zlib.given ? 0 : state.zlib.count;
    const bench_level_job model = {
        .backup = &state.backup,
        .recipe = {.cipher = ru_cipher_by_id(RSAUTL_CIPHER_AES256), .mode = RSAUTL_MODE_OCB}};
    return bench_plan_levels(b, &model, &state.zstd, &state.zlib, err);
}

static void describe_sample(bench *b)
{
    const bench_backup *backup = &state.backup;
    const bench_origin *origin = &state.origin;
    const cli_text bytes = cli_bytes_text((double)backup->bytes);
    if (backup->path == NULL) {
        bench_note(b, "These figures are for %s of a made-up database dump.", bytes.text);
        bench_note(b, "To measure your own data, run: symbench backup FOLDER");
        return;
    }
    if (origin->is_folder) {
        bench_note(b, "'%s' has %" PRIu64 " file%s, which make a tar archive of %s.", backup->path,
                   origin->files, origin->files == 1 ? "" : "s", bytes.text);
    } else {
        bench_note(b, "'%s' has %s.", backup->path, bytes.text);
    }
    if (b->plain.length < backup->bytes) {
        bench_note(b, "The sample is %s from all over it.",
                   cli_bytes_text((double)b->plain.length).text);
    }
    if (origin->left_out > 0) {
        bench_note(
            b, "Left out, as unreadable, too deep, /proc or /sys: %" PRIu64 " files or folders.",
            origin->left_out);
        bench_note(b, "tar fails on what it cannot read, unless you add --exclude.");
    }
}

/* The choice comes first, then the others as they finish, and then those that could not run. */
static double rank(const bench_job *job)
{
    return job == state.choice  ? 0
           : bench_job_ran(job) ? job->rows[0].extras.sums[SECONDS]
                                : HUGE_VAL;
}

static rsautl_status conclude(bench *b, rsautl_error *err)
{
    for (size_t i = 0; i < b->job_count; i++) {
        bench_level_job *job = bench_as_level(b->jobs[i]);
        for (size_t row = 0; job != NULL && row < job->base.row_count; row++) {
            job->base.rows[row].extras = (bench_extras){
                {[PERCENT] = 100 * job->ratio, [SECONDS] = bench_finish(job, row, 0).median}, 1};
        }
    }
    bench_note(b,
               "zlib is the option -z, and percent is the size that is left. seconds is for all");
    bench_note(b, "of the data and includes the link, but not the disk that holds the data.");
    bench_note(b, "%s", "");
    describe_sample(b);
    if (b->plain.length < ru_clamp(RU_ZSTD_FRAME_SIZE, state.backup.bytes)) {
        bench_note(b, "So small a sample says little. Leave out --size, or raise it.");
    }
    bench_level_job *choice = NULL;
    RU_TRY(bench_advise_level(b, &choice, err));
    bench_advise_commands(b, choice, NULL);
    state.choice = &choice->base;
    bench_rank_jobs(b, rank);
    return RSAUTL_OK;
}

static void draw(const bench *b, const bench_summary *summary, FILE *out)
{
    char time_axis[128];
    snprintf(time_axis, sizeof time_axis,
             "seconds to back up %s over a link of %s/s (logarithmic, less is better)",
             cli_bytes_text((double)state.backup.bytes).text,
             cli_bytes_text((double)state.backup.link).text);
    const bench_text machine = bench_machine_name();
    bench_scatter scatter = {.title = b->suite->title,
                             .subtitle = machine.text,
                             .time_axis = time_axis,
                             .size_axis = "size in percent of the data (less is better)"};
    const bench_labels *chosen = &state.choice->rows[0].labels;
    for (size_t i = 0; i < summary->count && scatter.count < BENCH_POINTS_MAX; i++) {
        const bench_line *line = &summary->lines[i];
        const char *method = line->labels.text[METHOD];
        const char *level = line->labels.text[LEVEL];
        if (strcmp(line->labels.text[DIRECTION], "restore") == 0) {
            continue;
        }
        bench_point *point = &scatter.points[scatter.count++];
        *point = (bench_point){.seconds = line->extras.sums[SECONDS] / line->extras.weight,
                               .size = line->extras.sums[PERCENT] / line->extras.weight,
                               .is_marked = strcmp(method, chosen->text[METHOD]) == 0 &&
                                            strcmp(level, chosen->text[LEVEL]) == 0};
        snprintf(point->label, sizeof point->label, "%s %s%s", method,
                 strcmp(method, "none") == 0 ? "" : level, point->is_marked ? " (best)" : "");
    }
    bench_print_scatter(&scatter, out);
}

static void clear(void)
{
    bench_keys_free(&state.backup.keys);
}

const bench_suite *bench_backup_suite(void)
{
    static const cli_option options[] = {
        {0, "link", "RATE", bench_set_link, offsetof(backup_state, backup.link), BENCH_LINK_HELP},
        {0, "zstd", "LIST", bench_set_numbers, offsetof(backup_state, zstd),
         "only these levels of --zstd (default: 1,2,3,6,9,12,\n15,19)"},
        {'z', "compress", "LIST", bench_set_numbers, offsetof(backup_state, zlib),
         "only these levels of -z (default: 1,3,6,9)"},
        {0}};
    static const bench_suite suite = {
        .title = "A backup and its restore, by compression",
        .usage = "Usage: symbench backup [FOLDER | FILE] [OPTION...]\n"
                 "Times a backup and its restore on a sample of your data: without compression,\n"
                 "with --zstd and with -z. It recommends the command that finishes first over\n"
                 "your link. The data is only read. If you name none, it uses a made-up dump.\n",
        .examples = "  symbench backup /srv/data\n"
                    "  symbench backup dump.sql --link 12M --plot backup.svg\n"
                    "  symbench backup /home --link 1G --zstd 1,3 -z 1 --size 256M\n",
        .options = options,
        .options_target = &state,
        .operand = &state.backup.path,
        .labels = {[METHOD] = "method", [LEVEL] = "level", [DIRECTION] = "direction"},
        .extras = {[PERCENT] = "percent", [SECONDS] = "seconds"},
        .runs = 7,
        .budget = 25,
        .size_max = 1024 * RU_MIB,
        .growth = 1,
        .plan = plan,
        .conclude = conclude,
        .draw = draw,
        .clear = clear};
    return &suite;
}
