/* symbench io: encrypting through buffers of each size, beside the cipher and the disk alone. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/signals.h"
#include "stream/fd.h"
#include "symbench/miniature.h"
#include "symbench/narrow.h"
#include "symbench/report.h"
#include "symbench/suites.h"
#include "symbench/workload.h"

#define DEFAULT_SIZE (32 * RU_MIB)
/* Encrypted at once, and then handed to the buffer in pieces, as tar would. */
#define BATCH_SIZE RU_MIB
#define PIECE_SIZE 512

typedef struct io_job {
    bench_job base;
    bool encrypts;
    bool writes;
    size_t buffer;
} io_job;

typedef struct io_state {
    const char *folder;
    bench_choice cipher;
    bench_numbers buffers;
    bench_scheme scheme;
    int fd;
} io_state;

static io_state state = {
    .buffers = {.max = 1024 * RU_MIB,
                .values = {0, 8 * RU_KIB, 16 * RU_KIB, 32 * RU_KIB, 64 * RU_KIB, 128 * RU_KIB,
                           256 * RU_KIB, 512 * RU_KIB, RU_MIB},
                .count = 9},
    .fd = -1};

/* The kernel's count of this process's write calls, where it keeps one. */
static bool count_writes(uint64_t *count)
{
    const bench_text field = bench_proc_field("/proc/self/io", "syscw");
    *count = strtoumax(field.text, NULL, 10);
    return field.text[0] != '\0';
}

/* The job without a cipher writes one sealed batch over and over, in whole batches. */
static rsautl_status produce(bench *b, const io_job *job, ru_span batch, uint64_t size,
                             rsautl_sink *sink, rsautl_error *err)
{
    for (uint64_t left = size; left > 0; left -= batch.length) {
        batch.length = ru_clamp(batch.length, left);
        const size_t length = bench_sealed_length(&state.scheme, batch.length);
        if (job->encrypts || left == size || left == batch.length) {
            RU_TRY(bench_seal(&state.scheme, NULL, batch, b->sealed.data, err));
        }
        const size_t piece = job->encrypts ? PIECE_SIZE : length;
        for (size_t at = 0; job->writes && at < length; at += piece) {
            RU_TRY(rsautl_sink_write(sink, b->sealed.data + at, ru_min(piece, length - at), err));
        }
    }
    RU_TRY(rsautl_sink_finish(sink, err));
    return !job->writes || fdatasync(state.fd) == 0
               ? RSAUTL_OK
               : RU_FAIL_ERRNO(err, state.folder, "cannot sync a file");
}

/* Without a file, only the last batch is left to check. */
static rsautl_status check(bench *b, const io_job *job, ru_span batch, uint64_t size,
                           rsautl_error *err)
{
    off_t offset = 0;
    for (uint64_t left = job->writes ? size : (size - 1) % batch.length + 1; left > 0;
         left -= batch.length) {
        batch.length = ru_clamp(batch.length, left);
        const size_t length = bench_sealed_length(&state.scheme, batch.length);
        if (job->writes && pread(state.fd, b->sealed.data, length, offset) != (ssize_t)length) {
            return RU_FAIL(err, RSAUTL_ERR_DATA, "the file cannot be read back in full");
        }
        RU_TRY(
            bench_unseal(&state.scheme, NULL, b->sealed.data, b->opened.data, batch.length, err));
        RU_TRY(bench_check_same(batch, (ru_span){b->opened.data, batch.length}, err));
        offset += (off_t)length;
    }
    return RSAUTL_OK;
}

static rsautl_status run(bench *b, bench_job *base, bench_trial *trial, rsautl_error *err)
{
    const io_job *job = (io_job *)base;
    ru_span batch;
    RU_TRY(
        bench_prepare(b, BATCH_SIZE, bench_sealed_length(&state.scheme, BATCH_SIZE), &batch, err));
    if (ftruncate(state.fd, 0) != 0 || lseek(state.fd, 0, SEEK_SET) != 0 || fsync(state.fd) != 0) {
        return RU_FAIL_ERRNO(err, state.folder, "cannot empty a file");
    }
    rsautl_sink *sink = NULL;
    RU_TRY(ru_fd_sink(state.fd, state.folder, job->buffer, &sink, err));
    uint64_t before = 0;
    uint64_t after = 0;
    const bool counted = count_writes(&before);
    bench_start(trial);
    const rsautl_status status = produce(b, job, batch, trial->size, sink, err);
    bench_stop(trial, 0);
    if (counted && count_writes(&after)) {
        trial->extras = (bench_extras){{(double)(after - before)}, 1};
    }
    rsautl_sink_free(sink);
    RU_TRY(status);
    return check(b, job, batch, trial->size, err);
}

/* It has a name only while no signal can end the program. */
static rsautl_status open_scratch_file(rsautl_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.symbench-XXXXXX", state.folder);
    cli_signals_hold();
    state.fd = mkstemp(path);
    const rsautl_status status = state.fd >= 0 && unlink(path) == 0
                                     ? RSAUTL_OK
                                     : RU_FAIL_ERRNO(err, state.folder, "cannot create a file");
    cli_signals_release();
    return status;
}

