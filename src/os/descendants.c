#include "os/descendants.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Reused process IDs could make a chain of parents look like a circle. */
    GENERATIONS_MAX = 4096,
    HALTING_ROUNDS_MAX = 200
};

typedef struct process {
    char state;
    pid_t parent; /* 0 if the process is gone */
} process;

/* /proc/PID/stat begins "PID (NAME) STATE PARENT ", and NAME may hold any character. */
static process read_process(int proc_fd, pid_t pid)
{
    char text[256];
    snprintf(text, sizeof text, "%d/stat", pid);
    const int fd = openat(proc_fd, text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return (process){0};
    }
    const ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *end = strrchr(text, ')');
    return end != NULL && strlen(end) > 4 ? (process){end[2], (pid_t)strtol(end + 4, NULL, 10)}
                                          : (process){0};
}

static bool is_descendant(int proc_fd, process entry, pid_t self)
{
    for (int i = 0; i < GENERATIONS_MAX && entry.parent != self && entry.parent > 1; i++) {
        entry = read_process(proc_fd, entry.parent);
    }
    return entry.parent == self;
}

/* A /proc that was mounted for another PID namespace would give the numbers of strangers. */
static int open_proc(pid_t self)
{
    char text[16] = "";
    if (readlink("/proc/self", text, sizeof text - 1) <= 0 || strtol(text, NULL, 10) != self) {
        return -1;
    }
    return open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool is_refused(pid_t pid, int number)
{
    return kill(pid, number) != 0 && errno == EPERM;
}

ru_descendants ru_descendants_signal(pid_t child, int number)
{
    ru_descendants found = {.any_refused = child != 0 && is_refused(child, number)};
    const pid_t self = getpid();
    const int proc_fd = open_proc(self);
    if (proc_fd < 0) {
        return found;
    }
    struct dirent64 entries[16];
    for (ssize_t length; (length = getdents64(proc_fd, entries, sizeof entries)) > 0;) {
        for (ssize_t offset = 0; offset < length;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + offset);
            offset += entry->d_reclen;
            const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            const process candidate = pid > 0 ? read_process(proc_fd, pid) : (process){0};
            if (is_descendant(proc_fd, candidate, self)) {
                const bool refused = pid != child && is_refused(pid, number);
                found.any_refused |= refused && candidate.state != 'Z';
                found.any_running |= !refused && (candidate.state == 'R' || candidate.state == 'S');
            }
        }
    }
    close(proc_fd);
    return found;
}

void ru_descendants_kill(pid_t child)
{
    /* A process may fork before it halts, so this goes on until a round finds none running. */
    ru_descendants_signal(child, SIGSTOP);
    for (int i = 0; i < HALTING_ROUNDS_MAX && ru_descendants_signal(child, SIGSTOP).any_running;
         i++) {
        poll(NULL, 0, 1);
    }
    ru_descendants_signal(child, SIGKILL);
}
