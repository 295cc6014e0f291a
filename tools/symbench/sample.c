/*
 * A folder is walked twice, in the order that tar takes. The first walk reads no file. It adds up
 * the length of the archive, and notes the position of every 256th entry. The archive is then
 * divided into equal stretches, with one piece in each:
 *
 *     | ..####...... | .......####. | ####........ | .....####... |
 *
 * The second walk builds just those pieces. Between them it only lists names, and takes its
 * position from the notes. Files that change meanwhile shift the pieces a little, and no more.
 */
#include "symbench/sample.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/message.h"
#include "common/progress.h"
#include "common/signals.h"

/* As far back as zstd looks at its default level. */
#define PIECE_SIZE (2 * RU_MIB)
#define ENTRIES_PER_MARK 256
#define DEPTH_MAX 512
#define BYTES_MAX (UINT64_C(1) << 60)
#define GOLDEN_RATIO 0.6180339887498949

/* The unit of a tar archive, and where the fields of an entry's first block start. */
enum {
    BLOCK = 512,
    NAME_SIZE = 100,
    MODE_AT = 100,
    SUM_AT = 148,
    TYPE_AT = 156,
    MAGIC_AT = 257
};

/* A file with several names. tar stores its data only under the first. */
typedef struct linked_file {
    dev_t device;
    ino_t inode;
    uint64_t first_entry;
} linked_file;

typedef struct walk {
    bench_origin found;
    uint64_t data_bytes;
    uint64_t entries;
    uint64_t position; /* in the archive */
    char path[PATH_MAX];
    ru_buffer marks; /* positions as uint64_t, with the end of the archive last */
    void *linked;    /* a tree of linked_file */
    cli_progress progress;

    /* These are zero in the first walk. */
    ru_buffer *sample;
    uint64_t total;
    size_t piece_size;
    size_t piece_count;
    size_t piece;     /* the first that is not finished */
    bool is_skipping; /* no piece begins before the next mark */
} walk;

/* Multiples of the golden ratio place the pieces, so that no pattern in the data can match theirs.
 */
static uint64_t piece_start(const walk *w)
{
    const uint64_t stretch = w->total / w->piece_count;
    const double part = fmod(0.5 + (double)w->piece * GOLDEN_RATIO, 1);
    return w->piece * stretch + (uint64_t)(part * (double)(stretch - w->piece_size));
}

static bool wants_before(const walk *w, uint64_t position)
{
    return w->piece < w->piece_count && piece_start(w) < position;
}

/*
 * Passes the next `length` bytes of the archive, and adds those within a piece to the sample. They
 * are at `data`, or for NULL in the file `fd`. What cannot be read is missing from the sample.
 */
static void pass(walk *w, const char *data, int fd, uint64_t length)
{
    const uint64_t end = w->position + length;
    for (; wants_before(w, end); w->piece++) {
        const uint64_t piece_end = piece_start(w) + w->piece_size;
        const uint64_t from = piece_start(w) > w->position ? piece_start(w) : w->position;
        const uint64_t to = piece_end < end ? piece_end : end;
        const size_t room = w->piece_count * w->piece_size - w->sample->length;
        const size_t count = ru_clamp(room, to > from ? to - from : 0);
        if (data != NULL) {
            ru_buffer_put(w->sample, data + (from - w->position), count);
        } else {
            const ssize_t got =
                pread(fd, w->sample->data + w->sample->length, count, (off_t)(from - w->position));
            w->sample->length += got > 0 ? (size_t)got : 0;
        }
        if (piece_end > end) {
            break;
        }
    }
    w->position = end;
}

static void pass_padding(walk *w, uint64_t length)
{
    static const char zeros[BLOCK];
    pass(w, zeros, -1, -length % BLOCK);
}

/* The name may have become a FIFO or a link since it was examined. */
static void pass_file(walk *w, int folder, const char *name, int flags, uint64_t length)
{
    const int fd = wants_before(w, w->position + length)
                       ? openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | flags)
                       : -1;
    pass(w, NULL, fd, length);
    if (fd >= 0) {
        close(fd);
    }
}

