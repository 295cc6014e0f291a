/* The members of an archive, and their names. */
#ifndef RU_ARCHIVE_MEMBERS_H
#define RU_ARCHIVE_MEMBERS_H

#include <time.h>

#include "base/bytes.h"
#include "base/error.h"

#define RU_MEMBER_COUNT_MAX 1000000
#define RU_MEMBER_NAME_MAX 4000
#define RU_MEMBER_NAMES_MAX (128 * RU_MIB) /* all of them together */

/* Messages cut a name short, to leave room for what is wrong with the member. */
#define RU_MEMBER_LABEL "member '%.200s'"

typedef enum ru_member_kind {
    RU_MEMBER_FILE,
    RU_MEMBER_FOLDER,
    RU_MEMBER_LINK,   /* symbolic or hard */
    RU_MEMBER_SPECIAL /* a device, FIFO or socket */
} ru_member_kind;

typedef struct ru_member {
    char *name;    /* relative, with no empty, "." or ".." part; the top folder's is empty */
    bool confined; /* a leading slash or a ".." was dropped from it */
    ru_member_kind kind;
    uint64_t size; /* RSAUTL_LENGTH_UNKNOWN until the data is read, if the header omits it */
    struct timespec modified;
    /* What a ZIP's central directory has to confirm. */
    struct {
        uint64_t offset;
        uint64_t stored; /* the bytes from the end of the header to the next one */
        uint32_t name_crc;
        uint32_t unicode_crc;
        uint32_t data_crc;
        uint16_t method;
        bool has_unicode_name;
        bool has_descriptor;
        bool confirmed;
    } zip;
} ru_member;

/* {0} is an empty list. */
typedef struct ru_members {
    ru_member *items;
    size_t count;
    size_t capacity;
    size_t name_bytes;
} ru_members;

/* Appends a zeroed member, which stays in place until the next one is added. */
RSAUTL_MUST_CHECK rsautl_status ru_members_add(ru_members *members, ru_member **member,
                                               rsautl_error *err);

/* Gives a member the name that `path` has inside a folder, in place of any that it had. */
RSAUTL_MUST_CHECK rsautl_status ru_members_name(ru_members *members, ru_member *member,
                                                const char *path, rsautl_error *err);

void ru_members_free(ru_members *members);

#endif
