#include "common/json.h"

#include "common/message.h"

void cli_json_string(FILE *json, const char *text)
{
    if (text == NULL) {
        fputs("null", json);
        return;
    }
    fputc('"', json);
    for (const uint8_t *next = (const uint8_t *)text; *next != 0;) {
        const size_t length = cli_printable_length(next);
        if (*next == '"' || *next == '\\') {
            fprintf(json, "\\%c", *next++);
        } else if (length > 0) {
            fwrite(next, 1, length, json);
            next += length;
        } else if (*next < 0x80) {
            fprintf(json, "\\u%04x", *next++);
        } else {
            fprintf(json, "\\\\x%02x", *next++);
        }
    }
    fputc('"', json);
}
