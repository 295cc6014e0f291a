#include "archive/members.h"

#include <stdlib.h>

rsautl_status ru_members_add(ru_members *members, ru_member **member, rsautl_error *err)
{
    if (members->count == RU_MEMBER_COUNT_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "the archive has more than the limit of %d members",
                       RU_MEMBER_COUNT_MAX);
    }
    if (members->count == members->capacity) {
        const size_t capacity = ru_max(64, 2 * members->capacity);
        ru_member *items = realloc(members->items, capacity * sizeof *items);
        if (items == NULL) {
            return RU_FAIL_MEMORY(err);
        }
        members->items = items;
        members->capacity = capacity;
    }
    *member = &members->items[members->count++];
    **member = (ru_member){0};
    return RSAUTL_OK;
}

/* Like unzip, it drops ".." wherever it stands instead of resolving it. */
static bool confine(const char *path, char *name)
{
    bool escaped = *path == '/';
    size_t length = 0;
    while (*path != '\0') {
        const ru_span part = {(const uint8_t *)path, strcspn(path, "/")};
        if (ru_span_equal(part, RU_SPAN_LITERAL(".."))) {
            escaped = true;
        } else if (part.length > 0 && !ru_span_equal(part, RU_SPAN_LITERAL("."))) {
            if (length > 0) {
                name[length++] = '/';
            }
            memcpy(name + length, part.data, part.length);
            length += part.length;
        }
        path += part.length + (path[part.length] == '/');
    }
    name[length] = '\0';
    return escaped;
}

rsautl_status ru_members_name(ru_members *members, ru_member *member, const char *path,
                              rsautl_error *err)
{
    char name[RU_MEMBER_NAME_MAX + 1];
    if (strlen(path) > RU_MEMBER_NAME_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the name of " RU_MEMBER_LABEL " is longer than the limit of %d bytes", path,
                       RU_MEMBER_NAME_MAX);
    }
    member->confined = confine(path, name);
    if (name[0] == '\0' && member->kind == RU_MEMBER_FILE) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, RU_MEMBER_LABEL " has no name that a file could have",
                       path);
    }
    members->name_bytes += strlen(name);
    members->name_bytes -= member->name == NULL ? 0 : strlen(member->name);
    if (members->name_bytes > RU_MEMBER_NAMES_MAX) {
        return RU_FAIL(err, RSAUTL_ERR_DATA,
                       "the members' names together are longer than the limit of %zu MiB",
                       RU_MEMBER_NAMES_MAX / RU_MIB);
    }
    free(member->name);
    member->name = strdup(name);
    return member->name == NULL ? RU_FAIL_MEMORY(err) : RSAUTL_OK;
}

void ru_members_free(ru_members *members)
{
    for (size_t i = 0; i < members->count; i++) {
        free(members->items[i].name);
    }
    free(members->items);
    *members = (ru_members){0};
}
