/* Writing JSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdio.h>

/*
 * Writes `text` as a string, or null for NULL. It may hold any bytes: those that a message would
 * escape, other than ASCII's controls, become the four characters \xNN here too.
 */
void cli_json_string(FILE *json, const char *text);

/* Writes a comma and a member of an object whose value is such a string. */
void cli_json_member(FILE *json, const char *name, const char *text);

/* Text that is gathered in memory. It must not move while it is open. */
typedef struct cli_memory_text {
    FILE *stream;
    char *text; /* once it is closed, for the caller to free */
    size_t length;
} cli_memory_text;

/* Each ends the program if memory has run out. */
void cli_memory_text_open(cli_memory_text *text);
void cli_memory_text_close(cli_memory_text *text);

#endif