/* Among small files the headers are much of an archive, so these compress as GNU tar's do. */
static void pass_header(walk *w, const struct stat *status, uint64_t length)
{
    char header[BLOCK] = {0};
    const size_t name_length = strlen(w->path);
    const bool is_long = name_length > NAME_SIZE;
    if (wants_before(w, w->position + 3 * BLOCK + name_length)) {
        memcpy(header, w->path, ru_min(name_length, NAME_SIZE));
        snprintf(header + MODE_AT, TYPE_AT - MODE_AT,
                 "%07o%c%07o%c%07o%c%011" PRIo64 "%c%011" PRIo64, status->st_mode & ALLPERMS, 0,
                 status->st_uid, 0, status->st_gid, 0, length, 0, (uint64_t)status->st_mtime);
        header[TYPE_AT] = S_ISDIR(status->st_mode) ? '5' : '0';
        memcpy(header + MAGIC_AT, "ustar  ", sizeof "ustar  ");
        unsigned sum = 0;
        for (size_t i = 0; i < BLOCK; i++) {
            sum += (unsigned char)header[i];
        }
        snprintf(header + SUM_AT, TYPE_AT - SUM_AT, "%06o", sum);
    }
    if (is_long) {
        pass(w, header, -1, BLOCK);
        pass(w, w->path, -1, name_length + 1);
        pass_padding(w, name_length + 1);
    }
    pass(w, header, -1, BLOCK);
}

static int compare_files(const void *left, const void *right)
{
    const linked_file *a = left;
    const linked_file *b = right;
    return a->inode != b->inode ? (a->inode > b->inode) - (a->inode < b->inode)
                                : (a->device > b->device) - (a->device < b->device);
}

static bool is_first_name(walk *w, const struct stat *status)
{
    if (status->st_nlink < 2) {
        return true;
    }
    linked_file *file = malloc(sizeof *file);
    if (file == NULL) {
        cli_die_out_of_memory();
    }
    *file = (linked_file){status->st_dev, status->st_ino, w->entries};
    linked_file *const *known = tsearch(file, &w->linked, compare_files);
    if (known == NULL) {
        cli_die_out_of_memory();
    }
    if (*known != file) {
        free(file);
    }
    return (*known)->first_entry == w->entries;
}

/* Most files are readable by all, which saves asking. */
static bool is_readable(int folder, const char *name, const struct stat *status)
{
    const mode_t all = S_IRUSR | S_IRGRP | S_IROTH;
    return (status->st_mode & all) == all || faccessat(folder, name, R_OK, 0) == 0;
}

static void pass_entry(walk *w, int folder, const char *name, const struct stat *status)
{
    const bool is_file = S_ISREG(status->st_mode);
    if (is_file && !is_readable(folder, name, status)) {
        w->found.left_out++;
        return;
    }
    const uint64_t length = is_file && is_first_name(w, status) ? (uint64_t)status->st_size : 0;
    w->found.files += is_file;
    w->data_bytes += length;
    pass_header(w, status, length);
    pass_file(w, folder, name, O_NOFOLLOW, length);
    pass_padding(w, length);
}

/* The first walk leaves the marks, and the second follows them. */
static void count_entry(walk *w)
{
    const size_t mark = (size_t)(w->entries / ENTRIES_PER_MARK);
    if (w->entries++ % ENTRIES_PER_MARK != 0) {
        return;
    }
    cli_progress_update(&w->progress, w->entries);
    if (w->sample == NULL) {
        ru_buffer_put(&w->marks, &w->position, sizeof w->position);
    } else if (mark + 1 < w->marks.length / sizeof(uint64_t)) {
        const uint64_t *positions = (const void *)w->marks.data;
        w->position = positions[mark];
        w->is_skipping = !wants_before(w, positions[mark + 1]);
    }
}

