#include "key/foreign.h"

#include "base/text.h"

/* In place of an offset: the mark may stand anywhere in the text before the first NUL. */
#define IN_TEXT SIZE_MAX

#define OWN_LINES "give it a file in which it has whole lines to itself"
#define EXPORT_SECRET "export it: gpg --export-secret-keys NAME >private.gpg"
#define CONVERT_JAVA "convert it: keytool -importkeystore -deststoretype pkcs12"
#define CONVERT_TO_PEM "convert it to PEM"
#define GENERATE "'rsakey generate' makes a key for these programs"

static const struct {
    size_t offset;
    const char *mark;
    const char *second_mark; /* which must be in the text too, or NULL */
    ru_foreign_key kind;
} kinds[] = {
    {IN_TEXT,
     "BEGIN OPENSSH PRIVATE KEY",
     NULL,
     {"an OpenSSH key amid other data", OWN_LINES, true}},
    {IN_TEXT,
     "BEGIN SSH2 ENCRYPTED PRIVATE KEY",
     NULL,
     {"an SSH2 private key", "convert it: ssh-keygen -i -f KEY", true}},
    {IN_TEXT,
     "PuTTY-User-Key-File",
     NULL,
     {"a PuTTY key", "convert it: puttygen KEY -O private-openssh -o private.key", true}},
    {IN_TEXT, "AGE-SECRET-KEY-", NULL, {"an age key amid other data", OWN_LINES, true}},
    {IN_TEXT, "AGE-PLUGIN-", NULL, {"an age key amid other data", OWN_LINES, true}},
    {IN_TEXT, "untrusted comment:", "secret key", {"a minisign or signify key", GENERATE, true}},
    {IN_TEXT, "private-key", "Key: (", {"a key file of gpg-agent", EXPORT_SECRET, true}},
    {0, "(11:private-key", NULL, {"a key file of gpg-agent", EXPORT_SECRET, true}},
    {0, "(21:protected-private-key", NULL, {"a key file of gpg-agent", EXPORT_SECRET, true}},
    {0, "\xfe\xed\xfe\xed", NULL, {"a Java key store", CONVERT_JAVA, true}},
    {0, "\xce\xce\xce\xce", NULL, {"a Java key store", CONVERT_JAVA, true}},
    {IN_TEXT, "\"kty\"", "\"d\"", {"a JSON Web Key", CONVERT_TO_PEM, true}},
    {IN_TEXT, "<RSAKeyValue>", "<D>", {"an XML key", CONVERT_TO_PEM, true}},

    {IN_TEXT, "\"kty\"", NULL, {"a JSON Web Key", CONVERT_TO_PEM, false}},
    {IN_TEXT, "<RSAKeyValue>", NULL, {"an XML key", CONVERT_TO_PEM, false}},
    {8, "KBXf", NULL, {"gpg's keybox", "export the key: gpg --export NAME >public.gpg", false}},
    {IN_TEXT,
     "BEGIN SSH2 PUBLIC KEY",
     NULL,
     {"an SSH2 public key", "convert it: ssh-keygen -i -f KEY >KEY.pub", false}},
    {IN_TEXT, "untrusted comment:", NULL, {"a minisign or signify key", GENERATE, false}},
};

static bool contains(ru_span text, const char *mark)
{
    return mark == NULL || ru_text_find(text, mark) < text.length;
}

const ru_foreign_key *ru_foreign_key_detect(ru_span file)
{
    const ru_span text = {file.data,
                          file.length > 0 ? strnlen((const char *)file.data, file.length) : 0};
    for (size_t i = 0; i < RU_COUNT(kinds); i++) {
        const size_t offset = kinds[i].offset;
        const ru_span mark = ru_span_of(kinds[i].mark);
        if (offset == IN_TEXT
                ? contains(text, kinds[i].mark) && contains(text, kinds[i].second_mark)
                : offset < file.length && ru_span_starts_with(ru_span_after(file, offset), mark)) {
            return &kinds[i].kind;
        }
    }
    return NULL;
}
