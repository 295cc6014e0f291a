/* Writing JSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdio.h>

/*
 * Writes `text` as a string, or null for NULL. It may hold any bytes: those that a message would
 * escape, other than ASCII's controls, become the four characters \xNN here too.
 */
void cli_json_string(FILE *json, const char *text);

#endif
