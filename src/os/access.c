#include "os/access.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

#define POSIX_ACL "system.posix_acl_access"

typedef struct posix_acl_xattr_entry acl_entry;

typedef struct copying {
    int fd;
    const char *old_path;
    size_t names_length;
    char names[XATTR_LIST_MAX]; /* of the old file's attributes, each ending in a zero byte */
    /* One attribute's value. That of an ACL is a version number, and then its entries. */
    struct {
        struct posix_acl_xattr_header header;
        acl_entry entries[XATTR_SIZE_MAX / sizeof(acl_entry)];
    } value;
} copying;

/* Accepts a call that failed for want of permission or support, or on what has vanished. */
static rsautl_status check(bool succeeded, const char *name, rsautl_error *err)
{
    if (succeeded || errno == EPERM || errno == EACCES || errno == ENOTSUP || errno == EINVAL ||
        errno == ENODATA || errno == ENOENT) {
        return RSAUTL_OK;
    }
    return RU_FAIL(err, RSAUTL_ERR_SYSTEM, "cannot keep the old file's %s: %s", name,
                   strerror(errno));
}

/* These vouch for the old contents, or give them privileges as the setuid bit does. */
static bool is_bound_to_contents(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

/* Copies either the ACLs of other kinds than POSIX, as NFS 4 has them, or all that is no ACL. */
static rsautl_status copy_attributes(copying *self, bool acls, rsautl_error *err)
{
    for (size_t at = 0; at < self->names_length; at += strlen(self->names + at) + 1) {
        const char *name = self->names + at;
        const bool is_acl = strncmp(name, "system.", strlen("system.")) == 0;
        if (is_acl == acls && strcmp(name, POSIX_ACL) != 0 && !is_bound_to_contents(name)) {
            const ssize_t size = lgetxattr(self->old_path, name, &self->value, XATTR_SIZE_MAX);
            RU_TRY(check(size >= 0 && fsetxattr(self->fd, name, &self->value, (size_t)size, 0) == 0,
                         name, err));
        }
    }
    return RSAUTL_OK;
}

/*
 * When the group changes, the members of the old one become "others". Those of the new one were
 * others, or in the old group, or in a group that the ACL names. Each entry keeps only what all who
 * now fall under it had before.
 */
static void narrow_acl(acl_entry *entries, size_t count)
{
    uint16_t for_group = UINT16_MAX;
    uint16_t for_others = UINT16_MAX;
    for (size_t i = 0; i < count; i++) {
        const unsigned tag = le16toh(entries[i].e_tag);
        for_group &= tag == ACL_OTHER || tag == ACL_GROUP ? entries[i].e_perm : UINT16_MAX;
        for_others &= tag == ACL_GROUP_OBJ || tag == ACL_MASK ? entries[i].e_perm : UINT16_MAX;
    }
    for (size_t i = 0; i < count; i++) {
        const unsigned tag = le16toh(entries[i].e_tag);
        entries[i].e_perm &= tag == ACL_GROUP_OBJ ? for_group
                             : tag == ACL_OTHER   ? for_others
                                                  : UINT16_MAX;
    }
}

/* The same for a file without an ACL. */
static mode_t narrow_mode(mode_t mode)
{
    const mode_t common = mode & mode >> 3 & S_IRWXO;
    return (mode & S_IRWXU) | common << 3 | common;
}

/* The group bits of a file with an ACL are its mask, and must never be set without the ACL. */
static rsautl_status copy_permissions(copying *self, mode_t mode, bool same_group,
                                      rsautl_error *err)
{
    const ssize_t size = lgetxattr(self->old_path, POSIX_ACL, &self->value, XATTR_SIZE_MAX);
    if (size < 0 && (errno == ENODATA || errno == ENOTSUP)) {
        return check(fchmod(self->fd, same_group ? mode : narrow_mode(mode)) == 0, "mode", err);
    }
    RU_TRY(check(size >= 0, "ACL", err));
    if (size < (ssize_t)sizeof self->value.header) {
        return RSAUTL_OK;
    }
    if (!same_group) {
        narrow_acl(self->value.entries,
                   ((size_t)size - sizeof self->value.header) / sizeof(acl_entry));
    }
    return check(fsetxattr(self->fd, POSIX_ACL, &self->value, (size_t)size, 0) == 0, "ACL", err);
}

/* The file is private until the last steps, and stays so if they are not permitted. */
static rsautl_status inherit(copying *self, const struct stat *old, rsautl_error *err)
{
    const int fd = self->fd;
    RU_TRY(check(fchmod(fd, S_IRUSR | S_IWUSR) == 0, "mode", err));
    RU_TRY(check(fremovexattr(fd, POSIX_ACL) == 0, "ACL", err));
    const ssize_t length = llistxattr(self->old_path, self->names, sizeof self->names);
    RU_TRY(check(length >= 0, "extended attributes", err));
    self->names_length = length > 0 ? (size_t)length : 0;
    RU_TRY(copy_attributes(self, false, err));
    const bool same_group = fchown(fd, (uid_t)-1, old->st_gid) == 0;
    RU_TRY(copy_permissions(self, old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO), same_group, err));
    if (same_group) {
        RU_TRY(copy_attributes(self, true, err));
    }
    (void)!fchown(fd, old->st_uid, (gid_t)-1);
    return RSAUTL_OK;
}

rsautl_status ru_inherit_access(int fd, const char *old_path, const struct stat *old,
                                rsautl_error *err)
{
    copying *self = malloc(sizeof *self);
    if (self == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    self->fd = fd;
    self->old_path = old_path;
    const rsautl_status status = inherit(self, old, err);
    free(self);
    return status;
}