static rsautl_status choose_scheme(rsautl_error *err)
{
    const uint64_t chosen = state.cipher.chosen;
    if ((chosen & (chosen - 1)) != 0) {
        return CLI_FAIL_USAGE(err, "--cipher: this suite takes one cipher");
    }
    state.scheme.cipher = chosen != 0 ? *ru_cipher_at((size_t)__builtin_ctzll(chosen))
                                      : *ru_cipher_by_id(RSAUTL_CIPHER_AES256);
    state.scheme.mode =
        bench_mode_fits(&state.scheme.cipher, RU_CIPHER_OCB) ? RU_CIPHER_OCB : RU_CIPHER_CFB;
    return bench_scheme_key(&state.scheme, err);
}

static rsautl_status plan(bench *b, rsautl_error *err)
{
    state.folder = state.folder != NULL ? state.folder : ".";
    RU_TRY(choose_scheme(err));
    RU_TRY(open_scratch_file(err));
    const char *cipher = state.scheme.cipher.name;
    io_job job = {.base = {.run = run,
                           .size = b->size != 0 ? b->size : DEFAULT_SIZE,
                           .warm_size = 4 * BATCH_SIZE,
                           .threads = 1},
                  .encrypts = true,
                  .writes = true};
    for (size_t i = 0; i < state.buffers.count; i++) {
        job.buffer = state.buffers.values[i];
        RU_TRY(bench_add(b, &job.base, sizeof job, err, "both,%s,%zu", cipher, job.buffer));
    }
    job.buffer = 0;
    job.encrypts = false;
    RU_TRY(bench_add(b, &job.base, sizeof job, err, "disk"));
    job.encrypts = true;
    job.writes = false;
    return bench_add(b, &job.base, sizeof job, err, "cipher,%s", cipher);
}

static void note_buffer(bench *b)
{
    bench_stats best = {0};
    for (size_t i = 0; i < state.buffers.count; i++) {
        if (bench_job_ran(b->jobs[i]) && bench_row_stats(b->jobs[i], 0).median > best.median) {
            best = bench_row_stats(b->jobs[i], 0);
        }
    }
    size_t smallest = SIZE_MAX;
    for (size_t i = 0; i < state.buffers.count; i++) {
        if (bench_job_ran(b->jobs[i])) {
            const bench_stats stats = bench_row_stats(b->jobs[i], 0);
            smallest = bench_stats_differ(&best, &stats)
                           ? smallest
                           : ru_min(smallest, state.buffers.values[i]);
        }
    }
    if (best.runs > 1 && state.buffers.count > 1) {
        bench_note(b, "The smallest buffer within the noise of the fastest has %zu bytes.",
                   smallest);
    }
}

static rsautl_status conclude(bench *b, rsautl_error *err)
{
    const bench_job *disk_job = b->jobs[b->job_count - 2];
    const bench_job *cipher_job = b->jobs[b->job_count - 1];
    if (!bench_job_ran(disk_job) || !bench_job_ran(cipher_job)) {
        *err = (bench_job_ran(disk_job) ? cipher_job : disk_job)->failure;
        return err->status;
    }
    const bench_stats disk = bench_row_stats(disk_job, 0);
    const bench_stats cipher = bench_row_stats(cipher_job, 0);
    note_buffer(b);
    bench_note(b, "In '%.150s' the %s is the limit%s:", state.folder,
               disk.median < cipher.median ? "disk" : "cipher",
               bench_stats_differ(&disk, &cipher) ? "" : ", though within the noise");
    bench_note(b, "alone, the disk takes %.0f MB/s, and one thread of %s gives %.0f MB/s.",
               disk.median, state.scheme.cipher.name, cipher.median);
    return RSAUTL_OK;
}

static void clear(void)
{
    if (state.fd >= 0) {
        close(state.fd);
    }
}

const bench_suite *bench_io_suite(void)
{
    static const cli_option options[] = {
        {'d', "dir", "FOLDER", cli_set_text, offsetof(io_state, folder),
         "write there (default: the current folder)"},
        {0, "buffer", "LIST", bench_set_numbers, offsetof(io_state, buffers),
         "buffer sizes; 0 is unbuffered (default: 0, and 8K\nto 1M)"},
        {0, "cipher", "NAME", bench_set_cipher, offsetof(io_state, cipher), "default: aes256"},
        {0}};
    static const bench_suite suite = {
        .title = "Encrypting to a synced file, by buffer size",
        .usage = "Usage: symbench io [OPTION...]\n"
                 "Writes 32M of ciphertext through buffers of several sizes, counts the write\n"
                 "calls, and shows whether the disk or the cipher is the limit.\n",
        .examples = "  symbench io --dir /srv/backups\n"
                    "  symbench io --buffer 0,64K --size 1G\n",
        .options = options,
        .options_target = &state,
        .labels = {"work", "cipher", "buffer"},
        .extras = {"writes"},
        .runs = 7,
        .budget = 45,
        .size_max = UINT64_C(1) << 40,
        .growth = 1,
        .plan = plan,
        .conclude = conclude,
        .clear = clear};
    state.cipher.names = bench_pgp_cipher_names();
    return &suite;
}
