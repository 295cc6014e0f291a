/*
 * The allocator that OpenSSL gets. It wipes every block that is freed or moved, because OpenSSL's
 * parsers leave copies of private keys in theirs. When memory runs out it ends the program with
 * exit 4, because OpenSSL would call a good key damaged.
 */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

/* After cli_signals_start, and before the first call of OpenSSL. */
void cli_memory_start(void);

#endif