static bool is_over(const walk *w)
{
    return w->sample != NULL ? w->piece == w->piece_count : w->position > BYTES_MAX;
}

/* The files of /proc and /sys have false sizes, and reading some has effects. */
static DIR *open_folder(int parent, const char *name, int flags)
{
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
    if (fd < 0) {
        return NULL;
    }
    struct statfs system;
    const bool is_virtual = fstatfs(fd, &system) == 0 &&
                            (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
    DIR *folder = is_virtual ? NULL : fdopendir(fd);
    if (folder == NULL) {
        close(fd);
    }
    return folder;
}

static void walk_folder(walk *w, int parent, const char *name, size_t depth)
{
    DIR *folder = depth < DEPTH_MAX ? open_folder(parent, name, depth > 0 ? O_NOFOLLOW : 0) : NULL;
    if (folder == NULL) {
        w->found.left_out++;
        return;
    }
    const size_t path_length = strlen(w->path);
    for (const struct dirent *entry; !is_over(w) && (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) {
            continue;
        }
        count_entry(w);
        struct stat status = {.st_mode = (mode_t)DTTOIF(entry->d_type)};
        if ((!w->is_skipping || entry->d_type == DT_UNKNOWN) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            w->found.left_out++;
            continue;
        }
        snprintf(w->path + path_length, sizeof w->path - path_length, "/%s", entry->d_name);
        if (!w->is_skipping) {
            pass_entry(w, dirfd(folder), entry->d_name, &status);
        }
        if (S_ISDIR(status.st_mode)) {
            walk_folder(w, dirfd(folder), entry->d_name, depth + 1);
        }
    }
    closedir(folder);
}

static void walk_all(walk *w, const char *path, const struct stat *status)
{
    w->entries = w->position = 0;
    snprintf(w->path, sizeof w->path, ".");
    cli_progress_start(&w->progress, "files", RSAUTL_LENGTH_UNKNOWN);
    if (S_ISDIR(status->st_mode)) {
        walk_folder(w, AT_FDCWD, path, 0);
    } else {
        w->found.files = 1;
        w->data_bytes = (uint64_t)status->st_size;
        pass_file(w, AT_FDCWD, path, 0, w->data_bytes);
    }
    cli_status_clear();
}

static rsautl_status take(walk *w, const char *path, size_t size, ru_buffer *sample,
                          bench_origin *origin, rsautl_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        return RU_FAIL_ERRNO(err, path, "cannot read");
    }
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_USAGE, "save some of the data to a file, and name that",
                            "is neither a folder nor a regular file");
    }
    walk_all(w, path, &status);
    if (w->position > BYTES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "holds more than the limit of 1 EiB");
    }
    if (w->data_bytes == 0 && w->found.left_out == 0) {
        return RU_FAIL(err, RSAUTL_ERR_USAGE, "is empty: it holds no data to take a sample of");
    }
    *origin = w->found;
    origin->is_folder = S_ISDIR(status.st_mode);
    origin->bytes = w->total = w->position;
    ru_buffer_put(&w->marks, &w->total, sizeof w->total);
    RU_TRY(ru_buffer_check(&w->marks, err));

    if (w->data_bytes > 0) {
        const size_t length = ru_clamp(size, w->total);
        w->piece_count = length < w->total ? ru_div_up(length, PIECE_SIZE) : 1;
        w->piece_size = length / w->piece_count;
        w->sample = sample;
        RU_TRY(ru_buffer_reserve(sample, length, err));
        walk_all(w, path, &status);
    }
    return sample->length > 0 ? RSAUTL_OK
                              : RU_FAIL(err, RSAUTL_ERR_SYSTEM, "none of its data can be read");
}

rsautl_status bench_sample_path(const char *path, size_t size, ru_buffer *sample,
                                bench_origin *origin, rsautl_error *err)
{
    walk w = {0};
    const rsautl_status status = take(&w, path, size, sample, origin, err);
    tdestroy(w.linked, free);
    ru_buffer_free(&w.marks);
    return ru_about(path, status, err);
}
