#include "output/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/unnamed.h"

enum {
    LINKS_MAX = 40
};

static bool fits(int printed, size_t size)
{
    if (printed < 0 || (size_t)printed >= size) {
        errno = ENAMETOOLONG;
        return false;
    }
    return true;
}

static bool split(const char *path, ru_target *target)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    if (name[0] == '\0') {
        errno = ENOENT;
        return false;
    }
    const int folder_length =
        slash != NULL ? snprintf(target->folder, PATH_MAX, "%.*s", (int)(name - path), path)
                      : snprintf(target->folder, PATH_MAX, "./");
    return fits(folder_length, PATH_MAX) &&
           fits(snprintf(target->name, sizeof target->name, "%s", name), sizeof target->name);
}

/* A link under /proc stands for an open file, and its text is not a path that can be replaced. */
static bool is_descriptor_link(ru_target *target)
{
    if (!ru_is_in_proc(target->folder)) {
        return false;
    }
    const long number = strtol(target->name, NULL, 10);
    struct stat ours;
    const bool is_ours = number >= 0 && number <= INT_MAX && fstat((int)number, &ours) == 0 &&
                         ours.st_dev == target->status.st_dev &&
                         ours.st_ino == target->status.st_ino;
    target->kind = is_ours ? RU_TARGET_DESCRIPTOR : RU_TARGET_SPECIAL;
    target->descriptor = (int)number;
    return true;
}

static bool follow_links(const char *path, ru_target *target)
{
    char next[PATH_MAX];
    for (size_t links = 0; links <= LINKS_MAX; links++) {
        if (!split(path, target)) {
            return false;
        }
        char text[PATH_MAX];
        const ssize_t length = readlink(path, text, sizeof text - 1);
        if (length < 0) {
            return errno == EINVAL || errno == ENOENT;
        }
        if (is_descriptor_link(target)) {
            return true;
        }
        text[length] = '\0';
        if (!fits(snprintf(next, sizeof next, "%s%s", text[0] == '/' ? "" : target->folder, text),
                  sizeof next)) {
            return false;
        }
        path = next;
    }
    errno = ELOOP;
    return false;
}

rsautl_status ru_target_find(const char *path, ru_target *target, rsautl_error *err)
{
    /* The kernel follows the links first, so that its rules for shared folders apply. */
    if (stat(path, &target->status) != 0) {
        if (errno != ENOENT) {
            return RU_FAIL_ERRNO(err, NULL, "cannot create");
        }
        target->kind = RU_TARGET_MISSING;
    } else if (S_ISDIR(target->status.st_mode)) {
        return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "is a directory");
    } else {
        target->kind = S_ISREG(target->status.st_mode) ? RU_TARGET_FILE : RU_TARGET_SPECIAL;
    }
    return follow_links(path, target) ? RSAUTL_OK : RU_FAIL_ERRNO(err, NULL, "cannot create");
}
