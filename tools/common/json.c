#include "common/json.h"

#include "common/message.h"
#include "common/signals.h"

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

void cli_json_member(FILE *json, const char *name, const char *text)
{
    fprintf(json, ", \"%s\": ", name);
    cli_json_string(json, text);
}

void cli_memory_text_open(cli_memory_text *text)
{
    *text = (cli_memory_text){0};
    text->stream = open_memstream(&text->text, &text->length);
    if (text->stream == NULL) {
        cli_die_out_of_memory();
    }
}

void cli_memory_text_close(cli_memory_text *text)
{
    const bool is_whole = !ferror(text->stream);
    if (fclose(text->stream) != 0 || !is_whole || text->text == NULL) {
        cli_die_out_of_memory();
    }
}
