/* Bech32, and the age keys that are written in it. The input serves as text and as content. */
#include <strings.h>

#include "base/text.h"
#include "format/age/bech32.h"
#include "format/age/key.h"
#include "fuzz/fuzz.h"

/* Apart from letter case, only one text gives these bytes. */
static void read_as_text(ru_span text)
{
    ru_span prefix;
    ru_buffer bytes = {0};
    ru_buffer again = {0};
    if (ru_bech32_decode(text, &prefix, &bytes)) {
        char *copy = strndup((const char *)prefix.data, prefix.length);
        require(copy != NULL);
        ru_bech32_put(&again, copy, ru_buffer_span(&bytes));
        require(again.length == text.length &&
                strncasecmp((const char *)again.data, (const char *)text.data, text.length) == 0);
        free(copy);
    }
    ru_buffer_free(&bytes);
    ru_buffer_free(&again);

    ru_age_key *key = NULL;
    char description[256];
    if (fuzz_passed(ru_age_key_parse(text, "input", NULL, &key, &err), FUZZ_KEY)) {
        assert_ok(ru_age_key_describe(key, description, sizeof description, &err));
        require(strchr(description, '/') == NULL);
        ru_age_key_type.free(key);
    }
}

/* No mutation finds a checksum, so the input's first line is taken as a prefix and given one. */
void fuzz_one(ru_span input)
{
    read_as_text(input);
    ru_cursor cursor = ru_cursor_over(input);
    const ru_span line = ru_cursor_field(&cursor, '\n');
    char *prefix = strndup(line.length > 0 ? (const char *)line.data : "", line.length);
    require(prefix != NULL);
    ru_buffer text = {0};
    ru_buffer back = {0};
    ru_span found;
    ru_bech32_put(&text, prefix, cursor.rest);
    read_as_text(ru_buffer_span(&text));
    if (ru_bech32_decode(ru_buffer_span(&text), &found, &back)) {
        test_assert_same(ru_buffer_span(&back), cursor.rest);
    }
    ru_buffer_free(&text);
    ru_buffer_free(&back);
    free(prefix);
}
