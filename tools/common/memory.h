/*
 * The libraries take a failed allocation badly: OpenSSL may call a good key damaged, libgcrypt
 * aborts, and libarchive crashes or exits 1. The programs end on the spot instead, with exit 4 and
 * no file left behind.
 */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

/* After cli_signals_start, and before the first call of OpenSSL. */
void cli_memory_start(void);

/* Before libarchive is used, but after OpenSSL was: its handler for exit must not run first. */
void cli_memory_catch_exit(void);

/* The exit code is settled. OpenSSL allocates even at exit, which must not change it. */
void cli_memory_end(int exit_code);

#endif
