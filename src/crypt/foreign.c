#include "crypt/foreign.h"

#include "base/text.h"

typedef struct foreign_kind {
    size_t offset;
    const char *magic;
    const char *name;
    const char *hint;
} foreign_kind;

#define BLANK_RUN 8

#define OPEN_WITH_ENC "open it with: openssl enc -d"
#define UNPACK "it needs no decrypting; if it holds an encrypted file, unpack that first"

/* Each magic number has at least three bytes, so that a random-looking rsa1 file rarely matches. */
static const foreign_kind kinds[] = {
    {0, "Salted__", "an openssl enc file", OPEN_WITH_ENC},
    {0, "U2FsdGVkX1", "an openssl enc file", OPEN_WITH_ENC " -a"},
    {0, "-----BEGIN CMS", "a CMS file", "open it with: openssl cms -decrypt"},
    {0, "-----BEGIN ", "a PEM key or certificate", "give a key with -k, and the data with -i"},
    {0, "scrypt", "an scrypt file", "open it with: scrypt dec"},
    {0, "LUKS\xba\xbe", "a LUKS volume", "open it with cryptsetup"},
    {0, "PK\x03\x04", "a ZIP archive", UNPACK},
    {0, "PK\x05\x06", "a ZIP archive", UNPACK},
    {0, "7z\xbc\xaf", "a 7-Zip archive", UNPACK},
    {0, "\x1f\x8b\x08", "a gzip file", UNPACK},
    {0, "BZh", "a bzip2 file", UNPACK},
    {0,
     "\xfd"
     "7zXZ",
     "an xz file", UNPACK},
    {0, "\x28\xb5\x2f\xfd", "a zstd file", UNPACK},
    {257, "ustar", "a tar archive", UNPACK},
};

/* A disk gives zeros for a sector that it has lost, and erased flash gives 0xff. */
static rsautl_status refuse_blank(ru_span start, rsautl_error *err)
{
    size_t run = 0;
    while (run < start.length && start.data[run] == start.data[0]) {
        run++;
    }
    if (run < BLANK_RUN || (start.data[0] != 0 && start.data[0] != UINT8_MAX)) {
        return RSAUTL_OK;
    }
    return RU_FAIL_HINT(
        err, RSAUTL_ERR_DATA,
        "the keys to the data are at the start of a file, so look for another copy",
        "is damaged, or not an encrypted file: it starts with %s where its header should be",
        start.data[0] == 0 ? "zeros" : "bytes of 0xff");
}

rsautl_status ru_refuse_foreign(ru_span start, rsautl_error *err)
{
    const ru_span head = {start.data, ru_min(start.length, RU_FOREIGN_DETECT_SIZE)};
    if (ru_text_find(head, "BEGIN AGE ENCRYPTED FILE") < head.length) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                            "age allows no text, quoting or byte order mark before it",
                            "is an armored age file that does not start with its BEGIN line");
    }
    if (ru_span_starts_with(start, RU_SPAN_LITERAL("\xff\xfe"
                                                   "a\0g\0e\0"))) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, "PowerShell's > does that; encrypt again with -o",
                            "is an age file that was turned into UTF-16");
    }
    for (size_t i = 0; i < RU_COUNT(kinds); i++) {
        const foreign_kind *kind = &kinds[i];
        const ru_span magic = ru_span_of(kind->magic);
        if (start.length > kind->offset &&
            ru_span_starts_with(ru_span_after(start, kind->offset), magic)) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_DATA, kind->hint,
                                "is %s, not an rsautl or OpenPGP message", kind->name);
        }
    }
    if (ru_text_find(head, "MESSAGE-----") < head.length ||
        ru_span_starts_with(start, RU_SPAN_LITERAL("\xff\xfe-\0"))) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_DATA,
                            "it must be plain text, not UTF-16, with no quoting before its lines",
                            "is ASCII armor whose BEGIN line was changed");
    }
    return refuse_blank(start, err);
}

bool ru_looks_random(ru_span start)
{
    /* 128 random bytes have about 100 different values, and text has at most some 60. */
    const size_t length = ru_min(start.length, 128);
    bool seen[UINT8_MAX + 1] = {false};
    size_t values = 0;
    for (size_t i = 0; i < length; i++) {
        values += !seen[start.data[i]];
        seen[start.data[i]] = true;
    }
    return 2 * values > length;
}
